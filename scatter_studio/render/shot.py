"""Everything that has been decided about one picture before any of it is drawn."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from scatter_studio.arrays import F64
from scatter_studio.render import cascades
from scatter_studio.render.camera import Camera, frustum_planes
from scatter_studio.render.cascades import Cascade
from scatter_studio.render.daylight import Daylight
from scatter_studio.render.quality import Quality
from scatter_studio.render.tiles import base_height

if TYPE_CHECKING:
    from scatter_studio.terrain import Terrain

_CLEAR_AIR = 3500.0  # Metres at which haze covers two thirds, on a small terrain.


@dataclass(frozen=True, eq=False)
class Shot:
    camera: Camera
    size: tuple[int, int]
    """In pixels as drawn, which may be fewer than the window has."""
    aspect: float
    quality: Quality
    light: Daylight
    depth_range: tuple[float, float]
    terrain: Terrain | None = None
    wide: Cascade | None = None
    near: Cascade | None = None

    @staticmethod
    def of(
        camera: Camera, window: tuple[int, int], quality: Quality, light: Daylight, terrain: Terrain | None
    ) -> Shot:
        width, height = (max(round(side * quality.resolution), 1) for side in window)
        fixed = camera.copy(), (width, height), window[0] / window[1], quality, light
        if terrain is None:
            return Shot(*fixed, (1.0, 1000.0))
        # No two surfaces here are parallel and close, so a near plane that backs off with height is enough.
        near = max(0.02 * cascades.height_over_ground(camera, terrain), 0.2)
        x, y, z = np.abs(camera.eye - (0, base_height(terrain), 0))
        relief = terrain.height_range[1] - base_height(terrain)
        far = math.hypot(x + terrain.size[0] / 2, y + relief, z + terrain.size[1] / 2) + 500
        wide = cascades.wide(camera, terrain, light.direction, quality.wide_shadows)
        sharp = cascades.near(camera, terrain, light.direction, quality.near_shadows)
        return Shot(*fixed, (near, far), terrain, wide, sharp if wide else None)

    @cached_property
    def matrix(self) -> F64:
        return self.camera.matrix(self.aspect, *self.depth_range)

    @cached_property
    def planes(self) -> F64:
        return frustum_planes(self.matrix, self.camera.eye)

    @property
    def focal(self) -> float:
        return self.camera.focal(self.size[1])

    @property
    def shadows(self) -> int:
        """How many shadow maps there are."""
        return (self.wide is not None) + (self.near is not None)

    def uniforms(self) -> dict[str, Any]:
        """What all the shaders share."""
        light, eye, terrain = self.light, self.camera.eye, self.terrain
        uniforms = {
            "u_matrix": self.matrix,
            "u_viewport": self.size,
            "u_depth_range": self.depth_range,
            "u_eye": tuple(eye),
            "u_sun": light.direction,
            "u_direct": light.direct,
            "u_ambient": light.ambient,
            "u_zenith": light.zenith,
            "u_horizon": light.horizon,
            "u_least_cover": 0.02 if self.quality.samples else 0.5,
        }
        if terrain is not None:
            # Haze gives depth at any scale, and thins as the camera rises so that an overview stays clear.
            height = cascades.height_over_ground(self.camera, terrain)
            clear = max(_CLEAR_AIR, 2 * max(terrain.size)) + 9 * height
            water = terrain.water_level
            uniforms |= {
                "u_haze": (1 / clear, 1.3 * height),
                "u_terrain_size": terrain.size,
                "u_water_level": water if water is not None and water < eye[1] else -1e7,
                "u_water_clarity": 2.0 + max(terrain.size) / 1000,
            }
        if self.wide:
            uniforms["u_wide_matrix"] = self.wide.lookup(eye)
        if self.near:
            uniforms["u_near_matrix"] = self.near.lookup(eye)
            uniforms |= {"u_near_texel": 1 / self.near.side, "u_near_lift": 2 * self.near.texel}
        return uniforms
