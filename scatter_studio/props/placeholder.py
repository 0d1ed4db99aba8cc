"""What is drawn where a model is missing."""

import numpy as np

from scatter_studio.props.model import Material, Part, Prop

_MAGENTA = Material("placeholder", colour=(1.0, 0.0, 0.6, 1.0))


def placeholder(name: str, problem: str) -> Prop:
    """A magenta marker, one metre tall, that stands on its point."""
    ring = np.array([[0.3, 0.7, 0], [0, 0.7, -0.3], [-0.3, 0.7, 0], [0, 0.7, 0.3]])
    following = np.roll(ring, -1, axis=0)
    top, tip = np.tile([0, 1.0, 0], (4, 1)), np.zeros((4, 3))
    corners = np.concatenate([np.stack([ring, following, top], 1), np.stack([following, ring, tip], 1)])
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = np.repeat(faces / np.linalg.norm(faces, axis=1, keepdims=True), 3, axis=0).astype(np.float32)
    positions = corners.reshape(-1, 3).astype(np.float32)
    triangles = np.arange(24, dtype=np.uint32).reshape(-1, 3)
    uvs, colours = np.zeros((24, 2), np.float32), np.ones((24, 4), np.float32)
    part = Part(positions, normals, uvs, colours, _MAGENTA, (triangles, triangles, triangles), positions)
    return Prop(name, (part,), placeholder=True, warnings=(problem,))
