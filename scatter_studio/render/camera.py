"""A perspective camera and the moves that an editor makes with it. Plain numpy: no OpenGL, no kernels."""

import math
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from scatter_studio.arrays import F64
from scatter_studio.errors import ScatterError

if TYPE_CHECKING:
    from scatter_studio.terrain import Terrain

type Size = tuple[float, float]

_UP = np.array([0.0, 1.0, 0.0])
_STEEPEST = math.radians(89.0)
# The line of sight: across the afternoon sun, so that hills show their shape.
_FRAMING = (-0.27, -0.56, -1.0)
_CLOSEST, _FARTHEST = 0.5, 2e6  # Metres between the eye and what it zooms on.


def unit(vector: F64) -> F64:
    """The vector at length 1."""
    return vector / math.hypot(*vector)


def axes_along(forward: F64) -> F64:
    """(3, 3) rows right, up and forward for a unit direction. Straight up or down, right is east."""
    x, y, z = forward
    level = math.hypot(x, z)
    rx, rz = (-z / level, x / level) if level > 1e-9 else (1.0, 0.0)
    return np.array([(rx, 0.0, rz), (-rz * y, rz * x - rx * z, rx * y), (x, y, z)])


def ground_near(terrain: Terrain, x: float, z: float) -> float:
    """The highest corner of the cell at or nearest to (x, z); the terrain's lowest point over a hole."""
    rows, columns = terrain.heights.shape
    column = int(min(max(x / terrain.size[0] + 0.5, 0), 1) * (columns - 1))
    row = int(min(max(z / terrain.size[1] + 0.5, 0), 1) * (rows - 1))
    corners = terrain.heights[row : row + 2, column : column + 2]
    return float(np.fmax.reduce(corners, axis=None, initial=terrain.height_range[0]))


