"""A preset's picks as a table of plain numbers, for the kernels."""

from math import fsum, inf

import numpy as np

from scatter_studio.arrays import Array
from scatter_studio.scatter.placements import CHUNK
from scatter_studio.scatter.presets import Pick, Preset
from scatter_studio.scatter.quantities import metres, rise_over_run
from scatter_studio.scatter.trig import RADIANS_PER_DEGREE
from scatter_studio.terrain import BIOMES

_FIRST_ROUND = 0.55
"""A tier's first round has this many candidates to a square of its spacing: near that, the rounds' biases cancel."""

_NUMBERS = (
    "weight",
    *("water_min", "water_max"),  # Metres above the water.
    *(
        "slope_min",
        "slope_max",
        "slope_full_min",
        "slope_full_max",
    ),  # Between the last two, no soft edge acts.
    *("alt_min", "alt_max", "alt_full_min", "alt_full_max"),
    *("clump_size", "clump_coverage", "clump_invert"),
    *("curvature_min", "curvature_max", "curvature_radius"),
    *("sun_min", "sun_max"),
    *("spacing", "footprint", "align", "scale_min", "scale_max", "tilt", "sink", "tint"),
)
RULE = np.dtype(
    [
        *((name, np.float64) for name in _NUMBERS),
        ("biomes", np.int64),
        ("tier", np.int64),
        ("second_round", np.float64),
    ]
)


def rule_table(preset: Preset, altitude_range: tuple[float, float], has_water: bool) -> Array:
    """A row for each pick with a weight, with open limits as infinities."""
    tiers = [tier for tier, pick in zip(preset.tiers(), preset.picks, strict=True) if pick.weight]
    picks, used = active_picks(preset), sorted(set(tiers))
    rows = []
    for pick, tier in zip(picks, tiers, strict=True):
        biomes = sum(1 << BIOMES.index(name) for name in set(pick.biomes))
        share = fsum(other.weight for other, own in zip(picks, tiers, strict=True) if own == tier) / fsum(
            other.weight for other in picks
        )
        room = max(pick.min_spacing, 2 * pick.footprint)
        second_round = _FIRST_ROUND * CHUNK * CHUNK / (room * room * share) if room * room * share else inf
        rows.append((*_numbers(pick, altitude_range, has_water), biomes, used.index(tier), second_round))
    return np.array(rows, RULE)


def active_picks(preset: Preset) -> list[Pick]:
    return [pick for pick in preset.picks if pick.weight]


def _or(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value


def _numbers(pick: Pick, altitude_range: tuple[float, float], has_water: bool) -> tuple[float, ...]:
    low, high = altitude_range
    slope_min = -inf if pick.slope_min is None else rise_over_run(pick.slope_min)
    slope_max = inf if pick.slope_max is None else rise_over_run(pick.slope_max)
    alt_min = -inf if pick.alt_min is None else metres(pick.alt_min, low, high)
    alt_max = inf if pick.alt_max is None else metres(pick.alt_max, low, high)
    alt_fade = metres(pick.alt_fade or 0.0, 0, high - low)
    water_max = inf if pick.above_water_max is None else pick.above_water_max if has_water else -inf
    return (
        pick.weight,
        *(_or(pick.above_water_min, -inf), water_max),
        *(
            slope_min,
            slope_max,
            _steeper(slope_min, pick.slope_fade, 1),
            _steeper(slope_max, pick.slope_fade, -1),
        ),
        *(alt_min, alt_max, alt_min + alt_fade, alt_max - alt_fade),
        *(pick.clump_size or 0, pick.clump_coverage, pick.clump_invert),
        *(_or(pick.curvature_min, -inf), _or(pick.curvature_max, inf), pick.curvature_radius),
        *(_or(pick.sun_min, -inf), _or(pick.sun_max, inf)),
        *(pick.min_spacing, pick.footprint, pick.align_to_slope, *pick.scale),
        *(pick.tilt * RADIANS_PER_DEGREE, pick.sink, pick.tint),
    )


def _steeper(slope: float, by: float | str | None, sign: int) -> float:
    """A slope limit moved by the width of its soft edge. A minimum of 0 limits nothing, so it has no edge."""
    if not by or not 0 < slope < inf:
        return slope
    step = sign * rise_over_run(by)
    if not isinstance(by, str):
        return slope + step
    return (slope + step) / max(1 - slope * step, 1e-9)  # The tangent of a sum of angles.
