"""A short-lived grid of discs over part of one tile, which answers "is this place inside any of them?".

Each disc is listed in every grid cell that it overlaps, so a question reads one cell, whether the
discs are 0.1 m or 30 m across. The grid's pitch affects only speed, never an answer.
"""

import math

import numpy as np

from scatter_studio.arrays import F64, I32, Array
from scatter_studio.jit import inline, kernel
from scatter_studio.scatter.lattice import chunk_of
from scatter_studio.scatter.store import Index, newest_run

DISC = np.dtype([("x", np.float32), ("z", np.float32), ("kind", np.int32), ("next", np.int32)], align=True)
"""An entry in a cell's list. Entry 0 ends every list."""
SIDE = 256
"""The most cells to a side."""

type Grid = tuple[float, float, float, float, float, int]
"""West, north, east, south, cells to a metre, and cells to a side."""


@inline
def make_grid(
    heads: I32, west: float, north: float, east: float, south: float, radius: float, places: int
) -> Grid:
    """An empty grid over a box, for so many questions about discs that mostly have this radius."""
    span = max(east - west, south - north, 1e-3)
    pitch = max(1.001 * radius, span / math.sqrt(places), span / (SIDE - 1))
    side = int(span / pitch) + 1
    for n in range(side * side):
        heads[n] = 0
    return west, north, east, south, 1 / pitch, side


@inline
def with_room(discs: Array, used: int, more: int) -> Array:
    if used + more <= len(discs):
        return discs
    larger = np.empty(2 * (used + more), DISC)
    for n in range(used):
        larger[n] = discs[n]
    return larger


@inline
def most_entries(grid: Grid, radius: float) -> int:
    """How many cells a disc can overlap."""
    across = min(int(2.0002 * radius * grid[4]) + 2, grid[5])
    return across * across


@inline
def insert(
    grid: Grid, heads: I32, discs: Array, used: int, x: float, z: float, kind: int, radius: float
) -> int:
    """List a disc, for which there must be room. Returns the new number of entries."""
    west, north, east, south, per_metre, side = grid
    radius *= 1.0001  # Rounding must never leave out a cell.
    if x + radius < west or x - radius > east or z + radius < north or z - radius > south:
        return used
    first_column = max(int((x - radius - west) * per_metre), 0)
    stop_column = min(int((x + radius - west) * per_metre) + 1, side)
    for row in range(
        max(int((z - radius - north) * per_metre), 0), min(int((z + radius - north) * per_metre) + 1, side)
    ):
        for column in range(first_column, stop_column):
            cell, disc = np.uint64(row * side + column), discs[np.uint64(used)]
            disc.x, disc.z, disc.kind, disc.next = x, z, kind, heads[cell]
            heads[cell] = used
            used += 1
    return used


@inline
def inside_any(grid: Grid, heads: I32, discs: Array, x: float, z: float, squares: F64, row: int) -> bool:
    """Whether a place in the box is nearer to some disc's centre than the root of `squares[row, its kind]`."""
    west, north, _, _, per_metre, side = grid
    column, line = min(int((x - west) * per_metre), side - 1), min(int((z - north) * per_metre), side - 1)
    entry = heads[np.uint64(line * side + column)]
    while entry:
        disc = discs[np.uint64(entry)]
        dx, dz = np.float64(disc.x) - x, np.float64(disc.z) - z
        if dx * dx + dz * dz < squares[np.uint64(row), np.uint64(disc.kind)]:
            return True
        entry = disc.next
    return False


@kernel
def insert_stored(
    index: Index, stop_run: int, without: int, radii: F64, grid: Grid, heads: I32, discs: Array
) -> tuple[Array, int]:
    """Start a grid with a disc of `radii[its kind]` for each stored prop in reach, and return the entries."""
    records, runs, chunk_heads = index
    west, north, east, south = grid[:4]
    reach, used = 0.0, 1
    for radius in radii:
        reach = max(reach, radius)
    for j in range(chunk_of(north - reach), chunk_of(south + reach) + 1):
        for i in range(chunk_of(west - reach), chunk_of(east + reach) + 1):
            number = newest_run(chunk_heads, i, j)
            while number:
                run = runs[number]
                radius = radii[run.kind]
                if radius and number < stop_run and in_reach(grid, i, j, radius):
                    discs = with_room(discs, used, run.length * most_entries(grid, radius))
                    for row in range(np.uint64(run.start), np.uint64(run.start + run.length)):
                        record = records[row]
                        if not record.state & without:
                            used = insert(grid, heads, discs, used, record.x, record.z, run.kind, radius)
                number = run.older
    return discs, used


@inline
def in_reach(grid: Grid, i: int, j: int, radius: float) -> bool:
    """Whether a disc of this radius in chunk (i, j) can overlap the grid."""
    across = chunk_of(grid[0] - radius) <= i <= chunk_of(grid[2] + radius)
    return across and chunk_of(grid[1] - radius) <= j <= chunk_of(grid[3] + radius)
