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
        (132, 148, 96),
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
    if relief >= 110.0 and above > 0.8 * relief and slope < 1.5:  # Low hills have no snow.
        return SNOW
    if slope > 1.2:  # 50 degrees
        return CLIFF
    if slope > 0.78:  # 38 degrees, at which loose stone comes to rest
        return SCREE
    if y - water < min(max(0.015 * relief, 1.0), 4.0) and slope < 0.5:
        return BEACH
    if relief >= 20.0 and above > 0.6 * relief:
        return ALPINE
    # Meadows take gentle slopes on the valley floor, and only the flats further up.
    return MEADOW if above <= 0.3 * relief and slope < (0.25 if above <= 0.13 * relief else 0.1) else FOREST


@kernel
def classify_all(ground: F64, low: float, high: float, water: float, out: I32) -> None:
    """`classify` for the (3, n) result of `heightfield.sample`; -1 where there is no ground."""
    for n in range(len(out)):
        y, slope = ground[0, n], math.sqrt(ground[1, n] * ground[1, n] + ground[2, n] * ground[2, n])
        out[n] = -1 if math.isnan(y) else classify(y, slope, low, high, water)
