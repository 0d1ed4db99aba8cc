"""What every reader makes of its file."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from scatter_studio.arrays import Array

_EQUATOR_DEGREE = 6378137.0 * math.pi / 180.0  # WGS 84
_ECCENTRICITY_SQUARED = 0.00669437999014


@dataclass(frozen=True)
class Grid:
    """A heightmap whose header has been read and whose shape is within the limits."""

    shape: tuple[int, int, int]
    """Rows, columns and colour channels (1 or 3)."""
    dtype: np.dtype[Any]
    read: Callable[[], Array]
    """Reads the samples, in that shape, with north at the top."""
    survey: bool = False
    """The samples are measured heights, even if they are whole numbers."""
    cell: tuple[float, float] | None = None
    """Metres between columns and between rows."""
    nodata: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    """Metres are `offset + scale * sample`, unless a height range is given."""


def _cosine(degrees: float) -> float:
    """By its series, as the C library's last bit differs between platforms. For -90 to 90."""
    angle, total = degrees * math.pi / 180.0, 1.0
    for n in range(20, 0, -2):
        total = 1.0 - total * angle * angle / (n * (n - 1))
    return total


def cell_in_metres(east: float, north: float, latitude: float) -> tuple[float, float]:
    """The size on the ground of a cell that spans these degrees of longitude and latitude."""
    cosine = _cosine(min(abs(latitude), 90.0))
    flattening = 1.0 - _ECCENTRICITY_SQUARED * (1.0 - cosine * cosine)
    degree = _EQUATOR_DEGREE / math.sqrt(flattening)
    return east * degree * cosine, north * degree * (1.0 - _ECCENTRICITY_SQUARED) / flattening
