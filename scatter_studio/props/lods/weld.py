"""A part's vertices merged into points, so that a simplifier is not stopped by every change of normal."""

import numpy as np

from scatter_studio.arrays import F32, F64, I64, U32, Array
from scatter_studio.jit import kernel
from scatter_studio.props import meshopt
from scatter_studio.props.geometry import face_normals, sum_by, unit
from scatter_studio.props.model import Part
from scatter_studio.props.textures import to_linear

_MOST_TWINS = 16  # Vertices tried at one point. The tip of a flat-shaded cone may have hundreds.


class Weld:
    """Merges the vertices of some triangles wherever their keys, (n, k) integers, are equal."""

    def __init__(self, part: Part, triangles: U32, keys: Array) -> None:
        areas = np.linalg.norm(face_normals(part.positions, triangles), axis=1) + 1e-30
        weights = np.bincount(triangles.ravel(), np.repeat(areas, 3), len(keys))
        used = np.flatnonzero(weights)
        numbers, count = meshopt.equal_rows(keys[used])
        self.point_of: U32 = np.zeros(len(keys), np.uint32)
        """For each of the part's vertices."""
        self.point_of[used] = numbers
        self._vertices = used[np.argsort(numbers, kind="stable")]
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(numbers))])
        self.vertex_of: I64 = self._vertices[self._starts[:-1]]
        """One of the vertices at each point."""

        looks, shares = _looks(part), weights[used] / np.bincount(numbers, weights[used])[numbers]
        self.looks: F64 = sum_by(numbers, looks[used] * shares[:, None], count)
        """(points, 3): the colour around each point, as the eye compares colours."""
        self._part, self._normals = part, part.normals.copy()
        self._traits = np.concatenate([part.uvs * bool(part.material.texture), looks], axis=1)
        # A thin dark band on a birch must not become the colour of its whole trunk.
        self._oddness = np.abs(looks - self.looks[self.point_of]).sum(axis=1)

    def undo(self, triangles: U32) -> U32:
        """Triangles of points, as triangles of the part's own vertices."""
        triangles = np.array(triangles)
        faces = unit(face_normals(self._part.positions, self.vertex_of[triangles]))
        _fit_corners(
            triangles, faces, self._starts, self._vertices, self._normals, self._traits, self._oddness
        )
        return triangles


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
def _fit_corners(
    triangles: U32, faces: F64, starts: I64, vertices: I64, normals: F32, traits: F32, oddness: F64
) -> None:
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
                        v = vertices[twin]
                        cost = oddness[v]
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
