"""A small software rasteriser: orthographic pictures of a prop, on any thread and without OpenGL.

The LOD bake measures itself with it, and impostors and thumbnails are drawn by it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scatter_studio.arrays import F32, F64, U8, U32, constant
from scatter_studio.jit import inline, kernel
from scatter_studio.props.model import Part, Prop
from scatter_studio.props.textures import to_linear

_LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)
_WHITE = np.full((1, 1, 4), 255, np.uint8)
_WRAPS = {"repeat": 0, "clamp": 1, "mirror": 2}
_CULL, _FLIP, _KEEP = 0, 1, 2  # What becomes of a back face.
_CHANNELS = 8  # Coverage, albedo (3), normal (3), depth.


@dataclass(frozen=True)
class Picture:
    """Row 0 is the top. Albedo, normal and depth are means over what is covered, and 0 where nothing is."""

    coverage: F32
    """(height, width), from 0 to 1."""
    albedo: F32
    """(height, width, 3) linear RGB."""
    normal: F32
    """(height, width, 3), in the prop's own frame. Shorter than 1 where several faces share a pixel."""
    depth: F32
    """(height, width): metres from the centre towards the viewer."""


def view_axes(direction: ArrayLike) -> F64:
    """(3, 3) rows: right, up, and towards the viewer. From straight above, north (-Z) is up."""
    towards = np.asarray(direction, np.float64) / np.linalg.norm(np.asarray(direction, np.float64))
    right = np.array([towards[2], 0, -towards[0]])
    right = right / length if (length := np.linalg.norm(right)) > 1e-9 else np.array([1.0, 0, 0])
    return np.stack([right, np.cross(towards, right), towards])


def render(
    prop: Prop,
    direction: ArrayLike,
    size: int | tuple[int, int] = 128,
    *,
    lod: int = 0,
    samples: int = 2,
    centre: ArrayLike | None = None,
    extent: float | tuple[float, float] | None = None,
    flip_normals: bool = True,
) -> Picture:
    """Draw a prop as seen from `direction`, which points from the prop to the viewer.

    `size` is a side or (width, height) in pixels, each with `samples` x `samples` samples. The picture
    is `extent` metres across (or wide and high) around `centre`; by default it just holds the bounds from
    any direction. Back faces of double-sided materials get reversed normals, as in glTF, if `flip_normals`.
    """
    width, height = (size, size) if isinstance(size, int) else size
    low, high = prop.bounds.astype(np.float64)
    if extent is None:
        metres = float(np.linalg.norm(high - low)) / min(width, height) or 1.0
        extent = (metres * width, metres * height)
    middle = (low + high) / 2 if centre is None else np.asarray(centre, np.float64)
    cameras = cameras_for([direction], middle, extent, (width * samples, height * samples))
    sums = rasterise(prop.parts, lod, cameras, (width, height), samples, flip_normals)[0]
    means = sums[..., 1:] / np.maximum(sums[..., :1], np.float32(1e-9))
    return Picture(sums[..., 0], means[..., :3], means[..., 3:6], means[..., 6])


def cameras_for(
    directions: Sequence[ArrayLike],
    centre: F64,
    extent: float | tuple[float, float],
    samples: tuple[int, int],
) -> F64:
    """(k, 3, 4) matrices from a prop's frame to (column, row, depth), for a picture of (width, height) samples."""
    across, down = np.array(samples) / np.array(extent)
    linear = np.array([view_axes(direction) for direction in directions]) * np.array([[across], [-down], [1]])
    shift = np.array([samples[0] / 2, samples[1] / 2, 0]) - linear @ centre
    return np.concatenate([linear, shift[..., None]], axis=2)


def rasterise(
    parts: Sequence[Part],
    lod: int,
    cameras: F64,
    size: tuple[int, int],
    samples: int,
    flip_normals: bool = True,
) -> F32:
    """(cameras, height, width, 8): coverage, and then albedo, normal and depth multiplied by coverage."""
    width, height = size
    pictures = np.zeros((len(cameras), height, width, _CHANNELS), np.float32)
    depths = np.empty((height * samples, width * samples), np.float32)
    shades = np.empty((*depths.shape, 6), np.float32)
    meshes = [_arguments(part, lod, flip_normals) for part in parts if len(part.lods[lod])]
    for camera, picture in zip(cameras, pictures, strict=True):
        depths.fill(-np.inf)
        for mesh in meshes:
            _draw(np.array(camera), depths, shades, *mesh)
        _resolve(depths, shades, samples, picture)
    return pictures


