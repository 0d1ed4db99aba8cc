"""The catalog file: which models there are, their categories, and how to put each one right."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from scatter_studio.files import FileModel, FilePath, fold

STARTER_CATEGORIES = (
    "pine", "tree", "birch", "snag", "bush", "fern", "grass", "flower",
    "reed", "boulder", "rock", "pebble", "driftwood", "log", "mushroom",
)  # fmt: skip

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}


_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Offset = Annotated[float, Field(ge=-1e6, le=1e6)]


class Entry(FileModel):
    """One model of a catalog."""

    id: _Name
    """Names the model in placements and exports, and decides which instances take it. Default: the file's stem."""
    category: Annotated[_Name, AfterValidator(fold)]
    """What presets call it. Case does not matter."""
    file: FilePath
    """A .glb, .gltf or .obj file."""
    scale: float = Field(1.0, ge=1e-6, le=1e6)
    """Multiplies the model's size."""
    weight: float = Field(1.0, ge=0, le=1e9)
    """Its share of the category's instances. At 0 it is only placed by hand."""
    units: Literal["m", "cm", "mm", "in", "ft"] = "m"
    """What one unit in the file is."""
    up: Literal["y", "z", "x", "-y", "-z", "-x"] = "y"
    """The file's axis that points at the sky."""
    pivot: Literal["origin", "base", "centre"] | tuple[_Offset, _Offset, _Offset] = "origin"
    """What stands on the ground: the file's origin, the middle of the model's foot, the centre of its
    bounds, or a point [x, y, z] in the file's own coordinates."""
    root: FilePath | None = None
    """Written by a session for the catalog that it holds: the folder that the model's own files stay inside."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = dict(data)
        if isinstance(file := data.get("file"), str | Path):
            data.setdefault("id", Path(str(file).replace("\\", "/")).stem)
        for key in ("units", "up", "pivot"):
            if isinstance(word := data.get(key), str):
                data[key] = word.strip().lower().removeprefix("+").replace("center", "centre")
        return data

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        schema = handler(core_schema)
        handler.resolve_ref_schema(schema)["required"].remove("id")
        return schema


class CatalogFile(FileModel):
    """A list of models. It lies over the starter kit, category by category."""

    props: tuple[Entry, ...]
    """The models. Several in one category are its variants."""

    @model_validator(mode="after")
    def _ids_are_unique(self) -> Self:
        first: dict[str, int] = {}
        for index, entry in enumerate(self.props):
            if first.setdefault(entry.id, index) != index:
                raise ValueError(
                    f'props[{first[entry.id]}] and props[{index}] are both "{entry.id}". Give each its own id'
                )
        return self
