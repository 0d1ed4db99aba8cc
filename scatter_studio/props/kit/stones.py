"""Boulders, rocks and pebbles."""

from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from scatter_studio.arrays import F64
from scatter_studio.props.kit.mesh import UP, Mesh, area_normals, around, hull, sphere_points, spiral, unit
from scatter_studio.props.kit.paint import Palette, mix
from scatter_studio.props.kit.shape import Count, Metres, Shape, Share

_BURIED = 0.25  # Of the height that shows.


class Stone(Shape):
    """A block with chiselled faces and worn edges."""

    shape: Literal["stone"]
    size: tuple[Metres, Metres, Metres]
    """Its length, its height above the ground and its depth."""
    faces: Annotated[int, Field(ge=7, le=18)] = 12
    bevel: Annotated[float, Field(ge=0, le=0.6)] = 0.2
    """How much of each face is worn away at its edges. At 0 the stone takes a third of the triangles."""
    moss: str | None = None
    mossy: Share = 0.5

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        points = self._points(rng)
        points = (points - points.min(axis=0)) / np.ptp(points, axis=0)
        faces = hull(points)
        points = (points * [1, 1 + _BURIED, 1] - [0.5, _BURIED, 0.5]) * self.size
        corners = points[faces]
        normals = unit(area_normals(corners))
        height = corners[..., 1] / self.size[1]
        # The tone follows the normal, so that the triangles of one face agree.
        tone = (
            0.25
            + 0.45 * height
            + (0.12 * normals[:, 1] + 0.1 * np.sin(normals @ rng.normal(0, 3, 3)))[:, None]
        )
        colours = palette(self.colour, tone)
        if self.moss:
            side = corners @ around(rng.uniform(0, 7)) / self.size[0]
            damp = (
                0.6 * normals[:, 1:2]
                + 0.5 * height
                + 0.35 * side
                + rng.uniform(-0.06, 0.06, len(points))[faces]
            )
            colours = mix(colours, palette(self.moss, height), (damp - 1.2 + self.mossy * 0.7) * 9)
        return Mesh.faceted(corners, colours)

    def _points(self, rng: Generator) -> F64:
        """The corners of what random planes leave of a block, each face shrunk by the bevel."""
        planes = unit(
            sphere_points(self.faces - 1) * [1, 0.7, 1]
            + [0, 0.2, 0]
            + rng.normal(0, 0.17, (self.faces - 1, 3))
        )
        poles = np.vstack([planes / rng.uniform(0.85, 1.1, (len(planes), 1)), -UP / 0.55])
        # Three planes meet in a corner where their poles make a face of the poles' hull.
        meeting = hull(poles)
        points = np.linalg.solve(poles[meeting], np.ones((len(meeting), 3, 1)))[..., 0]
        if self.bevel:
            outlines = [points[(meeting == face).any(axis=1)] for face in np.unique(meeting)]
            points = np.concatenate([face + (face.mean(axis=0) - face) * self.bevel for face in outlines])
        return np.asarray(points + rng.normal(0, 0.004, points.shape))


class Pebbles(Shape):
    """A scatter of smooth little stones, each of one tone from the ramp."""

    shape: Literal["pebbles"]
    count: Count
    size: Metres
    """The length of the largest."""
    width: Metres
    """Of the whole group."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        tones = rng.permutation(np.linspace(0, 1, self.count))
        meshes = []
        for n, (angle, out) in enumerate(zip(*spiral(rng, self.count, self.width / 2), strict=True)):
            count = max(16 - 2 * n, 9)
            ball = unit(sphere_points(count) + rng.normal(0, 0.1, (count, 3)))
            radii = self.size / 2 * 0.87**n * np.array([1.1, rng.uniform(0.45, 0.62), rng.uniform(0.7, 0.95)])
            corners = ball[hull(ball)]
            colours = palette(self.colour, tones[n]) * (0.82 + 0.18 * corners[..., 1:2])
            pebble = Mesh.faceted(corners * radii, colours).softened(corners / radii, 0.4)
            meshes.append(pebble.placed(around(angle) * out + radii * UP * 0.35, rng.uniform(0, 7)))
        return Mesh.joined(meshes)
