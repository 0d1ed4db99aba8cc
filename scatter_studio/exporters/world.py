"""The world as the formats see it: the chosen placements, grouped, in an order that history cannot change."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from math import floor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scatter_studio.arrays import F32, I32, I64, U64, Array
from scatter_studio.errors import ScatterError
from scatter_studio.jit import in_parallel, kernel
from scatter_studio.scatter.placements import Placements
from scatter_studio.streams import scramble

if TYPE_CHECKING:
    from scatter_studio.session import Session

CELL = 128.0
"""The usual side of a cell, in metres. It doubles until the terrain is at most 16 cells across."""
_MOST_CELLS = 256  # Across, when the user chooses their size.
_LEFT_OUT = np.iinfo(np.int64).max


class Group(NamedTuple):
    """The instances of one prop on one layer in one cell: what an engine draws, or culls, at once."""

    layer: int
    prop: int
    i: int
    j: int
    """The cell holds the places with floor(x / cell) = i and floor(z / cell) = j."""
    rows: range


@dataclass(frozen=True)
class Names:
    """The names that an export uses, sorted, and which of them each placement has."""

    table: tuple[str, ...]
    codes: I32
    """From a placement's own index to one into `table`."""

    @classmethod
    def of(cls, names: Sequence[str], used: Collection[int]) -> Names:
        table = sorted({names[n] for n in used})
        code = {name: n for n, name in enumerate(table)}
        return cls(tuple(table), np.array([code.get(name, -1) for name in names], np.int32))


class World:
    """Rows run by layer, then prop, then cell, and within a group by a hash of the id.

    So a session gives the same bytes whether it was painted, undone and redone, or replayed.
    """

    def __init__(
        self,
        session: Session,
        layers: Collection[str] | None = None,
        cell: float | None = None,
        with_terrain: bool = False,
    ) -> None:
        self.terrain, self.catalog, self.with_terrain = session.terrain, session.catalog, with_terrain
        self.altitude_range = session.altitude_range
        self.cell = _cell_size(max(self.terrain.size), cell)
        self._all = p = session.placements
        chosen = [n for n, name in enumerate(p.layers) if layers is None or name in layers]
        reach = floor(max(self.terrain.size) / 2 / self.cell) + 1
        self._order, self._starts = _arrange(
            p, Names.of(p.layers, chosen), Names.of(p.props, range(len(p.props))), self.cell, reach
        )
        self._firsts = self._order[self._starts[:-1]]
        self._cells = np.clip(
            np.floor(p.position[self._firsts, ::2] / np.float64(self.cell)), -reach, reach - 1
        )
        self.layers = Names.of(p.layers, np.unique(p.layer_index[self._firsts]).tolist())
        self.props = Names.of(p.props, np.unique(p.prop_index[self._firsts]).tolist())
        self.rows = range(len(self._order))

    @cached_property
    def categories(self) -> Names:
        p = self._all
        present = p.category_index if len(self.rows) == len(p) else p.category_index[self._order]
        used = np.zeros(len(p.categories), bool)
        used[present] = True
        return Names.of(p.categories, np.flatnonzero(used).tolist())

    def groups(self) -> Iterator[Group]:
        """In the order of their rows. None is empty."""
        layers = self.layers.codes[self._all.layer_index[self._firsts]].tolist()
        props = self.props.codes[self._all.prop_index[self._firsts]].tolist()
        rows = starmap(range, pairwise(self._starts.tolist()))
        return starmap(Group, zip(layers, props, *self._cells.astype(int).T.tolist(), rows, strict=True))

    def id(self, rows: slice) -> U64:
        return self._take(self._all.id, rows)

    def position(self, rows: slice) -> F32:
        return self._take(self._all.position, rows)

    def rotation(self, rows: slice) -> F32:
        return self._take(self._all.rotation, rows)

    def scale(self, rows: slice) -> F32:
        return self._take(self._all.scale, rows)

    def scale_xyz(self, rows: slice) -> F32:
        """(n, 3) The uniform scale, once to an axis."""
        return np.stack([self.scale(rows)] * 3, axis=1)

    def tint(self, rows: slice) -> F32:
        return self._take(self._all.tint, rows)

    def layer(self, rows: slice) -> I32:
        return self.layers.codes.take(self._take(self._all.layer_index, rows))

    def category(self, rows: slice) -> I32:
        return self.categories.codes.take(self._take(self._all.category_index, rows))

    def prop(self, rows: slice) -> I32:
        return self.props.codes.take(self._take(self._all.prop_index, rows))

    def _take(self, column: Array, rows: slice) -> Array:
        return column.take(self._order[rows], axis=0)


