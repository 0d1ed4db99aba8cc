"""Props and the ground as the scene formats store them: full detail, and only the data that shows."""

from dataclasses import dataclass

import numpy as np

from scatter_studio.arrays import F32, U32, Bools
from scatter_studio.errors import ScatterError
from scatter_studio.exporters.world import World
from scatter_studio.progress import Progress
from scatter_studio.props import Material, Part, Texture
from scatter_studio.terrain import Terrain

MAX_TERRAIN_SAMPLES = 4097 * 4097
"""As a mesh, that is about a gigabyte."""
_WATER = Material("Water", (0.04, 0.19, 0.3, 0.8), double_sided=True, blend=True)
_LARGEST_TEXTURE = 2049


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles that share a material. Every vertex is used."""

    positions: F32
    normals: F32
    uvs: F32 | None
    """None without a texture."""
    colours: F32 | None
    """(n, 4) linear. None if all are white."""
    triangles: U32
    material: Material


@dataclass(frozen=True, eq=False)
class Mesh:
    name: str
    surfaces: tuple[Surface, ...]

    @property
    def bounds(self) -> F32:
        """(2, 3) The lowest and the highest corner."""
        points = np.concatenate([surface.positions for surface in self.surfaces])
        return np.stack([points.min(axis=0), points.max(axis=0)])


def prop_meshes(world: World, progress: Progress) -> list[Mesh]:
    """One for each of `world.props`, with the catalog's scale, units and pivot applied."""
    names = world.props.table
    for name in names:
        world.catalog.request(name)
    meshes = []
    for name in names:
        parts = world.catalog.prop(name).parts
        meshes.append(Mesh(name, tuple(_surface(part) for part in parts if len(part.lods[0]))))
        progress(len(meshes) / len(names))
    return meshes


def _used(triangles: U32, count: int) -> tuple[Bools, U32]:
    """Which of `count` vertices the triangles use, and the triangles once the others are gone."""
    used = np.zeros(count, bool)
    used[triangles] = True
    return used, (np.cumsum(used, dtype=np.uint32) - np.uint32(1))[triangles]


def _surface(part: Part) -> Surface:
    used, triangles = _used(part.lods[0], len(part.positions))
    colours = part.colours[used]
    return Surface(
        part.positions[used],
        part.normals[used],
        part.uvs[used] if part.material.texture else None,
        None if (colours == 1).all() else colours,
        triangles,
        part.material,
    )


def ground_meshes(world: World) -> list[Mesh]:
    """The terrain and its water, if they were asked for."""
    terrain = world.terrain
    if not world.with_terrain:
        return []
    if terrain.heights.size > MAX_TERRAIN_SAMPLES:
        rows, columns = terrain.heights.shape
        raise ScatterError(
            f"The terrain has {columns:,} x {rows:,} samples, and a mesh can have 4,097 x 4,097. "
            "Export the props without it, and the terrain as a heightmap."
        )
    land = _land(terrain, world.altitude_range)
    meshes = [Mesh("Terrain", (land,))] if len(land.triangles) else []
    if terrain.water_level is not None and terrain.water_level > terrain.height_range[0]:
        corners = _grid(np.full((2, 2), terrain.water_level, np.float32), terrain.size)
        up = np.tile(np.array([0, 1, 0], np.float32), (4, 1))
        meshes.append(Mesh("Water", (Surface(corners, up, None, None, _cells(2, 2), _WATER),)))
    return meshes


def _grid(heights: F32, size: tuple[float, float]) -> F32:
    rows, columns = heights.shape
    points = np.empty((rows, columns, 3), np.float32)
    points[..., 0] = np.linspace(-size[0] / 2, size[0] / 2, columns)
    points[..., 1] = heights
    points[..., 2] = np.linspace(-size[1] / 2, size[1] / 2, rows)[:, None]
    return points.reshape(-1, 3)


def _cells(rows: int, columns: int) -> U32:
    """The triangles that the props stand on: each cell is split from north-east to south-west."""
    north_west = np.arange(rows * columns, dtype=np.uint32).reshape(rows, columns)[:-1, :-1]
    corners = np.array([0, columns, 1, 1, columns, columns + 1], np.uint32)
    return (north_west.reshape(-1, 1) + corners).reshape(-1, 3)


def _land(terrain: Terrain, altitude_range: tuple[float, float]) -> Surface:
    heights = terrain.heights
    rows, columns = heights.shape
    positions, triangles = _grid(heights, terrain.size), _cells(rows, columns)
    rise_z, rise_x = np.nan_to_num(np.gradient(heights, *terrain.spacing[::-1]))
    normals = np.stack([-rise_x, np.ones_like(heights), -rise_z], axis=-1).reshape(-1, 3)
    normals /= np.sqrt(np.square(normals[:, 0]) + 1 + np.square(normals[:, 2]))[:, None]
    if (holes := np.isnan(heights).ravel()).any():
        used, triangles = _used(triangles[~holes[triangles].any(axis=1)], len(positions))
        positions, normals = positions[used], normals[used]

    # The picture's outer pixels lie on the terrain's edges, half a pixel inside the texture's.
    shape = min(rows, _LARGEST_TEXTURE), min(columns, _LARGEST_TEXTURE)
    pixels = np.array(shape[::-1], np.float32)
    uvs = ((positions[:, ::2] / np.array(terrain.size, np.float32) + 0.5) * (pixels - 1) + 0.5) / pixels
    texture = Texture.from_pixels(terrain.colours(shape, altitude_range))
    material = Material("Terrain", texture=texture, wrap=("clamp", "clamp"))
    return Surface(positions, normals, uvs.astype(np.float32, copy=False), None, triangles, material)


def texture_file(texture: Texture) -> str:
    """A file name that depends only on the picture."""
    return f"texture_{texture.key[:12]}.{'jpg' if texture.mime == 'image/jpeg' else 'png'}"
