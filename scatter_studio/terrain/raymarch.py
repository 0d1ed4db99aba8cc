"""Exact ray casting: long steps over a pyramid of height ranges, short ones through the cells.

Level 0 is the heightfield's own cells, and each level above holds the lowest and highest point of
square blocks of the level below. All levels lie in one (n, 2) array, from level 1 up to a single
block. A ray skips each block whose range it misses, so no ridge is too thin to be found.
"""

import math

import numpy as np

from scatter_studio.arrays import F32, F64
from scatter_studio.jit import in_parallel, inline, kernel

_SHIFT = 3  # Blocks of 8 x 8 make the pyramid a thirtieth of the heights' size.
_BLOCK = 1 << _SHIFT
_TOUCH = 1e-8  # Metres. A ray this near has hit, so that rounding cannot let one through a shared edge.


@inline
def _blocks(cells: int, shift: int) -> int:
    return ((cells - 1) >> shift) + 1


@kernel
def _block_ranges(heights: F32, ranges: F32, first: int, last: int) -> None:
    """Fill some rows of level 1. A block that is all hole gets the empty range (inf, -inf)."""
    rows, columns = heights.shape
    low, high = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for j in range(first, last):
        for i in range(columns):
            low[i], high[i] = np.inf, -np.inf
        for row in range(j * _BLOCK, min((j + 1) * _BLOCK + 1, rows)):
            for i in range(columns):
                y = heights[row, i]
                low[i], high[i] = y if y < low[i] else low[i], y if y > high[i] else high[i]
        for i in range(ranges.shape[1]):
            lowest, highest = low[i * _BLOCK], high[i * _BLOCK]
            for column in range(i * _BLOCK + 1, min((i + 1) * _BLOCK + 1, columns)):
                lowest, highest = min(lowest, low[column]), max(highest, high[column])
            ranges[j, i, 0], ranges[j, i, 1] = lowest, highest


