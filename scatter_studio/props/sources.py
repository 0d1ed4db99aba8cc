"""The files that a model is made of. A model may not reach outside its root folder, nor the network."""

import os
import re
import stat
from pathlib import Path, PurePosixPath

from scatter_studio.errors import ScatterError
from scatter_studio.files import fold, read_bytes
from scatter_studio.props import limits
from scatter_studio.props.textures import Texture

_REMOTE = re.compile(r"//|(?!file:)[a-z][a-z0-9+.-]+:", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|file:|[a-z]:", re.IGNORECASE)


class Missing(ScatterError):
    """A file that a model names is not there."""


class Sources:
    """Reads one model's files."""

    def __init__(self, model: Path, root: Path | None = None, lenient: bool = False) -> None:
        """`root` is the catalog's folder; a model outside it is a lone one. If `lenient`, textures may be bad."""
        self.model = model
        self.warnings: list[str] = []
        self.folder = _real(model).parent
        in_root = root is not None and self.folder.is_relative_to(_real(root))
        self._root = _real(root) if root and in_root else self.folder.parent
        self._lenient = lenient
        self._bytes = 0
        self._textures: dict[str, int] = {}

    def error(self, place: str, problem: str, fix: str = "Export the model again.") -> ScatterError:
        """An error that names the model, the place in it, and the fix."""
        return ScatterError(f"{self.model}: {place}{': ' if place else ''}{problem}. {fix}")

    def read(self, path: Path) -> bytes:
        """The bytes of the model, or of a file that `find` gave."""
        try:
            status = path.stat()
        except (OSError, ValueError) as error:
            raise Missing(f"{path}: there is no such file. Put it back, or correct the path.") from error
        if not stat.S_ISREG(status.st_mode):  # Reading a pipe would never end.
            raise ScatterError(f"{path}: is not a file. Check the path.")
        self._bytes += status.st_size
        limits.within(self._bytes, limits.MAX_BYTES, "bytes of files", self.model)
        return read_bytes(path)

    def find(self, place: str, *spellings: str, folder: Path | None = None) -> Path:
        """The file that the first workable spelling names, relative to `folder` or else to the model."""
        folder = folder or self.folder
        names = [spelling.replace("\\", "/") for spelling in spellings]
        shown = f'"{spellings[0]:.200}"'
        if _REMOTE.match(names[0]):
            raise self.error(place, f"{shown} is on the network", "Download it and put it beside the model.")
        if any("\0" in name for name in names):
            raise self.error(place, f"{shown} is not a file's name")
        outside = False
        for name in names:
            # Exporters leave in the artist's own absolute paths; the file then travels beside the model.
            paths = [folder / name, *([folder / PurePosixPath(name).name] if _ABSOLUTE.match(name) else [])]
            for path in paths:
                found = _as_spelled_on_disk(path) if self._holds(path) else path
                if found and self._holds(found):
                    return _real(found)
                outside |= found is not None
        if outside:
            fix = "Copy the file into that folder and correct the path."
            raise self.error(place, f"{shown} leads outside {self._root}", fix)
        raise Missing(
            str(self.error(place, f"{shown} is missing", "Put it beside the model, as it was exported."))
        )

    def texture(self, place: str, *spellings: str, folder: Path | None = None) -> Texture | None:
        """The image in a file that the model names."""
        try:
            path = self.find(place, *spellings, folder=folder)
        except Missing as error:
            return self._without_texture(error)
        return self.decode(self.read(path), f"{self.model}: {place} ({path.name})")

    def decode(self, data: bytes, name: str) -> Texture | None:
        """The image in some bytes."""
        try:
            texture = Texture.decode(data, name)
        except ScatterError as error:
            return self._without_texture(error)
        self._textures[texture.key] = texture.pixels.nbytes
        limits.within(sum(self._textures.values()), limits.MAX_BYTES, "bytes of decoded textures", self.model)
        return texture

    def _holds(self, path: Path) -> bool:
        return _real(path).is_relative_to(self._root)

    def _without_texture(self, error: ScatterError) -> Texture | None:
        if not self._lenient:
            raise error
        self.warnings.append(f"{error} Until then it is drawn without that texture.")
        return None


def _real(path: Path) -> Path:
    """With links followed. Unlike `Path.resolve`, it takes any text."""
    try:
        return Path(os.path.realpath(path))
    except ValueError:
        return path.absolute()


def _as_spelled_on_disk(path: Path) -> Path | None:
    """The file, even if its case or accents differ, as they may in a model made on Windows or macOS."""
    if os.path.exists(path):  # noqa: PTH110 (which never raises)
        return path
    found = Path(path.anchor)
    for name in path.parts[1:]:
        if not os.path.exists(found / name):  # noqa: PTH110
            try:
                name = min(entry.name for entry in found.iterdir() if fold(entry.name) == fold(name))
            except OSError, ValueError:
                return None
        found /= name
    return found
