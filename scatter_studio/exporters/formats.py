"""The list of formats, and which one a path asks for. Importing it loads nothing heavy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.naming import is_session


@dataclass(frozen=True)
class Format:
    name: str
    """For `format=` and `--format`."""
    title: str
    suffix: str
    """Of the main file."""
    summary: str
    """A sentence for whoever is choosing."""
    writer: str
    """`module.function` here. It takes a `World` (a `Terrain` if it has no layers), `Output` and `Progress`."""
    target: Literal["unity", "unreal"] | None = None
    """The engine that a heightmap or density map is laid out for."""
    is_folder: bool = False
    """The path is a folder, which gets a main file of the same name, unless it ends in `suffix`."""
    has_terrain: bool = False
    """The terrain can come along with the props."""
    has_layers: bool = True
    """It holds placements, so a choice of layers matters."""

    def main_file(self, path: Path) -> Path:
        """The file that an export to `path` is opened by."""
        if self.is_folder and (path.suffix.lower() != self.suffix or path.is_dir()):
            return path / f"{path.resolve().name or 'world'}{self.suffix}"
        return path


FORMATS = {
    format.name: format
    for format in (
        Format(
            "glb", "glTF, instanced", ".glb",
            "One file with GPU instancing, for three.js, Babylon.js and Blender 4.",
            "gltf.write_instanced", has_terrain=True,
        ),
        Format(
            "glb-nodes", "glTF, plain nodes", ".glb",
            "One node for each prop. Any glTF importer reads it, but large worlds import slowly.",
            "gltf.write_nodes", has_terrain=True,
        ),
        Format(
            "godot", "Godot 4 scene", ".tscn",
            "A folder with a scene of MultiMeshes and the props, to drop into a project.",
            "godot.write", is_folder=True, has_terrain=True,
        ),
        Format(
            "usd", "OpenUSD", ".usda",
            "A PointInstancer with materials, for Blender, Houdini and Omniverse.",
            "usd.write", has_terrain=True,
        ),
        Format(
            "unity", "Unity", ".csv",
            "A folder to drop into Assets: a table, the props and an import script.",
            "engines.write_unity", is_folder=True, has_terrain=True,
        ),
        Format(
            "unreal", "Unreal Engine 5", ".csv",
            "A folder with a table, the props and a Python import script.",
            "engines.write_unreal", is_folder=True, has_terrain=True,
        ),
        Format("csv", "CSV table", ".csv", "A row for each prop, for spreadsheets and pipelines.", "tables.write_csv"),
        Format("json", "JSON", ".json", "An object for each prop, for scripts.", "tables.write_json"),
        Format("npz", "NumPy arrays", ".npz", "The placements as arrays, for numpy.load.", "tables.write_npz"),
        Format(
            "heightmap", "Heightmap", ".png",
            "The terrain as 16-bit PNG, or as RAW if the name ends in .raw or .r16, with its scale.",
            "heightmap.write", has_layers=False,
        ),
        Format(
            "unity-heightmap", "Heightmap for Unity", ".raw",
            "The terrain as RAW, with the figures for Import Raw.",
            "heightmap.write", "unity", has_layers=False,
        ),
        Format(
            "unreal-heightmap", "Heightmap for Unreal", ".png",
            "The terrain as 16-bit PNG, with the figures for a new landscape.",
            "heightmap.write", "unreal", has_layers=False,
        ),
        Format(
            "density", "Density maps", ".json",
            "A folder with a grey picture for each category, for an engine's own grass.",
            "density.write", is_folder=True,
        ),
        Format(
            "unity-density", "Density maps for Unity", ".json",
            "A grey picture for each category, laid out as a terrain's detail layer.",
            "density.write", "unity", is_folder=True,
        ),
        Format(
            "unreal-density", "Density maps for Unreal", ".json",
            "A grey picture for each category, laid out as a landscape's paint layer.",
            "density.write", "unreal", is_folder=True,
        ),
    )
}  # fmt: skip

SUFFIXES = {
    ".glb": "glb",
    ".gltf": "glb",
    ".tscn": "godot",
    ".usda": "usd",
    ".usd": "usd",  # USD tells text from binary by the content.
    ".csv": "csv",
    ".json": "json",
    ".npz": "npz",
    ".png": "heightmap",
    ".raw": "heightmap",
    ".r16": "heightmap",
}


def format_for(path: Path, name: str | None = None) -> Format:
    """The format called `name`, or else the one that the path's suffix implies. Case does not matter."""
    if is_session(path):
        raise ScatterError(f"{path}: is the name of a session. Give the export another, such as props.json.")
    if name is not None:
        key = name.lower().removeprefix(".")
        if (key := SUFFIXES.get(f".{key}", key)) not in FORMATS:
            raise ScatterError(f'There is no format "{name}". {suggestion(name, FORMATS)}')
        chosen, implied = FORMATS[key], SUFFIXES.get(path.suffix.lower())
        if implied not in (None, SUFFIXES[chosen.suffix]) and not path.is_dir():
            fix = "Leave the suffix out" if chosen.is_folder else f"End it in {chosen.suffix}"
            raise ScatterError(
                f"{path}: the name says {implied}, but the format is {key}. {fix}, or give it another format."
            )
        return chosen
    if path.suffix.lower() not in SUFFIXES:
        folders = ", ".join(format.name for format in FORMATS.values() if format.is_folder)
        raise ScatterError(
            f"{path}: the name does not say which format to write. End it in one of {', '.join(SUFFIXES)}; "
            f"or, for a folder, name the format: {folders}."
        )
    return FORMATS[SUFFIXES[path.suffix.lower()]]
