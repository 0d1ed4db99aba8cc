"""Sorts placements by layer, prop, cell and a hash of the id, in linear time.

A general sort would take longer than the rest of a `.glb` export together.
"""

from math import floor

import numpy as np

from scatter_studio.arrays import F32, I32, I64, constant
from scatter_studio.jit import in_parallel, kernel
from scatter_studio.scatter.placements import Placements
from scatter_studio.streams import scramble

_GRAIN = 1 << 16
_POSITIVE = 2**63 - 1


def arrange(p: Placements, layer_ranks: I32, prop_ranks: I32, cell: float, reach: int) -> tuple[I32, I64]:
    """The rows in order, and where each group of one layer, prop and cell starts (and the last one ends).

    The ranks put the two name tables in order, and a layer ranked -1 is left out. Cells run from `-reach`
    to `reach - 1` on each axis.
    """
    props, cells = len(prop_ranks), (2 * reach) ** 2
    first_group = (layer_ranks[:, None].astype(np.int64) * props + prop_ranks) * cells
    columns = constant(p.position), constant(p.layer_index), constant(p.prop_index)
    groups = np.empty(len(p), np.int64)
    in_parallel(lambda a, b: _find_groups(*columns, first_group, cell, reach, a, b, groups), len(p), _GRAIN)

    ends, order = np.zeros(len(layer_ranks) * props * cells + 1, np.int64), np.empty(len(p), np.int32)
    _count_out(groups, ends, order)
    starts = np.append(0, ends[np.diff(ends, prepend=0) > 0])
    ids, count = constant(p.id).view(np.int64), int(starts[-1])

    def settle(a: int, b: int) -> None:  # The groups that start in these rows.
        first, last = np.searchsorted(starts, (a, b))
        _sort_by_hash(ids, starts[first : last + 1], order)

    in_parallel(settle, count, _GRAIN)
    return order[:count], starts


def warm_up() -> None:
    """Compile the kernels."""
    index, numbers = np.zeros(0, np.int32), np.zeros(0, np.int64)
    position = constant(np.zeros((0, 3), np.float32))
    _find_groups(position, constant(index), constant(index), numbers[None], 1.0, 0, 0, 0, numbers)
    _count_out(numbers, numbers, index)
    _sort_by_hash(constant(numbers), numbers, index)


@kernel
def _find_groups(
    position: F32, layer: I32, prop: I32, first_group: I64, cell: float, reach: int,
    start: int, stop: int, groups: I64,
) -> None:  # fmt: skip
    """Each row's group, which is negative if it is left out."""
    for row in range(start, stop):
        i = min(max(floor(position[row, 0] / cell), -reach), reach - 1) + reach
        j = min(max(floor(position[row, 2] / cell), -reach), reach - 1) + reach
        groups[row] = first_group[layer[row], prop[row]] + j * 2 * reach + i


@kernel
def _count_out(keys: I64, ends: I64, order: I32) -> None:
    """A counting sort of the rows whose keys are not negative. `ends` starts as zeros, one more than the keys."""
    for key in keys:
        if key >= 0:
            ends[key + 1] += 1
    for key in range(1, len(ends)):
        ends[key] += ends[key - 1]
    for row, key in enumerate(keys):
        if key >= 0:
            order[ends[key]] = row
            ends[key] += 1


@kernel
def _sort_by_hash(ids: I64, starts: I64, order: I32) -> None:
    """Within each group. Hashes are even, so sorting by their top bits leaves an insertion sort little to do."""
    for group in range(len(starts) - 1):
        rows = order[starts[group] : starts[group + 1]]
        bits = 1
        while 1 << bits < 2 * len(rows):
            bits += 1
        given, hashes, tops = rows.copy(), np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
        for n in range(len(rows)):
            hashes[n] = scramble(ids[given[n]]) & _POSITIVE
            tops[n] = hashes[n] >> (63 - bits)
        _count_out(tops, np.zeros((1 << bits) + 1, np.int64), rows)
        for n in range(len(rows)):
            this, at = rows[n], n
            while at and hashes[rows[at - 1]] > hashes[this]:
                rows[at] = rows[at - 1]
                at -= 1
            rows[at] = this
        for n in range(len(rows)):
            rows[n] = given[rows[n]]
