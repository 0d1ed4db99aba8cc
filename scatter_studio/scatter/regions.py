"""Regions of the ground plane, and how strongly each covers a place."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scatter_studio.arrays import F32, F64, I32, I64, Bools
from scatter_studio.jit import inline, kernel
from scatter_studio.scatter.lattice import CELL, chunk_of
from scatter_studio.scatter.placements import CHUNK

type Points = Sequence[Sequence[float]]

EVERYWHERE, STROKE, POLYGON, PATCH = range(4)
_NO_FIELD = np.zeros((0, 0))
_TOLERANCE = 0.01  # Metres of path, and share of pressure.


class Region(NamedTuple):
    """Make one with `stroke`, `polygon`, `everywhere` or `patch`."""

    shape: int
    points: F64
    """(n, 3): x, z and pressure."""
    radius: float
    hardness: float
    strength: float
    field: F64
    """A patch's coverage, on a square grid that reaches `radius` from its one point."""


def _table(points: Points) -> F64:
    return np.array([(*point, 1.0)[:3] for point in points], np.float64).reshape(-1, 3)


def stroke(path: Points, radius: float, hardness: float = 1, strength: float = 1) -> Region:
    return Region(STROKE, _table(path), float(radius), float(hardness), float(strength), _NO_FIELD)


def polygon(corners: Points, strength: float = 1) -> Region:
    """Where it crosses itself, the even-odd rule holds."""
    return Region(POLYGON, _table(corners), 0.0, 1.0, float(strength), _NO_FIELD)


def everywhere(strength: float = 1) -> Region:
    return Region(EVERYWHERE, _table([(-1e9, -1e9), (1e9, 1e9)]), 0.0, 1.0, float(strength), _NO_FIELD)


def patch(centre: Sequence[float], radius: float, field: F64, strength: float = 1) -> Region:
    return Region(PATCH, _table([centre]), float(radius), 1.0, float(strength), field)


def simplified(path: Points) -> tuple[tuple[float, ...], ...]:
    """A path rounded to 1 mm, without the points that bend it by under 1 cm or its pressure by under 1%."""
    table = np.rint(_table(path) * 1000) / 1000 + 0.0  # Adding 0 turns -0.0 into 0.0.
    kept = [
        (x, z) if pressure == 1 else (x, z, pressure) for x, z, pressure in table[_corners(table)].tolist()
    ]
    return tuple(kept[:1] if len(kept) == 2 and kept[0] == kept[1] else kept)


@inline
def _nearest(points: F64, a: int, b: int, x: float, z: float) -> tuple[float, float]:
    """The squared distance from a place to the segment between two points, and the pressure at its nearest."""
    dx, dz = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
    px, pz = x - points[a, 0], z - points[a, 1]
    if dx == 0 and dz == 0:
        return px * px + pz * pz, max(points[a, 2], points[b, 2])
    along = min(max((px * dx + pz * dz) / (dx * dx + dz * dz), 0.0), 1.0)
    px, pz = px - along * dx, pz - along * dz
    return px * px + pz * pz, points[a, 2] + along * (points[b, 2] - points[a, 2])


@kernel
def _corners(points: F64) -> Bools:
    """Douglas and Peucker's simplification. Applied to its own result, it changes nothing."""
    keep = np.zeros(len(points), np.bool_)
    keep[0] = keep[-1] = True
    a = 0
    while a < len(points) - 1:
        b = a + 1
        while not keep[b]:
            b += 1
        worst, at = _TOLERANCE * _TOLERANCE, -1
        for n in range(a + 1, b):
            square, pressure = _nearest(points, a, b, points[n, 0], points[n, 1])
            error = max(square, (points[n, 2] - pressure) * (points[n, 2] - pressure))
            if error > worst:
                worst, at = error, n
        if at < 0:
            a = b
        else:
            keep[at] = True
    return keep


@inline
def fade(t: float) -> float:
    """Smoothly from 0 at or below 0 to 1 at or above 1."""
    t = min(max(t, 0.0), 1.0)
    return t * t * (3.0 - 2.0 * t)


