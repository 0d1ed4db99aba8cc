"""The sun rule: how much direct light the ground gets in a day."""

import math

import numpy as np

from scatter_studio.arrays import F32, U8, Array
from scatter_studio.jit import inline, kernel
from scatter_studio.scatter import reasons
from scatter_studio.scatter.lattice import CELL
from scatter_studio.terrain.heightfield import surface
from scatter_studio.terrain.raymarch import march

# Unit vectors from morning to evening, at the equinox and 45 degrees north.
_SUNS = (
    (0.8660254, 0.3535534, 0.3535534),
    (0.5, 0.6123724, 0.6123724),
    (0.0, 0.7071068, 0.7071068),
    (-0.5, 0.6123724, 0.6123724),
    (-0.8660254, 0.3535534, 0.3535534),
)
_FULL_DAY = 3.7320508  # The length of their sum: what the best-placed slope gets.
_EYE = 1.0  # Metres above the ground at which shadows are tested.
_MEMORY = 64


@inline
def _visible(heights: F32, pyramid: Array, width: float, depth: float, i: int, j: int) -> int:
    """A bit for each sun that a corner of the cells can see."""
    x, z = min(max(i * CELL, -width / 2), width / 2), min(max(j * CELL, -depth / 2), depth / 2)
    y, bits = surface(heights, width, depth, x, z)[0] + _EYE, 0
    for n in range(len(_SUNS)):
        dx, dy, dz = _SUNS[n]
        if math.isnan(y) or march(heights, pyramid, width, depth, x, y, z, dx, dy, dz) == np.inf:
            bits |= 1 << n
    return bits


@kernel
def judge(
    verdicts: U8, rules: Array, pyramid: Array, heights: F32, width: float, depth: float, x: F32, z: F32
) -> None:
    """Drop the picks that get too much or too little sun.

    The angle of the light is the place's own. Shadows are marched from the corners of its cell, and
    blended, so that neighbours share the rays.
    """
    remembered = np.full((_MEMORY, _MEMORY), -1, np.int64)  # Each is a corner's name above its five bits.
    for n in range(len(x)):
        light = -1.0
        for pick in range(len(rules)):
            rule = rules[pick]
            if verdicts[pick, n] != reasons.PASSED or (rule.sun_min == -np.inf and rule.sun_max == np.inf):
                continue
            if light < 0:
                _, east, south = surface(heights, width, depth, np.float64(x[n]), np.float64(z[n]))
                u, v, light = x[n] / CELL, z[n] / CELL, 0.0
                bits, lit = -1, 0.0
                for corner in range(4):
                    i, j = math.floor(u) + (corner & 1), math.floor(v) + (corner >> 1)
                    name, row, column = (
                        (j & 0xFFFFF) << 20 | (i & 0xFFFFF),
                        j & (_MEMORY - 1),
                        i & (_MEMORY - 1),
                    )
                    if remembered[row, column] >> 5 != name:
                        remembered[row, column] = name << 5 | _visible(heights, pyramid, width, depth, i, j)
                    if bits != remembered[row, column] & 31:  # The corners mostly see the same suns.
                        bits, lit = remembered[row, column] & 31, 0.0
                        for s in range(len(_SUNS)):
                            dx, dy, dz = _SUNS[s]
                            lit += (bits >> s & 1) * max(dy - east * dx - south * dz, 0.0)
                    light += lit * (1 - abs(u - i)) * (1 - abs(v - j))
                light = min(light / (_FULL_DAY * math.sqrt(1 + east * east + south * south)), 1.0)
            if not rule.sun_min <= light <= rule.sun_max:
                verdicts[pick, n] = reasons.SUN
