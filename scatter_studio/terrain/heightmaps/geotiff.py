"""TIFF heightmaps, with the tags that make one a survey (OGC GeoTIFF 1.1, and GDAL's)."""

import logging
import math
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from scatter_studio.arrays import Array
from scatter_studio.errors import ScatterError
from scatter_studio.jit import thread_count
from scatter_studio.terrain.heightmaps.grid import Grid, cell_in_metres
from scatter_studio.terrain.limits import MAX_SAMPLES, check_shape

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
# What tifffile and its decompressors raise when a field or a strip makes no sense.
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, struct.error)


def _raise_errors(record: logging.LogRecord) -> bool:
    """tifffile only logs a tag that it cannot read, and a lost nodata tag would turn holes into pits."""
    if record.levelno >= logging.ERROR:
        raise ValueError("a tag cannot be read")
    return False


@contextmanager
def _first_page(path: Path) -> Iterator[TiffPage]:
    log = logging.getLogger("tifffile")
    log.addFilter(_raise_errors)
    try:
        with TiffFile(path) as tiff:
            yield tiff.pages.first
    except _DAMAGE as error:
        raise ScatterError(
            f"{path}: is not a TIFF, or is damaged ({error!s:.80}). Export it again."
        ) from error
    finally:
        log.removeFilter(_raise_errors)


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
        nodata=float(tags[_NODATA]) if _NODATA in tags else None,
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


def _read(path: Path, channels: int) -> Array:
    with _first_page(path) as page:
        planes = page.asarray(squeeze=False, maxworkers=thread_count())[:, 0]
        samples = np.moveaxis(planes, 0, 2).reshape(page.imagelength, page.imagewidth, -1)[..., :channels]
        if page.photometric == PHOTOMETRIC.PALETTE:
            colours = np.asarray(page.colormap).reshape(3, -1).T >> 8
            return np.take(colours.astype(np.uint8), samples[..., 0], axis=0)
        return (
            ~samples if page.photometric == PHOTOMETRIC.MINISWHITE and samples.dtype.kind == "u" else samples
        )


def open_tiff(path: Path) -> Grid:
    """Read the first picture's tags. Alpha is left out."""
    with _first_page(path) as page:
        check_shape(str(path), page.imagelength, page.imagewidth)
        dtype, palette = page.dtype, page.photometric == PHOTOMETRIC.PALETTE
        if dtype is None or dtype.kind not in "iuf" or page.bitspersample != 8 * dtype.itemsize:
            raise ScatterError(
                f"{path}: has {page.bitspersample}-bit samples. Save it with 8, 16, 32 or 64 bits."
            )
        if (
            page.samplesperpixel > 4
            or page.imagedepth != 1
            or max(page.tilewidth, page.tilelength) > MAX_SAMPLES
        ):
            raise ScatterError(
                f"{path}: has too many bands or layers, or too large tiles. Export the heights alone."
            )
        if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > path.stat().st_size:
            raise ScatterError(f"{path}: is cut short. Export or download it again.")
        channels = 3 if palette or page.samplesperpixel >= 3 else 1
        shape = (page.imagelength, page.imagewidth, channels)
        grid = Grid(shape, np.dtype(np.uint8) if palette else dtype, lambda: _read(path, channels))
        return _surveyed(grid, {tag.code: tag.value for tag in page.tags if tag.code >= _PIXEL_SCALE})
