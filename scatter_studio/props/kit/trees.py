"""Everything with a crown: conifers, broadleaf trees and bushes."""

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
    hull,
    rings,
    sphere_points,
    spiral,
    unit,
)
from scatter_studio.props.kit.paint import Palette
from scatter_studio.props.kit.shape import Count, Metres, Shape, Share
from scatter_studio.props.kit.wood import ROOT_DEPTH, at_height, bark, spine, trunk_rings

Points = Annotated[int, Field(ge=8, le=60)]


class Conifer(Shape):
    """Tiers of drooping boughs about a straight trunk."""

    shape: Literal["conifer"]
    bark: str
    height: Metres
    width: Metres
    clearance: Metres
    """The height of the lowest boughs' tips."""
    tiers: Count
    boughs: Annotated[int, Field(ge=5, le=16)]
    """In the lowest tier. The top one has five."""
    droop: float = 0.3
    taper: float = 1
    """1 is a straight cone, less is fuller."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        heights = np.array([-ROOT_DEPTH, 0, 0.9, self.clearance + 1.5, self.height * 0.7, self.height])
        path = spine(rng, heights, self.height * 0.012)
        radii = self.height * 0.024 * np.array([1, 1, 0.95, 0.75, 0.3])
        trunk = trunk_rings(rng, path[:-1], radii, 6, 0.7)
        meshes = [bark(trunk, palette(self.bark, [0, 0.2, 0.7, 1, 1]), rng)]
        levels = 1 - (1 - np.arange(self.tiers + 1) / (self.tiers + 1.6)) ** 1.2
        crown = self.height - self.clearance
        for n, (level, above) in enumerate(zip(levels, levels[1:], strict=False)):
            radius = self.width / 2 * (1 - level) ** self.taper * rng.uniform(0.93, 1.07) * (1 if n else 0.88)
            low = self.clearance + crown * level
            high = (
                self.height
                if n == self.tiers - 1
                else min(low + crown * (above - level) * 2.3, self.height - 0.7)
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
        notches = around(angles + step / 2) * radius * rng.uniform(0.58, 0.7, (count, 1)) + rise * 0.17 * UP
        apex, hollow = np.tile(rise * UP, (count, 1)), np.tile(rise * 0.3 * UP, (count, 1))
        points = np.stack([apex, ridges, tips, np.roll(notches, 1, axis=0), notches, hollow], axis=1)
        faces = np.array([[0, 3, 1], [0, 1, 4], [1, 3, 2], [1, 2, 4], [5, 2, 3], [5, 4, 2]])
        tones = np.array([0.15, 0.5, 0.8, 0.3, 0.3, 0])[faces] + 0.25 * level
        tones[4:] *= 0.4
        colours = palette(self.colour, tones + rng.uniform(-0.06, 0.06, (count, 1, 1)))
        skirt = Mesh.faceted(points[:, faces].reshape(-1, 3, 3), colours.reshape(-1, 3, 3))
        return skirt.softened(unit(skirt.corners * [1, 0, 1]) + 0.7 * UP, 0.4)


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
    points: Points = 20
    """The corners of each mass."""
    limbs: Count = 5
    """How many of the masses, from the lowest up, show their limb."""
    flare: float = 1
    marks: str | None = None
    """The ramp of a birch's dark marks."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        top = self.height - self.mass * self.squash
        fork = self.clearance * 0.7
        heights = np.array(
            [-ROOT_DEPTH, 0, fork * 0.35, fork, (2 * fork + top) / 3, (fork + 2 * top) / 3, top]
        )
        path = spine(rng, heights, self.sway)
        radii = self.radius * np.array([1.1, 1.1, 1, 0.9, 0.62, 0.4, 0])
        trunk = trunk_rings(rng, path, radii, 8 if self.radius > 0.3 else 5, self.flare)
        meshes = [bark(trunk, palette(self.bark, [0, 0.15, 0.7, 1, 1, 1, 1]), rng)]
        if self.marks:
            meshes.append(_marks(rng, trunk, palette(self.marks, 0)))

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
        return Mesh.joined([*meshes, _crown(rng, palette, self.colour, centres, radii, self.points)])


