"""The sun and the sky at a time of day, in linear colour."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

type Triple = tuple[float, float, float]

_SUNRISE, _SUNSET = 6.0, 19.0
_NOON_HEIGHT = 58.0  # Degrees.
_LOWEST = 4.0  # Degrees. A light on the horizon would leave all flat ground dark.
# By the sun's height in degrees. Night is a bright moonlit one, as people still have to work in it.
_HEIGHTS = (-14.0, -5.0, 0.0, 3.0, 10.0, 25.0, 50.0)
_COLOURS = np.array(
    [  # Direct light, light from the sky, the zenith and the horizon.
        [(0.13, 0.18, 0.30), (0.06, 0.08, 0.15), (0.004, 0.008, 0.03), (0.02, 0.035, 0.08)],
        [(0.04, 0.05, 0.09), (0.12, 0.13, 0.24), (0.02, 0.04, 0.13), (0.18, 0.14, 0.22)],
        [(0.00, 0.00, 0.00), (0.26, 0.24, 0.35), (0.05, 0.10, 0.28), (0.62, 0.36, 0.30)],
        [(1.70, 0.70, 0.26), (0.30, 0.29, 0.40), (0.07, 0.15, 0.38), (0.85, 0.53, 0.37)],
        [(1.80, 1.15, 0.60), (0.32, 0.36, 0.48), (0.09, 0.22, 0.55), (0.85, 0.72, 0.62)],
        [(1.50, 1.27, 0.95), (0.35, 0.43, 0.56), (0.09, 0.26, 0.72), (0.70, 0.82, 0.98)],
        [(1.25, 1.15, 0.98), (0.36, 0.45, 0.58), (0.08, 0.26, 0.78), (0.64, 0.82, 1.05)],
    ]
)


@dataclass(frozen=True)
class Daylight:
    direction: Triple
    """The unit vector towards the sun, or by night the moon."""
    direct: Triple
    ambient: Triple
    zenith: Triple
    horizon: Triple

    @property
    def shadow(self) -> Triple:
        """Where the shadow of a point one metre up falls, cut short when the sun is low."""
        x, y, z = self.direction
        length = 1 / max(y, 0.3)
        return -x * length, -y * length, -z * length


@lru_cache(maxsize=4)
def daylight(hour: float) -> Daylight:
    """The sun crosses the southern sky (+Z) from east to west, and the moon does the same by night."""
    by_day = _SUNRISE <= hour <= _SUNSET
    day = _SUNSET - _SUNRISE
    way = (hour - _SUNRISE) / day if by_day else (hour - _SUNSET) % 24 / (24 - day)
    height = _NOON_HEIGHT * math.sin(math.pi * way)
    up, around = math.radians(max(height, _LOWEST)), math.radians(205 * (0.5 - way))
    direction = math.sin(around) * math.cos(up), math.sin(up), math.cos(around) * math.cos(up)
    place = float(np.interp(height if by_day else -height, _HEIGHTS, range(len(_HEIGHTS))))
    below = min(int(place), len(_HEIGHTS) - 2)
    colours = _COLOURS[below] + (_COLOURS[below + 1] - _COLOURS[below]) * (place - below)
    return Daylight(direction, *((r, g, b) for r, g, b in colours.tolist()))
