"""The grow tool's patch: it spreads from a point, weakens at random, and flows around unsuitable ground."""

import heapq
from collections.abc import Sequence

import numpy as np

from scatter_studio.arrays import F64, Bools
from scatter_studio.jit import kernel
from scatter_studio.noise import value_noise
from scatter_studio.scatter import reasons, regions
from scatter_studio.scatter.brush import Brush
from scatter_studio.scatter.candidates import indices_at
from scatter_studio.scatter.regions import Region, fade
from scatter_studio.streams import stream_key

_STEPS = 64  # Grid cells from the centre to the radius.
_PASSABLE = (reasons.PASSED, reasons.SLOPE_EDGE, reasons.ALTITUDE_EDGE, reasons.CLUMP)  # These only thin.
_FRINGE = 0.3  # The last of its strength, over which the patch thins out.


def grown(brush: Brush, at: Sequence[float], radius: float, strength: float) -> Region:
    """The patch of a click. It stays within `radius`, and comes near it only over easy, open ground."""
    offsets = np.arange(-_STEPS, _STEPS + 1) * (radius / _STEPS)
    x, z = (axis.ravel().astype(np.float32) for axis in np.meshgrid(at[0] + offsets, at[1] + offsets))
    verdicts = brush.ground.judge(x, z, indices_at(np.column_stack([x, z])))
    passable = np.isin(verdicts, _PASSABLE).any(axis=0).reshape(len(offsets), -1)
    return regions.patch(
        at, radius, _spread(passable, stream_key(brush.key("grow"), *map(repr, at))), strength
    )


@kernel
def _spread(passable: Bools, key: int) -> F64:
    """Dijkstra's search from the middle, over ground whose resistance is noise."""
    side = len(passable)
    spent, coverage = np.full((side, side), 1.0), np.zeros((side, side))
    front = [(0.0, _STEPS * side + _STEPS)]
    while front:
        cost, cell = heapq.heappop(front)
        row, column = cell // side, cell % side
        if cost > spent[row, column]:
            continue
        coverage[row, column] = fade((1 - cost) / _FRINGE)
        spent[row, column] = cost
        rough = 0.65 * value_noise(key, column / 15.0, row / 15.0) + 0.35 * value_noise(
            key + 1, column / 6.0, row / 6.0
        )
        step = (1 + 5 * fade((rough - 0.4) / 0.4)) / _STEPS
        for j in range(max(row - 1, 0), min(row + 2, side)):
            for i in range(max(column - 1, 0), min(column + 2, side)):
                onward = cost + step * (1.4142135623730951 if j != row and i != column else 1.0)
                if passable[j, i] and onward < spent[j, i]:
                    spent[j, i] = onward
                    heapq.heappush(front, (onward, j * side + i))
    return coverage
