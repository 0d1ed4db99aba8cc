"""The terrain as a quadtree of tiles, each 32 cells a side, every level with cells twice as large.

A tile is split until it lies within a given number of pixels of the true ground. Plain numpy, so that the
ground is on the screen before any kernel has compiled.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from scatter_studio.arrays import F32, F64, I64, U32, Array

if TYPE_CHECKING:
    from scatter_studio.terrain import Terrain

CELLS = 32
MOST_VERTICES = (CELLS + 3) ** 2
MOST_INDICES = (CELLS + 2) ** 2 * 6
MOST_TILES = 1000  # In one view.
VERTEX = np.dtype([("position", "f4", 3), ("normal", "i1", 3), ("kind", "i1")])
SURFACE, SKIRT, WALL = 0, 1, 2  # Skirts hang from a tile's edges to hide cracks; walls, from the world's.

type Tile = tuple[int, int, int]
"""Level (0 is the finest), row and column."""


@dataclass(frozen=True)
class Level:
    """(rows, columns) of tiles, in metres. `low` and `high` are NaN for a tile that is all hole."""

    low: F32
    high: F32
    error: F32


@dataclass(frozen=True)
class Choice:
    tiles: list[Tile]
    """Nearest first."""
    worst: float
    """The largest error among them, divided by its distance."""
    complete: bool
    """False when some were left coarse because too many were new."""


def _shapes(terrain: Terrain) -> list[tuple[int, int]]:
    rows, columns = terrain.heights.shape
    shapes = [(-(-(rows - 1) // CELLS), -(-(columns - 1) // CELLS))]
    while max(shapes[-1]) > 1:
        shapes.append((-(-shapes[-1][0] // 2), -(-shapes[-1][1] // 2)))
    return shapes


def _samples(start: int, stop: int, step: int, count: int) -> I64:
    """Every `step`th index from `start` to `stop`, ending on the terrain's edge if that comes first."""
    stop = min(stop, count - 1)
    return np.minimum(np.arange(start, stop + step, step), stop)


def guess(terrain: Terrain) -> list[Level]:
    """Levels to go on with until `survey` has finished."""
    low, high = terrain.height_range
    return [
        Level(
            *(
                np.full(shape, value, np.float32)
                for value in (low, high, min(terrain.spacing) * (2**n - 1) / 8)
            )
        )
        for n, shape in enumerate(_shapes(terrain))
    ]


def survey(terrain: Terrain) -> list[Level]:
    """Each tile's range of heights, and a bound on how far it lies from the true ground."""
    heights, levels = terrain.heights, list[Level]()
    for n, shape in enumerate(_shapes(terrain)):
        if n == 0:
            strips = [heights[row * CELLS : (row + 1) * CELLS + 1] for row in range(shape[0])]
            low, high = (
                np.array([_by_tile(f, strip, CELLS) for strip in strips]) for f in (np.fmin, np.fmax)
            )
            error = np.zeros(shape, np.float32)
        else:
            finer = levels[-1]
            low, high = _halved(np.fmin, finer.low), _halved(np.fmax, finer.high)
            added = [_by_tile(np.fmax, _loss(terrain, n, row), 2 * CELLS) for row in range(shape[0])]
            error = _halved(np.fmax, finer.error) + np.nan_to_num(added)
        levels.append(Level(low, high, error))
    return levels


def _by_tile(combine: np.ufunc, strip: Array, side: int) -> Array:
    """Reduce a row of tiles, which share their edges, to one value each."""
    line = combine.reduce(strip, axis=0)
    starts = np.arange(0, len(line) - 1, side)
    return np.asarray(combine(combine.reduceat(line, starts), line[np.minimum(starts + side, len(line) - 1)]))


def _halved(combine: np.ufunc, values: F32) -> F32:
    for axis in 0, 1:
        values = combine.reduceat(values, np.arange(0, values.shape[axis], 2), axis=axis)
    return values


