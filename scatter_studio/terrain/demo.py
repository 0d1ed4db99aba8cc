"""The demo terrain, laid out so that every built-in preset has a home.

Mountains in the north, a cliff band under a plateau in the east, wooded hills in the middle, a lake in the
south-west, and a plain and a beach along the sea in the south. Saved worlds stand on it, so it never changes.
"""

from functools import cache

import numpy as np

from scatter_studio.arrays import F32, F64
from scatter_studio.terrain.erosion import erode, weather
from scatter_studio.terrain.fields import Field, smoothstep

SIZE = 512.0
WATER_LEVEL = 0.0
_CELLS = 256


def _distance(x: F64, z: F64) -> F64:
    return np.sqrt(x * x + z * z)


def _mountains(field: Field, x: F64, z: F64) -> F64:
    """Three eroded peaks with high pasture on the saddles between them, and their foothills."""
    massif = np.zeros_like(x)
    for east, south, height, reach in ((-25, -196, 1.0, 190), (-168, -203, 0.9, 175), (100, -212, 0.9, 165)):
        cone = np.maximum(1.0 - _distance(0.8 * (x - east), z - south) / reach, 0.0)
        massif = np.maximum(massif, height * cone * (0.5 + 0.5 * cone))
    massif *= 0.8 + 0.4 * field.warped("crests", 6, 0.02).ridged("spurs", 5, 3)
    softness = 0.085 * np.maximum(1.0 + 0.4 * field.fractal("rock", 10, 5, 0.75), 0.25)
    land = erode(32.0 * massif, softness, 2.0 * massif, (6, 9, 5, 3), talus=0.85, creep=0.2, wrap=False)
    land = field.warped("winding", 10, 0.012).read(land, wrap=False) * (114.0 / land.max())
    for east, south, height in ((-96, -192, 68.0), (52, -200, 69.0)):
        pasture = smoothstep(62.0, 16.0, _distance(0.85 * (x - east), z - south))
        land += 0.68 * pasture * (height - land)
    crags = smoothstep(35.0, 100.0, land) * (field.ridged("crags", 22, 3) - 0.4)
    return weather(land, 0.0, 1.0, wrap=False) + 3.4 * crags


def _hills(field: Field, x: F64, z: F64) -> F64:
    """Ground that climbs gently from the coast, and the rounded hills in the middle."""
    land = 3.2 + 13.0 * smoothstep(150.0, -110.0, z) + 0.7 * field.fractal("swells", 12, 2)
    for east, south, height, reach in (
        (15, 35, 19, 78),
        (-62, -12, 12, 62),
        (72, -22, 11, 55),
        (-205, -30, 11, 72),
    ):
        land += height * smoothstep(reach, 0.0, _distance(x - east, z - south))
    land += smoothstep(130.0, 50.0, z) * 2.6 * field.fractal("knolls", 9, 3, 0.35)
    return land


def _plateau(field: Field, x: F64, z: F64) -> F64:
    """What the eastern plateau adds: scree, then two rock faces with a ledge between."""
    bow = (z - 15.0) / 135.0
    bow *= bow
    inside = x - 150.0 - 18.0 * bow - 40.0 * bow * bow + 7.0 * field.fractal("bays", 8, 2)
    lower = inside + 7.0 * (field.ridged("buttresses", 14, 2) - 0.4)
    upper = inside - 19.0 + 9.0 * field.ridged("ledge", 18, 2) + 3.0 * field.noise("ledge", 7)
    scree = np.clip((inside + 30.0) / 30.0, 0.0, 1.0)
    rise = 12.0 * scree * scree + 14.0 * smoothstep(-2.0, 9.0, lower) + 13.0 * smoothstep(-5.0, 6.0, upper)
    rise += smoothstep(10.0, 60.0, inside) * (4.0 + 2.0 * field.fractal("top", 10, 2))
    return rise * smoothstep(-190.0, -60.0, z) * smoothstep(215.0, 70.0, z)


def _shore(land: F64, inland: F64, beach: float, bank: float, depth: float) -> F64:
    """Lower the land to water that ends where `inland` (metres) is 0, by way of a beach and a bank."""
    profile = np.where(inland > 0.0, 2.2 * inland / (0.5 * beach + 0.5 * np.abs(inland)), 0.0)
    out = np.maximum(-inland, 0.0)
    profile -= depth * out / (out + 40.0)
    return profile + (land - profile) * smoothstep(0.3 * beach, beach + bank, inland)


@cache
def heights() -> F32:
    """(257, 257) metres, shared between callers."""
    u, v = np.meshgrid(*[np.arange(_CELLS + 1) / _CELLS] * 2)
    field = Field(("demo",), u, v)
    bent = field.warped("bends", 4, 0.022)
    x, z = (bent.u - 0.5) * SIZE, (bent.v - 0.5) * SIZE
    land = _hills(field, x, z) + _mountains(field, x, z)
    lake = (
        _distance(0.78 * (x + 140.0), z - 78.0 + 0.18 * (x + 140.0))
        - 42.0
        + 10.0 * field.fractal("lake", 10, 2, 0.35)
    )
    land = _shore(land, lake, beach=9.0, bank=62.0, depth=12.0)
    bay = 1.0 - smoothstep(0.0, 170.0, np.abs(x - 45.0))
    coast = 218.0 - 30.0 * bay - z + 3.0 * field.fractal("coast", 8, 2)
    land = _shore(land, coast, beach=26.0, bank=30.0, depth=13.0)
    return (land + _plateau(field, x, z) * smoothstep(0.0, 40.0, coast)).astype(np.float32)
