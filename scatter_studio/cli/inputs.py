"""Finds the file that an argument means, or says what is amiss where the JSON reader would only call it damaged."""

from pathlib import Path

from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.exporters import formats
from scatter_studio.naming import SESSION_SUFFIX
from scatter_studio.props import MODEL_SUFFIXES
from scatter_studio.scatter import PresetLibrary
from scatter_studio.terrain import SUFFIXES as HEIGHTMAP_SUFFIXES

_NEVER_SESSIONS = {*formats.SUFFIXES, *MODEL_SUFFIXES, *HEIGHTMAP_SUFFIXES} - {".json"}


def known_preset(name: str, option: str = "") -> Path:
    """The file of a built-in or a user's preset, by its id."""
    known = PresetLibrary().paths()
    if name not in known:
        there = f"{option}: there" if option else "There"
        raise ScatterError(f'{there} is no file or preset "{name}". {suggestion(name, known)}')
    return known[name]


def session_file(path: Path) -> Path:
    """The same path, unless it plainly names something other than a session."""
    if path.suffix.lower() in _NEVER_SESSIONS:
        raise ScatterError(
            f"{path}: is not a session. Give a *{SESSION_SUFFIX} file; the name of an output goes after -o."
        )
    if not path.is_file() and (meant := Path(f"{path}{SESSION_SUFFIX}")).is_file():
        raise ScatterError(f'{path}: is not a session file. Did you mean "{meant}"?')
    if path.is_dir():
        raise ScatterError(f"{path}: is a folder. Name the *{SESSION_SUFFIX} file itself.")
    return path
