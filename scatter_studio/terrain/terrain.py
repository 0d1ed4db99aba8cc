"""The terrain: an immutable grid of heights, and every question that can be asked of it."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scatter_studio.arrays import F32, F64, U8, Array
from scatter_studio.errors import ScatterError
from scatter_studio.files import PathLike, validate
from scatter_studio.jit import in_parallel
from scatter_studio.terrain import biomes, demo, generators, heightfield, maps, raymarch
from scatter_studio.terrain.heightmaps import load_heightmap
from scatter_studio.terrain.limits import MAX_HEIGHT, check_shape
from scatter_studio.terrain.source import ByteOrder, Encoding, Kind, RawType, TerrainSource

type Pair = tuple[float, float]

_RAYS_TO_A_TASK = 2048


def _numbers(name: str, values: ArrayLike, dtype: type = np.float64) -> Array:
    """A fresh C-ordered copy, so that kernels meet one type of array only."""
    try:
        return np.array(values, dtype, order="C")
    except (TypeError, ValueError) as error:
        raise ScatterError(f"{name}: should be an array of numbers ({error}).") from error


def _together(names: str, first: Array, second: Array) -> tuple[Array, Array]:
    if first.shape == second.shape:
        return first, second
    try:
        first, second = np.broadcast_arrays(first, second)
    except ValueError as error:
        raise ScatterError(
            f"{names}: have shapes {first.shape} and {second.shape}. Give as many of each."
        ) from error
    return first.copy(), second.copy()


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Terrain:
    """Heights on a regular grid, centred on the origin. Row 0 is north (-Z) and column 0 is west (-X).

    `heights` is (rows, columns) in metres and is copied; NaN makes a hole. `size` is (width, depth) in metres
    between the outer samples, by default 1 m to a cell.
    """

    heights: F32
    """(rows, columns), read-only."""
    size: Pair
    water_level: float | None
    height_range: Pair
    """The lowest and the highest sample, holes left out."""
    source: TerrainSource | None
    """How to open this terrain again. None if it was made from an array."""

    def __init__(
        self, heights: ArrayLike, size: Pair | None = None, water_level: float | None = None
    ) -> None:
        settings = validate(TerrainSource, {"size": size, "water_level": water_level}, "Terrain")
        if isinstance(heights, np.ndarray) and heights.ndim == 2:
            check_shape("Terrain heights", *heights.shape)
        with np.errstate(over="ignore"):
            grid = _numbers("Terrain heights", heights, np.float32)
        if grid.ndim != 2:
            raise ScatterError(f"Terrain heights: have the shape {grid.shape}. Give (rows, columns).")
        if isinstance(heights, np.ma.MaskedArray):
            grid[np.ma.getmaskarray(heights)] = np.nan
        self._adopt("Terrain heights", grid, settings.size, settings.water_level, None)

    def _adopt(
        self,
        name: str,
        heights: F32,
        size: Pair | None,
        water_level: float | None,
        source: TerrainSource | None,
    ) -> None:
        """Take over an array that nobody else holds."""
        rows, columns = heights.shape
        check_shape(name, rows, columns)
        low, high = float(np.fmin.reduce(heights, axis=None)), float(np.fmax.reduce(heights, axis=None))
        if math.isnan(low):
            raise ScatterError(f"{name}: every sample is a hole (NaN or nodata). Use an area that has data.")
        if max(-low, high) > MAX_HEIGHT:
            row, column = np.unravel_index(np.nanargmax(np.abs(heights)), heights.shape)
            raise ScatterError(
                f"{name}: row {row}, column {column} is {heights[row, column]:g} m, and the limit is "
                f"{MAX_HEIGHT:,.0f} m either way. Check the units, and mark holes as NaN or nodata."
            )
        heights.flags.writeable = False
        vars(self).update(
            heights=heights,
            size=size or (columns - 1.0, rows - 1.0),
            water_level=water_level,
            height_range=(low + 0.0, high + 0.0),  # The sum turns -0 into 0.
            source=source,
        )

    @staticmethod
    def from_source(source: TerrainSource, folder: Path) -> Terrain:
        """See `TerrainSource.open`."""
        size, water_level = source.size, source.water_level
        if source.file:
            path = folder / source.file  # A link keeps its own name, whose suffix says how to read it.
            heights, source = load_heightmap(path.parent.resolve() / path.name, source)
            size = source.size
        elif source.generate:
            source = generators.with_defaults(source)
            heights, size, water_level = generators.generate(source), source.size, source.water_level
        else:
            heights, size = demo.heights().copy(), size or (demo.SIZE, demo.SIZE)
            water_level = demo.WATER_LEVEL if water_level is None else water_level
            if source.height_range:
                generators.stretch(heights, *source.height_range)
        if source.flip_x or source.flip_z:
            heights = heights[:: -1 if source.flip_z else 1, :: -1 if source.flip_x else 1].copy()
        terrain = Terrain.__new__(Terrain)
        terrain._adopt(source.file or "Terrain", heights, size, water_level, source)
        return terrain

    @staticmethod
    @cache
    def demo() -> Terrain:
        """The 512 m demo terrain, on which every built-in preset has a home."""
        return TerrainSource().open(Path())

    @staticmethod
    def load(
        path: PathLike,
        size: Pair | None = None,
        height_range: Pair | None = None,
        water_level: float | None = None,
        encoding: Encoding | None = None,
        *,
        flip_x: bool = False,
        flip_z: bool = False,
        nodata: float | None = None,
        raw_size: tuple[int, int] | None = None,
        raw_type: RawType | None = None,
        byte_order: ByteOrder | None = None,
    ) -> Terrain:
        """Read a heightmap. The options are those of `TerrainSource`.

        `height_range` is the metres at an integer image's 0 and full scale, or at a float image's 0 and 1.
        Integer images need it; float images and surveys are in metres without it.
        """
        scale = {"size": size, "height_range": height_range, "water_level": water_level, "encoding": encoding}
        layout = {"raw_size": raw_size, "raw_type": raw_type, "byte_order": byte_order}
        options = {"file": path, "flip_x": flip_x, "flip_z": flip_z, "nodata": nodata, **scale, **layout}
        return validate(TerrainSource, options, str(path)).open(Path())

    @staticmethod
    def generate(
        kind: Kind,
        seed: int | str = 0,
        size: Pair | None = None,
        height_range: Pair | None = None,
        water_level: float | None = None,
        resolution: int | None = None,
        tile: bool = False,
    ) -> Terrain:
        """Make an "island", "hills" or "mountains" from any number or text, the same on every machine.

        By default it is 1,024 m square with 513 samples a side, its heights suit its size, and only an island
        has water. With `tile`, opposite edges meet seamlessly.
        """
        scale = {"size": size, "height_range": height_range, "water_level": water_level}
        options = {"generate": kind, "seed": seed, "resolution": resolution, "tile": tile, **scale}
        return validate(TerrainSource, options, "Terrain.generate").open(Path())

    def __repr__(self) -> str:
        (rows, columns), (width, depth), (low, high) = self.heights.shape, self.size, self.height_range
        return f"<Terrain {columns} x {rows} samples, {width:g} x {depth:g} m, heights {low:g} to {high:g} m>"

    @property
    def file_hash(self) -> str | None:
        """The SHA-256 of the heightmap that was read, if any."""
        return self.source.hash if self.source else None

    @property
    def spacing(self) -> Pair:
        """Metres between samples, along X and Z."""
        rows, columns = self.heights.shape
        return self.size[0] / (columns - 1), self.size[1] / (rows - 1)

    @property
    def altitude_range(self) -> Pair:
        """What 0% and 100% mean in a preset: from the water, or else the lowest point, to the summit."""
        low, high = self.height_range
        return (low if self.water_level is None else min(max(low, self.water_level), high)), high

    def is_covered_by(self, altitude_range: Pair) -> bool:
        """Whether presets that take this range for 0% to 100% reach at least half of the terrain's heights."""
        (low, high), (own_low, own_high) = altitude_range, self.altitude_range
        return min(high, own_high) - max(low, own_low) >= 0.5 * (own_high - own_low)

    @cached_property
    def pyramid(self) -> F32:
        """What `raymarch.march` needs, built on first use."""
        return raymarch.build_pyramid(self.heights)

    def _sample(self, x: ArrayLike, z: ArrayLike) -> F64:
        """(3, ...): the height, and the rise along x and z."""
        xs, zs = _together("x and z", _numbers("x", x), _numbers("z", z))
        out = np.empty((3, xs.size))
        heightfield.sample(self.heights, *self.size, xs.reshape(-1), zs.reshape(-1), out)
        return out.reshape(3, *xs.shape)

    def _levels(self, altitude_range: Pair | None) -> tuple[float, float, float]:
        low, high = altitude_range or self.altitude_range
        return float(low), float(high), -math.inf if self.water_level is None else self.water_level

    def height(self, x: ArrayLike, z: ArrayLike) -> Any:
        """The height in metres, for scalars or arrays. NaN off the terrain and in holes."""
        return self._sample(x, z)[0]

    def slope(self, x: ArrayLike, z: ArrayLike) -> Any:
        """The triangle's rise over run, for scalars or arrays. NaN off the terrain and in holes."""
        _, rise_x, rise_z = self._sample(x, z)
        return np.sqrt(rise_x * rise_x + rise_z * rise_z)

    def normal(self, x: ArrayLike, z: ArrayLike) -> F64:
        """The triangle's upward unit normal, (..., 3). NaN off the terrain and in holes."""
        _, rise_x, rise_z = self._sample(x, z)
        up = 1.0 / np.sqrt(1.0 + rise_x * rise_x + rise_z * rise_z)
        return np.stack([-rise_x * up, up, -rise_z * up], axis=-1)

    def biome(self, x: ArrayLike, z: ArrayLike, altitude_range: Pair | None = None) -> Any:
        """The index in `BIOMES`, for scalars or arrays. -1 off the terrain and in holes."""
        ground = self._sample(x, z)
        out = np.empty(ground.shape[1:], np.int32)
        biomes.classify_all(ground.reshape(3, -1), *self._levels(altitude_range), out.reshape(-1))
        return out[()]

    def raycast(self, origins: ArrayLike, directions: ArrayLike) -> Any:
        """Metres to where each ray first meets the ground, from above or below; inf for a miss.

        Both are (n, 3), or (3,) for one ray or one value shared by all. Directions may have any length.
        """
        starts, ways = _together(
            "origins and directions", _numbers("origins", origins), _numbers("directions", directions)
        )
        if starts.shape[-1:] != (3,):
            raise ScatterError(f"origins and directions: have the shape {starts.shape}. Give (n, 3).")
        shape, starts, ways = starts.shape[:-1], starts.reshape(-1, 3), ways.reshape(-1, 3)
        out, ground = np.empty(len(starts)), (self.heights, self.pyramid, *self.size)
        in_parallel(
            lambda a, b: raymarch.cast(*ground, starts[a:b], ways[a:b], out[a:b]), len(out), _RAYS_TO_A_TASK
        )
        return out.reshape(shape)[()]

    def sunlit(self, direction: ArrayLike, shape: tuple[int, int] | None = None) -> F32:
        """(rows, columns): 1 where a far sun is seen and 0 in shadow. `direction` points towards the sun."""
        towards = _numbers("direction", direction)
        x, y, z = (towards / np.linalg.norm(towards)).tolist()
        out, ground = (
            np.empty(shape or self.heights.shape, np.float32),
            (self.heights, self.pyramid, self.size),
        )
        in_parallel(lambda a, b: maps.light_rows(*ground, (x, y, z), out, a, b), len(out), 32)
        return out

    def colours(self, shape: tuple[int, int] | None = None, altitude_range: Pair | None = None) -> U8:
        """(rows, columns, 3) sRGB biome colours, by default one for each sample."""
        return self._picture(shape or self.heights.shape, altitude_range, shade=False)

    def shaded(self, longest_side: int, altitude_range: Pair | None = None) -> U8:
        """(rows, columns, 3) sRGB: a hill-shaded map with its water, north up and true to shape."""
        columns, rows = (max(1, round(longest_side * side / max(self.size))) for side in self.size)
        return self._picture((rows, columns), altitude_range, shade=True)

    def _picture(self, shape: tuple[int, ...], altitude_range: Pair | None, shade: bool) -> U8:
        out, levels = np.empty((*shape, 3), np.uint8), self._levels(altitude_range)
        in_parallel(
            lambda a, b: maps.paint_rows(self.heights, self.size, levels, shade, out, a, b), len(out), 32
        )
        return out
