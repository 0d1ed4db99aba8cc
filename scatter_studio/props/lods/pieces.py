"""A part taken apart: welded by position, and split into loose pieces that are either solids or cards.

Seams in normals and UVs stop a simplifier, so it works on the welded copy. Cards (leaves, blades,
petals) have too few triangles to simplify, and are thinned out instead.
"""

import numpy as np

from scatter_studio.arrays import F32, F64, I32, I64, U32, Bools
from scatter_studio.jit import kernel
from scatter_studio.props import meshopt
from scatter_studio.props.geometry import face_normals, sum_by, unit
from scatter_studio.props.lods.weld import Weld
from scatter_studio.props.model import Part

# A piece's rim squared over its area: below 4 pi for a tube, a cone or a bowl, 16 for a square, 29 for a 5:1 strip.
_SHEET, _STRIP = 12.5, 30.0
_LARGEST_CARD = 0.2  # As a share of the part's area.
_FEWEST_CARDS = 5
_SOLIDS_AMONG_CARDS = 0.1  # The least of the cards' growth that the solids of the same part take.
_STOUT = 0.15  # The radius, as a share of the part's size, that a trunk has in the simplifier's eyes.
_STEM = 0.15  # And the width that a stem or a long blade has.
_LIMB = 2.5  # And how much larger a branch is.


class Pieces:
    """The triangles of one LOD of a part, welded. `shared` marks the vertices where it meets another part."""

    def __init__(self, part: Part, lod: int, shared: Bools) -> None:
        source = part.lods[lod]
        corners = part.positions[source.ravel()]
        low = corners.min(axis=0).astype(np.float64)
        size = float((corners.max(axis=0) - low).max()) or 1.0
        scaled = ((part.positions - low) / size).clip(0, 1)
        self.places: I32 = np.rint(scaled * 2**17).astype(np.int32)
        """(n, 3): equal for vertices that are in one place."""
        self.weld = weld = Weld(part, source, self.places)
        triangles = weld.point_of[source]
        whole = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
        self.source: U32 = source[whole]
        """The part's own triangles, less those with no area."""
        triangles = triangles[whole]

        piece = np.unique(_roots(triangles, len(weld.vertex_of)), return_inverse=True)[1]
        shapes = _Shapes(scaled[weld.vertex_of], triangles, piece, weld.looks)
        self.on_card: Bools = shapes.is_card[piece[triangles[:, 0]]]
        """For each triangle."""
        self.turn: F64 = shapes.turns()[piece[triangles[:, 0]]]
        """For each triangle of a card: thinning keeps the cards whose turn comes first."""
        self.on_back: Bools = _backs(triangles)
        """For each triangle: whether it is the second face of a sheet that the artist gave two."""
        self.shape: F32 = shapes.stout()[weld.point_of].astype(np.float32)
        """(n, 3): the vertices as the simplifier should see them, about 1 across."""
        grows = (np.bincount(source.ravel(), minlength=len(scaled)) > 0) & ~shared
        self.centres: F32 = (part.positions - shapes.swell()[weld.point_of] * size * grows[:, None]).astype(
            np.float32
        )


