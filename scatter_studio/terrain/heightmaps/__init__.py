"""Heightmap files: one reader to a kind of file, and one way from their samples to metres."""

from scatter_studio.terrain.heightmaps.loading import (
    RAW_SUFFIXES,
    SUFFIXES,
    HeightmapInfo,
    inspect_heightmap,
    load_heightmap,
)

__all__ = ["RAW_SUFFIXES", "SUFFIXES", "HeightmapInfo", "inspect_heightmap", "load_heightmap"]