class Bush(Shape):
    """Masses of leaves that sit on the ground, the tallest in the middle."""

    shape: Literal["bush"]
    height: Metres
    width: Metres
    masses: Count
    points: Points = 18
    """The corners of each mass."""
    berries: str | None = None
    """The ramp of its berries or blossom."""
    fruitful: Share = 0.15
    """The share of its upper faces that carry one."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        angles, _ = spiral(rng, self.masses, 1)
        sizes = np.append(1, rng.uniform(0.55, 0.78, self.masses - 1))
        radii = np.outer(sizes, [self.width * 0.3, self.height * 0.6, self.width * 0.3])
        centres = around(angles) * (self.width / 2 - radii[:, :1]) * (sizes < 1)[:, None] + radii * UP * 0.62
        crown = _crown(rng, palette, self.colour, centres, radii, self.points)
        if not self.berries:
            return crown
        middles = crown.corners.mean(axis=1)
        clear = np.linalg.norm((middles[:, None] - centres) / radii, axis=2) > 0.95
        spots = np.flatnonzero((clear.sum(axis=1) >= self.masses - 1) & (middles[:, 1] > 0.3 * self.height))
        chosen = rng.permutation(spots)[: round(len(spots) * self.fruitful)]
        bead = sphere_points(4) * self.width * 0.04
        berry = Mesh.faceted(bead[hull(bead)], palette(self.berries, 0.7)).softened(UP, 0.4)
        return Mesh.joined([crown, *(berry.placed(middles[n], rng.uniform(0, 7)) for n in chosen)])


def _crown(rng: Generator, palette: Palette, ramp: str, centres: F64, radii: F64, points: int) -> Mesh:
    """Lumpy ellipsoids, flatter below, that are coloured and shaded partly as one body."""
    low, high = (centres - radii).min(axis=0), (centres + radii).max(axis=0)
    meshes = []
    for centre, radius in zip(centres, radii, strict=True):
        ball = unit(sphere_points(points) + rng.normal(0, 0.5 / np.sqrt(points), (points, 3)))
        ball = ball @ np.stack([around(turn := rng.uniform(0, 7)), UP, around(turn - np.pi / 2)])
        faces = hull(ball)
        lumps = ball * rng.uniform(0.92, 1.14, (points, 1))
        lumps[:, 1] *= np.where(lumps[:, 1] < 0, 0.75, 1)
        corners = centre + lumps[faces] * radius
        within = (corners - low) / (high - low)
        tone = 0.22 + 0.28 * ball[faces][..., 1] + 0.5 * within[..., 1] + rng.uniform(-0.08, 0.08)
        mass = Mesh.faceted(corners, palette(ramp, tone)).mottled(rng, 0.06)
        meshes.append(mass.softened(ball[faces] + unit(within - 0.5) * 0.7 + 0.5 * UP, 0.5))
    return Mesh.joined(meshes)


def _marks(rng: Generator, trunk: F64, colour: F64) -> Mesh:
    """Dark lozenges that wrap round the edges of a trunk's rings, just proud of the bark."""
    count, sides = 22, trunk.shape[1]
    heights = trunk[:, :, 1].mean(axis=1)
    corners = []
    for n, y in enumerate(np.linspace(0.4, heights[4], count) + rng.uniform(-0.1, 0.1, count)):
        ring = np.array([at_height(trunk[:, side], y) for side in range(sides)])
        ring += unit(ring - ring.mean(axis=0)) * 0.02
        left, edge, right = ring[(np.arange(3) + 2 * n) % sides]
        left, right = (edge + (end - edge) * rng.uniform(0.6, 1) for end in (left, right))
        half = UP * rng.uniform(0.04, 0.12)
        corners += [[left, edge - half, edge + half], [right, edge + half, edge - half]]
    return Mesh.faceted(np.array(corners), colour)
