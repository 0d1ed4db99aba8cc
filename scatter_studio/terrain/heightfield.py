"""The ground's surface: two triangles to a cell, split from north-east to south-west.

Changing the arithmetic here changes every saved world.
"""

import math

import numpy as np

from scatter_studio.arrays import F32, F64
from scatter_studio.jit import inline, kernel


@inline
def _at(heights: F32, row: int, column: int) -> float:
    """One sample, in double precision. Unsigned indices spare numba's test for a negative one."""
    return np.float64(heights[np.uint64(row), np.uint64(column)])


@inline
def surface(heights: F32, width: float, depth: float, x: float, z: float) -> tuple[float, float, float]:
    """The height at (x, z) and its rise per metre along x and z. All NaN off the terrain or in a hole."""
    if not (abs(x) <= 0.5 * width and abs(z) <= 0.5 * depth):
        return math.nan, math.nan, math.nan
    across, down = heights.shape[1] - 1, heights.shape[0] - 1
    per_x, per_z = across / width, down / depth
    u, v = (x + 0.5 * width) * per_x, (z + 0.5 * depth) * per_z
    i, j = min(int(u), across - 1), min(int(v), down - 1)
    u, v = u - i, v - j
    north_east, south_west = _at(heights, j, i + 1), _at(heights, j + 1, i)
    # The half is chosen by arithmetic, as a branch would be mispredicted every other time.
    half = int(u + v > 1.0)
    corner, sign = _at(heights, j + half, i + half), 1.0 - 2.0 * half
    rise_u = ((south_west if half else north_east) - corner) * sign
    rise_v = ((north_east if half else south_west) - corner) * sign
    y = corner + rise_u * (u - half) + rise_v * (v - half)
    # Each rise takes in the other, so that a NaN at any corner reaches all three results.
    return y, rise_u * per_x + 0.0 * rise_v, rise_v * per_z + 0.0 * rise_u


@kernel
def sample(heights: F32, width: float, depth: float, x: F64, z: F64, out: F64) -> None:
    """`surface` at n points, into the rows of `out` (3, n)."""
    for n in range(len(x)):
        out[0, n], out[1, n], out[2, n] = surface(heights, width, depth, x[n], z[n])
