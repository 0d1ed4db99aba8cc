"""The viewport's own copy of the world: one array of records, in which each chunk is a run sorted by grade.

Whatever a distant camera still sees of a chunk is therefore a prefix of its run, which the GPU draws
straight from a mirror of the array.
"""

import numpy as np

from scatter_studio.arrays import I32, I64, U32, Array, Bools
from scatter_studio.jit import inline, kernel
from scatter_studio.render.buckets import Buckets, remove
from scatter_studio.render.records import IMPOSTOR, PAGE, RECORD, SHAPE, size_of
from scatter_studio.scatter.store import chunk_codes

CHUNK_ROW = np.dtype(
    [
        *[(name, "f4") for name in ("x", "y", "z", "half_x", "half_y", "half_z")],  # The box of the origins.
        ("reach", "f4"),  # How far any prop extends from its origin.
        ("size", "f4"),  # Of the largest prop.
        *[(name, "i4") for name in ("start", "count", "capacity")],
        ("decided", "i4"),  # Only records before this one may have a level.
        ("meshes", "i4"),  # How many are at a mesh level.
        ("best", "u1"),  # The grade of the first record.
        ("worst", "u1"),  # The grade of the last.
        ("settled", "?"),  # Wholly in view, with every mesh in its bucket.
    ],
    align=True,
)


