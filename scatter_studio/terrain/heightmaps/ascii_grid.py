"""ESRI ASCII grids: a few lines of keys and values, then the heights from the north-west corner."""

import math
from pathlib import Path
from typing import TextIO

import numpy as np

from scatter_studio.arrays import F32, F64
from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.terrain.heightmaps.grid import Grid, cell_in_metres
from scatter_studio.terrain.limits import check_shape

_KEYS = (
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
)
_USUAL_NODATA = -9999.0  # The format's default.
# The format has no units. Surveys in degrees go up to an arc minute; in metres, from 2 cm.
_WIDEST_DEGREES = 0.02


def _open(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def _numbers(text: str) -> F64 | None:
    """The numbers in some text, or None if it holds anything else. ArcGIS writes decimal commas in some regions."""
    try:
        return np.fromstring(text.replace(",", "."), sep=" ") if text.strip() else np.empty(0)
    except ValueError:
        return None


def _read_header(path: Path) -> tuple[dict[str, float], int]:
    """The header's values by key, and how many lines it takes."""
    values: dict[str, float] = {}
    lines = 0
    with _open(path) as stream:
        while line := stream.readline(1024):
            key, *rest = line.lower().split() or [""]
            if key and (not key[0].isalpha() or _numbers(key) is not None):
                break
            lines += 1
            if not key:
                continue
            if key not in _KEYS:
                raise ScatterError(f'{path}, line {lines}: unknown key "{key:.30}". {suggestion(key, _KEYS)}')
            value = _numbers(" ".join(rest))
            if value is None or len(value) != 1 or not (key == "nodata_value" or math.isfinite(value[0])):
                raise ScatterError(f"{path}, line {lines}: {key} should be followed by one number.")
            values[key] = float(value[0])
    return values, lines


def _read_heights(path: Path, rows: int, columns: int, line: int) -> F32:
    """The values after the first `line` lines, however they are broken into lines."""
    heights, count = np.empty(rows * columns, np.float32), 0
    with _open(path) as stream, np.errstate(over="ignore"):
        for _ in range(line):
            stream.readline()
        while lines := stream.readlines(1 << 20):
            values = _numbers("".join(lines))
            if values is None:
                number, text = next(
                    (n, text) for n, text in enumerate(lines, line + 1) if _numbers(text) is None
                )
                word = next((word for word in text.split(" ") if _numbers(word) is None), text)
                raise ScatterError(
                    f"{path}, line {number}: {word.strip()!r:.40} is not a number. Put spaces between the heights, "
                    "and the NODATA_value where one is missing."
                )
            if count + len(values) <= len(heights):
                heights[count : count + len(values)] = values
            count, line = count + len(values), line + len(lines)
    if count != len(heights):
        raise ScatterError(
            f"{path}: has {count:,} heights, but ncols x nrows is {columns:,} x {rows:,} = {len(heights):,}. "
            "Correct the header, or export the grid again."
        )
    return heights.reshape(rows, columns, 1)


def _cell(path: Path, header: dict[str, float], rows: int) -> tuple[float, float] | None:
    east, north = (header.get(key, header.get("cellsize")) for key in ("dx", "dy"))
    if east is None or north is None:
        return None
    if min(east, north) <= 0:
        raise ScatterError(f"{path}: the cell size is {min(east, north):g}. It should be above 0.")
    west = header.get("xllcorner", header.get("xllcenter", 0.0))
    south = header["yllcenter"] - north / 2 if "yllcenter" in header else header.get("yllcorner", 0.0)
    if max(east, north) < _WIDEST_DEGREES and abs(west) <= 360 and abs(south) <= 90 + north:
        return cell_in_metres(east, north, south + north * rows / 2)
    return east, north


def open_ascii_grid(path: Path) -> Grid:
    """Read the header of an `.asc` file."""
    header, lines = _read_header(path)
    for key in ("ncols", "nrows"):
        if not header.get(key, math.nan).is_integer():
            raise ScatterError(
                f'{path}: the header needs a line such as "{key} 100". Export an ESRI ASCII grid.'
            )
    rows, columns = int(header["nrows"]), int(header["ncols"])
    check_shape(str(path), rows, columns)
    if path.stat().st_size < 2 * rows * columns:
        raise ScatterError(
            f"{path}: is too short for {columns:,} x {rows:,} heights. Export or download it again."
        )
    return Grid(
        (rows, columns, 1),
        np.dtype(np.float32),
        lambda: _read_heights(path, rows, columns, lines),
        survey=True,
        cell=_cell(path, header, rows),
        nodata=header.get("nodata_value", _USUAL_NODATA),
    )
