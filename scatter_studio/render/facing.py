"""Which way the back of a double-sided face is lit."""

from dataclasses import replace

import numpy as np

from scatter_studio.props import Part
from scatter_studio.props.geometry import face_normals

_FOLLOWING = 0.85  # The mean cosine between vertex and face normals, above which they describe the faces.


def has_crown_normals(part: Part) -> bool:
    """Whether a double-sided part's normals describe the whole plant rather than its leaves.

    Artists round them so that a crown is lit as one body. Reversing those on back faces, as glTF asks,
    would turn half of the leaves towards the dark inside.
    """
    triangles = max(part.lods, key=len)
    if not part.material.double_sided or not len(triangles):
        return False
    faces = face_normals(part.positions, triangles)
    along = (faces * part.normals[triangles].mean(axis=1)).sum()
    return bool(along < _FOLLOWING * np.linalg.norm(faces, axis=1).sum())


def as_lit(part: Part) -> Part:
    """The part for a rasteriser that reverses back faces' normals: a crown gets back faces of its own."""
    if not has_crown_normals(part):
        return part
    both = np.concatenate([part.lods[0], part.lods[0][:, ::-1]])
    return replace(part, material=replace(part.material, double_sided=False), lods=(both, both, both))
