"""Lines laid over the ground, as the triangle strip that line.vert.glsl widens."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from scatter_studio.arrays import F32
from scatter_studio.render.overlay import Line, Ring

if TYPE_CHECKING:
    from scatter_studio.terrain import Terrain

_MOST_POINTS = 4000
_CIRCLE = np.stack([f(np.linspace(0, 2 * np.pi, 128, endpoint=False)) for f in (np.cos, np.sin)], axis=1)


def ring_lines(ring: Ring) -> Iterator[Line]:
    circle = _CIRCLE * ring.radius
    yield Line(np.add(circle, (ring.x, ring.z)), ring.colour, 2.0, closed=True)
    if 0.02 < ring.hardness < 0.98:
        faint = (*ring.colour[:3], 0.55 * ring.colour[3])
        yield Line(circle * ring.hardness + (ring.x, ring.z), faint, 1.0, closed=True)


def drape(line: Line, terrain: Terrain) -> F32:
    """(n, 11) vertices: position, tangent, colour and side. The ends are doubled, so that strips can be joined.

    Past the terrain's edge a line keeps the edge's height, and it bridges holes.
    """
    points = np.asarray(line.points, np.float64).reshape(-1, 2)
    points = np.concatenate([points, points[:1]]) if line.closed else points
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T)
    if not lengths.sum() > 0:
        return np.zeros((0, 11), np.float32)
    half = np.divide(terrain.size, 2)
    spacing = max(min(half / terrain.heights.shape[::-1]), lengths.sum() / _MOST_POINTS)
    steps, points, lengths = steps[lengths > 0], points[:-1][lengths > 0], lengths[lengths > 0]
    # At a sharp corner both segments have an end of their own, so that the line keeps its width.
    ways = steps / lengths[:, None]
    sharp = np.append((ways[:-1] * ways[1:]).sum(axis=1) < 0.9, True)
    pieces = np.ceil(lengths / spacing).astype(np.intp)
    counts = pieces + sharp
    segment = np.repeat(np.arange(len(steps)), counts)
    share = (np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]) / pieces[segment]
    flat = points[segment] + steps[segment] * share[:, None]
    y = terrain.height(*np.clip(flat, -half, half).T)
    if (known := ~np.isnan(y)).any():
        y = np.interp(np.arange(len(y)), np.flatnonzero(known), y[known])
    vertices = np.empty((len(y), 2, 11), np.float32)
    position = np.column_stack([flat[:, 0], np.nan_to_num(y, nan=terrain.height_range[0]), flat[:, 1]])
    here = np.arange(len(y))
    vertices[..., :3] = position[:, None]
    vertices[..., 3:6] = (position[here + (share < 1)] - position[here - np.append(False, share[:-1] < 1)])[
        :, None
    ]
    vertices[..., 6:10] = line.colour
    vertices[..., 10] = line.width / 2, -line.width / 2
    strip = vertices.reshape(-1, 11)
    return np.concatenate([strip[:1], strip, strip[-1:]])
