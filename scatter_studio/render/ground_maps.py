"""The pictures that shade the ground. Their outer pixels lie on the terrain's edges."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from scatter_studio.arrays import F32, U8
from scatter_studio.render.daylight import Triple
from scatter_studio.render.tiles import normals

if TYPE_CHECKING:
    from scatter_studio.terrain import Terrain

_LARGEST = 2049
_SUNLIT_SIDE = 640
_NOISE_SIDE = 512


def _shape(terrain: Terrain, longest: int) -> tuple[int, int]:
    """Rows and columns, true to the terrain's shape."""
    columns, rows = (max(2, round((longest - 1) * side / max(terrain.size)) + 1) for side in terrain.size)
    return rows, columns


def _blurred(values: F32, radius: int) -> F32:
    """The mean over a square about each pixel."""
    for _ in range(2):
        sums = np.cumsum(np.pad(values, ((radius + 1, radius), (0, 0)), "edge"), axis=0, dtype=np.float64)
        values = ((sums[2 * radius + 1 :] - sums[: -2 * radius - 1]) / (2 * radius + 1)).T.astype(np.float32)
    return values


def relief_stride(terrain: Terrain) -> float:
    """How many cells a pixel of `relief` covers."""
    return max((int(max(terrain.heights.shape)) - 1) / (_LARGEST - 1), 1.0)


def relief(terrain: Terrain) -> U8:
    """(rows, columns, 4): the normal, and the share of the sky that hollows still see."""
    down, across = (
        np.linspace(0, n - 1, min(n, _LARGEST)).round().astype(np.intp) for n in terrain.heights.shape
    )
    heights = terrain.heights[down[:, None], across]
    width, depth = terrain.size
    z = (down * depth / down[-1]).astype(np.float32)
    x = (across * width / across[-1]).astype(np.float32)
    rise_z, rise_x = map(np.asarray, np.gradient(heights, z, x))
    pixels = np.empty((*heights.shape, 4), np.uint8)
    pixels[..., :3] = normals(rise_x, rise_z) * 127.5 + 128
    solid, filled = (~np.isnan(heights)).astype(np.float32), np.nan_to_num(heights)
    hollow = np.zeros_like(filled)
    for radius in 3, 12:
        around = _blurred(filled, radius) / np.maximum(_blurred(solid, radius), 1e-6)
        hollow += (around - filled) * solid / (radius * width / (len(x) - 1))
    pixels[..., 3] = np.clip(1 - 1.2 * hollow, 0.4, 1) * 255
    return pixels


def colours(terrain: Terrain, altitude_range: tuple[float, float]) -> U8:
    """(rows, columns, 3) sRGB biome colours."""
    return terrain.colours(_shape(terrain, min(2 * max(terrain.heights.shape) - 1, _LARGEST)), altitude_range)


def sunlit(terrain: Terrain, direction: Triple) -> U8:
    """(rows, columns, 1): 255 in the sun and 0 in the terrain's own shadow, with soft edges."""
    seen = terrain.sunlit(direction, _shape(terrain, _SUNLIT_SIDE))
    return np.rint(_blurred(seen, 1) * 255).astype(np.uint8)[..., None]


def is_coastal(terrain: Terrain) -> bool:
    """Whether so much of the edge is under water that the sea should go on to the horizon."""
    if terrain.water_level is None:
        return False
    heights = terrain.heights
    edge = np.concatenate([heights[0], heights[-1], heights[:, 0], heights[:, -1]])
    return bool(np.count_nonzero(edge < terrain.water_level) > 0.15 * len(edge))


@cache
def noise() -> list[U8]:
    """Mipmaps of a tiling fractal: a value, its slope along x and along y, and a second, smoother value.

    Each level has one octave fewer than the last, and none near its own pixel size. So the number of octaves
    that a trilinear lookup sees follows the pixel's footprint, and the finest fades in fractionally.
    """
    side = _NOISE_SIDE
    along_y, along_x = np.fft.fftfreq(side, 1 / side)[:, None], np.fft.rfftfreq(side, 1 / side)
    frequency = np.hypot(along_x, along_y)
    frequency[0, 0] = np.inf
    phases = np.exp(2j * np.pi * np.random.default_rng(7).random((2, *frequency.shape)))
    fine = phases[0] * np.exp(-((5 / frequency) ** 2)) / frequency
    slope = 1j * fine / frequency
    spectra = np.array(
        [fine, slope * along_x, slope * along_y, phases[1] * (frequency > 1.5) / frequency**1.7]
    )
    levels: list[U8] = []
    gain = None
    while side:
        rows = np.r_[: (side + 1) // 2, -(side // 2) : 0]
        kept = (spectra * np.exp(-((frequency / (0.3 * side)) ** 4)))[:, rows, : side // 2 + 1]
        # Pixel centres move by half a pixel from one level to the next.
        kept *= np.exp(1j * np.pi * (along_x[: side // 2 + 1] + along_y[rows]) / side)
        values = np.fft.irfft2(kept, (side, side), norm="forward")
        gain = 42 / values.std(axis=(1, 2), keepdims=True) if gain is None else gain
        levels.append(np.clip(values * gain + 128, 0, 255).astype(np.uint8).transpose(1, 2, 0).copy())
        side //= 2
    return levels
