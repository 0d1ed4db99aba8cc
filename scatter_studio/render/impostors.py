"""Impostors: small pictures of a prop's colours and normals from all around, which stand in for it far away."""

import math
from dataclasses import dataclass

import numpy as np

from scatter_studio.arrays import F32, U8, Array
from scatter_studio.props import Prop
from scatter_studio.props.raster import cameras_for, rasterise
from scatter_studio.render.facing import as_lit
from scatter_studio.render.mipmaps import keep_coverage, mipmaps

TILE = 64
LEVELS = 5  # Below 4 pixels a tile would run into its neighbours.
_AROUND, _UPWARD, _LOWEST, _RISE = 8, 3, math.radians(4), math.radians(32)
VIEWS = _AROUND, _UPWARD, _LOWEST, _RISE
"""A sheet has a column for each bearing, from +Z towards +X, and a row for each elevation."""
SHEET = _AROUND * TILE, _UPWARD * TILE
_SAMPLES = 3


@dataclass(frozen=True, eq=False)
class Impostor:
    centre: tuple[float, float, float]
    radius: float
    """Each tile just holds this sphere."""
    albedos: list[U8]
    """Mipmaps of the sheet: the square root of the linear colour, and an alpha to be tested at one half."""
    normals: list[U8]
    """In the prop's own frame."""


def bounding_sphere(prop: Prop) -> tuple[F32, float]:
    centre = prop.bounds.mean(axis=0)
    return centre, max(reach_from(prop, centre), 1e-4)


def reach_from(prop: Prop, point: F32) -> float:
    """The distance to the farthest vertex of `lods[0]`."""
    distances = (np.linalg.norm(part.positions - point, axis=1)[part.lods[0]] for part in prop.parts)
    return max(float(found.max(initial=0)) for found in distances)


def bake_impostor(prop: Prop) -> Impostor:
    centre, radius = bounding_sphere(prop)
    radius *= 1.03  # A clear pixel all round.
    directions = [
        (math.sin(bearing) * math.cos(rise), math.sin(rise), math.cos(bearing) * math.cos(rise))
        for rise in _LOWEST + _RISE * np.arange(_UPWARD)
        for bearing in 2 * math.pi * np.arange(_AROUND) / _AROUND
    ]
    cameras = cameras_for(directions, centre.astype(np.float64), 2 * radius, (TILE * _SAMPLES,) * 2)
    tiles = rasterise([as_lit(part) for part in prop.parts], 0, cameras, (TILE, TILE), _SAMPLES)
    sheet = tiles.reshape(_UPWARD, _AROUND, TILE, TILE, -1).swapaxes(1, 2).reshape(*SHEET[::-1], -1)
    coverage = sheet[..., :1]
    means = sheet[..., 1:7] / np.maximum(coverage, 1e-6)

    def levels(colour: Array) -> list[U8]:
        pixels = np.rint(np.concatenate([colour, coverage], axis=2).clip(0, 1) * 255).astype(np.uint8)
        return mipmaps(pixels, 0.5)[:LEVELS]

    albedos = levels(np.sqrt(means[..., :3].clip(0)))
    for level in albedos:  # Twigs and blades thinner than a pixel would otherwise fail the test.
        keep_coverage(level[..., 3], 128, float(coverage.mean()))
    x, y, z = centre.tolist()
    return Impostor((x, y, z), radius, albedos, levels(means[..., 3:] * 0.5 + 0.5))
