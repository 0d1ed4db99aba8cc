"""Trunks and branches, and the dead wood that is nothing else: snags, logs and driftwood."""

from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from scatter_studio.arrays import F64
from scatter_studio.props.kit.mesh import (
    GOLDEN_ANGLE,
    UP,
    Mesh,
    around,
    bezier,
    by_ring,
    rings,
    skin,
    unit,
)
from scatter_studio.props.kit.paint import Palette, mix, overgrown
from scatter_studio.props.kit.shape import Count, Metres, Shape, Share

ROOT_DEPTH = 0.6
"""How far a trunk goes on below the ground, so that it meets the downhill side of a slope."""


def spine(rng: Generator, heights: ArrayLike, sway: float) -> F64:
    """Points of a trunk at some heights. It leaves the origin upright and wanders by about `sway` metres."""
    y = np.asarray(heights, float)
    t = np.maximum(y / y[-1], 0)
    turn = rng.uniform(0, 2 * np.pi)
    wander = np.outer(np.sin(t * 5) * t**0.5, around(turn)) + np.outer(t * t, around(turn + 1.2))
    return np.asarray(np.outer(y, UP) + wander * sway)


def at_height(path: F64, y: float) -> F64:
    """The point of a rising path at a height."""
    return np.array([np.interp(y, path[:, 1], values) for values in path.T])


def trunk_rings(rng: Generator, path: F64, radii: F64, sides: int, flare: float) -> F64:
    """Rings about a trunk, of which the first two, below and at the ground, spread into roots."""
    girth = np.outer(radii, rng.uniform(0.92, 1.08, sides))
    roots = np.where(np.arange(sides) % 2, 0.05, 1.1) * rng.uniform(0.7, 1.3, sides)
    girth[:2] *= 1 + flare * np.outer([1.7, 1], roots)
    return rings(path, girth, sides, twist=0.12)


def bark(grid: F64, colours: F64, rng: Generator) -> Mesh:
    """The skin over some rings, with a colour for each ring and a grain that runs along it."""
    sides = grid.shape[1]
    grain = skin(np.tile(rng.uniform(0.85, 1.12, (1, sides, 1)), (len(grid), 1, 1)))
    outward = skin(grid - grid.mean(axis=1, keepdims=True))
    corners = skin(grid)
    flat = Mesh.faceted(corners, by_ring(colours, sides) * grain)
    # `faceted` drops the triangles at a pointed end, so their directions go through it as colours.
    return flat.softened(Mesh.faceted(corners, outward).colours, 0.3)


def dead_branch(rng: Generator, start: F64, heading: F64, radius: float, colours: F64, forks: int) -> Mesh:
    """A crooked branch that reaches about `heading` from its start and ends in a point. It takes two colours."""
    along = np.array([0, 0.35, 0.68, 1] if forks else [0, 0.55, 1])
    length = np.linalg.norm(heading)
    path = bezier(start, start + heading * [0.65, 0.2, 0.65], start + heading, along)
    path[1:] += rng.uniform(-0.07, 0.07, (len(along) - 1, 3)) * length
    radii = radius * (1 - along) ** 0.7
    meshes = [bark(rings(path, radii, 4 if forks else 3), mix(colours[0], colours[1], along), rng)]
    for n in range(1, forks + 1):
        aside = unit(np.cross(heading, UP)) * (-1) ** n * rng.uniform(0.6, 1)
        twig = unit(unit(heading) + aside + UP * rng.uniform(0, 0.7)) * length * (0.6 - 0.12 * n)
        meshes.append(dead_branch(rng, path[n], twig, radii[n] * 0.75, colours, 0))
    return Mesh.joined(meshes)


