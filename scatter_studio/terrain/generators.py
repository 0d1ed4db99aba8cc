"""Islands, hills and mountains from a seed.

Each is shaped and eroded on one fixed grid and then resampled, so the land is the same at every resolution.
This is version 1 of the recipes: a change that alters any bit of the result needs a new version beside it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scatter_studio.arrays import F32, F64
from scatter_studio.jit import in_parallel, inline, kernel
from scatter_studio.noise import gradient_noise
from scatter_studio.streams import stream_key
from scatter_studio.terrain.erosion import erode, weather
from scatter_studio.terrain.fields import Field, smoothstep
from scatter_studio.terrain.source import Kind, TerrainSource

_CELLS = 384  # Along the longer side of the grid on which the land is shaped.
_COARSEST = 8  # That grid's sides are multiples of this, for the erosion's coarse steps.
_SEA_SHARE = 0.125  # The part of an island's height range that is under water.


def _softness(field: Field, usual: float) -> F64:
    """How fast rivers cut. Patches of hard and soft rock make them wind."""
    return usual * np.maximum(1.0 + 0.4 * field.fractal("rock", 12, 5, 0.75), 0.25)


def _lowland(land: F64, share: float) -> float:
    """The height under which this share of the land lies."""
    return float(np.sort(land, axis=None)[int(share * land.size)])


def _winding(field: Field, land: F64, tile: bool) -> F64:
    """Bend the valleys, which erosion tends to draw along the grid."""
    return field.warped("winding", 12, 0.011).read(land, tile)


def _island(field: Field, tile: bool) -> F64:
    bent = field.warped("coast", 2, 0.1 * min(field.aspect), 4)
    east, south = 2.0 * bent.u - 1.0, 2.0 * bent.v - 1.0
    across, down = 2.0 * field.u - 1.0, 2.0 * field.v - 1.0
    across, down = across * across, down * down
    edge = np.sqrt(np.sqrt(across * across + down * down))  # 1 on a square with round corners.
    inland = 0.84 - np.sqrt(east * east + south * south) + 0.22 * field.fractal("bays", 4, 4, 0.4)
    inland -= 0.9 * smoothstep(0.7, 1.08, edge)
    ranges = 0.25 + field.warped("crests", 5, 0.03).ridged("peaks", 3, 3)
    highland = smoothstep(0.0, 0.8, inland) * ranges
    land, softness = 10.0 * inland + 24.0 * highland, _softness(field, 0.12)
    land = erode(land, softness, 1.1 * highland, (12, 8, 4, 2), talus=0.6, creep=0.4, wrap=tile)
    land = _winding(field, land, tile)
    # Nothing reaches the edges, and the sea bed levels out before them.
    land -= np.maximum(land + 3.0, 0.0) * smoothstep(0.88, 1.0, edge)
    depth, height = np.maximum(-land, 0.0), np.maximum(land, 0.0)
    bed = depth / (depth + 2.5)
    bed += (1.0 - bed) * smoothstep(0.7, 1.0, edge) * smoothstep(0.0, 2.0, depth)
    height /= height.max()
    # Round the summit, and widen the beaches.
    height *= (1.2 - 0.2 * height) * (height + 0.025) / (height + 0.075)
    return np.asarray(_SEA_SHARE * (1.0 - bed / bed.max()) + (1.0 - _SEA_SHARE) * height / height.max())


def _hills(field: Field, tile: bool) -> F64:
    land = 6.0 * field.warped("bends", 3, 0.04).fractal("hills", 3, 4, 0.6)
    land -= _lowland(land, 0.02)
    uplift = 0.25 * smoothstep(0.0, 3.0, land) + 0.3 * smoothstep(0.0, 12.0, land)
    land = erode(land, _softness(field, 0.15), uplift, (20, 10, 2, 1), talus=0.6, creep=0.5, wrap=tile)
    land = _winding(field, land, tile)
    for _ in range(24):
        land = weather(land, 0.0, 1.0, tile)
    top = float(land.max())
    return 0.45 * land / top + 0.55 * smoothstep(0.0, top, land)  # Wide floors and round tops.


def _mountains(field: Field, tile: bool) -> F64:
    bent = field.warped("bends", 3, 0.04)
    land = 16.0 * bent.fractal("massif", 2, 2, 0.35) + 20.0 * bent.ridged("peaks", 2, 3)
    land -= _lowland(land, 0.015)
    uplift = 1.5 * smoothstep(-0.1, 0.9, land / land.max()) * smoothstep(0.0, 3.0, land)
    land = erode(land, _softness(field, 0.085), uplift, (24, 10, 5, 3), talus=0.7, creep=0.2, wrap=tile)
    land = _winding(field, land, tile) / land.max()
    return np.asarray(land * (1.0 - 0.18 * land))  # Broad shoulders leave room for alpine meadows.


@dataclass(frozen=True)
class _Recipe:
    shape: Callable[[Field, bool], F64]
    height_range: tuple[float, float]
    """The default for a terrain 1,024 m across."""
    roughness: float


_RECIPES: dict[Kind, _Recipe] = {
    "island": _Recipe(_island, (-14.0, 98.0), 0.7),
    "hills": _Recipe(_hills, (0.0, 60.0), 0.25),
    "mountains": _Recipe(_mountains, (0.0, 175.0), 1.0),
}


def with_defaults(source: TerrainSource) -> TerrainSource:
    """A recipe with its version, size, resolution, height range and an island's sea level filled in."""
    assert source.generate
    size = source.size or (1024.0, 1024.0)
    scale = min(math.sqrt(size[0] * size[1]) / 1024.0, 16.0)  # Mountains stop growing at about 3,000 m.
    low, high = source.height_range or (scale * end for end in _RECIPES[source.generate].height_range)
    water = source.water_level
    if water is None and source.generate == "island":
        water = low + _SEA_SHARE * (high - low)
    filled = {"version": 1, "size": size, "resolution": source.resolution or 513}
    return source.model_copy(update={**filled, "height_range": (low, high), "water_level": water})


