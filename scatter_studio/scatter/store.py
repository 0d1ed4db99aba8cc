"""The props of a world, as a log that is also its spatial hash.

Events only append *records*, or mark old ones dead, so undoing one is cutting the log back. The
records that one event gave one chunk and one *kind* form a *run*, and each chunk's runs form a
list, newest first. A search for neighbours thus skips whole runs of kinds that do not matter.
"""

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

import numpy as np

from scatter_studio.arrays import F32, F64, I32, I64, Array
from scatter_studio.jit import inline, kernel
from scatter_studio.scatter.lattice import chunk_of, chunk_of_index, index_of
from scatter_studio.scatter.placements import CHUNK

MAX_PLACEMENTS = 50_000_000

RECORD = np.dtype(
    [
        ("id", np.int64),
        *((name, np.float32) for name in ("x", "y", "z", "qx", "qy", "qz", "qw", "scale")),
        ("run", np.int32),
        *((name, np.uint8) for name in ("red", "green", "blue", "state")),
    ],
    align=True,
)
RUN = np.dtype(
    [(name, np.int32) for name in ("start", "length", "shown", "kind", "event", "older", "i", "j")],
    align=True,
)
"""`older` is the chunk's previous run, or 0: run 0 is never used."""

# A record's state is 0 if it is shown. All but the dead still hold their space.
DEAD, FILTERED, COVERED, RETIRED = 1, 2, 4, 8
ANY_STATE = DEAD | FILTERED | COVERED | RETIRED


class Kind(NamedTuple):
    """What the records of a run share."""

    category: str
    family: str
    spacing: float
    footprint: float
    layer: str
    pinned: bool = False
    model: str | None = None


class Mark(NamedTuple):
    """The length of each log at one moment."""

    records: int
    runs: int
    burials: int


class Index(NamedTuple):
    """The store as kernels see it."""

    records: Array
    runs: Array
    heads: I32
    """Each chunk's newest run, with chunk (0, 0) in the middle."""


class Rows(NamedTuple):
    """Records, grouped by chunk."""

    rows: I32
    bounds: I64
    id: I64
    x: F32
    z: F32
    kind: I32


