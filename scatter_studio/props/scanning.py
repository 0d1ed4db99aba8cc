"""A folder of models as catalog entries: their ids and categories come from their paths."""

import os
import re
import unicodedata
from pathlib import Path, PurePath

from scatter_studio.errors import ScatterError
from scatter_studio.files import fold
from scatter_studio.props.entries import STARTER_CATEGORIES, Entry

MODEL_SUFFIXES = (".glb", ".gltf", ".obj")
CONVERT_HINT = "Use .glb, .gltf or .obj; Blender converts FBX and most other formats to glTF."

SINGULAR = {name + ("es" if name.endswith(("s", "sh", "ch")) else "s"): name for name in STARTER_CATEGORIES}
"""The starter categories, by their plurals."""

# Packs ship each model in several formats, in folders such as "Models/GLTF format". These say nothing of what it is.
_FORMAT_FOLDER = re.compile(
    r"(gltf|glb|obj|fbx|models?|meshes|assets|exports?|source)([\W_]*(formats?|files|binary|embedded|draco))?"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def not_a_model(path: Path) -> ScatterError:
    return ScatterError(f"{path}: is not a model that can be read. {CONVERT_HINT}")


def scan(path: Path) -> tuple[Entry, ...]:
    """Entries for one model, or for every model in a folder and below it, with absolute paths.

    An id is the path inside the folder without its suffix, so it does not change as models come and go.
    """
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
    if not os.path.exists(path):  # noqa: PTH110 (which never raises)
        raise ScatterError(f"{path}: there is no such file or folder. Check the path.")
    if not path.is_dir():
        if path.suffix.lower() not in MODEL_SUFFIXES:
            raise not_a_model(path)
        return (_entry(_text(path.stem), path, None),)
    entries: dict[str, Entry] = {}
    for file in models_in(path):
        inside = file.relative_to(path)
        name = _text(inside.with_suffix("").as_posix())
        if name in entries:  # The same model in a second format.
            name = _text(inside.as_posix())
        entries[name] = _entry(name, file, path)
    if not entries:
        raise ScatterError(f"{path}: has no models in it. {CONVERT_HINT}")
    return tuple(entries.values())


def _entry(name: str, file: Path, root: Path | None) -> Entry:
    try:
        str(file).encode()
    except UnicodeEncodeError as error:  # Left by unpacking an archive made with a Windows code page.
        raise ScatterError(f"{str(file)!a}: its name is not UTF-8 text. Rename it.") from error
    category = category_of(file.relative_to(root or file.parent))
    return Entry(id=name, category=category, file=str(file), root=root and str(root))


def category_of(path: PurePath) -> str:
    """The category of a model, from its path inside the catalog's folder."""
    folders = [name for name in map(fold, path.parent.parts) if name and not _FORMAT_FOLDER.fullmatch(name)]
    if folders:
        known = [name for name in folders if name in STARTER_CATEGORIES or name in SINGULAR]
        return SINGULAR.get(known[-1], known[-1]) if known else folders[0]
    words = [word.lower() for word in _WORD.findall(path.stem)]
    # A plural only counts where nothing else does: Bush_Common_Flowers is a bush.
    named = [word for word in words if word in STARTER_CATEGORIES] or [
        SINGULAR[word] for word in words if word in SINGULAR
    ]
    return named[-1] if named else fold(re.sub(r"[\s_.(-]*\d+\)?$", "", path.stem)) or _text(path.stem)


def _text(name: str) -> str:
    """A file's name, spelled the same on every system."""
    return unicodedata.normalize("NFC", name).strip() or "model"


def models_in(folder: Path) -> list[Path]:
    """Sorted by name and then by format, without hidden files or what macOS leaves in archives."""
    found: list[Path] = []
    for here, folders, files in folder.walk():
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__MACOSX"]
        found += [here / name for name in files if name.lower().endswith(MODEL_SUFFIXES) and name[0] != "."]
    return sorted(found, key=lambda file: (file.with_suffix("").as_posix(), file.suffix.lower(), file.name))