def _arguments(part: Part, lod: int, flip_normals: bool) -> tuple[Any, ...]:
    material = part.material
    return (
        *(constant(values, np.float32) for values in (part.positions_at(lod), part.normals, part.uvs)),
        constant(part.colours * np.array(material.colour, np.float32), np.float32),
        constant(part.lods[lod], np.uint32),
        constant(material.texture.pixels if material.texture else _WHITE, np.uint8),
        *(_WRAPS[wrap] for wrap in material.wrap),
        float(material.alpha_cutoff or 0),
        (_FLIP if flip_normals else _KEEP) if material.double_sided else _CULL,
    )


@inline
def _texel(coordinate: float, size: int, wrap: int) -> int:
    if wrap == 0:
        coordinate -= np.floor(coordinate)
    elif wrap == 2:
        coordinate = 1.0 - abs(coordinate - 2.0 * np.floor(coordinate * 0.5) - 1.0)
    return min(max(int(coordinate * size), 0), size - 1)


@kernel
def _draw(
    camera: F64, depths: F32, shades: F32, positions: F32, normals: F32, uvs: F32, colours: F32,
    triangles: U32, texture: U8, wrap_u: int, wrap_v: int, cutoff: float, backs: int,
) -> None:  # fmt: skip
    """Draw triangles with a depth test and an alpha test. Textures are point-sampled, which keeps coverage true."""
    height, width = depths.shape
    screen = np.empty((len(positions), 3))
    for v in range(len(positions)):
        for axis in range(3):
            screen[v, axis] = (
                camera[axis, 0] * positions[v, 0] + camera[axis, 1] * positions[v, 1]
                + camera[axis, 2] * positions[v, 2] + camera[axis, 3]
            )  # fmt: skip
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, ay = screen[a, 0], screen[a, 1]
        bx, by, cx, cy = screen[b, 0] - ax, screen[b, 1] - ay, screen[c, 0] - ax, screen[c, 1] - ay
        area = bx * cy - by * cx  # Negative for a front face, as rows run downward.
        if not (area < 0 or (area > 0 and backs != _CULL)):
            continue
        side = -1.0 if area > 0 and backs == _FLIP else 1.0
        left = int(min(max(np.ceil(ax + min(0.0, bx, cx) - 0.5), 0.0), width))
        right = int(min(max(ax + max(0.0, bx, cx) + 0.5, 0.0), width))
        top = int(min(max(np.ceil(ay + min(0.0, by, cy) - 0.5), 0.0), height))
        bottom = int(min(max(ay + max(0.0, by, cy) + 0.5, 0.0), height))
        inverse = 1.0 / area
        for row in range(top, bottom):
            y = row + 0.5 - ay
            for column in range(left, right):
                x = column + 0.5 - ax
                wb, wc = (x * cy - y * cx) * inverse, (bx * y - by * x) * inverse
                wa = 1.0 - wb - wc
                if min(wa, wb, wc) < -1e-9:  # The margin closes cracks along shared edges.
                    continue
                depth = wa * screen[a, 2] + wb * screen[b, 2] + wc * screen[c, 2]
                if depth <= depths[row, column]:
                    continue
                i = _texel(wa * uvs[a, 1] + wb * uvs[b, 1] + wc * uvs[c, 1], texture.shape[0], wrap_v)
                j = _texel(wa * uvs[a, 0] + wb * uvs[b, 0] + wc * uvs[c, 0], texture.shape[1], wrap_u)
                alpha = (wa * colours[a, 3] + wb * colours[b, 3] + wc * colours[c, 3]) * texture[i, j, 3]
                if alpha + 1e-3 < cutoff * 255.0:
                    continue
                depths[row, column] = depth
                for k in range(3):
                    tint = wa * colours[a, k] + wb * colours[b, k] + wc * colours[c, k]
                    shades[row, column, k] = tint * _LINEAR[texture[i, j, k]]
                    shades[row, column, 3 + k] = side * (
                        wa * normals[a, k] + wb * normals[b, k] + wc * normals[c, k]
                    )


@kernel
def _resolve(depths: F32, shades: F32, samples: int, picture: F32) -> None:
    """Add each covered sample to its pixel."""
    weight = np.float32(1.0 / (samples * samples))
    for row in range(depths.shape[0]):
        for column in range(depths.shape[1]):
            if depths[row, column] > -np.inf:
                i, j = row // samples, column // samples
                picture[i, j, 0] += weight
                for k in range(6):
                    picture[i, j, 1 + k] += weight * shades[row, column, k]
                picture[i, j, 7] += weight * depths[row, column]
