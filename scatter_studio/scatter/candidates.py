"""Where an event's candidates are: those that a region reveals, or those at listed places."""

import math
from copy import copy
from typing import NamedTuple, Protocol

import numpy as np

from scatter_studio.arrays import F32, F64, I32, I64, Bools
from scatter_studio.errors import ScatterError
from scatter_studio.jit import inline, kernel
from scatter_studio.scatter import regions
from scatter_studio.scatter.lattice import CELL, NUMBER_BITS, chances, chunk_of, first_index, luck, number_of
from scatter_studio.scatter.placements import CHUNK
from scatter_studio.scatter.regions import Points, Region
from scatter_studio.streams import draw, start

MAX_CANDIDATES = 200_000_000
MAX_ALONG = 5_000_000
_LEAST_PER_CELL = 4  # What an almost empty cell costs, in candidates.


class Batch(NamedTuple):
    """The candidates of some tiles, by ascending index."""

    x: F32
    z: F32
    indices: I64
    bounds: I64
    """Tile t has those from `bounds[t]` to `bounds[t + 1]`."""


class Candidates(Protocol):
    tiles: I32
    """(k, 2) Chunks, row by row."""
    room: I64
    """(k,) The most candidates that each tile may have."""
    slack: float
    """Metres by which they may fall short of their spacing."""

    def batch(self, first: int, stop: int) -> Batch: ...


class Revealed:
    """The candidates whose rank is below density x coverage."""

    slack = 0.0

    def __init__(
        self, region: Region, density: float, size: tuple[float, float], keys: tuple[int, ...]
    ) -> None:
        self._region, self._keys = region, keys
        self._ranks = density * CHUNK * CHUNK
        self._per_cell = math.ceil(self._ranks * region.strength / 16)
        most_cells = MAX_CANDIDATES // max(self._per_cell, _LEAST_PER_CELL)
        self.tiles, self._cells, cells = regions.tiles(region, *size, 0.0, most_cells)
        if cells > most_cells:
            raise ScatterError(
                f"at densityPerM2 {density:g} one event can cover {most_cells * CELL * CELL / 1e6:.3g} km², as the "
                f"limit is {MAX_CANDIDATES:,} candidates. Lower densityPerM2, or cover a smaller area."
            )
        self.room: I64 = np.bitwise_count(self._cells) * np.int64(self._per_cell)

    def only(self, which: Bools) -> Revealed:
        """Those of some of the tiles."""
        part = copy(self)
        part.tiles, part._cells, part.room = self.tiles[which], self._cells[which], self.room[which]
        return part

    def batch(self, first: int, stop: int) -> Batch:
        tiles, cells = self.tiles[first:stop], self._cells[first:stop]
        return Batch(*_reveal(self._region, tiles, cells, self._per_cell, self._ranks, *self._keys))


@inline
def _within_cell(corner: float, bits: int) -> np.float32:
    place = np.float32(corner + (bits & 0xFFFF) * (CELL / 0x10000))
    return (
        place if place < corner + CELL else np.float32(corner)
    )  # Far out, rounding can reach the next cell.


@kernel
def _reveal(
    region: Region,
    tiles: I32,
    cells: I32,
    per_cell: int,
    ranks: float,
    cell_key: int,
    position_key: int,
    rank_key: int,
) -> tuple[F32, F32, I64, I64]:
    bounds = np.zeros(len(tiles) + 1, np.int64)
    for t in range(len(tiles)):
        bounds[t + 1] = bounds[t]
        for cell in range(16):
            bounds[t + 1] += per_cell * (cells[t] >> cell & 1)
    x, z = np.empty(bounds[-1], np.float32), np.empty(bounds[-1], np.float32)
    index = np.empty(bounds[-1], np.int64)
    turns, wests, norths = np.empty(16, np.int64), np.empty(16), np.empty(16)
    for t in range(len(tiles)):
        first = first_index(tiles[t, 0], tiles[t, 1])
        # Each tile shuffles the turns of its cells. Were they the same everywhere, trees would stand in rows.
        state = start(cell_key, first >> NUMBER_BITS)
        for turn in range(16):
            other = draw(state, turn) * (turn + 1) >> 32
            turns[turn] = turns[other]
            turns[other] = turn
        count = 0
        for turn in range(16):
            cell = turns[turn]
            if cells[t] >> cell & 1:
                wests[count] = tiles[t, 0] * CHUNK + (cell & 3) * CELL
                norths[count] = tiles[t, 1] * CHUNK + (cell >> 2) * CELL
                turns[count] = turn
                count += 1
        state, at = start(position_key, first >> NUMBER_BITS), np.uint64(bounds[t])
        for k in range(per_cell):
            for c in range(count):
                number = 16 * k + turns[c]
                bits = draw(state, number)
                x[at], z[at] = _within_cell(wests[c], bits), _within_cell(norths[c], bits >> 16)
                index[at] = first | number
                at += np.uint64(1)

    coverage = np.zeros(len(x))
    regions.cover(region, tiles, bounds, x, z, coverage)
    kept = begin = 0
    for t in range(len(tiles)):
        for n in range(np.uint64(begin), np.uint64(bounds[t + 1])):
            # Only a number that straddles the limit needs the fraction of its rank.
            spare = ranks * coverage[n] - number_of(index[n])
            if spare >= 1 or (spare > 0 and luck(rank_key, index[n]) < spare):
                at = np.uint64(kept)
                x[at], z[at], index[at] = x[n], z[n], index[n]
                kept += 1
        begin, bounds[t + 1] = bounds[t + 1], kept
    return x[:kept], z[:kept], index[:kept], bounds


