"""Where a terrain comes from: the session file's "terrain" object."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from scatter_studio.files import FileModel, FilePath
from scatter_studio.terrain.limits import MAX_HEIGHT, MAX_SAMPLES, MAX_SIZE, MIN_SIZE

if TYPE_CHECKING:
    from scatter_studio.terrain.terrain import Terrain

Kind = Literal["island", "hills", "mountains"]
Encoding = Literal["terrarium", "mapbox", "grey"]
RawType = Literal["uint8", "uint16", "int16", "float32"]
ByteOrder = Literal["little", "big"]

Metres = Annotated[float, Field(ge=MIN_SIZE, le=MAX_SIZE)]
Height = Annotated[float, Field(ge=-MAX_HEIGHT, le=MAX_HEIGHT)]
Samples = Annotated[int, Field(ge=2, le=MAX_SAMPLES)]

_NEEDS = {
    "file": ("encoding", "nodata", "raw_size", "raw_type", "byte_order", "hash"),
    "generate": ("seed", "resolution", "tile"),
}
_PAIRS = {
    "size": "[width, depth] in metres, such as [1024, 1024]",
    "height_range": "[low, high] in metres, such as [0, 240]",
    "raw_size": "[columns, rows], such as [1025, 513]",
}


class TerrainSource(FileModel):
    """A heightmap file, a recipe to generate from, or with neither the demo terrain."""

    file: FilePath | None = None
    """A heightmap: PNG, TIFF, GeoTIFF, EXR, RAW, R16, R32, ASC or NPY."""
    generate: Kind | None = None
    """The kind of land to make from `seed`, in place of a file."""
    seed: int | str = 0
    """Any number or text."""
    version: Annotated[int, Field(ge=1)] | None = None
    """The version of the recipe, so that later releases make the same land."""
    resolution: Samples | None = None
    """Samples along the longer side of a generated terrain."""
    tile: bool = False
    """Make a generated terrain's opposite edges meet seamlessly."""
    size: tuple[Metres, Metres] | None = None
    """Width and depth in metres. By default a survey's own size, else 1 m to a cell."""
    height_range: tuple[Height, Height] | None = None
    """Metres at an integer image's 0 and full scale, a float image's 0 and 1, or a recipe's lowest and highest."""
    water_level: Height | None = None
    """The height of the sea and the lakes, in metres."""
    encoding: Encoding | None = None
    """How a colour image holds its heights."""
    nodata: float | None = None
    """The value in the file that marks a hole, if the file does not say so itself."""
    flip_x: bool = False
    """Swap east and west."""
    flip_z: bool = False
    """Swap north and south."""
    raw_size: tuple[Samples, Samples] | None = None
    """Columns and rows of a RAW file that is not square."""
    raw_type: RawType | None = None
    """The type of a RAW file's samples. By default it follows from the suffix."""
    byte_order: ByteOrder | None = None
    """The byte order of a RAW file: "little" is also called Windows, and "big" Mac."""
    hash: str | None = None
    """The SHA-256 of the file when the session was saved."""

    @field_validator(*_PAIRS, mode="before")
    @classmethod
    def _explain_pairs(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, int | float | str) or (isinstance(value, list | tuple) and len(value) != 2):
            raise ValueError(f"should be {_PAIRS[str(info.field_name)]}, not {value!r:.60}")
        return value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.file and self.generate:
            raise ValueError('has both "file" and "generate". Keep one')
        if (self.version or 1) > 1:
            raise ValueError(f"recipe version {self.version} is from a newer release. Update Scatter Studio")
        for owner, names in _NEEDS.items():
            for name in names:
                field = type(self).model_fields[name]
                if getattr(self, owner) is None and getattr(self, name) != field.default:
                    raise ValueError(
                        f'"{field.alias}" has no effect without "{owner}". Add that, or remove it'
                    )
        if self.height_range and self.height_range[0] > self.height_range[1]:
            raise ValueError(
                f"heightRange {list(self.height_range)} runs downwards. Put the lower height first"
            )
        return self

    def open(self, folder: Path) -> Terrain:
        """Load or generate the terrain. A relative `file` is looked for in `folder`.

        The result's `source` has an absolute path, the file's present hash and every default filled in.
        """
        from scatter_studio.terrain.terrain import Terrain  # It imports this module.

        return Terrain.from_source(self, folder)