def _cell_size(side: float, asked: float | None) -> float:
    if asked is None:
        cell = CELL
        while side / cell > 16:
            cell *= 2
        return cell
    if not side / _MOST_CELLS <= asked <= 1e9:
        raise ScatterError(
            f"cell: should be at least {side / _MOST_CELLS:g} m on this terrain, not {asked:g}. "
            "Leave it out for the usual size."
        )
    return float(asked)


def _arrange(p: Placements, layers: Names, props: Names, cell: float, reach: int) -> tuple[I64, I64]:
    """The chosen rows in order, and where each group starts (and the last one ends).

    Sorting plain numbers is several times faster than `argsort`, so each key packs the group, as much
    of the id's hash as fits, and the row itself.
    """
    cells = (2 * reach) ** 2
    group_of = np.where(
        layers.codes[:, None] < 0,
        -1,
        (layers.codes[:, None] * np.int64(len(props.table)) + props.codes) * cells,
    )
    row_bits = len(p).bit_length()
    shift = 63 - (len(layers.table) * len(props.table) * cells).bit_length()
    ids, position = _plain(p.id).view(np.int64), _plain(p.position)
    layer, prop = _plain(p.layer_index), _plain(p.prop_index)
    keys = np.empty(len(p), np.int64)

    def pack(start: int, stop: int) -> None:
        _pack(ids, position, layer, prop, group_of, cell, reach, shift, row_bits, start, stop, keys)

    in_parallel(pack, len(p), 1 << 17)
    keys.sort()
    order = keys[: np.searchsorted(keys, _LEFT_OUT)]
    starts = np.empty(min(len(order), group_of.size * cells) + 1, np.int64)
    return order, starts[: _unpack(order, ids, shift, row_bits, starts) + 1]


def warm_up() -> None:
    """Compile the kernels."""
    ids, index, keys = _plain(np.zeros(0, np.int64)), _plain(np.zeros(0, np.int32)), np.zeros(1, np.int64)
    _pack(ids, _plain(np.zeros((0, 3), np.float32)), index, index, keys[None], CELL, 0, 0, 0, 0, 0, keys)
    _unpack(keys[:0], ids, 0, 0, keys)


def _plain(array: Array) -> Array:
    """A read-only, contiguous view, so that each kernel compiles once whatever it is given."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@kernel
def _pack(
    ids: I64,
    position: F32,
    layer: I32,
    prop: I32,
    group_of: I64,
    cell: float,
    reach: int,
    shift: int,
    row_bits: int,
    start: int,
    stop: int,
    keys: I64,
) -> None:
    for row in range(start, stop):
        group = group_of[layer[row], prop[row]]
        i = min(max(floor(position[row, 0] / cell), -reach), reach - 1) + reach
        j = min(max(floor(position[row, 2] / cell), -reach), reach - 1) + reach
        hashed = (scramble(ids[row]) & _LEFT_OUT) >> (63 - shift) >> row_bits << row_bits
        keys[row] = _LEFT_OUT if group < 0 else (group + j * 2 * reach + i) << shift | hashed | row


@kernel
def _unpack(keys: I64, ids: I64, shift: int, row_bits: int, starts: I64) -> int:
    """Turn sorted keys into rows, in place, settling ties by the whole hash. Returns the number of groups."""
    groups, previous, run = 0, -1, 0
    for n in range(len(keys)):
        key = keys[n]
        if key >> shift != previous >> shift:
            starts[groups] = n
            groups += 1
        if key >> row_bits != previous >> row_bits:
            run = n
        previous = key
        row, at = key & ((1 << row_bits) - 1), n
        while at > run and scramble(ids[keys[at - 1]]) & _LEFT_OUT > scramble(ids[row]) & _LEFT_OUT:
            keys[at] = keys[at - 1]
            at -= 1
        keys[at] = row
    starts[groups] = len(keys)
    return groups