def build_pyramid(heights: F32) -> F32:
    """The (n, 2) array of height ranges that `march` needs."""
    down, across = (-(-(side - 1) // _BLOCK) for side in heights.shape)
    levels = [np.empty((down, across, 2), np.float32)]
    in_parallel(lambda first, last: _block_ranges(heights, levels[0], first, last), down, 64)
    while levels[-1].size > 2:
        below = levels[-1]
        rows, columns = (np.arange(0, side, _BLOCK) for side in below.shape[:2])
        ends = [
            extreme.reduceat(extreme.reduceat(below[..., end], columns, axis=1), rows, axis=0)
            for end, extreme in enumerate((np.minimum, np.maximum))
        ]
        levels.append(np.stack(ends, axis=-1))
    return np.concatenate([level.reshape(-1, 2) for level in levels])


@inline
def _clip(
    origin: float, rate: float, low: float, high: float, near: float, far: float
) -> tuple[float, float]:
    """Narrow a stretch of a ray to where one coordinate is from `low` to `high`. Empty if near > far."""
    if rate == 0.0:
        return near, far if low <= origin <= high else -1.0
    one, other = (low - origin) / rate, (high - origin) / rate
    return max(near, min(one, other)), min(far, max(one, other))


@inline
def _crossing(near: float, gap_near: float, far: float, gap_far: float) -> float:
    """Where a ray meets a plane, from its height above it at two distances; inf if it does not, or in a hole."""
    if (gap_near <= _TOUCH or gap_far <= _TOUCH) and (gap_near >= -_TOUCH or gap_far >= -_TOUCH):
        if abs(gap_near) <= _TOUCH:
            return near
        return near + (far - near) * min(abs(gap_near / (gap_near - gap_far)), 1.0)
    return math.inf


@inline
def _hit_cell(
    a: float, b: float, c: float, d: float, u: float, v: float, du: float, dv: float, dy: float, length: float
) -> float:
    """The distance to a cell's triangles, for a ray that enters at (u, v) and stays for `length`.

    The corners are in reading order, and are heights above the point of entry.
    """
    north_west = -(a + (b - a) * u + (c - a) * v), dy - (b - a) * du - (c - a) * dv
    south_east = -(d + (d - c) * (u - 1.0) + (d - b) * (v - 1.0)), dy - (d - c) * du - (d - b) * dv
    side = u + v - 1.0
    gap, rate = south_east if side > 0.0 else north_west
    if (side > 0.0) == (side + (du + dv) * length > 0.0):
        return _crossing(0.0, gap, length, gap + rate * length)
    middle = -side / (du + dv)
    first = _crossing(0.0, gap, middle, gap + rate * middle)
    gap, rate = north_west if side > 0.0 else south_east
    return first if first < math.inf else _crossing(middle, gap + rate * middle, length, gap + rate * length)


@inline
def march(
    heights: F32,
    pyramid: F32,
    width: float,
    depth: float,
    ox: float,
    oy: float,
    oz: float,
    dx: float,
    dy: float,
    dz: float,
) -> float:
    """Metres along a unit direction to the first triangle, from either side, or inf."""
    across, down = heights.shape[1] - 1, heights.shape[0] - 1
    per_x, per_z = across / width, down / depth
    root = len(pyramid) - 1
    entry, end = _clip(ox, dx, -0.5 * width, 0.5 * width, 0.0, math.inf)
    entry, end = _clip(oz, dz, -0.5 * depth, 0.5 * depth, entry, end)
    entry, end = _clip(oy, dy, pyramid[root, 0] - 1e-3, pyramid[root, 1] + 1e-3, entry, end)
    if not (entry <= end < math.inf and math.isfinite(ox + oy + oz + dx + dy + dz)):
        return math.inf

    # From here on the ray starts where it enters the terrain's box, and x and z are counted in cells.
    u, v = (ox + dx * entry + 0.5 * width) * per_x, (oz + dz * entry + 0.5 * depth) * per_z
    oy, end = oy + dy * entry, end - entry
    du, dv = dx * per_x, dz * per_z
    east, south = int(du >= 0.0), int(dv >= 0.0)
    i, j = min(max(int(u), 0), across - 1), min(max(int(v), 0), down - 1)
    per_u, per_v = 1.0 / du, 1.0 / dv
    t, shift, offset = 0.0, _SHIFT, 0
    while True:
        left, top = i >> shift << shift, j >> shift << shift
        edge_i, edge_j = left + (east << shift), top + (south << shift)
        to_i = (edge_i - u) * per_u if du != 0.0 else math.inf
        to_j = (edge_j - v) * per_v if dv != 0.0 else math.inf
        leave = min(to_i, to_j, end)
        y, y_leave = oy + dy * t, oy + dy * leave
        right, bottom = min(left + (1 << shift), across) - 1, min(top + (1 << shift), down) - 1
        if shift == 0:
            a, b, c, d = heights[j, i], heights[j, i + 1], heights[j + 1, i], heights[j + 1, i + 1]
            if not min(y, y_leave) - _TOUCH > max(a, b, c, d):
                hit = _hit_cell(
                    a - y, b - y, c - y, d - y, u + du * t - i, v + dv * t - j, du, dv, dy, leave - t
                )
                if hit < math.inf:
                    return max(entry + t + hit, 0.0)
        else:
            block = offset + (j >> shift) * _blocks(across, shift) + (i >> shift)
            low, high = pyramid[block, 0] - 1e-6, pyramid[block, 1] + 1e-6
            if min(y, y_leave) <= high and max(y, y_leave) >= low:
                if y > high:
                    t += (high - y) / dy
                    i, j = min(max(int(u + du * t), left), right), min(max(int(v + dv * t), top), bottom)
                shift -= _SHIFT
                if shift:
                    offset -= _blocks(across, shift) * _blocks(down, shift)
                continue
        if leave >= end:
            return math.inf
        t = leave
        if to_i <= to_j:
            edge, i = edge_i, edge_i + east - 1
            j = min(max(int(v + dv * t), j if south else top), bottom if south else j)
        else:
            edge, j = edge_j, edge_j + south - 1
            i = min(max(int(u + du * t), i if east else left), right if east else i)
        if not (0 <= i < across and 0 <= j < down):
            return math.inf
        if edge >> shift & (_BLOCK - 1) == 0:
            if shift:
                offset += _blocks(across, shift) * _blocks(down, shift)
            shift += _SHIFT


@kernel
def cast(
    heights: F32, pyramid: F32, width: float, depth: float, origins: F64, directions: F64, out: F64
) -> None:
    """`march` for n rays, whose directions may have any length."""
    for n in range(len(out)):
        dx, dy, dz = directions[n, 0], directions[n, 1], directions[n, 2]
        scale = 1.0 / math.sqrt(dx * dx + dy * dy + dz * dz)
        ox, oy, oz = origins[n, 0], origins[n, 1], origins[n, 2]
        out[n] = march(heights, pyramid, width, depth, ox, oy, oz, dx * scale, dy * scale, dz * scale)
