"""Measures a prop from sides that the bake does not look from."""

import numpy as np

from scatter_studio.props import raster

SIDES = [(0, 0, 1), (1, 0, 0), (-1, 0.2, -0.4), (0.7, 0.4, 0.7), (-0.6, 0.8, 0.5), (0.2, 2, -1)]


def pictures(prop, lod):
    return [raster.render(prop, side, 96, lod=lod) for side in SIDES]


def coverage_ratios(prop, lod):
    """How much a LOD covers from each side, over what the full model covers."""
    coarse, full = ([picture.coverage.sum() for picture in pictures(prop, level)] for level in (lod, 0))
    return np.divide(coarse, full)


def mean_colour(prop, lod):
    """Roughly in sRGB."""
    seen = pictures(prop, lod)
    total = sum((picture.albedo * picture.coverage[..., None]).sum(axis=(0, 1)) for picture in seen)
    return np.sqrt(total / sum(picture.coverage.sum() for picture in seen))
