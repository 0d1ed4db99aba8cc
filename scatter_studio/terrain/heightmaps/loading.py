"""From a heightmap file to heights in metres."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scatter_studio.arrays import F32, F64, Array
from scatter_studio.errors import ScatterError
from scatter_studio.files import PathLike, file_hash, validate
from scatter_studio.jit import in_parallel
from scatter_studio.terrain.heightmaps.ascii_grid import open_ascii_grid
from scatter_studio.terrain.heightmaps.binary import RAW_TYPES, open_npy, open_raw
from scatter_studio.terrain.heightmaps.geotiff import open_tiff
from scatter_studio.terrain.heightmaps.grid import Grid
from scatter_studio.terrain.heightmaps.pictures import open_picture
from scatter_studio.terrain.heightmaps.terraces import smoothed
from scatter_studio.terrain.limits import MAX_SIZE, MIN_SIZE
from scatter_studio.terrain.source import TerrainSource

RAW_SUFFIXES = tuple(RAW_TYPES)
"""The files that have no header, and so may need their layout given."""
SUFFIXES = (
    ".png",
    ".tif",
    ".tiff",
    ".exr",
    *RAW_SUFFIXES,
    ".asc",
    ".npy",
    ".webp",
    ".jpg",
    ".jpeg",
    ".bmp",
    ".tga",
)
"""What a file dialog should offer."""

_READERS = {".asc": open_ascii_grid, ".npy": open_npy, ".tif": open_tiff, ".tiff": open_tiff}
_TILES = {
    "terrarium": (-32768.0, 1 / 256),
    "mapbox": (-10000.0, 0.1),
}  # Metres at RGB 0, and to a step of blue.
_FLOAT_NODATA = 1e30  # Programs mark holes with the largest float, rounded in many ways.


@dataclass(frozen=True)
class HeightmapInfo:
    """What a file holds, and so what must be asked before it is loaded."""

    columns: int
    rows: int
    sample_type: str
    """Such as "uint16" or "float32"."""
    needs_height_range: bool
    """Its samples are shares of a full scale, not metres. A tile encoding lifts this need."""
    needs_encoding: bool
    """It is in colour."""
    size: tuple[float, float] | None
    """Width and depth in metres, if the file says."""


@contextmanager
def _opened(path: Path, source: TerrainSource) -> Iterator[Grid]:
    suffix = path.suffix.lower()
    try:
        if not path.is_file():
            raise ScatterError(
                f"{path}: there is no such heightmap file. Check the path, or locate the file."
            )
        if path.stat().st_size == 0:
            raise ScatterError(f"{path}: is empty. Export or download it again.")
        if suffix in RAW_SUFFIXES or (suffix not in SUFFIXES and (source.raw_type or source.raw_size)):
            yield open_raw(path, source)
        else:
            yield _READERS.get(suffix, open_picture)(path)
    except OSError as error:
        raise ScatterError(f"{path}: cannot be read: {error.strerror}. Check the file.") from error


def _is_colour(samples: Array) -> bool:
    """Whether the channels differ. Engines save float heights in red alone, which does not count."""
    if samples.shape[2] == 1 or (samples.dtype.kind == "f" and not samples[..., 1:].any()):
        return False
    floats = samples.dtype.kind == "f"
    return not all(np.array_equal(samples[..., 0], samples[..., other], equal_nan=floats) for other in (1, 2))


def _needs_range(grid: Grid) -> bool:
    """Pictures are unsigned. Signed whole numbers come from surveys, with or without their tags."""
    return grid.dtype.kind == "u" and not grid.survey


def _survey_size(grid: Grid) -> tuple[float, float] | None:
    return grid.cell and (
        round(grid.cell[0] * (grid.shape[1] - 1), 6),
        round(grid.cell[1] * (grid.shape[0] - 1), 6),
    )


def inspect_heightmap(path: PathLike, **options: Any) -> HeightmapInfo:
    """Describe a file from its header; only an RGB picture's pixels are read. `options` as for `Terrain.load`."""
    with _opened(Path(path), validate(TerrainSource, {"file": path, **options}, str(path))) as grid:
        rows, columns, channels = grid.shape
        colour = channels > 1 and _is_colour(grid.read())
        return HeightmapInfo(columns, rows, grid.dtype.name, _needs_range(grid), colour, _survey_size(grid))


