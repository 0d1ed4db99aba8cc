"""Heightmap files: one reader to a kind of file, and one way from their samples to metres."""

from scatter_studio.terrain.heightmaps.loading import (
    SUFFIXES,
    HeightmapInfo,
    inspect_heightmap,
    load_heightmap,
)

__all__ = ["SUFFIXES", "HeightmapInfo", "inspect_heightmap", "load_heightmap"]