class _Shapes:
    """Measurements of each piece."""

    def __init__(self, points: F64, triangles: U32, piece: I64, looks: F64) -> None:
        self._points, self._piece, count = points, piece, int(piece.max()) + 1
        # A sheet whose back is a second set of faces is measured once, so that it has a rim.
        numbers, distinct = meshopt.equal_rows(np.sort(triangles, axis=1))
        single = np.empty((distinct, 3), np.int64)
        single[numbers] = triangles
        self._faces = single
        faces, owner = face_normals(points, single), piece[single[:, 0]]
        areas = np.linalg.norm(faces, axis=1) / 2
        self._area = np.maximum(np.bincount(owner, areas, count), 1e-20)

        def mean(values: F64) -> F64:
            return np.asarray(
                sum_by(owner, values[single].mean(axis=1) * areas[:, None], count) / self._area[:, None]
            )

        self._middle, self._look = mean(points), mean(looks)
        self._normals = unit(sum_by(single.ravel(), np.repeat(faces, 3, axis=0), len(points)))
        arms = points[single[:, 0]] - self._middle[owner]
        self._volume = np.bincount(owner, np.vecdot(arms, faces) / 6, count)

        edges = np.stack([single.ravel(), np.roll(single, -1, axis=1).ravel()], axis=1)
        numbers, _ = meshopt.equal_rows(np.sort(edges, axis=1))
        on_rim = np.flatnonzero(np.bincount(numbers)[numbers] == 1)
        rim = edges[on_rim]
        along = points[rim[:, 1]] - points[rim[:, 0]]
        self._rim = np.bincount(piece[rim[:, 0]], np.linalg.norm(along, axis=1), count)
        outward = np.cross(along, unit(faces[on_rim // 3]))
        self._outward = unit(sum_by(rim.ravel(), np.repeat(outward, 2, axis=0), len(points)))

        self._slenderness = self._rim**2 / self._area
        cards = (self._slenderness > _SHEET) & (self._area < _LARGEST_CARD * self._area.sum())
        self.is_card: Bools = cards & (cards.sum() >= _FEWEST_CARDS)

    def turns(self) -> F64:
        """An order of the cards, any start of which is spread evenly in space and over their colours."""
        cards = np.flatnonzero(self.is_card)
        turns = np.zeros(len(self.is_card))
        if len(cards):
            look = self._look[cards]
            hue = np.rint(2 * look / np.maximum(look.max(axis=1, keepdims=True), 1e-6)) @ (9, 3, 1)
            order = cards[np.lexsort((meshopt.spatial_ranks(self._middle[cards].astype(np.float32)), hue))]
            # Multiples of the golden ratio below any bound are evenly spaced.
            spread = (0.25 + np.arange(len(cards)) * 0.6180339887498949) % 1
            # Long cards stay longer, so that a flower keeps its stem.
            turns[order] = spread / (self._rim[order] / np.median(self._rim[order])).clip(1 / 4, 4) ** 0.8
        return turns

    def stout(self) -> F64:
        """The points, with slim trunks, branches and stems made wider.

        A simplifier measures distances, so it would give up a whole slim trunk before one bump of the crown.
        """
        piece, points = self._piece, self._points
        grounded = np.bincount(piece, points[:, 1] < 0.03 * points[:, 1].max()) > 0
        minor = (self._slenderness < _SHEET) & (self._area < 0.4 * self._area.sum())
        radius = np.maximum(2 * np.abs(self._volume) / self._area, 1e-9)
        arms = points - self._middle[piece]
        length = np.sqrt(np.bincount(piece, np.vecdot(arms, arms)) / np.bincount(piece))
        trunk = minor & grounded & (self._middle[:, 1] > 0.1)
        limb = minor & ~trunk & (length > 5 * radius)
        factor = np.ones((len(trunk), 3))
        factor[trunk, ::2] = (_STOUT / radius[trunk, None]).clip(1, 8)
        factor[limb] = _LIMB
        # A stem is a long sliver, often joined to its flower, so it is found triangle by triangle.
        corners = self._faces[self.is_card[piece[self._faces[:, 0]]]]
        edges = points[np.roll(corners, -1, axis=1)] - points[corners]
        lengths = np.linalg.norm(edges, axis=2)
        stems = np.flatnonzero((lengths.min(axis=1) < _STEM) & (lengths.max(axis=1) > 2 * _STEM))
        foot = lengths[stems].argmin(axis=1)
        spread = unit(edges[stems, foot]) * (_STEM - lengths[stems, foot, None]) / 2
        apart = np.zeros_like(points)
        apart[corners[stems, foot]], apart[corners[stems, (foot + 1) % 3]] = -spread, spread
        return np.asarray(points + arms * (factor[piece] - 1) + apart)

    def swell(self) -> F64:
        """How far each point moves when the growth is 2.

        A leaf grows about its centre. A blade only widens, so that grass keeps its height. A solid
        thickens along its normals, which gives back what simplifying shaved off.
        """
        piece = self._piece
        leaf = self._points - self._middle[piece]
        blade = self._outward * (self._area / np.maximum(self._rim, 1e-9))[piece, None]
        solid = self._normals * (2.5 * self._volume / self._area)[piece, None]
        sheet = np.where((self._slenderness > _STRIP)[piece, None], blade, leaf)
        swell = np.where((self._slenderness > _SHEET)[piece, None], sheet, solid)
        if self.is_card.any():
            solids = self._slenderness <= _SHEET
            swell[solids[piece]] *= max(
                (self._area[solids].sum() / self._area.sum()) ** 2, _SOLIDS_AMONG_CARDS
            )
        return swell


def _backs(triangles: U32) -> Bools:
    """Of every two triangles that lie back to back, one, and always from the same side of its sheet."""
    numbers, _ = meshopt.equal_rows(np.sort(triangles, axis=1))
    paired = np.flatnonzero(np.bincount(numbers)[numbers] == 2)
    backs = np.zeros(len(triangles), bool)
    if len(paired):
        paired = paired[np.argsort(numbers[paired], kind="stable")]  # Now k and k ^ 1 are twins.
        tails = triangles[paired].astype(np.int64)
        heads = np.roll(tails, -1, axis=1)
        edges, reverses = (tails << 32 | heads).ravel(), (heads << 32 | tails).ravel()
        order, owners = np.argsort(edges, kind="stable"), np.arange(len(edges)) // 3
        # An edge's reverse belongs to its twin and, inside the sheet, to its neighbour on the same side.
        first = np.searchsorted(edges[order], reverses)
        links = [owners]
        for at in (first, first + 1):
            found = order[np.minimum(at, len(order) - 1)]
            links.append(
                np.where((edges[found] == reverses) & (found // 3 != owners ^ 1), found // 3, owners)
            )
        sides = _roots(np.stack(links, axis=1).astype(np.uint32), len(paired))
        backs[paired] = sides > sides[np.arange(len(paired)) ^ 1]
    return backs


@kernel
def _roots(triangles: U32, count: int) -> I64:
    """For each point, the lowest point that triangles join it to: union-find with path halving."""
    parent = np.empty(count, np.int64)
    for point in range(count):
        parent[point] = point
    for t in range(len(triangles)):
        for corner in range(1, 3):
            a, b = parent[triangles[t, 0]], parent[triangles[t, corner]]
            while parent[a] != a:
                parent[a] = a = parent[parent[a]]
            while parent[b] != b:
                parent[b] = b = parent[parent[b]]
            parent[max(a, b)] = min(a, b)
    for point in range(count):
        parent[point] = parent[parent[point]]
    return parent
