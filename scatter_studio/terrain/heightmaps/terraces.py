"""Smoothing away the terraces of an 8-bit heightmap.

Each sample was rounded, so the truth lies within half a step of it. Blurs from wide to narrow, each held
within that half step, turn terraces of any width back into slopes and leave cliffs where they are.
Changing anything here changes saved worlds.
"""

from functools import partial

import numpy as np

from scatter_studio.arrays import F32, U8
from scatter_studio.jit import in_parallel, inline, kernel

_REACHES = (24, 12, 6, 3, 2, 1, 1)
_SLACK = np.float32(0.49)  # Under half a step, to leave room for the rounding to metres.


@inline
def _mean(before: float, here: float, after: float, bend: np.float32) -> float:
    """A 1-2-1 blur, except beside a hole or where the ground bends more than rounding could explain."""
    curve = before + after - here - here
    return here + np.float32(0.25) * curve if abs(curve) <= bend else here  # type: ignore[return-value]


@kernel
def _blur_rows(steps: U8, before: F32, after: F32, reach: int, bend: float, first: int, last: int) -> None:
    rows, columns = steps.shape
    line, limit = np.empty(columns, np.float32), np.float32(bend)
    for j in range(first, last):
        # The reach shrinks towards the edges, which keeps a slope straight to its end.
        near = min(reach, j, rows - 1 - j)
        north, middle, south, out = before[j - near], before[j], before[j + near], after[j]
        for i in range(columns):
            line[i] = _mean(north[i], middle[i], south[i], limit)
        for i in range(columns):
            near = min(reach, i, columns - 1 - i)
            smooth = _mean(line[i - near], line[i], line[i + near], limit)
            low, high = np.float32(steps[j, i]) - _SLACK, np.float32(steps[j, i]) + _SLACK
            out[i] = low if smooth < low else high if smooth > high else smooth


def smoothed(steps: U8, values: F32) -> F32:
    """(rows, columns) `steps` without their terraces. `values` is the same with NaN for holes, and is used up."""
    steps = np.require(steps, requirements=("C", "W"))
    before, after = values, np.empty_like(values)
    for reach in _REACHES:
        bend = 2.0 if reach == 1 else 1.0
        in_parallel(partial(_blur_rows, steps, before, after, reach, bend), len(steps), 64)
        before, after = after, before
    return before
