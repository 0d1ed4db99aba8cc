"""Smooth noise from the random streams, in arithmetic that is the same on every processor.

Changing anything here changes saved worlds.
"""

import math

from scatter_studio.jit import inline
from scatter_studio.streams import draw, start, uniform

_ROW = (
    0x9E3779B1  # Near 2^32 over the golden ratio, so that the lattice repeats only after some 50,000 units.
)


@inline
def _state(key: int, i: int, j: int) -> int:
    """The stream's state at a point of the lattice."""
    return start(key, (i << 32) ^ (j & 0xFFFFFFFF))


@inline
def _ease(t: float) -> float:
    """Perlin's quintic, which leaves no crease in the slope at the lattice lines."""
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0)


@inline
def _blend(a: float, b: float, c: float, d: float, u: float, v: float) -> float:
    across = _ease(u)
    north, south = a + (b - a) * across, c + (d - c) * across
    return north + (south - north) * _ease(v)


@inline
def value_noise(key: int, x: float, z: float) -> float:
    """Smooth noise from 0 to 1, with one feature to a unit. `key` comes from `stream_key`."""
    i, j = math.floor(x), math.floor(z)
    # The lattice is one stream, read row by row, which spares the brush a hash for each corner.
    state, k = key & 0xFFFFFFFF, (i + j * _ROW) & 0xFFFFFFFF
    a, b, c, d = (
        uniform(state, k),
        uniform(state, k + 1),
        uniform(state, k + _ROW),
        uniform(state, k + _ROW + 1),
    )
    return _blend(a, b, c, d, x - i, z - j)


@inline
def _ramp(key: int, i: int, j: int, u: float, v: float) -> float:
    """A random plane near a point of the lattice. Its offset hides the zeros that the lattice would show."""
    bits = draw(_state(key, i, j), 0)
    return (
        ((bits & 1023) - 511.5) * u + ((bits >> 10 & 1023) - 511.5) * v + ((bits >> 22) - 511.5) * 0.3
    ) / 320.0


@inline
def gradient_noise(key: int, x: float, z: float, columns: int, rows: int) -> float:
    """Smooth noise from about -1 to 1 that repeats after `columns` units of x and `rows` units of z."""
    i, j = math.floor(x), math.floor(z)
    u, v = x - i, z - j
    west, north = i % columns, j % rows
    east, south = west + 1 if west + 1 < columns else 0, north + 1 if north + 1 < rows else 0
    a, b = _ramp(key, west, north, u, v), _ramp(key, east, north, u - 1.0, v)
    c, d = _ramp(key, west, south, u, v - 1.0), _ramp(key, east, south, u - 1.0, v - 1.0)
    return _blend(a, b, c, d, u, v)
