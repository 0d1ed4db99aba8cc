"""Pictures of a terrain from above. Their outer pixels lie on its edges, as its samples do."""

import math

import numpy as np

from scatter_studio.arrays import F32, U8
from scatter_studio.jit import inline, kernel
from scatter_studio.terrain.biomes import BIOME_COLOURS, WATER, classify
from scatter_studio.terrain.heightfield import surface
from scatter_studio.terrain.raymarch import march

HOLE_COLOUR = (38, 40, 44)
_SHALLOWS, _DEEPS = (104, 178, 186), (36, 88, 134)
# Nudges to altitude and slope, on a Fibonacci lattice. Averaging over them softens the biomes' borders.
_NUDGES = np.array([((n - 3.5) / 3.5, (n * 3 % 8 - 3.5) / 3.5) for n in range(8)])


@inline
def _place(index: float, count: int, length: float) -> float:
    """The coordinate of a pixel, kept on the terrain."""
    return (min(max(index / (count - 1), 0.0), 1.0) - 0.5) * length if count > 1 else 0.0


@inline
def _ground(heights: F32, width: float, depth: float, x: float, z: float) -> tuple[float, float, float]:
    """`surface`, but with the mean rise of the triangles around, and defined on the rims of holes too."""
    reach_x, reach_z = 0.5 * width / (heights.shape[1] - 1), 0.5 * depth / (heights.shape[0] - 1)
    y = surface(heights, width, depth, x, z)[0]
    found, mean, rise_x, rise_z = 0, 0.0, 0.0, 0.0
    for n in range(4):
        near_x = min(max(x + reach_x * ((n & 1) * 1.5 - 0.75), -0.5 * width), 0.5 * width)
        near_z = min(max(z + reach_z * ((n >> 1) * 1.4 - 0.7), -0.5 * depth), 0.5 * depth)
        near_y, along_x, along_z = surface(heights, width, depth, near_x, near_z)
        if not math.isnan(near_y):
            found, mean, rise_x, rise_z = found + 1, mean + near_y, rise_x + along_x, rise_z + along_z
    return mean / found if math.isnan(y) else y, rise_x / found, rise_z / found


@kernel
def paint_rows(
    heights: F32,
    size: tuple[float, float],
    levels: tuple[float, float, float],
    shade: bool,
    out: U8,
    first: int,
    last: int,
) -> None:
    """Biome colours for some rows of `out`; with `shade`, lit from the north-west and under water.

    `levels` holds the altitude range and the water level, as `classify` takes them.
    """
    (width, depth), (low, high, water) = size, levels
    for j in range(first, last):
        for i in range(out.shape[1]):
            x, z = _place(i, out.shape[1], width), _place(j, out.shape[0], depth)
            y, rise_x, rise_z = _ground(heights, width, depth, x, z)
            if math.isnan(y):
                out[j, i, 0], out[j, i, 1], out[j, i, 2] = HOLE_COLOUR
                continue
            slope = math.sqrt(rise_x * rise_x + rise_z * rise_z)
            blur = min(0.035 * (high - low), 0.2 * abs(y - water))
            red, green, blue = 0.0, 0.0, 0.0
            for n in range(len(_NUDGES)):
                biome = classify(
                    max(y + blur * _NUDGES[n, 0], water),
                    abs(slope + (0.05 + 0.1 * slope) * _NUDGES[n, 1]),
                    low,
                    high,
                    water,
                )
                red += BIOME_COLOURS[biome, 0]
                green += BIOME_COLOURS[biome, 1]
                blue += BIOME_COLOURS[biome, 2]
            # The shore's colour runs on under the water. An edge on the waterline would show the pixels as steps.
            bed = min(max(water - y, 0.0) / (0.5 + 3.0 * slope * width / out.shape[1]), 1.0)
            light, flooded, deep = 1.0, 0.0, 0.0
            if shade:
                facing = (0.55 * rise_x + 0.55 * rise_z + 0.63) / math.sqrt(1.0 + slope * slope)
                light = 0.52 + 0.74 * max(facing, 0.0)
                if y < water:
                    deep = (water - y) / (water - y + 1.0 + 0.02 * (high - low))
                    flooded = min(0.6 + 0.6 * deep, 1.0)
            for channel, total in enumerate((red, green, blue)):
                dry = total / len(_NUDGES)
                land = min((dry + (BIOME_COLOURS[WATER, channel] - dry) * bed) * light, 255.0)
                sea = _SHALLOWS[channel] + (_DEEPS[channel] - _SHALLOWS[channel]) * deep
                out[j, i, channel] = int(land + (sea - land) * flooded + 0.5)


@kernel
def light_rows(
    heights: F32,
    pyramid: F32,
    size: tuple[float, float],
    sun: tuple[float, float, float],
    out: F32,
    first: int,
    last: int,
) -> None:
    """For some rows of `out`, 1 where the unit direction `sun` is clear of the terrain, else 0."""
    width, depth = size
    # A little height keeps single facets from shadowing their neighbours in speckles.
    lift = 0.1 * min(width / (heights.shape[1] - 1), depth / (heights.shape[0] - 1))
    for j in range(first, last):
        for i in range(out.shape[1]):
            x, z = _place(i, out.shape[1], width), _place(j, out.shape[0], depth)
            y = surface(heights, width, depth, x, z)[0] + lift
            out[j, i] = march(heights, pyramid, width, depth, x, y, z, sun[0], sun[1], sun[2]) == math.inf