class Store:
    def __init__(self, size: tuple[float, float]) -> None:
        # Pages of zeros cost nothing until they are written, so a vast, empty terrain is cheap.
        shape = (2 * int(size[1] / 2 / CHUNK) + 3, 2 * int(size[0] / 2 / CHUNK) + 3)
        self.index = Index(np.empty(0, RECORD), np.zeros(1, RUN), np.zeros(shape, np.int32))
        self.kinds: dict[Kind, int] = {}
        """Every kind so far, with its number. It only grows."""
        self.footprints: F64 = np.zeros(0)
        """By kind."""
        self.dead = 0
        self.thinned = False
        """Whether any record may be `FILTERED`."""
        self.retired: dict[str, int] = {}
        """How many props each layer with a budget has `RETIRED`."""
        self._records, self._runs = 0, 1
        self._burials: list[I32] = []
        self._pins = _NO_ROWS

    @property
    def mark(self) -> Mark:
        return Mark(self._records, self._runs, len(self._burials))

    @property
    def alive(self) -> int:
        return self._records - self.dead

    @property
    def records(self) -> Array:
        return self.index.records[: self._records]

    @property
    def runs(self) -> Array:
        return self.index.runs[: self._runs]

    def kind(self, kind: Kind) -> int:
        if kind not in self.kinds:
            self.kinds[kind] = len(self.kinds)
            self.footprints = np.append(self.footprints, kind.footprint)
        return self.kinds[kind]

    def open_runs(self, chunks: I32, counts: I32, kinds: I32, event: int) -> I32:
        """Make room for `counts[chunk, n]` records of `kinds[n]`, and return the run of each.

        The runs start empty, and the caller must fill them all with `add`.
        """
        records, runs = self._records + int(counts.sum()), self._runs + int(np.count_nonzero(counts))
        if records > len(self.index.records) or runs > len(self.index.runs):
            self.index = self.index._replace(
                records=_grown(self.index.records, self._records, records),
                runs=_grown(self.index.runs, self._runs, runs),
            )
        opened = _open_runs(self.index, self._records, self._runs, chunks, counts, kinds, event)
        self._records, self._runs = records, runs
        return opened

    def pin(self, records: Array, kinds: I32, event: int) -> None:
        """Add pinned records, which must lie on the terrain."""
        self._pins = np.append(self._pins, self._records + np.arange(len(records), dtype=np.int32))
        chunks = np.floor(np.column_stack([records["x"], records["z"]]) / CHUNK).astype(np.int32)
        for kind in dict.fromkeys(kinds.tolist()):  # Not by number, which depends on the undo history.
            own = kinds == kind
            homes, home, counts = np.unique(chunks[own], axis=0, return_inverse=True, return_counts=True)
            runs = self.open_runs(homes, counts.astype(np.int32)[:, None], np.array([kind], np.int32), event)[
                :, 0
            ]
            self.index.runs["length"][runs] = counts
            added = self.records[-len(home) :]
            added[:] = records[own][np.argsort(home, kind="stable")]
            added["run"] = np.repeat(runs, counts)

    def kill(self, rows: I32) -> None:
        """Mark living records as dead."""
        self.index.records["state"][rows] |= DEAD
        self._burials.append(rows)
        self.dead += len(rows)

    def rewind(self, mark: Mark) -> None:
        """Go back to an earlier moment."""
        while len(self._burials) > mark.burials:
            rows = self._burials.pop()
            self.index.records["state"][rows] &= ANY_STATE ^ DEAD
            self.dead -= len(rows)
        _unlink(self.index, mark.runs, self._runs)
        self._records, self._runs = mark.records, mark.runs
        self._pins = self._pins[: np.searchsorted(self._pins, mark.records)]

    def fork(self, mark: Mark) -> Store:
        """A separate store as this one was at an earlier moment."""
        other = copy(self)
        other.kinds, other._burials = dict(self.kinds), self._burials[: mark.burials]
        other._records, other._runs, other.dead = mark.records, mark.runs, sum(map(len, other._burials))
        other._pins = self._pins[self._pins < mark.records]
        records = _copied(self.index.records, mark.records, mark.records + 4096)
        for rows in self._burials[mark.burials :]:
            records["state"][rows[rows < mark.records]] &= ANY_STATE ^ DEAD
        other.index = Index(
            records, self.runs[: mark.runs].copy(), np.zeros(self.index.heads.shape, np.int32)
        )
        _link(other.index, mark.runs)
        return other

    def compacted(self) -> Store:
        """A separate store without the dead records. No earlier mark holds for it."""
        other = self.fork(Mark(0, 1, 0))
        living = np.flatnonzero(self.records["state"] & DEAD == 0)
        records, other._pins = self.records[living], np.searchsorted(living, self.pins()).astype(np.int32)
        lengths = np.bincount(records["run"], minlength=self._runs)
        kept = lengths > 0
        kept[0] = True
        runs = self.runs[kept]
        runs["length"] = lengths[kept]
        runs["start"] = np.cumsum(lengths[kept]) - lengths[kept]
        records["run"] = (np.cumsum(kept) - 1)[records["run"]]
        other.index = other.index._replace(records=records, runs=runs)
        other._records, other._runs = len(records), len(runs)
        _link(other.index, len(runs))
        return other

    def rows(self, chunks: I32, without: int = DEAD, stop_run: int | None = None) -> Rows:
        """The records in some chunks that have none of the states `without`, from the runs before `stop_run`."""
        return Rows(*_rows(self.index, chunks, without, self._runs if stop_run is None else stop_run))

    def pins(self) -> I32:
        """The living records that are pinned."""
        return (
            self._pins[self.index.records["state"][self._pins] & DEAD == 0] if len(self._pins) else _NO_ROWS
        )

    def locate(self, ids: I64, keys: Iterable[int]) -> I32:
        """The living records with these ids: among the pins, or where the candidates of one of the keys lie."""
        homes = np.concatenate([NO_CHUNKS, *(_homes(self.index.heads, key, ids) for key in keys)])
        rows = np.union1d(self.rows(unique_chunks(homes)).rows, self.pins())
        return rows[np.isin(self.index.records["id"][rows], ids)]

    def occupied(self) -> I32:
        """(k, 2) Every chunk that has a run, row by row."""
        return chunks_of(self.runs[1:])

    def changed_since(self, mark: Mark) -> I32:
        """(k, 2) The chunks, with repeats, that records added or killed since a mark lie in or reach into."""
        killed = self._burials[mark.burials :]
        rows = killed[0] if len(killed) == 1 else np.concatenate([_NO_ROWS, *killed])
        return _reached(self.index, self.footprints, mark.runs, self._runs, rows)


_NO_ROWS = np.zeros(0, np.int32)
NO_CHUNKS = np.zeros((0, 2), np.int32)


