"""A part taken apart: welded by position, and split into loose pieces that are either solids or cards.

Seams in normals and UVs stop a simplifier, so it works on the welded copy. Cards (leaves, blades,
petals) have too few triangles to simplify, and are thinned out instead.
"""

import numpy as np

from scatter_studio.arrays import F32, F64, I64, U32, Array, Bools
from scatter_studio.jit import kernel
from scatter_studio.props import meshopt
from scatter_studio.props.model import Part
from scatter_studio.props.surfaces import face_normals, sum_by, unit
from scatter_studio.props.textures import to_linear

# A piece's rim squared over its area: below 4 pi for a tube, a cone or a bowl, 16 for a square, 29 for a 5:1 strip.
_SHEET, _STRIP = 12.5, 30.0
_LARGEST_CARD = 0.2  # As a share of the part's area.
_FEWEST_CARDS = 5
_COLOUR_WEIGHT = 0.08  # The cost of smearing black into white, as a share of the part's size.
_SOLIDS_AMONG_CARDS = 0.1  # How much of the cards' growth the solids of the same part take.


class Pieces:
    """The triangles of one LOD of a part, welded."""

    def __init__(self, part: Part, lod: int) -> None:
        source = part.lods[lod]
        used = np.flatnonzero(np.bincount(source.ravel(), minlength=len(part.positions)))
        low = part.positions[used].min(axis=0).astype(np.float64)
        size = float((part.positions[used].max(axis=0) - low).max()) or 1.0
        scaled = (part.positions[used] - low) / size
        numbers, count = meshopt.equal_rows(np.rint(scaled * 2**17).astype(np.int32))
        self.welded = np.zeros(len(part.positions), np.uint32)
        """The point of each of the part's vertices."""
        self.welded[used] = numbers
        self.vertices = used[np.argsort(numbers, kind="stable")]
        """The part's vertices, grouped by point; those of point p start at `starts[p]`."""
        self.starts = np.concatenate([[0], np.cumsum(np.bincount(numbers))])
        self.points = np.empty((count, 3), np.float32)
        """Scaled into the unit cube."""
        self.points[numbers] = scaled

        self.looks = _looks(part)
        """(n, 3) for the part's vertices: their colours as the eye compares them."""
        looks = sum_by(numbers, self.looks[used], count) / np.diff(self.starts)[:, None]
        self.attributes = (looks * _COLOUR_WEIGHT).astype(np.float32)

        triangles = self.welded[source]
        whole = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
        self.source: U32 = source[whole]
        """The part's own triangles, less those with no area."""
        self.triangles: U32 = triangles[whole]

        piece = np.unique(_roots(self.triangles, count), return_inverse=True)[1]
        shapes = _Shapes(self.points.astype(np.float64), self.triangles, piece, looks)
        self.on_card: Bools = shapes.is_card[piece[self.triangles[:, 0]]]
        """For each triangle."""
        self.turn: F64 = shapes.turns()[piece[self.triangles[:, 0]]]
        """For each triangle of a card: thinning keeps the cards whose turn comes first."""
        centres = part.positions.copy()
        centres[used] -= (shapes.swell() * size)[numbers]
        self.centres: F32 = centres


class _Shapes:
    """Measurements of each piece."""

    def __init__(self, points: F64, triangles: U32, piece: I64, looks: F64) -> None:
        self._points, self._piece, count = points, piece, int(piece.max()) + 1
        # A sheet whose back is a second set of faces is measured once, so that it has a rim.
        numbers, distinct = meshopt.equal_rows(np.sort(triangles, axis=1))
        single = np.empty((distinct, 3), np.int64)
        single[numbers] = triangles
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
            # Multiples of the golden ratio below any bound are evenly spaced. Large cards stay a little longer.
            spread = (0.25 + np.arange(len(cards)) * 0.6180339887498949) % 1
            turns[order] = (
                spread / (self._area[order] / np.median(self._area[order])).clip(1 / 16, 16) ** 0.35
            )
        return turns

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
            swell[~self.is_card[piece]] *= _SOLIDS_AMONG_CARDS
        return swell


def _looks(part: Part) -> F32:
    colours: Array = part.colours[:, :3] * part.material.colour[:3]
    # A cut-out's corners lie in its empty margin, where the texture says nothing.
    if (texture := part.material.texture) and (
        part.material.alpha_cutoff is None or texture.alpha_range[0] > 0
    ):
        height, width = texture.pixels.shape[:2]
        columns, rows = ((part.uvs % 1) * (width, height)).astype(np.int64).T
        colours = colours * to_linear(texture.pixels[rows % height, columns % width, :3] / 255)
    return np.sqrt(colours).astype(np.float32)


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
