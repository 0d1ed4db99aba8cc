"""Everything with a crown: conifers, broadleaf trees and bushes."""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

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
from scatter_studio.props.kit.paint import Palette
from scatter_studio.props.kit.shape import Count, Metres, Shape, Share
from scatter_studio.props.kit.wood import ROOT_DEPTH, at_height, bark, spine, trunk_rings

Lobes = Annotated[int, Field(ge=5, le=16)]


class Conifer(Shape):
    """Tiers of drooping boughs about a straight trunk."""

    shape: Literal["conifer"]
    bark: str
    height: Metres
    width: Metres
    clearance: Metres
    """The height of the lowest boughs' tips."""
    tiers: Count
    boughs: Lobes
    """In the lowest tier. The top one has five."""
    droop: float = 0.3
    """How much a bough arches on its way down."""
    taper: float = 1
    """1 is a straight cone, less is fuller."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        heights = np.array([-ROOT_DEPTH, 0, 0.9, self.clearance + 1.5, self.height * 0.7, self.height])
        path = spine(rng, heights, self.height * 0.012)
        radii = self.height * 0.024 * np.array([1, 1, 0.95, 0.75, 0.3])
        trunk = trunk_rings(rng, path[:-1], radii, 6, 0.7)
        meshes = [bark(trunk, palette(self.bark, [0, 0.2, 0.7, 1, 1]), rng)]
        levels = 1 - (1 - np.arange(self.tiers + 1) / (self.tiers + 1.3)) ** 1.2
        crown = self.height - self.clearance
        for n, (level, above) in enumerate(pairwise(levels)):
            radius = self.width / 2 * (1 - level) ** self.taper * rng.uniform(0.93, 1.07) * (1 if n else 0.88)
            low = self.clearance + crown * level
            high = (
                self.height
                if n == self.tiers - 1
                else min(low + crown * (above - level) * 2.0, self.height - 0.7)
            )
            count = round(self.boughs + (5 - self.boughs) * n / max(self.tiers - 1, 1))
            skirt = self._skirt(rng, palette, radius, high - low, count, level)
            meshes.append(skirt.placed(at_height(path, low), rng.uniform(0, 7), rng.uniform(0, 0.05)))
        return Mesh.joined(meshes)

    def _skirt(
        self, rng: Generator, palette: Palette, radius: float, rise: float, count: int, level: float
    ) -> Mesh:
        """One closed tier: ridged boughs that end in points, with a notch between each two."""
        step = 2 * np.pi / count
        angles = (np.arange(count) + rng.uniform(-0.18, 0.18, count)) * step
        reach = radius * rng.uniform(0.84, 1.12, (count, 1))
        sag = rng.uniform(-0.09, 0.09, (count, 1)) * rise
        tips = around(angles) * reach + sag * UP
        ridges = around(angles) * reach * 0.62 + (rise * (0.2 + self.droop * 0.6) + sag / 2) * UP
        notches = around(angles + step / 2) * radius * rng.uniform(0.66, 0.78, (count, 1)) + rise * 0.15 * UP
        apex, hollow = np.tile(rise * UP, (count, 1)), np.tile(rise * 0.18 * UP, (count, 1))
        points = np.stack([apex, ridges, tips, np.roll(notches, 1, axis=0), notches, hollow], axis=1)
        faces = np.array([[0, 3, 1], [0, 1, 4], [1, 3, 2], [1, 2, 4], [5, 2, 3], [5, 4, 2]])
        tones = np.array([0.12, 0.47, 0.76, 0.4, 0.4, 0])[faces] + 0.25 * level
        colours = palette(self.colour, tones + rng.uniform(-0.06, 0.06, (count, 1, 1)))
        skirt = Mesh.faceted(points[:, faces].reshape(-1, 3, 3), colours.reshape(-1, 3, 3))
        return skirt.softened(unit(skirt.corners * [1, 0, 1]) + 0.7 * UP, 0.42)


class Broadleaf(Shape):
    """A trunk whose limbs each carry a mass of leaves."""

    shape: Literal["broadleaf"]
    bark: str
    height: Metres
    width: Metres
    clearance: Metres
    """The height at which the crown starts."""
    radius: Metres
    """Of the trunk, above its roots."""
    sway: Metres
    masses: Annotated[int, Field(ge=2, le=30)]
    mass: Metres
    """The radius of a mass of leaves."""
    squash: float = 0.75
    """A mass's height over its width."""
    lobes: Lobes = 8
    """The points round the rim of each mass."""
    droop: Share = 0.45
    """How far those points hang, as a share of the mass's radius."""
    limbs: Count = 5
    """How many of the masses, from the lowest up, show their limb."""
    flare: float = 1
    """How far the roots spread, in trunk radii."""
    marks: str | None = None
    """The ramp of a birch's dark marks."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        top = self.height - self.mass * self.squash
        fork = self.clearance * 0.7
        heights = np.array(
            [-ROOT_DEPTH, 0, fork * 0.28, fork, (2 * fork + top) / 3, (fork + 2 * top) / 3, top]
        )
        path = spine(rng, heights, self.sway)
        radii = self.radius * np.array([1.1, 1.1, 1, 0.9, 0.72, 0.55, 0.4])
        trunk = trunk_rings(rng, path, radii, 8 if self.radius > 0.3 else 5, self.flare)
        colours = palette(self.bark, [0, 0.15, 0.7, 1, 1, 1, 1])
        meshes = [
            _marked(rng, trunk, colours, palette(self.marks, 0)) if self.marks else bark(trunk, colours, rng)
        ]

        level = np.linspace(0, 1, self.masses)
        sizes = self.mass * rng.uniform(0.8, 1.1, self.masses) * (0.9 + 0.15 * np.sin(level * np.pi))
        sizes[-1] = self.mass
        low = self.clearance + self.mass * self.squash
        out = (self.width / 2 - sizes * 0.9) * np.sqrt(1 - (1.25 * level - 0.25) ** 2)
        angles = rng.uniform(0, 7) + np.arange(self.masses) * GOLDEN_ANGLE
        centres = np.array([at_height(path, y) for y in low + (top - low) * level**1.15])
        centres += around(angles) * (out * rng.uniform(0.85, 1.1, self.masses))[:, None]
        for centre in centres[: self.limbs]:
            y = max(fork * rng.uniform(0.8, 1.05), centre[1] - self.width * 0.5)
            start = at_height(path, y)
            limb = bezier(start, start + (centre - start) * [0.75, 0.35, 0.75], centre, [0, 0.35, 0.7, 1])
            girth = np.interp(y, heights, radii) * np.array([0.7, 0.48, 0.36, 0])
            meshes.append(bark(rings(limb, girth, 4), palette(self.bark, np.ones(4)), rng))
        radii = np.outer(sizes, [1, self.squash, 1])
        return Mesh.joined(
            [*meshes, _crown(rng, palette, self.colour, centres, radii, self.lobes, self.droop)]
        )


class Bush(Shape):
    """Masses of leaves that sit on the ground, the tallest in the middle."""

    shape: Literal["bush"]
    height: Metres
    width: Metres
    masses: Annotated[int, Field(ge=2, le=30)]
    leaves: Count = 50
    leaf: Metres = 0.35
    """The length of a leaf."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        angles = rng.uniform(0, 7) + np.arange(self.masses) * 2 * np.pi / (self.masses - 1)
        sizes = np.append(1, rng.uniform(0.62, 0.82, self.masses - 1))
        radii = np.outer(sizes, [self.width * 0.28, self.height * 0.58, self.width * 0.28])
        centres = (
            around(angles) * (self.width * 0.45 - radii[:, :1]) * (sizes < 1)[:, None] + radii * UP * 0.55
        )
        crown = _crown(rng, palette, self.colour, centres, radii, 5, 0.6)
        return Mesh.joined([crown, self._leaves(rng, palette, *self._spots(rng, crown, centres, radii))])

    def _spots(self, rng: Generator, crown: Mesh, centres: F64, radii: F64) -> tuple[F64, F64]:
        """Well-spread points on the parts of the masses that show, and the normals there."""
        shares = rng.dirichlet([2, 2, 2], (4, len(crown.corners), 1))
        points, normals = ((shares @ values).reshape(-1, 3) for values in (crown.corners, crown.normals))
        second_nearest = np.sort(np.linalg.norm((points[:, None] - centres) / radii, axis=2), axis=1)[:, 1]
        gap = np.where((second_nearest > 0.95) & (normals[:, 1] > 0.1) & (points[:, 1] > 0.15), np.inf, 0)
        chosen = []
        for _ in range(self.leaves):
            chosen.append(int(np.argmax(gap)))
            gap = np.minimum(gap, np.linalg.norm(points - points[chosen[-1]], axis=1))
        return points[chosen], unit(normals[chosen])

    def _leaves(self, rng: Generator, palette: Palette, spots: F64, normals: F64) -> Mesh:
        """A folded leaf at each spot, its tip lifted clear like a loose shingle."""
        lengths = self.leaf * rng.uniform(0.8, 1.2, (self.leaves, 1))
        heading = unit(unit(normals * [1, 0, 1]) + normals * 0.5 - 0.6 * UP + rng.normal(0, 0.2, spots.shape))
        aside = unit(np.cross(UP, heading)) * lengths * 0.33
        roots = spots + (normals * 0.1 - heading * 0.25) * lengths
        tips, middles = roots + heading * lengths, roots + (heading * 0.42 + UP * 0.1) * lengths
        left, right = middles + aside, middles - aside
        corners = np.stack([roots, right, left, tips, left, right], axis=1)
        tones = 0.2 + 0.65 * spots[:, 1:2] / self.height + np.array([0, 0.12, 0.12, 0.25, 0.12, 0.12])
        colours = palette(self.colour, tones + rng.uniform(-0.08, 0.08, lengths.shape))
        leaves = Mesh.faceted(corners.reshape(-1, 3, 3), colours.reshape(-1, 3, 3))
        return leaves.softened(np.repeat(normals, 2, axis=0)[:, None], 0.7)


