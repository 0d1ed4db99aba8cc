"""Ways to cut a part down to a number of triangles."""

from collections.abc import Iterator

import numpy as np

from scatter_studio.arrays import U32, Bools
from scatter_studio.props import meshopt
from scatter_studio.props.lods.pieces import Pieces
from scatter_studio.props.lods.weld import Weld
from scatter_studio.props.model import Part

_COLOUR_WEIGHT = 0.15  # The cost of smearing black into white, as a share of the part's size.
_FEWEST_CARDS = 3
_SURPLUSES = (1.0, 1.6, 2.6, 4.2)  # Triangles on the kept cards, over what is left once those are simplified.


class Reducer:
    """Makes coarser versions of one part, as indices into its own vertices."""

    def __init__(self, part: Part, pieces: Pieces, shared: Bools) -> None:
        self._pieces, self._shared = pieces, shared
        self._turns = np.sort(pieces.turn[pieces.on_card])
        # A texture smears where a triangle crosses its seams, so first try to keep them.
        self._welds = [pieces.weld]
        if part.material.texture and len(pieces.source):
            uvs = np.rint(part.uvs * 2048).astype(np.int32)
            seamed = Weld(part, pieces.source, np.concatenate([pieces.places, uvs], axis=1))
            if len(seamed.vertex_of) > len(pieces.weld.vertex_of):
                self._welds.insert(0, seamed)

    def attempts(self, target: int) -> Iterator[tuple[U32, bool]]:
        """Versions with about `target` triangles, if the topology allows, and whether each may smear a texture.

        They trade thinning the cards against simplifying them. Where the part meets another, it is left alone.
        """
        pieces, cards = self._pieces, len(self._turns)
        if target >= len(pieces.source):
            yield pieces.source, False
            return
        for weld in self._welds:
            smears = weld is not self._welds[0]
            solid = self._simplified(weld, ~pieces.on_card, target - target * cards // len(pieces.source))
            for kept in self._thinned(weld, max(target - len(solid), 1)) if cards else [solid[:0]]:
                yield np.concatenate([solid, kept]), smears

    def last_resorts(self, target: int) -> Iterator[U32]:
        """Versions with at most `target` triangles, for a part whose topology or neighbours allow no other."""
        pieces, weld = self._pieces, self._pieces.weld
        everything = np.ones(len(pieces.source), bool)
        yield self._simplified(weld, everything, target, hold=False)
        clustered = meshopt.cluster(weld.point_of[pieces.source], pieces.shape[weld.vertex_of], target)
        yield weld.undo(clustered) if len(clustered) else pieces.source[:: len(everything) // target + 1]

    def _thinned(self, weld: Weld, budget: int) -> Iterator[U32]:
        pieces, cards, distinct = self._pieces, len(self._turns), np.unique(self._turns)
        for surplus in _SURPLUSES:
            wanted = int(budget * surplus)
            before = max(self._turns[wanted], distinct[_FEWEST_CARDS]) if wanted < cards else np.inf
            yield self._simplified(weld, pieces.on_card & (pieces.turn < before), budget)
            if wanted >= cards or cards <= 2 * len(distinct):  # Half of a quad is no leaf.
                return

    def _simplified(self, weld: Weld, which: Bools, target: int, hold: bool = True) -> U32:
        source = self._pieces.source[which]
        if target >= len(source):
            return source
        # The two faces of a sheet are moved apart, or together they would pass for a solid with no rim.
        corners = 2 * weld.point_of[source].astype(np.int64) + self._pieces.on_back[which, None]
        # meshoptimizer takes every vertex that it is given into account, used or not.
        present = np.bincount(corners.ravel()) > 0
        numbers = (np.cumsum(present) - 1).astype(np.uint32)
        used, back = np.divmod(np.flatnonzero(present), 2)
        vertices = weld.vertex_of[used]
        points = (self._pieces.shape[vertices] + 1e-3 * back[:, None]).astype(np.float32)
        looks = weld.looks[used] * (_COLOUR_WEIGHT / (float(np.ptp(points, axis=0).max()) or 1.0))
        locked = (self._shared[vertices] & hold).astype(np.uint8)
        kept = meshopt.simplify(numbers[corners], points, looks.astype(np.float32), locked, target)
        return weld.undo(used[kept].astype(np.uint32))
