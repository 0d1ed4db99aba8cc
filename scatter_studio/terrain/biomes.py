"""What kind of ground a place is, from its altitude and slope.

Presets name these biomes, so changing a limit here changes saved worlds.
"""

import math

import numpy as np

from scatter_studio.arrays import F64, I32
from scatter_studio.jit import inline, kernel

BIOMES = ("water", "beach", "meadow", "forest", "scree", "cliff", "alpine", "snow")
WATER, BEACH, MEADOW, FOREST, SCREE, CLIFF, ALPINE, SNOW = range(len(BIOMES))

BIOME_COLOURS = np.array(
    [
        (150, 140, 104),  # The bed: the water is drawn over it.
        (218, 201, 155),
        (128, 158, 76),
        (84, 120, 60),
        (142, 134, 116),
        (116, 110, 106),
        (140, 146, 94),
        (238, 241, 245),
    ],
    np.uint8,
)
"""(8, 3) sRGB, in the order of `BIOMES`."""
BIOME_COLOURS.flags.writeable = False


@inline
def classify(y: float, slope: float, low: float, high: float, water: float) -> int:
    """The index in `BIOMES`. `low` and `high` are the altitude range; `water` is -inf if there is none."""
    relief, above = high - low, y - low
    if y < water:
        return WATER
    if slope > 1.2:  # 50 degrees
        return CLIFF
    if relief >= 100.0 and above > 0.82 * relief:  # Low hills have no snow.
        return SNOW
    if slope > 0.78:  # 38 degrees, at which loose stone comes to rest
        return SCREE
    if y - water < min(max(0.015 * relief, 1.0), 4.0) and slope < 0.5:
        return BEACH
    if relief >= 30.0 and above > 0.6 * relief:
        return ALPINE
    # Meadows take the flats, and gentle slopes too near the valley floor.
    return MEADOW if slope < 0.08 or (slope < 0.25 and above < 0.12 * relief) else FOREST


@kernel
def classify_all(ground: F64, low: float, high: float, water: float, out: I32) -> None:
    """`classify` for the (3, n) result of `heightfield.sample`; -1 where there is no ground."""
    for n in range(len(out)):
        y, slope = ground[0, n], math.sqrt(ground[1, n] * ground[1, n] + ground[2, n] * ground[2, n])
        out[n] = -1 if math.isnan(y) else classify(y, slope, low, high, water)