class Listed:
    """Candidates at given places. Each one's index comes from its place, to the millimetre."""

    slack = 0.002  # Or rounding would reject half of an avenue whose step is its trees' own spacing.

    def __init__(self, places: F64, size: tuple[float, float]) -> None:
        on_terrain = places.astype(np.float32)[(np.abs(places) <= np.divide(size, 2)).all(axis=1)]
        self._index, first = np.unique(indices_at(on_terrain), return_index=True)
        self._x, self._z = on_terrain[first, 0], on_terrain[first, 1]
        chunks = np.floor(on_terrain[first] / CHUNK).astype(np.int32)
        starts = np.flatnonzero(np.diff(chunks, axis=0, prepend=np.iinfo(np.int16).min).any(axis=1))
        self.tiles: I32 = chunks[starts]
        self._bounds = np.append(starts, len(first))
        self.room: I64 = np.diff(self._bounds)

    def batch(self, first: int, stop: int) -> Batch:
        bounds = self._bounds[first : stop + 1]
        rows = slice(bounds[0], bounds[-1])
        return Batch(self._x[rows], self._z[rows], self._index[rows], bounds - bounds[0])


@kernel
def indices_at(places: F32) -> I64:
    """Indices for (n, 2) places. Their numbers have the top bit set, which a revealed candidate's never has."""
    index = np.empty(len(places), np.int64)
    for n in range(len(places)):
        u, v = math.floor(places[n, 0] * 1024.0), math.floor(places[n, 1] * 1024.0)
        number = 1 << 30 | (v & 0x7FFF) << 15 | (u & 0x7FFF)
        index[n] = first_index(chunk_of(places[n, 0]), chunk_of(places[n, 1])) | number
    return index


def along(path: Points, spacing: float, jitter: float, width: float, key: int) -> F64:
    """(n, 2) Places every `spacing` metres of a path, from its start.

    Each moves by up to half of `jitter` x `spacing` along the path, and half of `width` across it.
    """
    points = np.array([point[:2] for point in path])
    steps = np.diff(points, axis=0)
    lengths = np.sqrt(steps[:, 0] * steps[:, 0] + steps[:, 1] * steps[:, 1])
    if not lengths.any():
        return points[:1]
    points, steps, lengths = points[:-1][lengths > 0], steps[lengths > 0], lengths[lengths > 0]
    ends = np.cumsum(lengths)
    count = int((ends[-1] + 1e-6) / spacing) + 1
    if count > MAX_ALONG:
        raise ScatterError(
            f"the path has {count:,} places, and the limit is {MAX_ALONG:,}. Raise the spacing."
        )
    luck = chances(key, np.arange(2 * count, dtype=np.int64)).reshape(2, -1, order="F") - 0.5
    distance = np.clip((np.arange(count) + jitter * luck[0]) * spacing, 0, ends[-1])
    segment = np.searchsorted(ends, distance)
    heading = steps[segment] / lengths[segment, None]
    forward, sideways = distance - (ends - lengths)[segment], width * luck[1]
    places: F64 = (
        points[segment] + heading * forward[:, None] + heading[:, ::-1] * (-1, 1) * sideways[:, None]
    )
    return places
