"""Rivers and weathering, which turn noise into land with branching valleys and sharp spurs.

Rivers follow the stream-power law, solved implicitly from the outlets upstream (Braun and Willett 2013),
over drainage from a priority flood (Barnes, Lehman and Mulla 2014). Coarse grids go first, so large
valleys form in a few steps. Changing anything here changes generated terrains.
"""

import heapq
import math

import numpy as np

from scatter_studio.arrays import F64, I64, Bools
from scatter_studio.jit import inline, kernel
from scatter_studio.streams import start, uniform

_AROUND = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])
_NEARNESS = np.array([1.0] * 4 + [math.sqrt(0.5)] * 4)


@inline
def _neighbour(j: int, i: int, n: int, rows: int, columns: int, wrap: bool) -> int:
    """The flat index of neighbour n. Past an edge that is the far side, or without `wrap` the edge itself."""
    j, i = j + _AROUND[n, 0], i + _AROUND[n, 1]
    if wrap:
        j, i = j + rows * ((j < 0) - (j == rows)), i + columns * ((i < 0) - (i == columns))
    return int(min(max(j, 0), rows - 1) * columns + min(max(i, 0), columns - 1))


@kernel
def _flood(heights: F64, outlets: Bools, columns: int, wrap: bool, level: F64, order: I64) -> None:
    """Fill every pit until it drains to an outlet. Gives the filled `level`, and the cells from low to high."""
    rows, seen = len(heights) // columns, outlets.copy()
    front = [(heights[cell], cell) for cell in range(len(heights)) if outlets[cell]]
    heapq.heapify(front)
    for rank in range(len(heights)):
        height, cell = heapq.heappop(front)
        level[cell], order[rank] = height, cell
        j, i = divmod(cell, columns)
        for n in range(8):
            other = _neighbour(j, i, n, rows, columns, wrap)
            if not seen[other]:
                seen[other] = True
                # An uneven rise makes rivers wander across a filled pit.
                rise = 1e-7 * (0.05 + uniform(start(0, other), 0)) / _NEARNESS[n]
                heapq.heappush(front, (max(heights[other], height + rise), other))


@kernel
def _incise(
    heights: F64, outlets: Bools, columns: int, wrap: bool, level: F64, order: I64, strength: F64, area: F64
) -> None:
    """Gather `area` downstream, then pull each cell towards those that it drains into."""
    rows, shares = len(heights) // columns, np.empty((len(heights), 8), np.float32)
    for rank in range(len(heights) - 1, -1, -1):
        cell = order[rank]
        if outlets[cell]:
            continue
        j, i = divmod(cell, columns)
        # Water spreads over all lower neighbours, favouring the steepest: one alone would draw the grid.
        steepest, total = 0.0, 0.0
        for n in range(8):
            steepest = max(
                steepest, (level[cell] - level[_neighbour(j, i, n, rows, columns, wrap)]) * _NEARNESS[n]
            )
        for n in range(8):
            fall = (
                max(level[cell] - level[_neighbour(j, i, n, rows, columns, wrap)], 0.0)
                * _NEARNESS[n]
                / steepest
            )
            shares[cell, n] = fall * fall * fall * fall if fall > 0.1 else 0.0
            total += shares[cell, n]
        for n in range(8):
            shares[cell, n] /= total
            area[_neighbour(j, i, n, rows, columns, wrap)] += area[cell] * shares[cell, n]
    for cell in order:
        if outlets[cell]:
            continue
        j, i = divmod(cell, columns)
        below, weight, pull = heights[cell], 1.0, strength[cell] * math.sqrt(area[cell])
        for n in range(8):
            share = pull * shares[cell, n] * _NEARNESS[n]
            below += share * heights[_neighbour(j, i, n, rows, columns, wrap)]
            weight += share
        heights[cell] = below / weight


def _padded(grid: F64, margin: int, wrap: bool) -> F64:
    return np.pad(grid, margin, "wrap" if wrap else "edge")


def weather(heights: F64, talus: float, creep: float | F64, wrap: bool) -> F64:
    """One step in which soil creeps downhill, and ground slides where it drops more than `talus` in a cell."""
    rows, columns = heights.shape
    around, moved = _padded(heights, 1, wrap), np.zeros_like(heights)
    for (down, across), nearness in zip(_AROUND, _NEARNESS, strict=True):
        rise = (around[1 + down : 1 + down + rows, 1 + across : 1 + across + columns] - heights) * nearness
        moved += (rise - np.clip(rise, -talus, talus) * (1.0 - creep)) * nearness
    return heights + 0.1 * moved


def _doubled(grid: F64, shape: tuple[int, ...], wrap: bool) -> F64:
    """A grid with a cubic midpoint between each two samples."""
    grid = _padded(grid, 2, wrap)
    for length in shape:
        finer = np.repeat(grid[2:-2], 2, axis=0)
        finer[1::2] = 0.5625 * (grid[2:-2] + grid[3:-1]) - 0.0625 * (grid[1:-3] + grid[4:])
        grid = finer[:length].T
    return np.ascontiguousarray(grid)


def erode(
    land: F64, softness: F64, uplift: F64, steps: tuple[int, ...], talus: float, creep: float, wrap: bool
) -> F64:
    """`land` after erosion. Heights are in cell widths, so that `talus` is a slope, and water leaves at 0.

    `softness` is how fast rivers cut in each place, and `uplift` how far the ground rises in a step. `steps`
    gives the number of steps on each grid, coarsest first; each grid is twice as fine as the one before and
    the last is `land`'s own. A grid that wraps around does not repeat its first row and column.
    """
    change = None
    for coarseness, count in zip(range(len(steps) - 1, -1, -1), steps, strict=True):
        stride = 1 << coarseness
        before, strength = land[::stride, ::stride], softness[::stride, ::stride].flatten()
        heights = before.copy() if change is None else before + _doubled(change, before.shape, wrap)
        outlets = before <= max(0.0, before.min())
        level, order = np.empty(heights.size), np.empty(heights.size, np.int64)
        for _ in range(count):
            heights += uplift[::stride, ::stride]
            grid = (heights.reshape(-1), outlets.reshape(-1), heights.shape[1], wrap, level, order)
            _flood(*grid)
            _incise(*grid, strength, np.ones(heights.size))
            heights = weather(heights, talus * stride, creep, wrap)
        change = heights - before
    return heights
