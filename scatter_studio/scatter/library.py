"""Finding presets by id: the built-in ones, and the user's beside them."""

import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from scatter_studio import folders as app_folders
from scatter_studio.files import PathLike


class PresetLibrary:
    """The built-in folder, the user's own, and any others. A later folder's preset wins over one of its id."""

    def __init__(self, folders: Iterable[PathLike] = ()) -> None:
        self.built_in_folder = app_folders.bundled("presets")
        self.user_folder = app_folders.user_data("presets")
        self.folders = (self.built_in_folder, self.user_folder, *map(Path, folders))

    def paths(self) -> dict[str, Path]:
        """Each preset's file by id, as the folders are now."""
        return {name: Path(file) for name, file in self._files().items()}

    def find(self, id: str) -> Path | None:
        file = self._files().get(unicodedata.normalize("NFC", id))
        return Path(file) if file else None

    def _files(self) -> dict[str, str]:
        found = {}
        for folder in self.folders:
            with (
                suppress(FileNotFoundError, NotADirectoryError, PermissionError),
                os.scandir(folder) as entries,
            ):
                for name, file in sorted((entry.name, entry.path) for entry in entries):
                    if name.lower().endswith(".json") and not name.startswith("."):
                        found[unicodedata.normalize("NFC", name[: -len(".json")])] = file
        return found
