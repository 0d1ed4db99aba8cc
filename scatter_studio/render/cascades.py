"""Where the two shadow maps lie: a wide one over the view, and a sharp one around the camera."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from scatter_studio.arrays import F64
from scatter_studio.render.camera import Camera, axes_along, ground_near
from scatter_studio.render.daylight import Triple

if TYPE_CHECKING:
    from scatter_studio.terrain import Terrain

_TO_TEXTURE = np.array([(0.5, 0, 0, 0.5), (0, 0.5, 0, 0.5), (0, 0, 0.5, 0.5), (0, 0, 0, 1)])
_NEAR_BELOW = 45.0  # Metres over the ground, above which there is no near map.
_WIDEST = 3750.0  # Past this radius a tree is a few pixels of the map.


@dataclass(frozen=True)
class Cascade:
    """A box along the sun's rays. It moves in whole pixels of the map, so that shadows' edges do not crawl."""

    sun: Triple
    centre: Triple
    """Along the sun's right, up and forward."""
    radius: float
    side: int

    @property
    def texel(self) -> float:
        """Metres."""
        return 2 * self.radius / self.side

    def matrix(self, origin: F64) -> F64:
        """(4, 4) from a position relative to `origin` to clip space."""
        axes, matrix = axes_along(-np.array(self.sun)), np.eye(4)
        halves = self.radius * np.array([1.0, 1.0, 8.0])
        matrix[:3, :3] = axes / halves[:, None]
        matrix[:3, 3] = (axes @ origin - self.centre) / halves
        return matrix

    def lookup(self, origin: F64) -> F64:
        """The same, to the map's texture coordinates and depth."""
        return _TO_TEXTURE @ self.matrix(origin)


def _cascade(terrain: Terrain, place: F64, radius: float, sun: Triple, side: int) -> Cascade:
    x, z = place
    centre = axes_along(-np.array(sun)) @ (x, ground_near(terrain, x, z), z)
    step = radius / 8
    a, b, c = (np.round(centre / step) * step).tolist()
    return Cascade(sun, (a, b, c), radius, side)


def _stepped(radius: float) -> float:
    return float(2 ** (math.ceil(2 * math.log2(radius)) / 2))


def height_over_ground(camera: Camera, terrain: Terrain) -> float:
    """Metres, counting the way to the terrain's edge if the camera is beyond it."""
    x, y, z = camera.eye
    beyond = np.maximum(np.abs((x, z)) - np.divide(terrain.size, 2), 0)
    return math.hypot(y - ground_near(terrain, x, z), *beyond)


def wide(camera: Camera, terrain: Terrain, sun: Triple, side: int) -> Cascade | None:
    whole = 0.62 * math.hypot(*terrain.size) + 10
    radius = _stepped(min(220 + 2.4 * height_over_ground(camera, terrain), whole))
    if not side or radius > _WIDEST:
        return None
    room = np.maximum(np.divide(terrain.size, 2) - 0.55 * radius, 0)
    place = np.clip((camera.eye + camera.axes[2] * 0.7 * radius)[::2], -room, room)
    return _cascade(terrain, place, radius, sun, side)


def near(camera: Camera, terrain: Terrain, sun: Triple, side: int) -> Cascade | None:
    height = height_over_ground(camera, terrain)
    if not side or height > _NEAR_BELOW:
        return None
    radius = _stepped(28 + 0.8 * height)
    return _cascade(terrain, (camera.eye + camera.axes[2] * 0.65 * radius)[::2], radius, sun, side)
