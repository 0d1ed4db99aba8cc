"""Boulders, rocks and pebbles."""

from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from scatter_studio.arrays import F64, I64
from scatter_studio.props.kit.mesh import UP, Mesh, area_normals, around, hull, sphere_points, spiral, unit
from scatter_studio.props.kit.paint import Palette, overgrown
from scatter_studio.props.kit.shape import Count, Metres, Shape, Share

_BURIED = 0.25  # Of the height that shows.


class Stone(Shape):
    """A block with chiselled faces and worn edges."""

    shape: Literal["stone"]
    size: tuple[Metres, Metres, Metres]
    """Its length, its height above the ground and its depth."""
    faces: Annotated[int, Field(ge=9, le=18)] = 12
    bevel: Annotated[float, Field(ge=0, le=0.6)] = 0.14
    """How much of each face is worn away at its edges. At 0 the stone takes a third of the triangles."""
    tilt: float = 0
    """Degrees of lean towards +X."""
    moss: str | None = None
    """The ramp of the moss on its top, if it has any."""
    mossy: Share = 0.5

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        points, owners = self._points(rng)
        points = (points - points.min(axis=0)) / np.ptp(points, axis=0)
        faces = hull(points)
        points = (points * [1, 1 + _BURIED, 1] - [0.5, _BURIED, 0.5]) * self.size
        corners = points[faces]
        normals = unit(area_normals(corners))
        height = corners[..., 1] / self.size[1]
        # The tone follows the normal, so that the triangles of one face agree. Worn edges catch the light.
        worn = np.ptp(owners[faces], axis=1) > 0
        tone = 0.1 * normals[:, 1] + 0.11 * np.sin(normals @ rng.normal(0, 3, 3)) + 0.13 * worn
        stone = Mesh.faceted(corners, palette(self.colour, 0.2 + 0.52 * height + tone[:, None]))
        if self.moss:
            damp = points[:, 1] / self.size[1] + 0.3 * points @ around(rng.uniform(0, 7)) / self.size[0]
            damp += 0.14 * np.sin(points @ rng.normal(0, 2.5, 3))
            growth = damp[faces] - 1 + self.mossy * 0.6
            stone = overgrown(stone, growth, palette(self.moss, 0.35 + growth * 2.5))
        return stone.placed(np.zeros(3), tilt=np.radians(self.tilt))

    def _points(self, rng: Generator) -> tuple[F64, I64]:
        """The corners of what random planes leave of a block, and the face of each, shrunk by the bevel."""
        # A top, a ring of steep walls, and a ring of shoulders between them.
        walls = (self.faces - 1) // 2
        shoulders = self.faces - 2 - walls
        angles = np.concatenate([[0], np.arange(walls) / walls, (np.arange(shoulders) + 0.4) / shoulders])
        slopes = np.repeat([5, 0.26, 1.05], [1, walls, shoulders]) * rng.uniform(0.4, 1.4, len(angles))
        planes = unit(around(2 * np.pi * angles + rng.normal(0, 0.22, len(angles))) + np.outer(slopes, UP))
        depths = np.repeat([0.9, 0.95, 1.05], [1, walls, shoulders]) * rng.uniform(0.88, 1.1, len(angles))
        poles = np.vstack([planes / depths[:, None], -UP / 0.5])
        # Three planes meet in a corner where their poles make a face of the poles' hull.
        meeting = hull(poles)
        points = np.linalg.solve(poles[meeting], np.ones((len(meeting), 3, 1)))[..., 0]
        owners = np.zeros(len(points), np.int64)
        if self.bevel:
            owners = meeting.ravel()
            points = np.repeat(points, 3, axis=0)
            middles = np.array([points[owners == face].mean(axis=0) for face in owners])
            points += (middles - points) * self.bevel
        return points + rng.normal(0, 0.002, points.shape), owners


class Pebbles(Shape):
    """A scatter of smooth little stones, each of one tone from the ramp."""

    shape: Literal["pebbles"]
    count: Count
    size: Metres
    """The length of the largest."""
    width: Metres
    """Of the whole group."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        tones = rng.permutation(np.linspace(0.2, 1, self.count))
        meshes = []
        for n, (angle, out) in enumerate(zip(*spiral(rng, self.count, self.width / 2), strict=True)):
            count = max(16 - 2 * n, 10)
            ball = unit(sphere_points(count) + rng.normal(0, 0.1, (count, 3)))
            radii = self.size / 2 * 0.87**n * np.array([1.1, rng.uniform(0.45, 0.62), rng.uniform(0.7, 0.95)])
            corners = ball[hull(ball)]
            colours = palette(self.colour, tones[n]) * (0.82 + 0.18 * corners[..., 1:2])
            pebble = Mesh.faceted(corners * radii, colours).softened(corners / radii, 0.4)
            meshes.append(pebble.placed(around(angle) * out + radii * UP * 0.35, rng.uniform(0, 7)))
        return Mesh.joined(meshes)
