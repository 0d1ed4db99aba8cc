"""Fractal noise over whole grids: what the demo and the generators shape their land from.

Only +, -, *, / and square roots are used, so the results are the same on every processor.
"""

from dataclasses import dataclass

import numpy as np

from scatter_studio.arrays import F64
from scatter_studio.jit import in_parallel, kernel
from scatter_studio.noise import gradient_noise
from scatter_studio.streams import Seed, stream_key


@kernel
def _noise_rows(key: int, u: F64, v: F64, columns: int, rows: int, out: F64, first: int, last: int) -> None:
    # The shift keeps the octaves' lattices from lining up.
    shift_u, shift_v = (key & 255) / 256.0, (key >> 8 & 255) / 256.0
    for j in range(first, last):
        for i in range(out.shape[1]):
            out[j, i] = gradient_noise(
                key, u[j, i] * columns + shift_u, v[j, i] * rows + shift_v, columns, rows
            )


def smoothstep(start: float, end: float, values: F64) -> F64:
    """0 at `start`, easing to 1 at `end`, which may be the smaller."""
    t = np.clip((values - start) / (end - start), 0.0, 1.0)
    return t * t * (3.0 - 2.0 * t)


@dataclass(frozen=True)
class Field:
    """A grid of places at which to read noise. All noise repeats when u or v has moved by 1."""

    seed: tuple[Seed, ...]
    u: F64
    """0 at the west edge, 1 at the east edge."""
    v: F64
    """0 at the north edge, 1 at the south edge."""
    aspect: tuple[float, float] = (1.0, 1.0)
    """Width and depth as shares of the longer, so that features stay round."""

    def noise(self, name: str, features: int) -> F64:
        """One octave, from about -1 to 1, with this many features along the longer side."""
        key, out = stream_key(*self.seed, name, features), np.empty(self.u.shape)
        columns, rows = (max(1, round(features * share)) for share in self.aspect)
        in_parallel(lambda a, b: _noise_rows(key, self.u, self.v, columns, rows, out, a, b), len(out), 128)
        return out

    def fractal(self, name: str, features: int, octaves: int, gain: float = 0.5) -> F64:
        """Octaves that double in frequency and fade by `gain`: from about -1 to 1."""
        total, weight = self.noise(name, features), 1.0
        for octave in range(1, octaves):
            weight *= gain
            total += weight * self.noise(name, features << octave)
        return total

    def ridged(self, name: str, features: int, octaves: int) -> F64:
        """Musgrave's ridged multifractal, from 0 to about 1: sharp crests, and smooth valleys between."""
        total, carried, weight = np.zeros(self.u.shape), np.ones(self.u.shape), 0.55
        for octave in range(octaves):
            crest = np.maximum(1.0 - np.abs(self.noise(name, features << octave)), 0.0)
            crest *= crest * carried
            total += weight * crest
            carried, weight = np.minimum(1.6 * crest, 1.0), weight * 0.48
        return total

    def warped(self, name: str, features: int, reach: float, octaves: int = 3) -> Field:
        """The same grid pushed about by noise, by up to `reach` of the longer side, so that no line is straight."""
        u = self.u + reach / self.aspect[0] * self.fractal(f"{name} u", features, octaves)
        v = self.v + reach / self.aspect[1] * self.fractal(f"{name} v", features, octaves)
        return Field(self.seed, u, v, self.aspect)

    def read(self, grid: F64, wrap: bool) -> F64:
        """A grid's values at these places. Past its edges it is mirrored, or with `wrap` repeated."""
        margin = 16
        padded = np.pad(grid, margin, "wrap" if wrap else "reflect")
        x, z = self.u * (grid.shape[1] - (not wrap)) + margin, self.v * (grid.shape[0] - (not wrap)) + margin
        i, j = x.astype(np.int64), z.astype(np.int64)
        north = padded[j, i] + (padded[j, i + 1] - padded[j, i]) * (x - i)
        south = padded[j + 1, i] + (padded[j + 1, i + 1] - padded[j + 1, i]) * (x - i)
        return np.asarray(north + (south - north) * (z - j))
