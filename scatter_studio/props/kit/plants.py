"""Ground cover: grass, ferns, flowers, cattails and mushrooms."""

from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from scatter_studio.arrays import F64
from scatter_studio.props.kit.mesh import (
    UP,
    Mesh,
    around,
    bezier,
    by_ring,
    rings,
    sheet,
    skin,
    spiral,
    unit,
)
from scatter_studio.props.kit.paint import Palette
from scatter_studio.props.kit.shape import Count, Metres, Shape, Share

_ROOT = -0.05 * UP  # Stems start below the ground, so that they meet it on a slope.


class Clump(Shape):
    """Several of one thing, spread over a disc."""

    count: Count
    height: Metres
    """Of the tallest."""
    width: Metres
    """Of the whole clump."""


class Blades(Clump):
    """Grass or reed leaves that lean away from the middle."""

    shape: Literal["blades"]
    breadth: Metres
    """Of one blade."""
    bent: Share = 0.5
    """The share of the blades that arch. The rest are shorter, and cost a third as much."""
    lean: Share = 0.4
    """How much of the clump's width comes from leaning."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        meshes = []
        for n, (angle, out) in enumerate(zip(*spiral(rng, self.count, 1), strict=True)):
            arches = int((n + 1) * self.bent) > int(n * self.bent)
            height = (
                self.height * (1 - 0.3 * out) * (rng.uniform(0.85, 1.1) if arches else rng.uniform(0.6, 0.9))
            )
            heading = angle + rng.uniform(-0.7, 0.7)
            root = around(angle) * out * self.width / 2 * (1 - self.lean) + _ROOT
            reach = (
                around(heading) * self.width / 2 * self.lean * (0.4 + 0.8 * out) * (1.15 if arches else 0.9)
            )
            along = np.array([0, 0.5, 1] if arches else [0, 1])
            path = bezier(root, root + UP * height * 0.75, root + reach + UP * height - _ROOT, along)
            breadths = self.breadth * rng.uniform(0.8, 1.2) * np.array([0.8, 0.9, 0] if arches else [1.05, 0])
            tones = along * height / self.height + rng.uniform(0, 0.2) * along
            meshes.append(
                _ribbon(path, breadths, heading + rng.uniform(-0.6, 0.6), palette(self.colour, tones))
            )
        return Mesh.joined(meshes)


class Fronds(Clump):
    """A fern. Its model should be double-sided."""

    shape: Literal["fronds"]
    leaflets: Annotated[int, Field(ge=3, le=20)]
    """Pairs on each frond."""
    breadth: Metres

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        meshes = []
        for angle, out in zip(*spiral(rng, self.count, 1), strict=True):
            reach = around(angle) * self.width / 2 * (0.55 + 0.45 * out)
            height = self.height * (1.2 - 0.5 * out)
            control = reach * 0.42 + UP * height * 1.15
            tip = reach + UP * height * (1 - 0.55 * out)
            # Each leaflet's base overlaps the next one's, which makes a saw-edged feather of one triangle each.
            start = np.append(0, np.linspace(0.26, 0.8, self.leaflets - 1))
            end = np.append(start[2:], [0.94, 1.1])
            sweep = np.append(start[1:], 0.9) + 0.05
            inner, outer, middle = bezier(_ROOT, control, tip, [start, end, sweep])
            span = self.breadth / 2 * np.interp(sweep, [0.3, 0.5, 0.75, 1], [0.7, 1, 0.75, 0.22])[:, None]
            aside, middle = around(angle + np.pi / 2) * span, middle - UP * span * 0.15
            corners = np.stack([inner, outer, middle + aside, outer, inner, middle - aside], axis=1)
            tones = np.stack([start, end, sweep + 0.3], axis=1)[:, [0, 1, 2, 1, 0, 2]]
            colours = palette(self.colour, 0.15 + tones * 0.6 + 0.15 * (1 - out))
            meshes.append(
                Mesh.faceted(corners.reshape(-1, 3, 3), colours.reshape(-1, 3, 3)).softened(UP, 0.3)
            )
        return Mesh.joined(meshes)


class Stalks(Clump):
    """Stems that each carry a head."""

    stem: str
    """The stems' ramp."""
    size: Metres
    """A head's width, or its length if that is more."""

    def _stems(
        self, rng: Generator, palette: Palette, breadth: float, crossed: bool = False
    ) -> list[tuple[Mesh, F64, float]]:
        """Each stem, its tip, and the angle towards which it leans. A crossed stem shows from every side."""
        stems = []
        for angle, out in zip(*spiral(rng, self.count, self.width / 2), strict=True):
            tip = around(angle) * out + UP * self.height * rng.uniform(0.8, 1) * (1 - 0.5 * out / self.width)
            path = np.stack([around(angle) * out * 0.55 + _ROOT, tip])
            # One triangle will do for a stem, if its thin end is the one that hides among the leaves.
            facings = angle + rng.uniform(-1, 1) + np.arange(1 + crossed) * np.pi / 2
            colours = palette(self.stem, [0.1, 0.6])
            stem = Mesh.joined(_ribbon(path, np.array([0, breadth]), facing, colours) for facing in facings)
            stems.append((stem, tip + 0.01 * UP, angle))
        return stems


