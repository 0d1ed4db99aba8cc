"""Where the product finds its own data and keeps the user's."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

_APP = "scatter-studio"
_PACKAGE = Path(__file__).parent


def bundled(name: str) -> Path:
    """The built-in `presets` or `assets` folder: beside the package in a checkout, inside it in a wheel."""
    in_wheel = _PACKAGE / "data" / name
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent / name


def cache(name: str) -> Path:
    """A folder for what can be made again. It may not exist yet."""
    return Path(os.environ.get("SCATTER_STUDIO_CACHE") or user_cache_path(_APP, appauthor=False)) / name


def user_data(name: str) -> Path:
    """A place for the user's presets, recovery journals or settings. It may not exist yet."""
    return Path(os.environ.get("SCATTER_STUDIO_HOME") or user_data_path(_APP, appauthor=False)) / name