def _scaling(path: Path, grid: Grid, source: TerrainSource) -> tuple[float, float]:
    """Metres at a sample of 0, and metres to a step."""
    if source.encoding in _TILES:
        if grid.shape[2] != 3 or grid.dtype != np.uint8:
            raise ScatterError(
                f'{path}: is not an 8-bit RGB picture, as "{source.encoding}" needs. Leave out encoding.'
            )
        if source.height_range:
            raise ScatterError(
                f"{path}: a {source.encoding} tile is in metres already. Leave out heightRange."
            )
        return _TILES[source.encoding]
    if source.height_range:
        low, high = source.height_range
        has_full_scale = grid.dtype.kind == "u" or (grid.dtype.kind == "i" and grid.dtype.itemsize <= 2)
        return low, (high - low) / (np.iinfo(grid.dtype).max if has_full_scale else 1)
    if _needs_range(grid):
        raise ScatterError(
            f"{path}: holds {8 * grid.dtype.itemsize}-bit values, not metres. Give heightRange (height_range in "
            "Python): the metres at black and at white, such as [0, 240]."
        )
    return grid.offset, grid.scale


def _by_rows(shape: tuple[int, ...], values: Callable[[slice], F64]) -> F32:
    """Work in double precision a few rows at a time, which keeps a large map's memory near its own size."""
    out = np.empty(shape[:2], np.float32)

    def fill(first: int, last: int) -> None:
        with np.errstate(over="ignore", invalid="ignore"):  # The terrain refuses what overflows.
            out[first:last] = values(slice(first, last))

    in_parallel(fill, len(out), 1 + 100_000 // shape[1])
    return out


def _values(samples: Array, packed: bool, nodata: float | None) -> F64:
    """The first channel, or all three as one 24-bit number, with NaN for the holes."""
    values = samples[..., 0].astype(np.float64)
    if packed:
        values = (values * 256.0 + samples[..., 1]) * 256.0 + samples[..., 2]
    if samples.dtype.kind == "f":
        values[(np.abs(values) >= _FLOAT_NODATA) & np.isfinite(values)] = np.nan
    if nodata is not None:
        values[values == (samples.dtype.type(nodata) if samples.dtype.kind == "f" else nodata)] = np.nan
    return values


def load_heightmap(path: Path, source: TerrainSource) -> tuple[F32, TerrainSource]:
    """A file's heights before any flip, and `source` with the whole path, the hash and the size."""
    with _opened(path, source) as grid:
        size = source.size or _survey_size(grid) or (grid.shape[1] - 1.0, grid.shape[0] - 1.0)
        if not all(MIN_SIZE <= side <= MAX_SIZE for side in size):
            raise ScatterError(
                f"{path}: its cell size makes it {size[0]:,.6g} x {size[1]:,.6g} m, but a terrain is {MIN_SIZE} to "
                f"{MAX_SIZE:,.0f} m a side. Crop it, or give a size."
            )
        if grid.shape[2] == 1:  # Fail before the long read. A colour picture's own message comes first.
            _scaling(path, grid, source)
        samples = grid.read()
    if source.encoding is None and _is_colour(samples):
        raise ScatterError(
            f'{path}: is a colour picture. Set encoding to "terrarium" or "mapbox" if it is an elevation tile, '
            'or to "grey" to take the red channel as heights.'
        )
    base, step = _scaling(path, grid, source)
    packed, nodata = source.encoding in _TILES, grid.nodata if source.nodata is None else source.nodata
    if grid.dtype == np.uint8 and not packed:
        steps = smoothed(
            samples[..., 0], _by_rows(grid.shape, lambda rows: _values(samples[rows], False, nodata))
        )
        samples, nodata = steps[..., None], None
    heights = _by_rows(grid.shape, lambda rows: base + step * _values(samples[rows], packed, nodata))
    return heights, source.model_copy(update={"file": path.as_posix(), "size": size, "hash": file_hash(path)})
