"""Small pictures of props for lists and palettes, drawn on any thread and without OpenGL."""

import numpy as np

from scatter_studio.arrays import U8
from scatter_studio.props import Prop
from scatter_studio.props.raster import render, view_axes
from scatter_studio.render.facing import as_lit

_FROM = (0.55, 0.42, 1.0)
_KEY = np.array([-0.25, 0.72, 0.65])
_KEY_COLOUR, _SKY_COLOUR = (1.25, 1.15, 1.0), (0.5, 0.56, 0.66)


def thumbnail(prop: Prop, side: int) -> U8:
    """(side, side, 4) sRGB with straight alpha: the prop from a little above, filling a clear square."""
    axes = view_axes(_FROM)
    seen = prop.corners() @ axes.T
    low, high = seen.min(axis=0), seen.max(axis=0)
    extent = 1.06 * max(float((high - low)[:2].max()), 1e-6)
    lit = Prop(prop.name, tuple(map(as_lit, prop.parts)))
    picture = render(lit, _FROM, side, samples=3, centre=(low + high) / 2 @ axes, extent=extent)
    key = np.maximum(0.8 * picture.normal @ _KEY + 0.2, 0)[..., None]
    light = key * _KEY_COLOUR + (0.75 + 0.25 * picture.normal[..., 1:2]) * _SKY_COLOUR
    colour = (picture.albedo * light).clip(0, 1) ** (1 / 2.2)
    return np.asarray(np.rint(np.dstack([colour, picture.coverage.clip(0, 1)]) * 255), np.uint8)
