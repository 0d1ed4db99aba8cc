"""Moves the camera for drags, the wheel and held keys. No Qt."""

import math
from typing import Literal

import numpy as np

from scatter_studio.arrays import F64
from scatter_studio.editor.pointer import Point, Sight
from scatter_studio.render import Camera
from scatter_studio.render.camera import ground_near
from scatter_studio.terrain import Terrain

type Drag = Literal["orbit", "pan", "look"]
type Heading = tuple[int, int, int]
"""Right, up and forward, each -1, 0 or 1."""

_DEGREES_A_PIXEL = 0.25
_ZOOM_A_NOTCH = 0.85


class Navigator:
    def __init__(self) -> None:
        self.camera = Camera()
        self.terrain: Terrain | None = None
        self.size: Point = (1.0, 1.0)
        self.drag: Drag | None = None
        self._pixel: Point = (0.0, 0.0)
        self._anchor = self.camera.target

    def sight(self) -> Sight:
        return Sight(self.camera.copy(), self.size, self.terrain)

    def begin(self, drag: Drag, pixel: Point) -> None:
        """Take hold of the ground under a pixel."""
        self.drag, self._pixel, self._anchor = drag, pixel, self._under(pixel)

    def move(self, pixel: Point) -> None:
        dx, dy = pixel[0] - self._pixel[0], pixel[1] - self._pixel[1]
        self._pixel = pixel
        if self.drag == "pan":
            self.camera.pan(dx, dy, self.size, self._anchor)
        else:
            pivot = self._anchor if self.drag == "orbit" else self.camera.eye
            self.camera.orbit(-dx * _DEGREES_A_PIXEL, dy * _DEGREES_A_PIXEL, pivot)
        self._keep_above()

    def end(self) -> None:
        self.drag = None

    def zoom(self, notches: float, pixel: Point) -> None:
        """Close in on the ground under a pixel, or back away for negative notches."""
        self.camera.zoom(_ZOOM_A_NOTCH**notches, self._under(pixel))
        self._keep_above()

    def slide(self, by: Point, pixel: Point) -> None:
        """Pan by pixels, as two fingers on a trackpad do."""
        self.camera.pan(*by, self.size, self._under(pixel))
        self._keep_above()

    def fly(self, heading: Heading, seconds: float, fast: bool) -> None:
        """The speed follows the height over the ground: a walk among the trees, a dash over the map."""
        if self.drag == "orbit":
            self.drag = "look"  # As in game engines: with a flight key held, the mouse steers.
        x, y, z = self.camera.eye
        height = abs(y - ground_near(self.terrain, x, z)) if self.terrain else self.camera.distance
        metres = (6.0 + height) * (3.0 if fast else 1.0) * seconds / (math.hypot(*heading) or 1)
        self.camera.fly(*(metres * way for way in heading))
        self._keep_above()

    def frame_terrain(self) -> None:
        if self.terrain:
            self.camera.frame(self.terrain, self.size[0] / self.size[1])

    def frame(self, points: F64) -> None:
        """Show (n, 3) points with some room around them, looking the same way as now."""
        low, high = points.min(axis=0), points.max(axis=0)
        reach = math.dist(low, high) / 2 + 8.0
        forward = self.camera.axes[2]
        self.camera.target = (low + high) / 2 + (0, 2, 0)
        self.camera.eye = self.camera.target - forward * reach * self.camera.focal(2) * 1.1
        self._keep_above()

    def look_down(self) -> None:
        """Look straight down on the middle of the picture, north up."""
        centre = self._under((self.size[0] / 2, self.size[1] / 2))
        away = max(math.dist(self.camera.eye, centre), 2.0)
        self.camera.target, self.camera.eye = centre, centre + np.array([0, away, away * 0.02])
        self._keep_above()

    def _under(self, pixel: Point) -> F64:
        """The ground under a pixel; for the sky, a point as far off as the camera's target."""
        (point,), (hit,) = self.sight().cast(pixel)
        eye, way = self.camera.ray(*pixel, self.size)
        return np.asarray(point) if hit else eye + way * self.camera.distance

    def _keep_above(self) -> None:
        if self.terrain:
            self.camera.keep_above(self.terrain)