def _loss(terrain: Terrain, level: int, row: int) -> F32:
    """How far each sample of the next finer level lies from a row of this level's tiles."""
    step, (rows, columns) = 2**level, terrain.heights.shape
    down = _samples(row * CELLS * step, (row + 1) * CELLS * step, step // 2, rows)
    across = _samples(0, columns, step // 2, columns)
    fine = terrain.heights[down].take(across, axis=1)

    def between(samples: I64) -> tuple[I64, I64, F32]:
        before = np.arange(len(samples)) & ~1
        after = np.minimum((np.arange(len(samples)) + 1) & ~1, len(samples) - 1)
        share = (samples - samples[before]) / np.maximum(samples[after] - samples[before], 1)
        return before, after, share.astype(np.float32)

    (north, south, v), (west, east, u) = between(down), between(across)
    v = v[:, None]
    to_west, to_east = fine.take(west, axis=1), fine.take(east, axis=1)
    nw, ne, sw, se = to_west[north], to_east[north], to_west[south], to_east[south]
    coarse = np.where(
        u + v <= 1, nw + (ne - nw) * u + (sw - nw) * v, se + (sw - se) * (1 - u) + (ne - se) * (1 - v)
    )
    loss: F32 = np.abs(coarse - fine)
    loss[np.isnan(coarse) != np.isnan(fine)] = min(terrain.spacing) * step / 4  # The rim of a hole moves.
    return loss


def choose(
    terrain: Terrain,
    levels: list[Level],
    eye: F64,
    planes: F64,
    tolerance: float,
    built: Container[Tile],
    most_new: int,
) -> Choice:
    """The tiles in view whose error is within `tolerance` of their distance, with about `most_new` unbuilt."""
    half = np.divide(terrain.size, 2)
    floor = base_height(terrain)
    chosen: list[tuple[float, Tile]] = []
    worst, complete = 0.0, True
    places = np.zeros((1, 2), np.int64)
    for n in reversed(range(len(levels))):
        level = levels[n]
        places = places[(places < level.low.shape).all(axis=1)]
        at = places[:, 0], places[:, 1]
        side = np.multiply(terrain.spacing, CELLS * 2**n)
        low, high = np.empty((2, len(places), 3))
        low[:, ::2] = places[:, ::-1] * side - half
        high[:, ::2] = np.minimum(low[:, ::2] + side, half)
        low[:, 1], high[:, 1] = level.low[at], level.high[at]
        distance = np.linalg.norm(np.maximum(np.maximum(low - eye, eye - high), 0), axis=1) + 1e-6
        low[((places == 0) | (places + 1 == level.low.shape)).any(axis=1), 1] = floor
        inside = (low + high) @ planes[:, :3].T + (high - low) @ np.abs(planes[:, :3].T) + 2 * planes[:, 3]
        seen = np.flatnonzero((inside >= 0).all(axis=1))
        errors = level.error[at] / distance
        seen = seen[np.argsort(-errors[seen], kind="stable")]
        children: list[tuple[int, int]] = []
        waiting = len(seen)
        for (row, column), error, away in zip(
            places[seen].tolist(), errors[seen].tolist(), distance[seen].tolist(), strict=True
        ):
            waiting -= 1
            if error > tolerance and len(chosen) + len(children) + waiting + 4 <= MOST_TILES:
                four = [(2 * row + a, 2 * column + b) for a in (0, 1) for b in (0, 1)]
                begun = any((n - 1, *child) in built for child in four)
                if begun or most_new > 0:
                    most_new -= 0 if begun else 4
                    children += four
                    continue
                complete = False
            chosen.append((away, (n, row, column)))
            worst = max(worst, error)
        if not children:
            break
        places = np.array(children)
    return Choice([tile for _, tile in sorted(chosen)], worst, complete)


def base_height(terrain: Terrain) -> float:
    """Where the walls around the world end."""
    return terrain.height_range[0] - 0.02 * max(terrain.size)


def build(terrain: Terrain, tile: Tile) -> tuple[Array, U32]:
    """A tile's `VERTEX`es and (m, 3) triangles, split from north-east to south-west and none touching a hole."""
    level, row, column = tile
    step, heights = 2**level, terrain.heights
    (rows, columns), (cell_x, cell_z) = heights.shape, terrain.spacing
    down = _samples(row * CELLS * step, (row + 1) * CELLS * step, step, rows)
    across = _samples(column * CELLS * step, (column + 1) * CELLS * step, step, columns)
    # One more sample all round gives the slopes; that ring then becomes the skirt.
    wide_down = np.concatenate([[max(down[0] - step, 0)], down, [min(down[-1] + step, rows - 1)]])
    wide_across = np.concatenate([[max(across[0] - step, 0)], across, [min(across[-1] + step, columns - 1)]])
    wide = heights[wide_down[:, None], wide_across]
    inner = np.empty((len(down), len(across)), VERTEX)
    position = inner["position"]
    position[..., 0] = across * cell_x - terrain.size[0] / 2
    position[..., 1] = wide[1:-1, 1:-1]
    position[..., 2] = (down * cell_z - terrain.size[1] / 2)[:, None]
    rise_x = (wide[1:-1, 2:] - wide[1:-1, :-2]) / ((wide_across[2:] - wide_across[:-2]) * cell_x)
    rise_z = (wide[2:, 1:-1] - wide[:-2, 1:-1]) / ((wide_down[2:] - wide_down[:-2]) * cell_z)[:, None]
    inner["normal"] = np.rint(normals(rise_x, rise_z) * 127)
    inner["kind"] = SURFACE

    ring_down, ring_across = (np.arange(-1, n + 1).clip(0, n - 1) for n in inner.shape)
    vertices = inner.view("V16")[ring_down[:, None], ring_across].view(VERTEX)
    kind = vertices["kind"]
    kind[0], kind[-1] = SKIRT if row else WALL, SKIRT if down[-1] < rows - 1 else WALL
    kind[1:-1, 0], kind[1:-1, -1] = SKIRT if column else WALL, SKIRT if across[-1] < columns - 1 else WALL

    width = vertices.shape[1]
    corners = np.arange(vertices.size, dtype=np.uint32).reshape(vertices.shape)[:-1, :-1, None, None]
    triangles = (corners + np.array([(0, width, 1), (1, width, width + 1)], np.uint32)).reshape(-1, 3)
    vertices = vertices.reshape(-1)
    if (holes := np.isnan(vertices["position"][:, 1])).any():
        triangles = triangles[~holes[triangles].any(axis=1)]
        vertices["position"][holes, 1] = 0
    return vertices, triangles


def normals(rise_x: Array, rise_z: Array) -> Array:
    """(..., 3) upward unit normals. A rise that is unknown, beside a hole, counts as none."""
    found = np.stack([-rise_x, np.ones_like(rise_x), -rise_z], axis=-1)
    found[np.isnan(found)] = 0
    return np.asarray(found / np.sqrt(np.square(found).sum(axis=-1, keepdims=True)))
