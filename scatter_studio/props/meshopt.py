"""The calls into meshoptimizer. Its Python binding lacks some of them and mistypes others.

They release the GIL. The library asserts on its arguments, so they are checked here.
"""

import ctypes
from ctypes import c_float, c_int, c_size_t, c_uint, c_void_p
from typing import Any

import numpy as np
from meshoptimizer._loader import lib

from scatter_studio.arrays import F32, U8, U32, Array


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((f"meshopt_{name}", lib))


_DECODERS = {
    mode: _function(name, c_int, c_void_p, c_size_t, c_size_t, c_void_p, c_size_t)
    for mode, name in [
        ("ATTRIBUTES", "decodeVertexBuffer"),
        ("TRIANGLES", "decodeIndexBuffer"),
        ("INDICES", "decodeIndexSequence"),
    ]
}
_FILTERS = {
    kind: _function(f"decodeFilter{name}", None, c_void_p, c_size_t, c_size_t)
    for kind, name in [("OCTAHEDRAL", "Oct"), ("QUATERNION", "Quat"), ("EXPONENTIAL", "Exp")]
}
_FILTER_STRIDES = {"OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "COLOR": (4, 8)}
_MESH = (c_void_p, c_void_p, c_size_t, c_void_p, c_size_t, c_size_t)
_ATTRIBUTES = (c_void_p, c_size_t, c_void_p, c_size_t, c_void_p)
_simplify = _function(
    "simplifyWithAttributes", c_size_t, *_MESH, *_ATTRIBUTES, c_size_t, c_float, c_uint, c_void_p
)
_sloppy = _function("simplifySloppy", c_size_t, *_MESH, c_size_t, c_float, c_void_p)
_spatial_sort = _function("spatialSortRemap", None, c_void_p, c_void_p, c_size_t, c_size_t)
_remap = _function(
    "generateVertexRemap", c_size_t, c_void_p, c_void_p, c_size_t, c_void_p, c_size_t, c_size_t
)


def decode(data: U8, count: int, stride: int, mode: str, filter_name: str) -> U8:
    """The bytes of a compressed glTF buffer view. Raises ValueError if it is damaged."""
    if mode == "ATTRIBUTES":
        valid = (
            stride % 4 == 0 and 0 < stride <= 256 and stride in _FILTER_STRIDES.get(filter_name, (stride,))
        )
    else:
        valid = stride in (2, 4) and filter_name == "NONE" and (mode == "INDICES" or count % 3 == 0)
    if not valid:
        raise ValueError("its stride or count does not suit its mode and filter")
    decoded = np.zeros(count * stride, np.uint8)
    if _DECODERS[mode](decoded.ctypes.data, count, stride, data.ctypes.data, len(data)):
        raise ValueError("its compressed data is damaged")
    if filter_name == "COLOR":
        return _from_ycocg(decoded, stride // 4)
    if filter_name != "NONE":
        _FILTERS[filter_name](decoded.ctypes.data, count, stride)
    return decoded


def _from_ycocg(data: U8, size: int) -> U8:
    """KHR_meshopt_compression's colour filter, which is newer than the library. Alpha's top bit marks the depth."""
    y, _, _, marked = data.view(f"<u{size}").reshape(-1, 4).T.astype(np.int32)
    _, co, cg, _ = data.view(f"<i{size}").reshape(-1, 4).T.astype(np.int32)
    full = (1 << np.frexp(np.maximum(marked, 1))[1]) - 1
    rgba = np.stack([y + co - cg, y + cg, y - co - cg, (marked << 1) & full | marked & 1], axis=1)
    scaled = (rgba / full[:, None]).clip(0, 1) * (256**size - 1)
    return np.asarray(np.rint(scaled).astype(f"<u{size}").view(np.uint8).ravel())


def simplify(triangles: U32, positions: F32, attributes: F32, locked: U8, target: int) -> U32:
    """Collapse edges until about `target` triangles are left, if the topology lets it.

    `attributes` is (n, k): a difference of 1 costs as much as moving by the mesh's whole size.
    Vertices stay where `locked` is 1. Those that share a position form a seam, which is kept.
    """
    triangles, weights = np.ascontiguousarray(triangles, np.uint32), np.ones(attributes.shape[1], np.float32)
    kept = np.empty_like(triangles)
    count = _simplify(
        kept.ctypes.data, triangles.ctypes.data, triangles.size, positions.ctypes.data, len(positions), 12,
        attributes.ctypes.data, 4 * len(weights), weights.ctypes.data, len(weights), locked.ctypes.data,
        min(3 * target, triangles.size), 1.0, 0, None,
    )  # fmt: skip
    return kept[: count // 3]


def cluster(triangles: U32, positions: F32, target: int) -> U32:
    """Merge vertices on a grid, whatever the topology, until at most `target` triangles are left."""
    triangles = np.ascontiguousarray(triangles, np.uint32)
    kept = np.empty_like(triangles)
    count = _sloppy(
        kept.ctypes.data, triangles.ctypes.data, triangles.size, positions.ctypes.data, len(positions), 12,
        min(3 * target, triangles.size), 1.0, None,
    )  # fmt: skip
    return kept[: count // 3]


def spatial_ranks(points: F32) -> U32:
    """Each point's place along a space-filling curve."""
    points, ranks = np.ascontiguousarray(points, np.float32), np.empty(len(points), np.uint32)
    _spatial_sort(ranks.ctypes.data, points.ctypes.data, len(points), 12)
    return ranks


def equal_rows(rows: Array) -> tuple[U32, int]:
    """A number for each row, shared by the rows with the same bytes, and how many numbers there are."""
    rows, numbers = np.ascontiguousarray(rows), np.empty(len(rows), np.uint32)
    size = rows.itemsize * rows.shape[1]
    return numbers, _remap(numbers.ctypes.data, None, len(rows), rows.ctypes.data, len(rows), size)