class Store:
    def __init__(self) -> None:
        self.records: Array = np.zeros(0, RECORD)
        self.slots: I32 = np.zeros(0, np.int32)
        self.dirty: Bools = np.zeros(0, np.bool_)
        """The pages of `records` that the GPU has yet to see."""
        self.buckets = Buckets()
        self.shapes: Array = np.zeros(0, SHAPE)
        self.population: I64 = np.zeros(0, np.int64)
        """Instances of each model."""
        self.chunks: Array = np.zeros(0, CHUNK_ROW)
        self._chunk_room = self.chunks
        self._codes: I64 = np.array([np.iinfo(np.int64).max])  # Sorted; the last is a sentinel.
        self._rows: I32 = np.array([-1], np.int32)
        self._top = 0

    def __len__(self) -> int:
        return int(self.population.sum())

    def set_shapes(self, shapes: Array) -> None:
        """Learn of more models. Those already known keep their place."""
        self.population = np.pad(self.population, (0, len(shapes) - len(self.shapes)))
        self.shapes = shapes

    def reserve(self, more: int) -> None:
        """Make room for more records, dropping the runs that chunks have outgrown."""
        if self._top + more <= len(self.records):
            return
        # A tenth, not double: this array and its mirror are most of the viewport's memory.
        pages = int((len(self) + more) * 1.1) // PAGE + 512
        records, slots = np.zeros(pages * PAGE, RECORD), np.empty(pages * PAGE, np.int32)
        self._top = _compact(self.chunks, self.records, self.slots, self.buckets.members, records, slots)
        self.records, self.slots = records, slots
        self.dirty = np.arange(pages) * PAGE < self._top

    def replace(self, keys: I32, records: Array, offsets: I64) -> I32:
        """Give each of (k, 2) distinct chunks `records[offsets[n]:offsets[n + 1]]`; return their rows in `chunks`.

        An instance that was there already keeps its LOD and its place in a bucket.
        """
        rows = self._rows_of(chunk_codes(keys))
        self.reserve(len(records) + len(records) // 4 + 8 * len(keys))
        buckets = self.buckets
        self._top = _replace(
            rows,
            np.array(offsets, np.int64),
            records,
            _words(records),
            self.chunks,
            self.records,
            _words(self.records),
            self.slots,
            self.dirty,
            self._top,
            self.shapes,
            self.population,
            buckets.for_level,
            buckets.table,
            buckets.members,
            buckets.dirty,
        )
        return rows

    def _rows_of(self, codes: I64) -> I32:
        places = self._codes.searchsorted(codes)
        rows = self._rows[places]
        new = np.flatnonzero(self._codes[places] != codes)
        if len(new):
            total = len(self.chunks) + len(new)
            if total > len(self._chunk_room):
                self._chunk_room = np.zeros(total + total // 4 + 64, CHUNK_ROW)
                self._chunk_room[: len(self.chunks)] = self.chunks
            rows[new] = np.arange(len(self.chunks), total)
            self.chunks = self._chunk_room[:total]
            new = new[np.argsort(codes[new])]
            self._codes = np.insert(self._codes, places[new], codes[new])
            self._rows = np.insert(self._rows, places[new], rows[new])
        return rows


def _words(records: Array) -> U32:
    return records.view(np.uint32).reshape(-1, RECORD.itemsize // 4)


@inline
def _mark(dirty: Bools, start: int, stop: int) -> None:
    if start < stop:
        for page in range(start // PAGE, (stop - 1) // PAGE + 1):
            dirty[page] = True


@inline
def _sort_by_grade(records: Array, first: int, last: int, places: I32, order: I32) -> int:
    """List the used records of a run in `order`, best first, and return how many there are."""
    best, worst = 0, 255
    for n in range(first, last):
        grade = int(records[n]["grade"])
        if grade:
            best, worst = max(best, grade), min(worst, grade)
            places[grade] += 1
    count = 0
    for step in range(best, worst - 1, -1):
        places[step], count = count, count + places[step]
    for n in range(first, last):
        grade = int(records[n]["grade"])
        if grade:
            order[places[grade]] = n
            places[grade] += 1
    for step in range(worst, best + 1):
        places[step] = 0
    return count


@inline
def _hash(words: U32, n: int) -> int:
    return (np.int64(words[n, 0]) * 0x9E3779B1 + np.int64(words[n, 2]) * 0x85EBCA6B) >> 20  # type: ignore[return-value]


@inline
def _equal(these: U32, this: int, those: U32, that: int) -> bool:
    for word in range(6):
        if these[this, word] != those[that, word]:
            return False
    return bool((these[this, 6] ^ those[that, 6]) & 0xFFFF == 0)  # The model, without the level.


@inline
def _find_twins(new: U32, order: I32, count: int, old: U32, start: int, stop: int, twins: I32) -> None:
    """For each of the old records from `start` to `stop`, the place in `order` of its equal, or -1."""
    mask = 15
    while mask < 2 * count:
        mask = 2 * mask + 1
    table = np.full(mask + 1, -1, np.int32)
    for place in range(count):
        cell = _hash(new, order[place]) & mask
        while table[cell] != -1:
            cell = (cell + 1) & mask
        table[cell] = place
    for n in range(start, stop):
        twins[n - start] = -1
        cell = _hash(old, n) & mask
        while table[cell] != -1:
            if table[cell] >= 0 and _equal(new, order[table[cell]], old, n):
                twins[n - start], table[cell] = table[cell], -2
                break
            cell = (cell + 1) & mask


@inline
def _measure(chunk: Array, records: Array, shapes: Array, population: I64) -> None:
    """Work out the bounds of a chunk that has records, and count them."""
    start, stop = chunk["start"], chunk["start"] + chunk["count"]
    x0 = y0 = z0 = np.inf
    x1 = y1 = z1 = -np.inf
    largest = reach = 0.0
    for n in range(start, stop):
        record = records[n]
        x0, y0, z0 = min(x0, record.x), min(y0, record.y), min(z0, record.z)
        x1, y1, z1 = max(x1, record.x), max(y1, record.y), max(z1, record.z)
        size = size_of(shapes[record.model].size + record.scale)
        largest, reach = max(largest, size), max(reach, size * shapes[record.model].reach)
        population[record.model] += 1
        chunk["meshes"] += record.level < IMPOSTOR
    chunk["x"], chunk["y"], chunk["z"] = (x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2
    chunk["half_x"], chunk["half_y"], chunk["half_z"] = (x1 - x0) / 2, (y1 - y0) / 2, (z1 - z0) / 2
    chunk["size"], chunk["reach"] = largest, reach
    chunk["best"], chunk["worst"] = records[start].grade, records[stop - 1].grade


@kernel
def _replace(
    rows: I32,
    offsets: I64,
    new: Array,
    new_words: U32,
    chunks: Array,
    records: Array,
    words: U32,
    slots: I32,
    dirty: Bools,
    top: int,
    shapes: Array,
    population: I64,
    for_level: I32,
    table: Array,
    members: I32,
    bucket_dirty: Bools,
) -> int:
    places, order = np.full(256, 0, np.int32), np.full(len(new), 0, np.int32)
    for k in range(len(rows)):
        chunk = chunks[rows[k]]
        start, before, decided = chunk.start, chunk.count, chunk.decided
        count = _sort_by_grade(new, offsets[k], offsets[k + 1], places, order)
        kept_slots = np.full(count, -1, np.int32)
        if decided:
            twins = np.full(decided, -1, np.int32)
            _find_twins(new_words, order, count, words, start, start + decided, twins)
            for n in range(decided):
                if twins[n] < 0 and slots[start + n] >= 0:
                    gone = records[start + n]
                    remove(start + n, for_level[gone.model, gone.level], table, members, slots, bucket_dirty)
            for n in range(decided):  # Only now, as removals move other members.
                if twins[n] >= 0:
                    new[order[twins[n]]].level = records[start + n].level
                    kept_slots[twins[n]] = slots[start + n]
        for n in range(start, start + before):
            population[records[n].model] -= 1
            records[n].grade = 0
        _mark(dirty, start, start + before)
        if count > chunk.capacity:  # A chunk that has grown once is probably under the brush.
            chunk.start, chunk.capacity = top, count + (count // 4 + 8 if chunk.capacity else 0)
            start, top = top, top + chunk.capacity
        for n in range(count):
            records[start + n] = new[order[n]]
            slots[start + n] = kept_slots[n]
            if kept_slots[n] >= 0:
                members[kept_slots[n]] = start + n
        _mark(dirty, start, start + (count if count <= before else chunk.capacity))
        chunk.count, chunk.decided, chunk.meshes, chunk.settled = count, count if decided else 0, 0, False
        if count:
            _measure(chunk, records, shapes, population)
    return top


@kernel
def _compact(chunks: Array, records: Array, slots: I32, members: I32, into: Array, into_slots: I32) -> int:
    top = 0
    for c in range(len(chunks)):
        chunk = chunks[c]
        for n in range(chunk.count):
            into[top + n] = records[chunk.start + n]
            slot = into_slots[top + n] = slots[chunk.start + n]
            if slot >= 0:
                members[slot] = top + n
        chunk.start, chunk.capacity = top, chunk.count
        top += chunk.count
    return top