class Camera:
    """Looks from `eye` at `target` (metres) with +Y up. `fov` is the vertical angle in degrees.

    Pixels count from the top left corner, in any unit so long as `size` (width, height) is in the same.
    """

    def __init__(
        self, eye: ArrayLike = (0, 220, 420), target: ArrayLike = (0, 0, 0), fov: float = 50.0
    ) -> None:
        self.eye: F64 = np.array(eye, np.float64)
        self.target: F64 = np.array(target, np.float64)
        self.fov = fov
        for name, point in ("eye", self.eye), ("target", self.target):
            if point.shape != (3,) or not (np.abs(point) < 1e8).all():
                raise ScatterError(f"The camera's {name} should be three numbers, X,Y,Z, in metres.")
        if self.distance < 1e-6:
            raise ScatterError("The camera's eye and target are the same point. Move one of them.")

    def copy(self) -> Self:
        return type(self)(self.eye, self.target, self.fov)

    @property
    def distance(self) -> float:
        return math.dist(self.eye, self.target)

    @property
    def axes(self) -> F64:
        """(3, 3) The rows are the unit vectors right, up and forward."""
        return axes_along(unit(np.subtract(self.target, self.eye, dtype=np.float64)))

    def focal(self, height: float) -> float:
        """How many pixels one metre covers from one metre away, in a picture of this height."""
        return height / 2 / math.tan(math.radians(self.fov) / 2)

    def orbit(self, dyaw: float, dpitch: float, pivot: ArrayLike | None = None) -> None:
        """Swing about `pivot` (the target), which keeps its place on the screen.

        Degrees: a positive `dyaw` carries the eye to its right, a positive `dpitch` raises it.
        """
        centre = np.array(self.target if pivot is None else pivot, np.float64)
        before = self.axes
        pitch = math.asin(min(max(before[2, 1], -1), 1)) - math.radians(dpitch)
        pitch = min(max(pitch, -_STEEPEST), _STEEPEST)
        yaw = math.atan2(-before[0, 2], before[0, 0]) + math.radians(dyaw)
        level = math.cos(pitch)
        after = axes_along(np.array([-math.sin(yaw) * level, math.sin(pitch), -math.cos(yaw) * level]))
        turn = after.T @ before
        self.eye = centre + turn @ (self.eye - centre)
        self.target = centre + turn @ (self.target - centre)

    def look(self, dyaw: float, dpitch: float) -> None:
        """Turn on the spot, in degrees: to the left and downward."""
        self.orbit(dyaw, dpitch, self.eye)

    def pan(self, dx: float, dy: float, size: Size, anchor: ArrayLike | None = None) -> None:
        """Slide sideways so that `anchor` (the target) follows a drag of (dx, dy) pixels."""
        right, up, forward = self.axes
        depth = float(np.subtract(self.target if anchor is None else anchor, self.eye) @ forward)
        self.move((up * dy - right * dx) * max(depth, _CLOSEST) / self.focal(size[1]))

    def zoom(self, factor: float, towards: ArrayLike | None = None) -> None:
        """Multiply the distance to `towards` (the target), which keeps its place on the screen."""
        point = np.array(self.target if towards is None else towards, np.float64)
        forward = self.axes[2]
        away = max(math.dist(self.eye, point), 1e-6)
        factor = min(max(factor, min(_CLOSEST / away, 1)), max(_FARTHEST / away, 1))
        self.eye = point + (self.eye - point) * factor
        self.target = self.eye + forward * max(float((point - self.eye) @ forward), _CLOSEST)

    def fly(self, right: float, up: float, forward: float) -> None:
        """Move by metres: to the right, straight up, and along the line of sight."""
        axes = self.axes
        self.move(axes[0] * right + _UP * up + axes[2] * forward)

    def move(self, offset: F64) -> None:
        """Carry the eye and the target by (3,) metres."""
        self.eye = self.eye + offset
        self.target = self.target + offset

    def keep_above(self, terrain: Terrain, clearance: float = 1.0) -> None:
        """Rise until the eye is `clearance` metres over the ground and the water."""
        x, y, z = self.eye
        floor = -math.inf if terrain.water_level is None else terrain.water_level
        if abs(x) <= terrain.size[0] / 2 and abs(z) <= terrain.size[1] / 2:
            floor = max(floor, ground_near(terrain, x, z))
        self.move(_UP * max(floor + clearance - y, 0.0))

    def frame(self, terrain: Terrain, aspect: float = 1.6) -> None:
        """Show all the land from the south, a little to the east."""
        down, across = (np.linspace(0, 1, min(n, 33)) for n in terrain.heights.shape)
        rows, columns = (
            (way * (n - 1)).astype(int) for way, n in zip((down, across), terrain.heights.shape, strict=True)
        )
        y, water = terrain.heights[rows[:, None], columns], terrain.water_level
        land = y >= (-np.inf if water is None else water)
        if land.sum() < 16:  # Mostly sea or holes: show where the terrain would be.
            land[:], y = True, np.full_like(y, terrain.height_range[1] if water is None else water)
        x, z = np.meshgrid((across - 0.5) * terrain.size[0], (down - 0.5) * terrain.size[1])
        self._fit(np.stack([x, y, z], axis=-1)[land], aspect)
        self.keep_above(terrain)

    def frame_box(self, low: ArrayLike, high: ArrayLike, aspect: float = 1.6) -> None:
        """Fill the picture with a box, seen from the same side as `frame` takes."""
        box = np.array([low, high], np.float64)
        self._fit(np.stack(np.meshgrid(*box.T), -1).reshape(-1, 3), aspect)

    def _fit(self, points: F64, aspect: float) -> None:
        """Stand as near as shows all of (n, 3) points, with them in the middle of the picture."""
        axes = axes_along(unit(np.array(_FRAMING)))
        seen = points @ axes.T
        spread = np.array([1.04 * aspect, 0.86]) / self.focal(2)
        upper = (seen[:, :2] - spread * seen[:, 2:]).max(axis=0)
        lower = (seen[:, :2] + spread * seen[:, 2:]).min(axis=0)
        depth = min(((lower - upper) / (2 * spread)).min(), seen[:, 2].min() - 2.0)
        right, up = (upper + lower) / 2
        away = seen[:, 2] - depth
        for _ in range(4):  # Share out any room above and below; near points move faster than far ones.
            slopes = (seen[:, 1] - up) / away
            top, bottom = slopes.argmax(), slopes.argmin()
            up += (slopes[top] + slopes[bottom]) / (1 / away[top] + 1 / away[bottom])
        self.eye = np.array([right, up, depth]) @ axes
        self.target = self.eye + axes[2] * max((points[:, 1].mean() - self.eye[1]) / axes[2, 1], 2.0)

    def ray(self, px: float, py: float, size: Size) -> tuple[F64, F64]:
        """The origin and the unit direction of the ray through a pixel."""
        through = np.array([px - size[0] / 2, size[1] / 2 - py, self.focal(size[1])])
        return np.array(self.eye, np.float64), unit(through @ self.axes)

    def project(self, points: ArrayLike, size: Size) -> F64:
        """(..., 2) pixels of (..., 3) points; NaN for those behind the eye."""
        seen = (np.asarray(points, np.float64) - self.eye) @ self.axes.T
        depth = np.where(seen[..., 2:] > 1e-9, seen[..., 2:], np.nan)
        pixels: F64 = seen[..., :2] * (1, -1) * self.focal(size[1]) / depth + np.divide(size, 2)
        return pixels

    def matrix(self, aspect: float, near: float, far: float) -> F64:
        """(4, 4) from a position relative to the eye to clip space. Relative, so that far worlds stay sharp."""
        right, up, forward = self.axes
        matrix = np.zeros((4, 4))
        matrix[:, :3] = (
            right * self.focal(2) / aspect,
            up * self.focal(2),
            forward * (far + near) / (far - near),
            forward,
        )
        matrix[2, 3] = -2 * far * near / (far - near)
        return matrix


def frustum_planes(matrix: F64, origin: F64) -> F64:
    """(6, 4) world planes of a clip matrix about `origin`: inside, `normal @ point + offset >= 0`."""
    planes = np.concatenate([matrix[3] + matrix[:3], matrix[3] - matrix[:3]])
    planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    planes[:, 3] -= planes[:, :3] @ origin
    return planes
