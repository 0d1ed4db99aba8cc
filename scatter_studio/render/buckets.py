"""Buckets: the visible instances of each (model, mesh LOD), one instanced call to a part.

Bucket `3 * model + lod` is a run of `members`, which are indices of records. A record's entry in `slots` points
back at its place there, or is -1. Removal swaps in the bucket's last member, so nothing is ever allocated
by a move; capacity doubles when a bucket fills.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from scatter_studio.arrays import I32, I64, Array, Bools
from scatter_studio.jit import inline
from scatter_studio.render.records import PAGE, take_runs

BUCKET = np.dtype([("start", "i4"), ("count", "i4"), ("capacity", "i4"), ("refused", "i4")])

MESH_CALLS = 47  # With terrain, sky and impostors, and one to spare, a colour pass has at most 51.
_WORTH_A_CALL = 1500  # A band that saves this many triangles an instance is kept whatever the budget.


class Buckets:
    def __init__(self) -> None:
        self.table: Array = np.zeros(0, BUCKET)
        self.members: I32 = np.zeros(0, np.int32)
        self.dirty: Bools = np.zeros(0, np.bool_)
        self.for_level: I32 = np.zeros((0, 3), np.int32)
        """(models, 3) The bucket that each band of each model goes to."""

    def assign(self, lods: I32) -> None:
        """Use the (models, 3) mesh LODs for the bands. Models whose row changes must have no members."""
        self.for_level = (lods + 3 * np.arange(len(lods))[:, None]).astype(np.int32)
        added = np.zeros(lods.size - len(self.table), BUCKET)
        added["start"] = len(self.members)
        self.table = np.concatenate([self.table, added])

    def grow(self, slots: I32) -> None:
        """Make room for the members that were refused."""
        old, table = self.table.copy(), self.table
        needed = np.maximum(table["count"] + table["refused"], PAGE)
        full = table["refused"] > 0
        table["capacity"][full] = 2 ** np.ceil(np.log2(needed[full]))
        table["refused"] = 0
        # A spare page after each bucket keeps a run of changed pages within one bucket.
        lengths = table["capacity"] + PAGE * (table["capacity"] > 0)
        table["start"] = np.cumsum(lengths) - lengths
        members = np.zeros(lengths.sum(), np.int32)
        dirty = np.zeros(len(members) // PAGE, np.bool_)
        for bucket in np.flatnonzero(old["capacity"]):
            was, count, capacity, _ = old[bucket].item()
            start = int(table["start"][bucket])
            members[start : start + count] = self.members[was : was + count]
            slots[members[start : start + count]] = np.arange(start, start + count)
            pages = self.dirty[was // PAGE : (was + capacity) // PAGE]
            dirty[start // PAGE :][: len(pages)] = pages | full[bucket]
        self.members, self.dirty = members, dirty

    def of(self, bucket: int) -> I32:
        """The records in a bucket."""
        start, count, _, _ = self.table[bucket].item()
        return self.members[start : start + count]

    def take_changes(self) -> Iterator[tuple[int, int, I32]]:
        """(bucket, first place in it, records) for each run that changed since the last call."""
        if runs := take_runs(self.dirty):
            starts, counts = self.table["start"].tolist(), self.table["count"].tolist()
            owners = np.searchsorted(starts, [first for first, _ in runs], "right") - 1
            for bucket, (first, stop) in zip(owners.tolist(), runs, strict=True):
                if first < (stop := min(stop, starts[bucket] + counts[bucket])):
                    yield bucket, first - starts[bucket], self.members[first:stop]


@inline
def add(record: int, bucket: int, table: Array, members: I32, slots: I32, dirty: Bools) -> bool:
    """Put a record into a bucket, or count it as refused when that is full."""
    row = table[bucket]
    if row.count == row.capacity:
        row.refused += 1
        return False
    slot = row.start + row.count
    row.count += 1
    members[slot] = record
    slots[record] = slot
    dirty[slot // PAGE] = True
    return True


@inline
def remove(record: int, bucket: int, table: Array, members: I32, slots: I32, dirty: Bools) -> None:
    row = table[bucket]
    row.count -= 1
    slot, last = slots[record], members[row.start + row.count]
    members[slot] = last
    slots[last] = slot
    slots[record] = -1
    dirty[slot // PAGE] = True


def plan_bands(triangles: I64, calls: I64, sizes: Sequence[float], in_use: Bools) -> I32:
    """(models, 3) The mesh LOD to draw in each band, so that the models in use fit in `MESH_CALLS`.

    `triangles` and `calls` are (models, 3), by LOD. A band is given up, and drawn with the finer LOD before it,
    where that costs least: on small props, whose bands are narrow, and on plain ones.
    """
    lods = np.tile(np.arange(3, dtype=np.int32), (len(triangles), 1))
    rows = np.arange(len(lods))[:, None]
    band_areas = np.square(sizes)[:, None] * (1.0, 3.0)  # Of bands 1 and 2, roughly.
    while True:
        own = (lods == np.arange(3)) & in_use[:, None]
        saved = triangles[rows, lods[:, :2]] - triangles[:, 1:]
        spare = own[:, 1:] & (saved < _WORTH_A_CALL)
        if calls[own].sum() <= MESH_CALLS or not spare.any():
            return lods
        cost = np.where(spare, saved * band_areas, np.inf)
        model, band = np.unravel_index(cost.argmin(), cost.shape)
        lods[model, lods[model] == band + 1] = lods[model, band]