class Snag(Shape):
    """A dead tree that still stands."""

    shape: Literal["snag"]
    height: Metres
    radius: Metres
    """Of the trunk, above its roots."""
    sway: Metres
    branches: Count
    reach: Metres
    """The length of the lowest branch."""
    rise: float = 0.7
    """How steeply branches climb, as rise over run."""
    broken: str | None = None
    """The ramp of the splintered top, if the trunk has snapped off."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        along = np.array([0, 0, 0.1, 0.25, 0.42, 0.58, 0.73, 0.87, 1])
        path = spine(rng, [-ROOT_DEPTH, *along[1:] * self.height], self.sway)
        path[3:] += rng.uniform(-0.3, 0.3, (6, 3)) * self.sway
        radii = self.radius * (1 - 0.5 * along if self.broken else (1 - along) ** 0.75)
        grid = trunk_rings(rng, path, radii, 8, 1.0)
        meshes = []
        if self.broken:
            grid[-1, :, 1] += np.where(np.arange(8) % 2, -0.5, 0.5) * rng.uniform(0.1, 1.5, 8)
            hollow = np.stack([grid[-1], np.tile(path[-1] - 0.6 * UP, (8, 1))])
            meshes.append(Mesh.faceted(skin(hollow), by_ring(palette(self.broken, [1, 0]), 8)))
        meshes.append(bark(grid, palette(self.colour, along**0.6), rng))
        turn = rng.uniform(0, 2 * np.pi)
        for n, t in enumerate(np.linspace(0.33, 0.8, self.branches)):
            heading = unit(around(turn + n * GOLDEN_ANGLE) + UP * self.rise * rng.uniform(0.6, 1.4))
            heading *= self.reach * (1.3 - t) * rng.uniform(0.8, 1.1)
            start, radius = at_height(path, t * self.height), float(np.interp(t, along, radii)) * 0.6
            forks = min(2, int(np.linalg.norm(heading) / 1.1))
            meshes.append(dead_branch(rng, start, heading, radius, palette(self.colour, [t**0.6, 1]), forks))
        return Mesh.joined(meshes)


class Log(Shape):
    """A sawn trunk that lies along X."""

    shape: Literal["log"]
    length: Metres
    radius: Metres
    heart: str
    """The ramp of the cut ends, from the middle outwards."""
    moss: str
    mossy: Share = 0.5
    stubs: Count = 2
    """Sawn-off branches."""
    hollow: bool = False

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        sides, along = 8, np.linspace(0, 1, 6)
        ends = np.array([[-self.length / 2, self.radius * 0.65, 0], [self.length / 2, self.radius * 0.5, 0]])
        path = bezier(ends[0], ends.mean(axis=0) + np.array([0, 0, 0.07 * self.length]), ends[1], along)
        girth = np.outer(1.1 - 0.28 * along, rng.uniform(0.92, 1.08, sides)) * rng.uniform(
            0.95, 1.05, (6, sides)
        )
        grid = rings(path, self.radius * girth, sides, twist=0.08)
        upness = unit(grid - path[:, None])[..., 1]
        colours = palette(self.colour, 0.55 + 0.3 * upness + rng.uniform(-0.2, 0.2, sides))
        patches = upness + np.sin(along * 3 + rng.uniform(-0.4, 0.4))[:, None] * 0.6
        growth = skin(patches + rng.uniform(-0.45, 0.45, upness.shape)) - 1.65 + self.mossy
        body = Mesh.faceted(skin(grid), skin(colours))
        meshes = [overgrown(body, growth, palette(self.moss, 0.3 + growth))]
        meshes += [self._end(grid[-1], palette), self._end(grid[0, ::-1], palette)]
        for n, t in enumerate(np.linspace(0.3, 0.75, self.stubs)):
            start = ends[0] + (ends[1] - ends[0]) * t + np.array([0, 0, 0.025 * self.length])
            heading = unit(np.array([0.5, rng.uniform(0.6, 1.2), 0.7 * (-1) ** n]))
            reach = np.array([0.3, rng.uniform(1.8, 2.4)]) * self.radius
            stub = rings(start + np.outer(reach, heading), np.array([0.42, 0.22]) * self.radius, 5)
            meshes.append(bark(stub, palette(self.colour, [0.5, 0.9]), rng))
            meshes.append(Mesh.faceted(stub[1][[[0, 1, 2], [0, 2, 3], [0, 3, 4]]], palette(self.heart, 0.8)))
        return Mesh.joined(meshes)

    def _end(self, rim: F64, palette: Palette) -> Mesh:
        """The cut face inside a ring: bark, then sapwood, then the heart or a hole."""
        centre = rim.mean(axis=0)
        outward = unit(np.cross(rim[0] - centre, rim[1] - centre))
        inner = [centre + (rim - centre) * share for share in (0.86, 0.62 if self.hollow else 0.5, 0)]
        if self.hollow:
            inner[2] = inner[2] - outward * self.radius * 3
        heart = (
            palette(self.heart, [0.1, 0]) * [[0.3], [0.02]]
            if self.hollow
            else palette(self.heart, [0.3, 0.6])
        )
        bands = [palette(self.colour, [0.3, 0.3]), palette(self.heart, [1, 0.7]), heart]
        grid = np.stack([rim, *inner])
        return Mesh.joined(
            Mesh.faceted(skin(grid[n : n + 2]), by_ring(band, len(rim))) for n, band in enumerate(bands)
        )


class Driftwood(Shape):
    """A twisted, sea-worn limb that lies along X, with the stumps of its roots at one end."""

    shape: Literal["driftwood"]
    length: Metres
    radius: Metres
    branches: Count
    roots: Count = 3

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        along = np.array([0, 0.04, 0.18, 0.36, 0.54, 0.72, 0.88, 1])
        phase = rng.uniform(0, 2 * np.pi)
        lift = self.radius * (0.45 + 0.6 * np.sin(along * 6.5) ** 2 * along + 1.4 * along**4)
        path = np.stack(
            [(along - 0.5) * self.length, lift, np.sin(along * 6 + phase) * self.length * 0.09], 1
        )
        radii = self.radius * np.array([0, 1.3, 0.95, 0.9, 0.75, 0.6, 0.4, 0])
        grid = rings(path, np.outer(radii, rng.uniform(0.75, 1.2, 6)), 6, twist=0.3)
        meshes = [bark(grid, palette(self.colour, rng.uniform(0.35, 0.9, 8)), rng)]
        colours = palette(self.colour, [0.55, 1])
        for n in range(self.branches):
            ring = 3 + n % 3
            heading = unit(np.array([0.9, rng.uniform(0.4, 1.1), 0.8 * (-1) ** n])) * self.length
            heading *= rng.uniform(0.32, 0.42) / (1 + 0.3 * n)
            meshes.append(dead_branch(rng, path[ring], heading, radii[ring] * 0.75, colours, int(n == 0)))
        for angle in np.linspace(0.1, 3, self.roots) + rng.uniform(-0.2, 0.2, self.roots):
            heading = np.array([-0.8, np.sin(angle), np.cos(angle)]) * self.radius * rng.uniform(2.6, 4)
            meshes.append(dead_branch(rng, path[1], heading, self.radius * 0.75, colours, 0))
        return Mesh.joined(meshes)
