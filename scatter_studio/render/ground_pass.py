"""Draws the terrain with its water, and the sky behind them."""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np

from scatter_studio.arrays import U8
from scatter_studio.render import ground_maps, tiles
from scatter_studio.render.gl import GL, Buffer, Device, Layout, Texture
from scatter_studio.render.ground import Ground
from scatter_studio.render.shot import Shot
from scatter_studio.render.tiles import MOST_INDICES, MOST_TILES, MOST_VERTICES, VERTEX, Choice, Tile

_GROUND = Layout((("a_position", "3f", False), ("a_normal", "4b", False)))
_CORNERS = Layout((("a_corner", "2f", False),))
_SLOTS = MOST_TILES + 200


class GroundPass:
    """Tiles live in the slots of one pair of buffers, so that any number of them is one call."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._vertices, self._indices = Buffer(device), Buffer(device, indices=True)
        self._screen = Buffer(device).fill(np.array([(-1, -1), (3, -1), (-1, 3)], np.float32))
        self._noise = Texture(device, GL.GL_REPEAT).fill(ground_maps.noise())
        self._maps = {name: Texture(device) for name in ("u_relief", "u_biomes", "u_sunlit", "u_image")}
        self._shown: dict[str, U8] = {}
        self._ground: Ground | None = None
        self._built: dict[Tile, tuple[int, int]] = {}  # Slot and indices, the least recently drawn first.
        self._groups: list[tuple[bool, Any, Any]] = []
        self._image = False
        self.choice = Choice([], 0.0, True)
        self.triangles = 0

    @property
    def calls(self) -> int:
        return len(self._groups) + 1

    def prepare(self, ground: Ground | None, shot: Shot, image: U8 | None, most_new: int) -> dict[str, Any]:
        """Choose and upload the tiles and maps for a shot. Returns uniforms that describe them."""
        self._noise.bind("u_noise")
        if ground is None:
            return {}
        terrain = ground.terrain
        if ground is not self._ground:
            self._ground, self._built = ground, {}
            slots = min(sum(level.low.size for level in ground.levels), _SLOTS)
            self._vertices.allocate(slots * MOST_VERTICES * VERTEX.itemsize)
            self._indices.allocate(slots * MOST_INDICES * 4)
        tolerance = shot.quality.terrain_pixels / shot.focal
        self.choice = tiles.choose(
            terrain, ground.levels, shot.camera.eye, shot.planes, tolerance, self._built, most_new
        )
        self._place_tiles(ground)
        self._image = image is not None
        stride = ground_maps.relief_stride(terrain)
        cell = terrain.spacing[0]
        uniforms = {
            "u_skirt": 2 * self.choice.worst + 0.5 / shot.focal,
            "u_base": tiles.base_height(terrain),
            "u_sea": float(ground.coastal),
            "u_cell": min(terrain.size[0] / ground.biomes.shape[1], 50 * cell),
            "u_mesh_range": 1e9 if ground.relief is None else 1e-3 + 250 * cell * (stride - 1),
        }
        for name, pixels in zip(
            self._maps, (ground.relief, ground.biomes, ground.sunlit, image), strict=True
        ):
            if pixels is not None and pixels is not self._shown.get(name):
                self._shown[name] = pixels
                self._maps[name].fill([pixels])
            self._maps[name].bind(name)
            uniforms[f"{name}_size"] = tuple(max(side, 1) for side in self._maps[name].size)
        return uniforms

    def _place_tiles(self, ground: Ground) -> None:
        built, wanted = self._built, self.choice.tiles
        for tile in wanted:
            if tile in built:
                built[tile] = built.pop(tile)
        water = -np.inf if ground.terrain.water_level is None else ground.terrain.water_level + 0.5
        groups: dict[bool, list[tuple[int, int]]] = {}
        for tile in wanted:
            if tile not in built:
                slot = len(built) if len(built) < _SLOTS else built.pop(next(iter(built)))[0]
                vertices, triangles = tiles.build(ground.terrain, tile)
                self._vertices.write(slot * MOST_VERTICES * VERTEX.itemsize, vertices)
                self._indices.write(slot * MOST_INDICES * 4, triangles + slot * MOST_VERTICES)
                built[tile] = slot, triangles.size
            n, row, column = tile
            low = ground.levels[n].low
            inland = 0 < row < low.shape[0] - 1 and 0 < column < low.shape[1] - 1 and low[row, column] > water
            groups.setdefault(not inland, []).append(built[tile])
        self._groups = [
            (
                edges,
                np.array([count for _, count in group], np.int32),
                (ctypes.c_void_p * len(group))(*(slot * MOST_INDICES * 4 for slot, _ in group)),
            )
            for edges, group in groups.items()
        ]
        self.triangles = sum(int(counts.sum()) for _, counts, _ in self._groups) // 3

    def draw_terrain(self, shot: Shot, uniforms: Mapping[str, Any]) -> None:
        GL.glEnable(GL.GL_CULL_FACE)
        fine = shot.quality.fine_ground
        for edges, counts, offsets in self._groups:
            program = self._device.program(
                "terrain", (_GROUND,), SHADOWS=shot.shadows, EDGES=edges, FINE=fine, IMAGE=self._image
            )
            program.share(uniforms)
            program.read(_GROUND, self._vertices)
            self._indices.bind()
            GL.glMultiDrawElements(GL.GL_TRIANGLES, counts, GL.GL_UNSIGNED_INT, offsets, len(counts))

    def draw_sky(self, shot: Shot, uniforms: Mapping[str, Any]) -> None:
        sea = self._ground is not None and self._ground.coastal and uniforms["u_water_level"] > -1e7
        program = self._device.program("sky", (_CORNERS,), SEA=sea)
        program.share(uniforms)
        right, up, forward = shot.camera.axes
        half = 1 / shot.camera.focal(2)
        program.set(
            u_right=tuple(right * half * shot.aspect), u_up=tuple(up * half), u_forward=tuple(forward)
        )
        program.read(_CORNERS, self._screen)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
