"""Heightmaps in picture formats, with the tags that make a TIFF a survey (OGC GeoTIFF 1.1, and GDAL's)."""

import math
import re
import struct
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL.TiffImagePlugin import ImageFileDirectory_v2

from scatter_studio.arrays import Array
from scatter_studio.errors import ScatterError
from scatter_studio.images import open_image
from scatter_studio.terrain.heightmaps.grid import Grid, cell_in_metres
from scatter_studio.terrain.limits import check_shape

_PIXEL_SCALE, _TIE_POINT, _TRANSFORMATION, _GEO_KEYS, _METADATA, _NODATA = (
    33550,
    33922,
    34264,
    34735,
    42112,
    42113,
)
_MODEL_TYPE, _RASTER_TYPE, _LINEAR_UNITS, _VERTICAL_UNITS = 1024, 1025, 3076, 4099
_GEOGRAPHIC, _PIXEL_IS_POINT = 2, 2
_METRES_IN = {9002: 0.3048, 9003: 1200 / 3937}  # The international and the US survey foot.


def _read_tags(path: Path) -> Mapping[int, Any]:
    """The first picture's tags alone, since Pillow cannot open every kind of pixel."""
    with path.open("rb") as stream:
        header = stream.read(16)
        version = max(
            header[2:4]
        )  # 42, or 43 for BigTIFF, which Pillow looks for in little-endian order only.
        tags = ImageFileDirectory_v2(
            b"II" + bytes([version, 0]) + header[4 : 16 if version == 43 else 8], header[:2]
        )
        stream.seek(tags.next)
        tags.load(stream)
    return tags


def _steps(tags: Mapping[int, Any]) -> tuple[float, float, float] | None:
    """The step east from column to column, the step north from row to row, and row 0's northing."""
    if _TRANSFORMATION in tags:
        xx, xy, _, _, yx, yy, _, top = map(float, tags[_TRANSFORMATION][:8])
        # A rotated grid keeps its own up, so only a mirrored one needs turning over.
        across, down = math.sqrt(xx * xx + yx * yx), math.sqrt(xy * xy + yy * yy)
        return (xx, yy, top) if xy == yx == 0 else (across, math.copysign(down, xx * yy - xy * yx), top)
    if _PIXEL_SCALE in tags:
        across, down = map(float, tags[_PIXEL_SCALE][:2])
        _, row, _, _, northing = map(float, tags.get(_TIE_POINT, (0,) * 6)[:5])
        return across, -down, northing + row * down
    return None


def _surveyed(grid: Grid, tags: Mapping[int, Any]) -> Grid:
    directory = tags.get(_GEO_KEYS, ())
    keys = {directory[n]: directory[n + 3] for n in range(4, len(directory) - 3, 4)}
    stated = dict(re.findall(r'sample="0" role="(scale|offset)">([^<]+)<', tags.get(_METADATA, "")))
    unit = _METRES_IN.get(keys.get(_VERTICAL_UNITS, 0), 1.0)
    grid = replace(
        grid,
        nodata=float(tags[_NODATA].strip("\0")) if _NODATA in tags else None,
        scale=unit * float(stated.get("scale", 1)),
        offset=unit * float(stated.get("offset", 0)),
    )
    if (steps := _steps(tags)) is None:
        return grid
    east, north, top = steps
    if keys.get(_MODEL_TYPE) == _GEOGRAPHIC:
        rows = grid.shape[0] - (keys.get(_RASTER_TYPE) == _PIXEL_IS_POINT)
        cell = cell_in_metres(abs(east), abs(north), top + north * rows / 2)
    else:
        unit = _METRES_IN.get(keys.get(_LINEAR_UNITS, 0), 1.0)
        cell = abs(east) * unit, abs(north) * unit
    read = grid.read
    return replace(
        grid, survey=True, cell=cell, read=lambda: read()[:: -1 if north > 0 else 1, :: -1 if east < 0 else 1]
    )


def open_picture(path: Path) -> Grid:
    """Read a picture's header. Alpha is left out."""
    with open_image(path) as image:
        rows, columns, channels = image.shape
        dtype, is_tiff = image.dtype, image.format == "tiff"
    check_shape(str(path), rows, columns)
    channels = 3 if channels >= 3 else 1

    def read() -> Array:
        with open_image(path) as image:
            return image.read(channels)

    grid = Grid((rows, columns, channels), dtype, read)
    if not is_tiff:
        return grid
    try:
        # Pillow only warns of a tag that is cut short, and a lost nodata tag would turn holes into pits.
        with warnings.catch_warnings(action="error", category=UserWarning):
            return _surveyed(grid, _read_tags(path))
    except (
        UserWarning,
        SyntaxError,
        ValueError,
        TypeError,
        AttributeError,
        OverflowError,
        struct.error,
    ) as error:
        raise ScatterError(f"{path}: its TIFF tags are damaged ({error!s:.80}). Export it again.") from error
