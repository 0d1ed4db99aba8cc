"""Splits polygons into triangles."""

from collections import deque

import numpy as np

from scatter_studio.arrays import F64, I64

_LARGEST_CONCAVE = 1024  # Corners. Clipping ears takes quadratic time, and more at worst.


def triangulate(corners: F64, sizes: I64) -> I64:
    """(m, 3) indices into `corners`, (n, 3), which holds polygons of these sizes one after the other."""
    starts = np.cumsum(sizes) - sizes
    triangles = np.empty((int((sizes - 2).sum()), 3), np.int64)
    firsts = starts - 2 * np.arange(len(sizes))
    for size in np.unique(sizes).tolist():
        which = np.flatnonzero(sizes == size)
        steps = np.arange(size - 2)
        local = np.tile(np.stack([0 * steps, steps + 1, steps + 2], axis=1), (len(which), 1, 1))
        if 3 < size <= _LARGEST_CONCAVE:
            points = corners[starts[which, None] + np.arange(size)]
            points = points - points[:, :1]
            fan = np.cross(points[:, 1:-1], points[:, 2:])
            normals = fan.sum(axis=1, keepdims=True)
            for folded in np.flatnonzero((np.vecdot(fan, normals) < 0).any(axis=1)):
                local[folded] = _clip_ears(points[folded], normals[folded, 0])
        triangles[firsts[which, None] + steps] = starts[which, None, None] + local
    return triangles


def _clip_ears(points: F64, normal: F64) -> list[tuple[int, int, int]]:
    """For a polygon that a fan would fold over."""
    axis = int(np.abs(normal).argmax())
    flat = [(p[(axis + 1) % 3], p[(axis + 2) % 3] * (1 if normal[axis] > 0 else -1)) for p in points.tolist()]

    def turn(a: int, b: int, c: int) -> float:
        (ax, ay), (bx, by), (cx, cy) = flat[a], flat[b], flat[c]
        return float((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))

    def is_ear(a: int, b: int, c: int) -> bool:
        others = (p for p in left if flat[p] not in (flat[a], flat[b], flat[c]))
        return turn(a, b, c) > 0 and not any(
            min(turn(a, b, p), turn(b, c, p), turn(c, a, p)) >= 0 for p in others
        )

    left, triangles, misses = deque(range(len(flat))), [], 0
    while len(left) > 3 and misses < len(left):  # A polygon that crosses itself may have no ear.
        if is_ear(left[-1], left[0], left[1]):
            triangles.append((left[-1], left.popleft(), left[0]))
            misses = 0
        else:
            misses += 1
        left.rotate(-1)
    return triangles + [(left[0], left[k], left[k + 1]) for k in range(1, len(left) - 1)]
