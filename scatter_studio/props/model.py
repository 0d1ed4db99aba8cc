"""A loaded model: parts that each have one material, one set of vertices and three LODs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from scatter_studio.arrays import F32, U32
from scatter_studio.files import PathLike
from scatter_studio.props.textures import Texture

type Wrap = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True)
class Material:
    """A surface's base colour: `colour` x the texture x the vertex colour, alpha included."""

    name: str = ""
    colour: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    """Linear RGBA."""
    texture: Texture | None = None
    alpha_cutoff: float | None = None
    """Whatever has less alpha than this is cut out. None is opaque."""
    double_sided: bool = False
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    """Along u and along v."""
    blend: bool = False
    """The artist asked for alpha blending, and `alpha_cutoff` stands in for it."""


@dataclass(frozen=True, eq=False)
class Part:
    """The triangles that share a material. Arrays are C-contiguous, and must not be changed."""

    positions: F32
    """(n, 3), in metres."""
    normals: F32
    """(n, 3), of unit length."""
    uvs: F32
    """(n, 2), with any texture transform applied. v = 0 is the image's top row, as in glTF."""
    colours: F32
    """(n, 4) linear RGBA, from 0 to 1."""
    material: Material
    lods: tuple[U32, U32, U32]
    """Three (m, 3) arrays of counter-clockwise triangles. A part need not appear in every LOD."""
    centres: F32
    """(n, 3): what each vertex grows away from: a leaf card's centre, or a point inside a blade or a solid."""
    growth: tuple[float, float, float] = (1.0, 1.0, 1.0)
    """How much each LOD grows what it keeps, to cover as much as the full model. See `positions_at`."""

    def positions_at(self, lod: int) -> F32:
        """(n, 3): where a LOD draws the vertices."""
        if self.growth[lod] == 1:
            return self.positions
        return self.centres + (self.positions - self.centres) * np.float32(self.growth[lod])


@dataclass(frozen=True, eq=False)
class Prop:
    """A model in glTF's frame, with its node transforms baked in."""

    name: str
    parts: tuple[Part, ...]
    placeholder: bool = False
    """It stands in for a model that is missing or broken."""
    warnings: tuple[str, ...] = ()
    """What had to be left out, such as a missing material file."""

    def corners(self) -> F32:
        """(n, 3): the corners of every triangle of `lods[0]`. Vertices that only other LODs use are left out."""
        return np.concatenate([part.positions[part.lods[0].ravel()] for part in self.parts])

    @cached_property
    def bounds(self) -> F32:
        """(2, 3): the lowest and the highest corner of `lods[0]`."""
        used = self.corners()
        return np.stack([used.min(axis=0), used.max(axis=0)])

    @property
    def triangles(self) -> int:
        """How many `lods[0]` has."""
        return self.triangles_at(0)

    def triangles_at(self, lod: int) -> int:
        """How many triangles a LOD has, over all parts."""
        return sum(len(part.lods[lod]) for part in self.parts)

    @staticmethod
    def load(path: PathLike) -> Prop:
        """Read a glTF or OBJ file and bake its LODs. Nothing is re-centred.

        The files that it names must lie inside the folder above its own.
        """
        from scatter_studio.props.loading import load_model

        return load_model(Path(path))
