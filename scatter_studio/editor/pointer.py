"""Plain pointer events, and the view that turns pixels into places."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scatter_studio.arrays import F64, Bools
from scatter_studio.render import Camera
from scatter_studio.terrain import Terrain

type Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Sight:
    """What the camera saw at one moment. Pixels are logical ones, so the screen's scale plays no part."""

    camera: Camera
    size: tuple[float, float]
    terrain: Terrain | None
    """None until its kernels have compiled."""

    def cast(self, pixels: ArrayLike) -> tuple[F64, Bools]:
        """(n, 3) points under (n, 2) pixels, and which of them are on the terrain.

        A ray that misses stops at the terrain's base level, or far off, so that outlines may overhang the edge.
        """
        eye = self.camera.eye
        ways = np.array([self.camera.ray(x, y, self.size)[1] for x, y in np.reshape(pixels, (-1, 2))])
        if self.terrain is None:
            metres, level, far = np.full(len(ways), np.inf), self.camera.target[1], self.camera.distance * 4
        else:
            metres, level = self.terrain.raycast(eye, ways), self.terrain.altitude_range[0]
            far = math.hypot(eye[0], eye[2]) + math.hypot(*self.terrain.size)
        hit = np.isfinite(metres)
        with np.errstate(divide="ignore", invalid="ignore"):
            to_level = (level - eye[1]) / ways[:, 1]
        metres = np.where(hit, metres, np.where(to_level > 0, np.minimum(to_level, far), far))
        return eye + ways * metres[:, None], hit

    def lift(self, points: ArrayLike) -> F64:
        """(n, 3) places on the ground for (n, 2) points x, z; at the base level where there is no ground."""
        x, z = np.reshape(np.asarray(points, np.float64), (-1, 2)).T
        return np.stack([x, np.zeros_like(x) if self.terrain is None else ground(self.terrain, x, z), z], 1)

    def pixels(self, points: ArrayLike) -> F64:
        """(n, 2) pixels at which (n, 2) ground points show; infinite for those behind the eye."""
        return np.nan_to_num(self.camera.project(self.lift(points), self.size), nan=np.inf)

    def metres_a_pixel(self, point: Point) -> float:
        """The scale of the picture at a point on the ground."""
        return math.dist(self.camera.eye, self.lift(point)[0]) / self.camera.focal(self.size[1])

    def pointer(
        self, pixel: Point, shift: bool = False, ctrl: bool = False, pressure: float | None = None
    ) -> Pointer:
        (point,), (hit,) = self.cast(pixel)
        return Pointer((float(point[0]), float(point[2])), bool(hit), pixel, self, shift, ctrl, pressure)


def ground(terrain: Terrain, x: F64, z: F64) -> F64:
    """(n,) heights, with the terrain's base level standing in where there is no ground."""
    heights: F64 = np.nan_to_num(terrain.height(x, z), nan=terrain.altitude_range[0])
    return heights


@dataclass(frozen=True)
class Pointer:
    """Where the mouse or the pen is."""

    at: Point
    """x and z in metres."""
    on_ground: bool
    pixel: Point
    sight: Sight
    shift: bool = False
    ctrl: bool = False
    pressure: float | None = None
    """From 0 to 1 for a pen, and None for a mouse."""

    def pixels_from(self, other: Pointer) -> float:
        return math.dist(self.pixel, other.pixel)

    def nearest(self, points: ArrayLike, within: float = 10.0) -> int | None:
        """Which of (n, 2) ground points is under the pointer, give or take some pixels."""
        gaps = np.abs(self.sight.pixels(points) - self.pixel).max(axis=1)
        return int(gaps.argmin()) if len(gaps) and gaps.min() <= within else None
