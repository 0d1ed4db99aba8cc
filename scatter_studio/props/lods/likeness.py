"""Judges a coarser version of a part by drawing both from several sides."""

from dataclasses import dataclass, replace

import numpy as np

from scatter_studio.arrays import F32, U32
from scatter_studio.props import raster
from scatter_studio.props.model import Part

# Props are mostly seen from the side or from a little above. No two of these are opposite, nor on an axis.
_DIRECTIONS = [
    (np.cos(pitch) * np.sin(yaw), np.sin(pitch), np.cos(pitch) * np.cos(yaw))
    for yaw, pitch in np.radians([(10, 3), (235, 12), (100, 6), (325, 20), (165, 40), (60, 75)])
]
_CELLS, _SAMPLES = 16, 6  # Pictures are compared in coarse cells, as from a distance.
_GROWTH = (0.9, 3.0)


@dataclass(frozen=True)
class Trial:
    """A version of a part, and how far it is from the original."""

    triangles: U32
    growth: float
    coverage_error: float
    """The greatest share of coverage that any side gains or loses."""
    difference: float
    """In outline, colour and shading: 0 for the same picture, about 1 for none."""


class Judge:
    """Holds pictures of the original."""

    def __init__(self, part: Part, lod: int) -> None:
        self._part = part
        points = part.positions[part.lods[lod].ravel()]
        centre = (points.min(axis=0).astype(np.float64) + points.max(axis=0)) / 2
        extent = 2.3 * float(np.linalg.norm(points - centre, axis=1).max()) or 1.0
        self._cameras = raster.cameras_for(_DIRECTIONS, centre, extent, (_CELLS * _SAMPLES,) * 2)
        self._original = self._pictures(part.lods[lod], 1.0)
        self._coverage = self._original[..., 0].sum(axis=(1, 2))
        # A side from which there is next to nothing to see cannot be far wrong.
        self._scale = np.maximum(self._coverage, 0.25 * self._coverage.max() + 1 / _SAMPLES**2)
        self._brightness = float(self._original[..., 1:4].sum()) + 1e-3 * float(self._scale.sum())

    def trial(self, triangles: U32) -> Trial:
        """Grow a version until it covers as much as the original, and compare the two."""
        growth, slope = 1.0, 1.0
        pictures = self._pictures(triangles, growth)
        error = self._errors(pictures).mean()
        for _ in range(3):
            # Coverage is close to a power of the growth, so this is the secant method on their logarithms.
            better = float(np.float32(np.clip(growth * max(1 + error, 0.01) ** (-1 / slope), *_GROWTH)))
            if abs(error) < 0.015 or abs(better - growth) < 0.005:
                break
            grown = self._pictures(triangles, better)
            after = self._errors(grown).mean()
            if abs(after) >= abs(error) and after * error > 0:
                break
            slope = max(np.log(max(1 + after, 0.01) / max(1 + error, 0.01)) / np.log(better / growth), 0.1)
            growth, pictures, error = better, grown, after
        change = np.abs(pictures - self._original).sum(axis=(0, 1, 2))
        outline, shading = change[0] / self._scale.sum(), change[4:7].sum() / self._scale.sum() / 3
        difference = 0.4 * outline + 0.4 * change[1:4].sum() / self._brightness + 0.2 * shading
        # From afar a meadow is its mean colour, so losing the petals is worse than moving them.
        drift = (pictures - self._original)[..., 1:4].sum(axis=(0, 1, 2))
        difference += np.abs(drift).sum() / self._brightness
        return Trial(triangles, growth, float(np.abs(self._errors(pictures)).max()), float(difference))

    def _errors(self, pictures: F32) -> F32:
        return np.asarray((pictures[..., 0].sum(axis=(1, 2)) - self._coverage) / self._scale)

    def _pictures(self, triangles: U32, growth: float) -> F32:
        version = replace(self._part, lods=(triangles,) * 3, growth=(growth,) * 3)
        return raster.rasterise([version], 0, self._cameras, (_CELLS, _CELLS), _SAMPLES, flip_normals=False)