def _grown(array: Array, used: int, needed: int) -> Array:
    # An eighth to spare rather than double: at 48 bytes a record, memory matters more than a rare copy.
    return array if needed <= len(array) else _copied(array, used, needed + needed // 8 + 4096)


def _copied(array: Array, used: int, length: int) -> Array:
    other = np.empty(length, array.dtype)
    other[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # numpy copies records field by field.
    return other


def chunk_codes(chunks: I32) -> I64:
    """One number for each chunk, which sorts them row by row."""
    return np.ascontiguousarray(chunks + np.int32(1 << 20)).view(np.int64)[:, 0]


def chunks_of(runs: Array) -> I32:
    """(k, 2) The chunks that some runs lie in, each once, row by row."""
    return unique_chunks(np.column_stack([runs["i"], runs["j"]]))


def unique_chunks(chunks: I32) -> I32:
    codes = np.sort(chunk_codes(chunks))
    distinct = np.ones(len(codes), np.bool_)
    np.not_equal(codes[1:], codes[:-1], out=distinct[1:])
    return codes[distinct].view(np.int32).reshape(-1, 2) - np.int32(1 << 20)


@inline
def newest_run(heads: I32, i: int, j: int) -> int:
    row, column = j + heads.shape[0] // 2, i + heads.shape[1] // 2
    return heads[row, column] if 0 <= row < heads.shape[0] and 0 <= column < heads.shape[1] else 0


@inline
def _set_newest(heads: I32, run: np.record, number: int) -> None:
    heads[run.j + heads.shape[0] // 2, run.i + heads.shape[1] // 2] = number


@inline
def add(records: Array, runs: Array, number: int) -> np.record:
    """The next record of an opened run."""
    run = runs[number]
    record = records[run.start + run.length]
    run.length += 1
    record.run, record.state = number, 0
    return record  # type: ignore[no-any-return]


@kernel
def _open_runs(
    index: Index, start: int, number: int, chunks: I32, counts: I32, kinds: I32, event: int
) -> I32:
    opened = np.zeros(counts.shape, np.int32)
    for c in range(len(chunks)):
        for n in range(len(kinds)):
            if counts[c, n]:
                run = index.runs[number]
                run.start, run.length, run.shown, run.kind, run.event = start, 0, 0, kinds[n], event
                run.i, run.j = chunks[c, 0], chunks[c, 1]
                run.older = newest_run(index.heads, run.i, run.j)
                _set_newest(index.heads, run, number)
                opened[c, n] = number
                start += counts[c, n]
                number += 1
    return opened


@kernel
def _link(index: Index, stop: int) -> None:
    for number in range(1, stop):
        run = index.runs[number]
        run.older = newest_run(index.heads, run.i, run.j)
        _set_newest(index.heads, run, number)


@kernel
def _unlink(index: Index, first: int, stop: int) -> None:
    for number in range(stop - 1, first - 1, -1):
        _set_newest(index.heads, index.runs[number], index.runs[number].older)


@kernel
def _homes(heads: I32, key: int, ids: I64) -> I32:
    chunks, count = np.empty((len(ids), 2), np.int32), 0
    for n in range(len(ids)):
        i, j = chunk_of_index(index_of(key, ids[n]))
        if newest_run(heads, i, j):
            chunks[count, 0], chunks[count, 1] = i, j
            count += 1
    return chunks[:count]


@kernel
def _rows(index: Index, chunks: I32, without: int, stop_run: int) -> tuple[I32, I64, I64, F32, F32, I32]:
    records, runs, heads = index
    room = 0
    for c in range(len(chunks)):
        number = newest_run(heads, chunks[c, 0], chunks[c, 1])
        while number:
            room += runs[number].length
            number = runs[number].older
    rows, ids, kinds = np.empty(room, np.int32), np.empty(room, np.int64), np.empty(room, np.int32)
    x, z, bounds = np.empty(room, np.float32), np.empty(room, np.float32), np.empty(len(chunks) + 1, np.int64)
    n = room  # Filled from the end, so that each chunk's oldest records come first.
    for c in range(len(chunks) - 1, -1, -1):
        bounds[c + 1] = n
        number = newest_run(heads, chunks[c, 0], chunks[c, 1])
        while number:
            run = runs[number]
            for row in range(run.start + (run.length if number < stop_run else 0) - 1, run.start - 1, -1):
                record = records[row]
                if not record.state & without:
                    n -= 1
                    rows[n], ids[n], x[n], z[n], kinds[n] = row, record.id, record.x, record.z, run.kind
            number = run.older
    bounds[0] = n
    for c in range(len(bounds)):
        bounds[c] -= n
    return rows[n:], bounds, ids[n:], x[n:], z[n:], kinds[n:]


@kernel
def _reached(index: Index, footprints: F64, first_run: int, stop_run: int, rows: I32) -> I32:
    records, runs, _ = index
    found = [(0, 0)]
    last = (0, -1, 0, -1)
    for step in range(stop_run - first_run + len(rows)):
        if step < stop_run - first_run:
            run = runs[first_run + step]
            begin, count = run.start + 0, run.length + 0
        else:
            begin, count = rows[step - (stop_run - first_run)] + 0, 1
            run = runs[records[begin].run]
        west, east, north, south = run.i + 0, run.i + 0, run.j + 0, run.j + 0
        reach = footprints[run.kind]
        for row in range(begin, begin + (count if reach else 0)):
            x, z = records[row].x, records[row].z
            west, east = min(west, chunk_of(x - reach)), max(east, chunk_of(x + reach))
            north, south = min(north, chunk_of(z - reach)), max(south, chunk_of(z + reach))
        if west < last[0] or east > last[1] or north < last[2] or south > last[3]:
            last = (west, east, north, south)
            for j in range(north, south + 1):
                for i in range(west, east + 1):
                    found.append((i, j))
    chunks = np.empty((len(found) - 1, 2), np.int32)
    for n in range(len(chunks)):
        chunks[n, 0], chunks[n, 1] = found[n + 1]
    return chunks
