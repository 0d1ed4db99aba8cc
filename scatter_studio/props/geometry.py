"""Normals and rotations, as plain functions over arrays."""

import numpy as np

from scatter_studio.arrays import F64, Array


def unit(vectors: Array) -> F64:
    """Vectors of length 1; zero where there is no direction."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors, dtype=np.float64))[..., None]
    units = np.zeros(vectors.shape)
    np.divide(vectors, lengths, out=units, where=(lengths > 0) & (lengths < np.inf))
    return units


def sum_by(groups: Array, values: Array, count: int) -> F64:
    """(count, k): the sum of the (n, k) values in each group."""
    return np.stack([np.bincount(groups, column, count) for column in values.T], axis=1).astype(np.float64)


def face_normals(positions: Array, triangles: Array) -> F64:
    """(m, 3), each as long as twice its triangle's area."""
    a, b, c = (positions[triangles[:, corner]].astype(np.float64) for corner in range(3))
    return np.cross(b - a, c - a)


def normal_matrices(linear: F64) -> F64:
    """Inverse transposes of (k, 3, 3) matrices, up to a positive factor. A flattening matrix has one too."""
    cofactors: F64 = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    return cofactors * np.where(np.linalg.det(linear) < 0, -1.0, 1.0)[:, None, None]


def rotation_matrices(quaternions: F64) -> F64:
    """(k, 3, 3) from (k, 4) unit quaternions, xyzw."""
    x, y, z, w = quaternions.T
    return np.array([
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]).transpose(2, 0, 1)  # fmt: skip
