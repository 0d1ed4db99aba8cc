"""Coloured triangles, and the few solids that every shape is made of. Y is up, lengths are metres."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from scatter_studio.arrays import F64, I64, Array, Bools

UP = np.array([0.0, 1.0, 0.0])
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True)
class Mesh:
    """Loose triangles, anticlockwise from outside. Each array is (triangles, 3 corners, 3); colours are linear."""

    corners: F64
    normals: F64
    colours: F64

    @classmethod
    def faceted(cls, corners: F64, colours: ArrayLike) -> Self:
        """Flat-shaded triangles, without those of no area, which a ring that closes to a point leaves."""
        sides = area_normals(corners)
        real = np.linalg.norm(sides, axis=1) > 1e-10
        normals = np.repeat(unit(sides[real])[:, None], 3, axis=1)
        return cls(corners[real], normals, np.broadcast_to(np.asarray(colours), corners.shape)[real])

    @classmethod
    def joined(cls, meshes: Iterable[Mesh]) -> Self:
        """All the meshes as one."""
        arrays = zip(*((mesh.corners, mesh.normals, mesh.colours) for mesh in meshes), strict=True)
        return cls(*(np.concatenate(array) for array in arrays))

    def only(self, keep: Bools) -> Mesh:
        """The triangles where `keep` is true."""
        return Mesh(self.corners[keep], self.normals[keep], self.colours[keep])

    def softened(self, towards: F64, amount: float) -> Mesh:
        """With normals bent that far (0 to 1) towards a direction, or towards one for each corner."""
        return replace(self, normals=unit(self.normals * (1 - amount) + unit(towards) * amount))

    def mottled(self, rng: Generator, amount: float) -> Mesh:
        """With each triangle a little lighter or darker than its neighbours."""
        shade = 1 + rng.uniform(-amount, amount, (len(self.corners), 1, 1))
        return replace(self, colours=self.colours * shade)

    def placed(self, at: ArrayLike, turn: float = 0, tilt: float = 0) -> Mesh:
        """Leant by `tilt` towards +X, turned about Y (both in radians), then moved."""
        cos, sin = np.cos(tilt), np.sin(tilt)
        lean = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        matrix = lean @ np.stack([around(turn), UP, around(turn - np.pi / 2)])
        return Mesh(self.corners @ matrix + np.asarray(at), self.normals @ matrix, self.colours)

    def two_faced(self) -> Mesh:
        """With a back to every triangle that has the same normals as its front.

        glTF's double-sided materials flip the normal instead, which turns half of a tuft of grass black.
        """
        return Mesh.joined([self, Mesh(self.corners[:, ::-1], self.normals[:, ::-1], self.colours[:, ::-1])])


def unit(vectors: F64) -> F64:
    """The same directions at length 1."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def area_normals(corners: F64) -> F64:
    """For each triangle, the vector out of its front that is twice its area long."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def around(angle: ArrayLike) -> F64:
    """Level unit vectors, turned anticlockwise (seen from above) from +X."""
    return np.stack([np.cos(angle), np.zeros(np.shape(angle)), -np.sin(angle)], axis=-1)


def spiral(rng: Generator, count: int, radius: float) -> tuple[F64, F64]:
    """Angles and distances, from the middle outwards, that cover a disc evenly but show no pattern."""
    index = np.arange(count)
    angles = rng.uniform(0, 2 * np.pi) + index * GOLDEN_ANGLE + rng.uniform(-0.3, 0.3, count)
    return angles, radius * np.sqrt((index + rng.uniform(0.05, 0.6, count)) / count)


def sphere_points(count: int) -> F64:
    """Evenly spread unit vectors, from the top down."""
    index = np.arange(count)
    y = 1 - (2 * index + 1) / count
    return np.asarray(around(index * GOLDEN_ANGLE) * np.sqrt(1 - y * y)[:, None] + y[:, None] * UP)


def hull(points: F64) -> I64:
    """The (m, 3) triangles of the convex hull of a few dozen points, of which no four lie in one plane."""
    triples = np.array(list(combinations(range(len(points)), 3)))
    normals = unit(area_normals(points[triples]))
    heights = normals @ points.T - np.sum(normals * points[triples[:, 0]], axis=1, keepdims=True)
    return np.concatenate([triples[heights.max(axis=1) < 1e-9], triples[heights.min(axis=1) > -1e-9, ::-1]])


def bezier(start: ArrayLike, control: ArrayLike, end: ArrayLike, along: ArrayLike) -> F64:
    """Points of a quadratic curve, at shares of the way along it."""
    t = np.asarray(along, float)[..., None]
    a, b, c = (np.asarray(point, float) for point in (start, control, end))
    return np.asarray((1 - t) ** 2 * a + 2 * t * (1 - t) * b + t * t * c)


def rings(path: F64, radii: ArrayLike, sides: int, twist: float = 0) -> F64:
    """(k, sides, 3) rings about a (k, 3) path. Radii are (k,) or (k, sides); `twist` is radians a ring."""
    tangents = unit(np.gradient(path, axis=0))
    across = np.eye(3)[np.argmin(np.abs(tangents[0]) + np.array([0, 1e-6, 2e-6]))]
    result = []
    for n, (centre, tangent, radius) in enumerate(zip(path, tangents, np.asarray(radii), strict=True)):
        across = unit(across - tangent * (across @ tangent))
        angles = (np.arange(sides) * 2 * np.pi / sides + twist * n)[:, None]
        circle = np.cos(angles) * across + np.sin(angles) * np.cross(tangent, across)
        result.append(centre + circle * np.reshape(radius, (-1, 1)))
    return np.array(result)


def sheet(grid: Array) -> Array:
    """Two triangles for each cell of a (rows, columns, ...) grid of points, or of any values at those points."""
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, *grid.shape[2:])


def skin(grid: Array) -> Array:
    """A `sheet` that closes on itself, such as the tube over some `rings`."""
    return sheet(np.concatenate([grid, grid[:, :1]], axis=1))


def by_ring(values: ArrayLike, sides: int) -> F64:
    """One value for each ring, spread to the corners of the rings' `skin`."""
    return skin(np.repeat(np.asarray(values, float)[:, None], sides, axis=1))