@inline
def _edge(square: float, radius: float, core: float) -> float:
    """The brush's profile, at a squared distance within its radius."""
    if square <= core * core or radius == core:
        return 1.0
    return fade((radius - math.sqrt(square)) / (radius - core))


@inline
def _pressed(points: F64, a: int, b: int, x: float, z: float, radius: float, core: float) -> float:
    """The greatest pressure x profile at a place, as the brush moves along a segment that comes within reach.

    The product rises and then falls along the segment, so a ternary search finds it.
    """
    dx, dz = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
    px, pz, length = x - points[a, 0], z - points[a, 1], dx * dx + dz * dz
    if length == 0:
        return 1.0
    foot = (px * dx + pz * dz) / length
    across = px * px + pz * pz - foot * foot * length
    half = math.sqrt(max(radius * radius - across, 0.0) / length)
    low, high = min(max(foot - half, 0.0), 1.0), min(max(foot + half, 0.0), 1.0)

    def at(t: float) -> float:
        pressure = points[a, 2] + t * (points[b, 2] - points[a, 2])
        return float(pressure * _edge(across + (t - foot) * (t - foot) * length, radius, core))

    best = max(at(low), at(high))
    for _ in range(0 if radius == core else 12):
        third = (high - low) / 3
        early, late = at(low + third), at(high - third)
        low, high, best = (
            (low + third, high, max(best, late)) if early < late else (low, high - third, max(best, early))
        )
    return best


@inline
def _crosses(points: F64, a: int, b: int, x: float, z: float) -> bool:
    """Whether an edge crosses the ray that runs east from a place."""
    if (
        points[a, 1] > points[b, 1]
    ):  # The same sums in both directions, so that neighbours share an edge exactly.
        a, b = b, a
    if not points[a, 1] <= z < points[b, 1]:
        return False
    rise = (z - points[a, 1]) * (points[b, 0] - points[a, 0])
    return bool((x - points[a, 0]) * (points[b, 1] - points[a, 1]) < rise)


@kernel
def cover(region: Region, chunks: I32, bounds: I64, x: F32, z: F32, out: F64) -> None:
    """Raise `out` to the region's coverage. The places from `bounds[c]` to `bounds[c + 1]` lie in chunk c."""
    points, radius, strength, field = region.points, region.radius, region.strength, region.field
    core = radius * region.hardness
    last = len(points) - 1
    inside = np.zeros(len(x) if region.shape == POLYGON else 0, np.bool_)
    for c in range(len(chunks)):
        west, north = chunks[c, 0] * CHUNK, chunks[c, 1] * CHUNK
        places = range(bounds[c], bounds[c + 1])
        if region.shape == STROKE:
            for a in range(max(last, 1)):
                b = min(a + 1, last)
                reach = radius + 0.71 * CHUNK
                if _nearest(points, a, b, west + CHUNK / 2, north + CHUNK / 2)[0] > reach * reach:
                    continue
                hardest = strength * max(points[a, 2], points[b, 2])
                for n in places:
                    px, pz = np.float64(x[n]), np.float64(z[n])
                    square = _nearest(points, a, b, px, pz)[0]
                    if square > radius * radius:
                        continue
                    most = hardest * _edge(square, radius, core)
                    if most > out[n] and points[a, 2] != points[b, 2]:
                        most = min(most, strength * _pressed(points, a, b, px, pz, radius, core))
                    out[n] = max(out[n], most)
        elif region.shape == POLYGON:
            for a in range(last + 1):
                b = a + 1 if a < last else 0
                if (
                    max(points[a, 1], points[b, 1]) >= north
                    and min(points[a, 1], points[b, 1]) <= north + CHUNK
                ):
                    for n in places:
                        inside[n] ^= _crosses(points, a, b, np.float64(x[n]), np.float64(z[n]))
            for n in places:
                out[n] = max(out[n], strength * inside[n])
        elif region.shape == PATCH:
            steps = len(field) - 1
            for n in places:
                u = ((x[n] - points[0, 0]) / radius + 1.0) * 0.5 * steps
                v = ((z[n] - points[0, 1]) / radius + 1.0) * 0.5 * steps
                if 0 <= u < steps and 0 <= v < steps:
                    out[n] = max(out[n], strength * blend(field, u, v))
        else:
            for n in places:
                out[n] = max(out[n], strength)


