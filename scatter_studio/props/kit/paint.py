"""Colour ramps, and the ambient light that is baked into the vertex colours."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from scatter_studio.arrays import F64
from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.props.kit.mesh import Mesh, area_normals, sphere_points, unit
from scatter_studio.props.textures import to_linear

Ramp = Annotated[tuple[Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")], ...], Field(min_length=1)]
"""Evenly spaced sRGB colours, from the shaded or lower end of a thing to its lit tip."""

_SKY = sphere_points(96)[:60]  # A little below the horizon too, so that undersides see something.
_COOL_SHADE = np.array([1.15, 1.0, 0.8])  # Red fades first, as it does in a painter's shadows.


@dataclass(frozen=True)
class Palette:
    """Named ramps."""

    ramps: Mapping[str, Ramp]

    def __call__(self, name: str, along: ArrayLike) -> F64:
        """Linear colours, (..., 3), at shares of the way along a ramp."""
        if name not in self.ramps:
            raise ScatterError(f'the palette has no "{name}". {suggestion(name, self.ramps)}')
        stops = np.array([list(bytes.fromhex(colour[1:])) for colour in self.ramps[name]]) / 255
        places = np.linspace(0, 1, len(stops))
        srgb = np.stack([np.interp(np.asarray(along, float), places, stop) for stop in stops.T], axis=-1)
        return to_linear(srgb)


def mix(first: F64, second: F64, share: F64) -> F64:
    """Colours that are `share` (clamped to 0..1, one for each colour) of the way from the first to the second."""
    return first + (second - first) * np.clip(share, 0, 1)[..., None]


def overgrown(mesh: Mesh, growth: F64, moss: F64) -> Mesh:
    """In the `moss` colours where `growth` is above 0, both given at each corner.

    Triangles are cut along that contour, so that the moss has a crisp edge of its own.
    """
    covered = growth > 0
    mixed = covered.sum(axis=1) % 3 > 0
    whole = replace(mesh, colours=np.where(covered[..., None], moss, mesh.colours)).only(~mixed)
    rows = np.flatnonzero(mixed)[:, None]
    lone = np.argmax(covered[mixed] == (covered[mixed].sum(axis=1, keepdims=True) == 1), axis=1)
    order = (lone[:, None] + np.arange(3)) % 3
    values = np.concatenate([mesh.corners, mesh.normals, mesh.colours, moss], axis=2)[rows, order]
    level = growth[rows, order][..., None]
    cuts = values[:, :1] + (values[:, 1:] - values[:, :1]) * level[:, :1] / (level[:, :1] - level[:, 1:])
    pieces = np.concatenate([values, cuts], axis=1)[:, [[0, 3, 4], [3, 1, 2], [3, 2, 4]]].reshape(-1, 3, 12)
    green = covered[rows, order][:, [0, 1, 1]].reshape(-1, 1, 1)
    colours = np.where(green, pieces[..., 9:], pieces[..., 6:9])
    return Mesh.joined([whole, Mesh(pieces[..., :3], unit(pieces[..., 3:6]), colours)])


def occluded(mesh: Mesh, strength: float) -> Mesh:
    """Darkened, by at most `strength`, where the model hides the sky from itself."""
    points, which = np.unique(mesh.corners.reshape(-1, 3).round(6), axis=0, return_inverse=True)
    normals = np.zeros_like(points)
    np.add.at(normals, which, mesh.normals.reshape(-1, 3))
    normals = unit(normals)
    origins = points + normals * 0.004 * np.ptp(points, axis=0).max()
    weights = np.maximum(normals @ _SKY.T + 0.2, 0) + 0.02
    hidden = np.stack([_blocked(origins, direction, mesh.corners) for direction in _SKY], axis=1)
    light = 1 - strength * (weights * hidden).sum(axis=1) / weights.sum(axis=1)
    return replace(mesh, colours=mesh.colours * light[which].reshape(-1, 3, 1) ** _COOL_SHADE)


def _blocked(origins: F64, direction: F64, corners: F64) -> F64:
    """1 for each of the parallel rays that meets a triangle (Möller and Trumbore's test), else 0."""
    first, normals = corners[:, 0], area_normals(corners)
    facing = normals @ direction
    facing[np.abs(facing) < 1e-12] = 1e-12

    def measure(axes: F64) -> F64:
        return np.asarray((origins @ axes.T - np.sum(first * axes, axis=1)) / facing)

    u = measure(np.cross(corners[:, 2] - first, direction))
    v = measure(np.cross(direction, corners[:, 1] - first))
    return np.asarray(((u >= 0) & (v >= 0) & (u + v <= 1) & (measure(normals) < 0)).any(axis=1), float)