def _crown(
    rng: Generator, palette: Palette, ramp: str, centres: F64, radii: F64, lobes: int, droop: float
) -> Mesh:
    """Masses of leaves that lean away from the highest, coloured and shaded partly as one body."""
    low, high = (centres - radii).min(axis=0), (centres + radii).max(axis=0)
    summit = centres[np.argmax(centres[:, 1])]
    meshes = []
    for centre, radius in zip(centres, radii, strict=True):
        dome = _dome(rng, lobes, droop)
        x, _, z = (centre - summit) / (high - low)
        shape = Mesh.faceted(dome * radius, 0).placed(centre, np.arctan2(-z, x), 0.8 * np.hypot(x, z))
        within = (shape.corners - low) / (high - low)
        tone = 0.26 + 0.2 * dome[..., 1] + 0.5 * within[..., 1] + rng.uniform(-0.1, 0.1)
        mass = Mesh.faceted(shape.corners, palette(ramp, tone)).mottled(rng, 0.07)
        meshes.append(mass.softened(unit(mass.corners - centre) + 0.7 * (unit(within - 0.5) + UP), 0.45))
    return Mesh.joined(meshes)


def _dome(rng: Generator, lobes: int, droop: float) -> F64:
    """The triangles of a closed, uneven dome of radius about 1, whose rim hangs in points."""
    steps = np.arange(lobes) + rng.uniform(-0.2, 0.2, lobes)

    def ring(shift: float, radius: float, y: float, uneven: float) -> F64:
        out, up = rng.uniform(-uneven, uneven, (2, lobes, 1))
        return np.asarray(around((steps + shift) * 2 * np.pi / lobes) * radius * (1 + out) + UP * (y + up))

    shoulders, notches = ring(0, 0.68, 0.68, 0.11), ring(0.5, 0.98, -0.02, 0.08)
    tips = ring(0, 1.12, -droop, 0.13)
    top, bottom = np.tile(UP, (lobes, 1)), np.tile(-0.6 * UP, (lobes, 1))
    points = [
        top,
        shoulders,
        np.roll(shoulders, -1, axis=0),
        np.roll(notches, 1, axis=0),
        notches,
        tips,
        bottom,
    ]
    faces = [[0, 1, 2], [1, 4, 2], [1, 3, 4], [3, 5, 4], [6, 5, 3], [6, 4, 5]]
    return np.stack(points, axis=1)[:, faces].reshape(-1, 3, 3)


