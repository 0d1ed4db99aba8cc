"""The ground: heightfields, exact ray casting, biomes, heightmap files and generators."""

import numpy as np

from scatter_studio.terrain import generators
from scatter_studio.terrain.biomes import BIOME_COLOURS, BIOMES
from scatter_studio.terrain.heightmaps import (
    RAW_SUFFIXES,
    SUFFIXES,
    HeightmapInfo,
    inspect_heightmap,
    terraces,
)
from scatter_studio.terrain.source import TerrainSource
from scatter_studio.terrain.terrain import Terrain

__all__ = [
    "BIOMES",
    "BIOME_COLOURS",
    "RAW_SUFFIXES",
    "SUFFIXES",
    "HeightmapInfo",
    "Terrain",
    "TerrainSource",
    "inspect_heightmap",
    "warm_up",
]


def warm_up() -> None:
    """Compile this package's kernels, those that the editor needs first at the start."""
    terrain = Terrain(np.zeros((2, 2)))
    terrain.raycast((0, 1, 0), (0, -1, 0))
    terrain.biome(0, 0)
    terrain.colours()
    terrain.sunlit((0, 1, 0))
    Terrain.demo()
    terraces.smoothed(np.zeros((2, 2), np.uint8), np.zeros((2, 2), np.float32))
    generators.warm_up()
