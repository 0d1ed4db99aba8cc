"""The world as the formats see it: the chosen placements, grouped, in an order that history cannot change."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from math import floor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scatter_studio.arrays import F32, I32, U64, Array
from scatter_studio.errors import ScatterError
from scatter_studio.exporters.ordering import arrange

if TYPE_CHECKING:
    from scatter_studio.session import Session

CELL = 128.0
"""The usual side of a cell, in metres. It doubles until the terrain is at most 16 cells across."""
_MOST_CELLS = 128  # Across, when the user chooses their size.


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
        layer_ranks, prop_ranks = Names.of(p.layers, chosen), Names.of(p.props, range(len(p.props)))
        self._order, self._starts = arrange(p, layer_ranks.codes, prop_ranks.codes, self.cell, reach)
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
        return map(Group, layers, props, *self._cells.astype(int).T.tolist(), rows, strict=True)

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
