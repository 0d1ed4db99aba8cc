"""Every conversion from our frame, which is glTF's: right-handed, +Y up, metres, quaternions xyzw.

An engine's rule is the one that its glTF importer applies to the meshes. Any other would leave the
props turned or mirrored.
"""

from dataclasses import dataclass

import numpy as np

from scatter_studio.arrays import F32, Array
from scatter_studio.props.geometry import rotation_matrices


@dataclass(frozen=True)
class Frame:
    """An engine's axes: its axis k is `signs[k]` times our axis `axes[k]`."""

    axes: tuple[int, int, int]
    signs: tuple[int, int, int]
    units_per_metre: int

    @property
    def matrix(self) -> Array:
        """(3, 3) Takes our directions to the engine's."""
        return np.diag(self.signs)[:, np.argsort(self.axes)]

    def positions(self, ours: F32) -> F32:
        """(n, 3) In the engine's axes and units."""
        return _pick(ours, self.axes, np.multiply(self.signs, self.units_per_metre))

    def rotations(self, ours: F32) -> F32:
        """(n, 4) Quaternions, xyzw. A mirror reverses the sense of a turn, and so its axis."""
        handedness = round(np.linalg.det(self.matrix))
        return _pick(ours, (*self.axes, 3), np.append(np.multiply(self.signs, handedness), 1))


def _pick(values: F32, columns: tuple[int, ...], factors: Array) -> F32:
    return values[:, list(columns)] * factors.astype(np.float32) + np.float32(0)  # Adding 0 turns -0 into 0.


UNITY = Frame(axes=(0, 1, 2), signs=(-1, 1, 1), units_per_metre=1)
"""Left-handed, Y up, metres, as glTFast 4 and later import."""
UNREAL = Frame(axes=(0, 2, 1), signs=(1, 1, 1), units_per_metre=100)
"""Left-handed, Z up, centimetres."""


def real_first(rotations: F32) -> F32:
    """(n, 4) Quaternions as wxyz, the order of a `.usda` file."""
    return rotations[:, [3, 0, 1, 2]]


def bottom_up(uvs: F32) -> F32:
    """(n, 2) Texture coordinates whose origin is the image's bottom left, as USD's is."""
    return uvs * np.array([1, -1], np.float32) + np.array([0, 1], np.float32)


def matrix_rows(positions: F32, rotations: F32, scales: F32) -> F32:
    """(n, 12) The 3 x 4 matrix [R * S | t] row by row, as a Godot MultiMesh's buffer holds it."""
    rows = np.empty((len(positions), 3, 4), np.float32)
    rows[..., :3] = rotation_matrices(rotations.astype(np.float64)) * scales[:, None, None]
    rows[..., 3] = positions
    return rows.reshape(-1, 12) + np.float32(0)


def unity_raw(grid: Array) -> Array:
    """A (rows, columns) grid over the terrain as Unity's RAW import reads it: X is mirrored, Z is not."""
    return grid[:, ::-1]


def unity_texture(grid: Array) -> Array:
    """The same grid as an image, which Unity reads from its bottom row up."""
    return unity_raw(grid)[::-1]