class Blooms(Stalks):
    """Open flowers, like daisies and poppies."""

    shape: Literal["blooms"]
    eye: str
    """The ramp of a flower's middle."""
    cup: float = 0.3
    """How steeply the petals rise, as rise over run."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        angles = np.arange(5) * 2 * np.pi / 5
        edges = [around(angles + side) + self.cup * UP for side in (-0.47, 0.47)]
        petals = np.stack([np.zeros((5, 3)), *edges], axis=1)
        eye = around(np.arange(4) * np.pi / 2) * 0.3 + (self.cup * 0.3 + 0.06) * UP
        meshes = []
        for stem, tip, angle in self._stems(rng, palette, 0.022):
            radius = self.size / 2 * rng.uniform(0.8, 1.1)
            head = (
                Mesh.faceted(petals * radius, palette(self.colour, [0, 1, 1])).softened(UP, 0.7).two_faced()
            )
            middle = Mesh.faceted(eye[[[0, 1, 2], [0, 2, 3]]] * radius, palette(self.eye, 1))
            meshes += [stem, Mesh.joined([head, middle]).placed(tip, angle, rng.uniform(0.3, 0.85))]
        return Mesh.joined(meshes)


class Spikes(Stalks):
    """Upright heads, like lupins and cattails."""

    shape: Literal["spikes"]
    girth: Metres
    blunt: bool = False
    """A sausage, where the usual head tapers to a point."""

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        along, radii = ([0, 0.12, 0.88, 1], [0, 1, 1, 0]) if self.blunt else ([0, 0.2, 1], [0, 1, 0])
        sides = 3 if self.blunt else 4
        meshes = []
        for stem, tip, angle in self._stems(rng, palette, self.girth * 0.36, crossed=True):
            path = np.outer(np.array(along) - 0.2, UP) * self.size * rng.uniform(0.8, 1.1)
            grid = rings(path, np.array(radii) * self.girth / 2, sides)
            head = Mesh.faceted(skin(grid), by_ring(palette(self.colour, along), sides)).softened(UP, 0.45)
            lean = np.arctan2(np.hypot(tip[0], tip[2]) * 0.43, tip[1])
            meshes += [stem, head.placed(tip, angle, lean)]
        return Mesh.joined(meshes)


class Mushrooms(Clump):
    """A big one and its smaller neighbours."""

    shape: Literal["mushrooms"]
    stem: str
    """The ramp of the stems, gills and spots."""
    size: Metres
    """The width of the largest cap."""
    dome: float = 0.55
    """A cap's height over its radius."""
    spotted: bool = False

    def build(self, rng: Generator, palette: Palette) -> Mesh:
        meshes = []
        for n, (angle, out) in enumerate(zip(*spiral(rng, self.count, self.width / 2), strict=True)):
            out = max(out, self.size * 0.65) if n else out * 0.5  # Clear of the big one's cap.
            scale, sides = 0.72**n, max(7 - n, 5)
            radius = self.size / 2 * scale
            neck = self.height * scale - radius * self.dome
            stalk = rings(
                np.stack([_ROOT, UP * (neck + radius * 0.1)]), np.array([0.42, 0.24]) * radius, 4 - (n > 0)
            )
            parts = [
                Mesh.faceted(skin(stalk), by_ring(palette(self.stem, [0.3, 1]), 4 - (n > 0))).softened(
                    UP, 0.3
                )
            ]
            levels, radii = ([0, 0.7, 1], [1, 0.66, 0]) if n < 2 else ([0, 1.2], [1, 0])
            grid = rings(
                np.outer(neck + np.array(levels) * radius * self.dome, UP), np.array(radii) * radius, sides
            )
            cap = Mesh.faceted(skin(grid), by_ring(palette(self.colour, levels), sides))
            gills = np.array([[0, corner + 1, corner] for corner in range(1, sides - 1)])
            parts += [cap.softened(UP, 0.2), Mesh.faceted(grid[0][gills], palette(self.stem, 0.4))]
            if self.spotted and n < 2:
                faces = cap.only(np.arange(len(cap.corners)) % 3 == 0)
                middles = faces.corners.mean(axis=1, keepdims=True)
                spots = middles + unit(faces.corners - middles) * radius * 0.13 + faces.normals * 0.003
                parts.append(Mesh.faceted(spots, palette(self.stem, 1)))
            meshes.append(Mesh.joined(parts).placed(around(angle) * out, angle, rng.uniform(0.08, 0.3)))
        return Mesh.joined(meshes)


def _ribbon(path: F64, breadths: F64, facing: float, colours: F64) -> Mesh:
    """A blade along a path that is lit like the ground it grows from, whichever side is seen."""
    aside = np.outer(breadths / 2, around(facing + np.pi / 2))
    blade = Mesh.faceted(sheet(np.stack([path + aside, path - aside], 1)), sheet(np.stack([colours] * 2, 1)))
    lit = np.broadcast_to(unit(UP + 0.25 * around(facing)), blade.corners.shape)
    return blade.softened(lit, 1).two_faced()
