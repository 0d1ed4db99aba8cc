"""What the readers produce, and how it is gathered into one part for each material."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scatter_studio.arrays import F32, F64, U32, Array
from scatter_studio.props import limits
from scatter_studio.props.geometry import face_normals, normal_matrices, sum_by, unit
from scatter_studio.props.model import Material, Part
from scatter_studio.props.sources import Sources

EVERY_LEVEL = range(1 << 30)

_LOD = re.compile(r"(?:(?<![a-zA-Z])(?i:lod)|(?<=[a-z])LOD)[ _.-]?(\d{1,3})(?![a-zA-Z\d])")
_COLLIDER = re.compile(r"^U(CX|BX|CP|SP)_|-(conv)?colonly(\.\d+)?$")  # Unreal's and Godot's conventions.


def levels_in(name: str) -> range | None:
    """The artist's LOD that a name such as `Oak_LOD1` stands for."""
    numbers = _LOD.findall(name)
    return range(int(numbers[-1]), int(numbers[-1]) + 1) if numbers else None


def is_collider(name: str) -> bool:
    """Whether engines take a mesh of this name for a collision shape, and never draw it."""
    return _COLLIDER.search(name) is not None


def blend_cutoff(material: Material) -> float:
    """The alpha test that stands in for blending, which instances cannot be sorted for.

    It is a share of the material's own peak, so that glass turns solid rather than vanishing.
    """
    peak = material.texture.alpha_range[1] if material.texture else 1.0
    return max(0.4 * peak * material.colour[3], 1e-3)


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles as a file has them. Attributes have one row for each vertex."""

    positions: Array
    triangles: Array
    material: Material
    normals: Array | None = None
    uvs: Array | None = None
    colours: Array | None = None
    """Linear RGB or RGBA."""
    levels: range = EVERY_LEVEL
    """The artist's LODs that it belongs to."""

    def taking(self, vertices: Array, triangles: Array) -> Surface:
        """With these rows of every attribute, and new triangles."""
        normals, uvs, colours = (
            a if a is None else a[vertices] for a in (self.normals, self.uvs, self.colours)
        )
        return Surface(self.positions[vertices], triangles, self.material, normals, uvs, colours, self.levels)

    def compact(self) -> Surface:
        """Without the vertices that no triangle uses."""
        used, triangles = np.unique(self.triangles, return_inverse=True)
        return self if len(used) == len(self.positions) else self.taking(used, triangles.reshape(-1, 3))

    def copies(self, matrices: F64) -> Surface:
        """One copy for each of (k, 4, 4) matrices. Mirrored copies are wound the other way, to face outward."""
        linear, count = matrices[:, :3, :3], len(self.positions)
        positions = self.positions @ linear.mT + matrices[:, None, :3, 3]
        normals = None if self.normals is None else (self.normals @ normal_matrices(linear).mT).reshape(-1, 3)
        mirrored = np.linalg.det(linear)[:, None, None] < 0
        triangles = np.where(mirrored, self.triangles[:, ::-1], self.triangles).astype(np.int64)
        triangles += np.arange(len(matrices))[:, None, None] * count
        tiled = self.taking(np.tile(np.arange(count), len(matrices)), triangles.reshape(-1, 3))
        return replace(tiled, positions=positions.reshape(-1, 3), normals=normals)


def gather(surfaces: Sequence[Surface], sources: Sources) -> tuple[list[Part], int]:
    """One part for each material, and how many of its three LODs the artist made. The rest repeat the last."""
    surfaces = [surface for surface in surfaces if len(surface.triangles)]
    if not surfaces:
        fix = "Points, lines and hidden nodes cannot be props: export a visible mesh with faces."
        raise sources.error("", "has no triangles", fix)
    numbered = {surface.levels.start for surface in surfaces if surface.levels != EVERY_LEVEL}
    levels = sorted(numbered)[:3] or [0]
    by_material: dict[int, list[Surface]] = {}
    for surface in surfaces:
        if any(level in surface.levels for level in levels):
            if not (np.abs(surface.positions) <= limits.MAX_COORDINATE).all():
                raise sources.error("", "has positions or transforms that are NaN, infinite or far too large")
            by_material.setdefault(id(surface.material), []).append(surface)
    limits.within(len(by_material), limits.MAX_MATERIALS, "materials", sources.model)
    return [_part(group, [*levels, levels[-1], levels[-1]]) for group in by_material.values()], len(levels)


def _part(surfaces: list[Surface], levels: list[int]) -> Part:
    surfaces = [_with_normals(surface) for surface in sorted(surfaces, key=lambda s: s.levels.start)]
    starts = np.cumsum([0, *(len(surface.positions) for surface in surfaces)])

    def attribute(rows: list[Array | None], width: int, default: float) -> F32:
        joined = np.full((starts[-1], width), default, np.float32)
        for start, values in zip(starts, rows, strict=False):
            if values is not None:
                joined[start : start + len(values), : values.shape[1]] = values
        return np.nan_to_num(joined, copy=False, nan=default, posinf=default, neginf=default)

    def triangles(level: int) -> U32:
        own = [s.triangles + start for s, start in zip(surfaces, starts, strict=False) if level in s.levels]
        return np.concatenate([np.zeros((0, 3), np.int64), *own]).astype(np.uint32)

    positions = attribute([surface.positions for surface in surfaces], 3, 0)
    return Part(
        positions,
        attribute([surface.normals for surface in surfaces], 3, 0),
        attribute([surface.uvs for surface in surfaces], 2, 0).clip(-1e6, 1e6),
        attribute([surface.colours for surface in surfaces], 4, 1).clip(0, 1),
        surfaces[0].material,
        (triangles(levels[0]), triangles(levels[1]), triangles(levels[2])),
        centres=positions,
    )


def _with_normals(surface: Surface) -> Surface:
    """The artist's normals at unit length. Where there are none, the face's own, as glTF asks."""
    if surface.normals is None:
        corners = surface.triangles.ravel()
        surface = surface.taking(corners, np.arange(len(corners)).reshape(-1, 3))
    normals = np.zeros(surface.positions.shape) if surface.normals is None else unit(surface.normals)
    if (absent := ~normals.any(axis=1)).any():
        faces = np.repeat(face_normals(surface.positions, surface.triangles), 3, axis=0)
        normals[absent] = unit(sum_by(surface.triangles.ravel(), faces, len(normals)))[absent]
        normals[~normals.any(axis=1)] = (0, 1, 0)
    return replace(surface, normals=normals)