@lru_cache(maxsize=4)  # A preview and the terrain itself share the work.
def _shaped(kind: Kind, seed: str, across: int, down: int, tile: bool) -> F64:
    """The eroded land, with a margin of two samples all round for the resampling."""
    u, v = np.meshgrid(*(np.arange(cells + (not tile)) / cells for cells in (across, down)))
    land = _RECIPES[kind].shape(Field((seed, kind), u, v, (across / _CELLS, down / _CELLS)), tile)
    return np.pad(land, (2, 3), "wrap") if tile else np.pad(land, 2, "reflect", reflect_type="odd")


@inline
def _cubic(a: float, b: float, c: float, d: float, t: float) -> float:
    """The Catmull-Rom curve from b to c."""
    return b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))


@kernel
def _resample_rows(land: F64, key: int, roughness: float, out: F32, first: int, last: int) -> None:
    """Fill some rows from `_shaped` land, roughening its slopes below the size of its cells."""
    down, across = land.shape[0] - 5, land.shape[1] - 5
    line, steepness = np.empty(land.shape[1]), np.empty(land.shape[1])
    for j in range(first, last):
        z = j * down / (out.shape[0] - 1)
        row = int(z) + 2
        for i in range(len(line)):
            line[i] = _cubic(land[row - 1, i], land[row, i], land[row + 1, i], land[row + 2, i], z - int(z))
        for i in range(2, len(line) - 1):
            north, south = land[row + 1, i] - land[row - 1, i], land[row + 2, i] - land[row, i]
            steepness[i] = abs(line[i + 1] - line[i - 1]) + abs(north + (south - north) * (z - int(z)))
        for i in range(out.shape[1]):
            x = i * across / (out.shape[1] - 1)
            at, t = int(x) + 2, x - int(x)
            grain = 0.07 * gradient_noise(key, 0.5 * x, 0.5 * z, across // 2, down // 2)
            grain += 0.02 * gradient_noise(key + 1, 1.5 * x, 1.5 * z, across * 3 // 2, down * 3 // 2)
            rough = steepness[at] + (steepness[at + 1] - steepness[at]) * t
            out[j, i] = (
                _cubic(line[at - 1], line[at], line[at + 1], line[at + 2], t) + grain * rough * roughness
            )


def stretch(heights: F32, low: float, high: float) -> None:
    """Scale heights in place, so that the lowest is exactly `low` and the highest exactly `high`."""
    lowest, highest = float(heights.min()), float(heights.max())

    def stretch_rows(first: int, last: int) -> None:
        share = (heights[first:last].astype(np.float64) - lowest) / (highest - lowest or 1.0)
        heights[first:last] = low * (1.0 - share) + high * share

    in_parallel(stretch_rows, len(heights), 32)


def generate(source: TerrainSource) -> F32:
    """The heights for a recipe that has been through `with_defaults`."""
    assert source.generate and source.size and source.resolution and source.height_range
    shares = [side / max(source.size) for side in source.size]
    across, down = (_COARSEST * max(4, round(share * _CELLS / _COARSEST)) for share in shares)
    columns, rows = (max(1, round(share * (source.resolution - 1))) + 1 for share in shares)
    land = _shaped(source.generate, str(source.seed), across, down, source.tile)
    key, heights = (
        stream_key(source.seed, source.generate, "grain") >> 1,
        np.empty((rows, columns), np.float32),
    )
    roughness = _RECIPES[source.generate].roughness
    in_parallel(lambda first, last: _resample_rows(land, key, roughness, heights, first, last), rows, 32)
    stretch(heights, *source.height_range)
    return heights


def warm_up() -> None:
    """Compile the one kernel that the demo terrain does not use."""
    _resample_rows(np.zeros((7, 7)), 0, 1.0, np.empty((2, 2), np.float32), 0, 2)
