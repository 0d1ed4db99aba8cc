"""Where to stand for a picture of a world, when nobody has said."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from scatter_studio.arrays import F64
from scatter_studio.render.camera import Camera, ground_near
from scatter_studio.render.store import Store

if TYPE_CHECKING:
    from scatter_studio.terrain import Terrain


def camera_for(
    terrain: Terrain,
    store: Store,
    aspect: float,
    eye: ArrayLike | None = None,
    target: ArrayLike | None = None,
) -> Camera:
    """A view of the painted part of a world, or of the whole terrain if that is bare or painted all over."""
    camera = Camera()
    camera.frame(terrain, aspect)
    if (box := _painted(store)) is not None and ((box[1] - box[0])[::2] < 0.7 * np.array(terrain.size)).any():
        camera.frame_box(box[0], box[1], aspect)
    if eye is not None:
        return Camera(eye, camera.target if target is None else target)
    if target is not None:
        camera.move(Camera(camera.eye + 1e5, target).target - camera.target)
    _clear_the_view(camera, terrain)
    return camera


def _painted(store: Store) -> F64 | None:
    """(2, 3) The box that holds all props but a few strays."""
    chunks = store.chunks[store.chunks["count"] > 0]
    if not len(chunks):
        return None
    corners = np.empty((2, 3))
    for axis, name in enumerate("xyz"):
        for end, (sign, share) in enumerate(((-1, 0.02), (1, 0.98))):
            edges = chunks[name] + sign * (chunks[f"half_{name}"] + 0.4 * chunks["reach"])
            corners[end, axis] = np.quantile(edges, share, weights=chunks["count"], method="inverted_cdf")
    return corners


def _clear_the_view(camera: Camera, terrain: Terrain) -> None:
    """Swing upward until no hill stands in the nearer part of the line of sight."""
    for _ in range(10):
        line = np.linspace(camera.eye, camera.target, 32)[:24]
        over = line[(np.abs(line[:, ::2]) <= np.divide(terrain.size, 2)).all(axis=1)]
        if all(y > ground_near(terrain, x, z) + 0.03 * camera.distance for x, y, z in over):
            break
        camera.orbit(0, 5)
    camera.keep_above(terrain)