@inline
def blend(grid: F64, u: float, v: float) -> float:
    """A grid's value between its samples, at column u and row v, which must lie within it."""
    i, j = int(u), int(v)
    i1, j1 = min(i + 1, grid.shape[1] - 1), min(j + 1, grid.shape[0] - 1)
    upper = grid[j, i] + (np.float64(grid[j, i1]) - grid[j, i]) * (u - i)
    lower = grid[j1, i] + (np.float64(grid[j1, i1]) - grid[j1, i]) * (u - i)
    return float(upper + (lower - upper) * (v - j))


@inline
def _may_touch(shape: int, points: F64, radius: float, x: float, z: float, side: float) -> bool:
    """False only if no place in the square of this side around (x, z) is covered."""
    if shape in (EVERYWHERE, PATCH):
        return True
    reach, last, inside = radius + 0.71 * side, len(points) - 1, False
    for a in range(last + 1):
        b = a + 1 if a < last else (0 if shape == POLYGON else a)
        if _nearest(points, a, b, x, z)[0] <= reach * reach:
            return True
        inside ^= shape == POLYGON and _crosses(points, a, b, x, z)
    return inside


@kernel
def tiles(region: Region, width: float, depth: float, margin: float, most_cells: int) -> tuple[I32, I32, int]:
    """The chunks of a terrain that lie within `margin` of a region, row by row.

    Returns them, a bit for each of their 16 cells that does, and the number of such cells. The
    search stops as soon as that number passes `most_cells`.
    """
    points, reach = region.points, region.radius + margin
    west, east, north, south = np.inf, -np.inf, np.inf, -np.inf
    for n in range(len(points)):
        west, east = min(west, points[n, 0] - reach), max(east, points[n, 0] + reach)
        north, south = min(north, points[n, 1] - reach), max(south, points[n, 1] + reach)
    west, east = max(west, -width / 2), min(east, width / 2)
    north, south = max(north, -depth / 2), min(south, depth / 2)
    columns, rows = range(chunk_of(west), chunk_of(east) + 1), range(chunk_of(north), chunk_of(south) + 1)
    room = min(len(columns) * len(rows), most_cells + 1)
    chunks, cells = np.empty((room, 2), np.int32), np.empty(room, np.int32)
    found = total = 0
    for j in rows:
        for i in columns:
            if total > most_cells:
                return chunks[:0], cells[:0], total
            if not _may_touch(region.shape, points, reach, (i + 0.5) * CHUNK, (j + 0.5) * CHUNK, CHUNK):
                continue
            bits = 0
            for cell in range(16):
                x, z = i * CHUNK + (cell & 3) * CELL, j * CHUNK + (cell >> 2) * CELL
                if x > east or x + CELL < west or z > south or z + CELL < north:
                    continue
                if _may_touch(region.shape, points, reach, x + CELL / 2, z + CELL / 2, CELL):
                    bits |= 1 << cell
                    total += 1
            if bits:
                chunks[found, 0], chunks[found, 1], cells[found] = i, j, bits
                found += 1
    return chunks[:found], cells[:found], total


def coverage(region: Region, chunks: I32, bounds: I64, x: F32, z: F32) -> F64:
    """The region's coverage of places that are grouped by chunk, from 0 to 1."""
    out = np.zeros(len(x))
    cover(region, chunks, bounds, x, z, out)
    return out


def touched(region: Region, size: tuple[float, float], margin: float = 0) -> I32:
    """(k, 2) The chunks of a terrain of this size that lie within `margin` of a region."""
    return tiles(region, size[0], size[1], float(margin), 1 << 40)[0]
