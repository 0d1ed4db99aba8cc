"""Standing a placed candidate on the ground: its height, rotation, scale and tint."""

import math

import numpy as np

from scatter_studio.arrays import F32, I32, I64, Array
from scatter_studio.jit import inline, kernel
from scatter_studio.scatter.ground import vigour
from scatter_studio.scatter.lattice import first_index, id_of, luck
from scatter_studio.scatter.store import Index, add
from scatter_studio.scatter.trials import Queues
from scatter_studio.scatter.trig import sin_cos
from scatter_studio.terrain.heightfield import surface

type Quaternion = tuple[float, float, float, float]

STREAMS = ("id", "yaw", "scale", "tilt", "tilt heading", "tint", "tint hue")
_STUNTED = 0.55  # The size of a plant at the very limit of a soft edge.


@inline
def product(a: Quaternion, b: Quaternion) -> Quaternion:
    """The rotation b, then a."""
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@inline
def _lean(east: float, south: float, align: float) -> Quaternion:
    """The shortest rotation from upright to a blend of upright and the ground's normal."""
    share = align / math.sqrt(1 + east * east + south * south)
    x, y, z = -east * share, share + (1 - align), -south * share
    w = y + math.sqrt(x * x + y * y + z * z)
    unit = 1 / math.sqrt(x * x + z * z + w * w)
    return z * unit, 0.0, -x * unit, w * unit


@kernel
def pose(
    queues: Queues, opened: I32, index: Index, rules: Array, keys: I64, heights: F32, width: float, depth: float,
    first_tile: int, stop_tile: int,
) -> None:  # fmt: skip
    """Write the placed candidates of some tiles into the runs opened for them. `keys` are those of `STREAMS`."""
    records, runs, _ = index
    trials = queues.trials
    id_key, yaw_key, scale_key, tilt_key, heading_key, tint_key, hue_key = keys
    for t in range(first_tile, stop_tile):
        base = first_index(queues.tiles[t, 0], queues.tiles[t, 1])
        for turn in range(queues.passed.shape[1]):
            for n in range(queues.bounds[t, turn], queues.bounds[t, turn] + queues.passed[t, turn]):
                trial = trials[n]
                rule, candidate = rules[trial.pick], base | trial.number
                record = add(records, runs, opened[t, trial.pick])
                y, east, south = surface(heights, width, depth, np.float64(trial.x), np.float64(trial.z))
                slope = math.sqrt(east * east + south * south)
                record.id, record.x, record.z = id_of(id_key, candidate), trial.x, trial.z
                record.y = y - rule.sink - rule.footprint * slope * (1 - rule.align)

                sine, cosine = sin_cos((luck(yaw_key, candidate) - 0.5) * math.pi)
                rotation = (0.0, sine, 0.0, cosine)
                if rule.tilt:
                    sine, cosine = sin_cos(rule.tilt * luck(tilt_key, candidate) / 2)
                    a, b = sin_cos((luck(heading_key, candidate) - 0.5) * math.pi)  # Half of the heading.
                    rotation = product((sine * (b * b - a * a), 0.0, sine * 2 * a * b, cosine), rotation)
                if rule.align:
                    rotation = product(_lean(east, south, rule.align), rotation)
                record.qx, record.qy, record.qz, record.qw = rotation

                by_slope, by_altitude = vigour(rule, y, slope)
                size = rule.scale_min + (rule.scale_max - rule.scale_min) * luck(scale_key, candidate)
                record.scale = size * (1 - (1 - _STUNTED) * (1 - by_slope * by_altitude))

                # From dark to light, and from cool to warm. A tint only darkens, as engines clamp it at 1.
                light, warm, cool = 255.0, 0.0, 0.0
                if rule.tint:
                    light *= 1 - 0.55 * rule.tint * luck(tint_key, candidate)
                    hue = rule.tint * (2 * luck(hue_key, candidate) - 1)
                    warm, cool = max(hue, 0.0), max(-hue, 0.0)
                record.red = int(light * (1 - 0.5 * cool) + 0.5)
                record.green = int(light * (1 - 0.25 * warm - 0.1 * cool) + 0.5)
                record.blue = int(light * (1 - 0.6 * warm) + 0.5)