def _marked(rng: Generator, trunk: F64, colours: F64, dark: F64) -> Mesh:
    """A trunk with dark lozenges in its bark, each an opening between two rings that otherwise coincide.

    Loose decals would be cheaper, but the LOD bake would take them for leaves and enlarge them.
    """
    count, sides = 9, trunk.shape[1]
    heights = trunk[:, :, 1].mean(axis=1)
    levels = heights[4] * (np.linspace(0.1, 0.85, count) + rng.uniform(-0.025, 0.025, count))
    middles = np.array([[at_height(trunk[:, side], y) for side in range(sides)] for y in levels])
    turn = (np.arange(sides) + 2 * np.arange(count)[:, None]) % sides
    opening = (rng.uniform(0.02, 0.11, turn.shape) * (turn < 2))[..., None] * UP
    bands = np.stack([middles - opening, middles + opening], axis=1).reshape(-1, sides, 3)
    grid = np.concatenate([trunk[:2], bands, trunk[5:]])
    shades = np.stack(
        [np.interp(grid[:, :, 1].mean(axis=1), heights, channel) for channel in colours.T], axis=1
    )
    ring = by_ring(np.arange(len(grid)), sides).min(axis=1)
    is_mark = (ring % 2 == 0) & (ring >= 2) & (ring < 2 + 2 * count)
    corners = skin(grid)
    plain = Mesh.faceted(corners[~is_mark], by_ring(shades, sides)[~is_mark])
    # A coarse face takes the vertices whose normals suit it, which must never be a mark's.
    return Mesh.joined([plain, Mesh.faceted(corners[is_mark], dark).softened(UP, 0.8)])
