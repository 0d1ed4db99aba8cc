"""Ways to cut a part down to a number of triangles."""

from collections.abc import Iterator

import numpy as np

from scatter_studio.arrays import F32, F64, I64, U32, Bools
from scatter_studio.jit import kernel
from scatter_studio.props import meshopt
from scatter_studio.props.lods.pieces import Pieces
from scatter_studio.props.model import Part
from scatter_studio.props.surfaces import face_normals, unit

_MOST_TWINS = 16  # Vertices tried at one point. The tip of a flat-shaded cone may have hundreds.
_FEWEST_CARDS = 3
_SURPLUSES = (1.0, 1.6, 2.6, 4.2)  # Triangles on the kept cards, over what is left once those are simplified.


class Reducer:
    """Makes coarser versions of one part, as indices into its own vertices."""

    def __init__(self, part: Part, pieces: Pieces) -> None:
        self._pieces = pieces
        self._normals = part.normals.copy()
        uvs = part.uvs if part.material.texture else np.zeros_like(part.uvs)
        self._traits = np.concatenate([uvs, pieces.looks], axis=1)
        self._turns = np.sort(pieces.turn[pieces.on_card])

    def attempts(self, target: int) -> Iterator[U32]:
        """Versions with about `target` triangles, which trade thinning the cards against simplifying them."""
        pieces, cards = self._pieces, len(self._turns)
        if target >= len(pieces.triangles):
            yield pieces.source
            return
        solid = self._simplified(~pieces.on_card, target - target * cards // len(pieces.triangles))
        if not cards:
            yield solid
            yield self._unwelded(meshopt.cluster(pieces.triangles, pieces.points, target))
            return
        budget, distinct = max(target - len(solid), 1), np.unique(self._turns)
        for surplus in _SURPLUSES:
            wanted = int(budget * surplus)
            before = max(self._turns[wanted], distinct[_FEWEST_CARDS]) if wanted < cards else np.inf
            kept = pieces.on_card & (pieces.turn < before)
            yield np.concatenate(
                [solid, pieces.source[kept] if surplus == 1 else self._simplified(kept, budget)]
            )
            if wanted >= cards or cards <= 2 * len(distinct):  # Half of a quad is no leaf.
                return

    def _simplified(self, which: Bools, target: int) -> U32:
        pieces = self._pieces
        triangles = pieces.triangles[which]
        if target >= len(triangles):
            return pieces.source[which]
        kept = meshopt.simplify(triangles, pieces.points, pieces.attributes, target)
        if len(kept) > 1.1 * target + 2:  # Its topology is too tangled for edge collapses.
            kept = meshopt.cluster(kept, pieces.points, target)
        return self._unwelded(kept)

    def _unwelded(self, triangles: U32) -> U32:
        pieces, triangles = self._pieces, np.array(triangles)
        faces = unit(face_normals(pieces.points, triangles))
        _fit_corners(triangles, faces, pieces.starts, pieces.vertices, self._normals, self._traits)
        return triangles


@kernel
def _fit_corners(triangles: U32, faces: F64, starts: I64, vertices: I64, normals: F32, traits: F32) -> None:
    """Replace each corner's point by one of the part's vertices there.

    The three are chosen together: their normals should face the way that the triangle does, and their
    UVs and colours (`traits`) should agree, or the triangle would smear a texture across a seam.
    Each vertex in turn leads, the others follow it, and the cheapest team wins.
    """
    team, best = np.empty(3, np.int64), np.empty(3, np.int64)
    for t in range(len(triangles)):
        lowest = np.inf
        for lead in range(3):
            first = starts[triangles[t, lead]]
            for leader in range(first, min(starts[triangles[t, lead] + 1], first + _MOST_TWINS)):
                total = 0.0
                for corner in range(3):
                    start, cheapest = starts[triangles[t, corner]], np.inf
                    for twin in range(start, min(starts[triangles[t, corner] + 1], start + _MOST_TWINS)):
                        v, cost = vertices[twin], 0.0
                        for k in range(3):
                            cost -= normals[v, k] * faces[t, k]
                        for k in range(traits.shape[1]):
                            cost += 2.0 * abs(traits[v, k] - traits[vertices[leader], k])
                        if cost < cheapest:
                            cheapest, team[corner] = cost, v
                    total += cheapest
                if total < lowest:
                    lowest = total
                    for corner in range(3):
                        best[corner] = team[corner]
        for corner in range(3):
            triangles[t, corner] = best[corner]
