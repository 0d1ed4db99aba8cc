"""The rules about the ground: which picks a place allows.

Each rule is a pass over a table of verdicts, (picks, places), that looks only at those still
`PASSED`. A rule that a preset does not use is neither run nor compiled.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from scatter_studio.arrays import F32, F64, I64, U8, Array
from scatter_studio.jit import inline, kernel
from scatter_studio.noise import value_noise
from scatter_studio.scatter import reasons, sun
from scatter_studio.scatter.lattice import lucks
from scatter_studio.scatter.masks import Mask
from scatter_studio.scatter.presets import Preset
from scatter_studio.scatter.regions import blend, fade
from scatter_studio.scatter.rules import active_picks, rule_table
from scatter_studio.streams import Seed, stream_key
from scatter_studio.terrain import Terrain
from scatter_studio.terrain.biomes import classify
from scatter_studio.terrain.heightfield import surface


class Site(NamedTuple):
    """All that a brush needs of a world, apart from the props in it."""

    seed: Seed
    terrain: Terrain
    altitude_range: tuple[float, float]
    masks: Mapping[str, Mask]


class Ground:
    """One preset's ground rules on one site."""

    def __init__(self, preset: Preset, variation: int, site: Site) -> None:
        self._terrain, self._altitude_range = site.terrain, site.altitude_range
        water = site.terrain.water_level
        self._water = -math.inf if water is None else float(water)
        self.picks = active_picks(preset)
        self.rules = rule_table(preset, site.altitude_range, water is not None)

        def key(name: str) -> int:
            return stream_key(site.seed, preset.id, variation, name)

        picks = self.picks
        self._edge_key = key("edge") if any(pick.slope_fade or pick.alt_fade for pick in picks) else None
        self._has_biomes = any(pick.biomes for pick in picks)
        self._mask_key = key("mask")
        uses = [(pick.mask, pick.mask_channel, pick.mask_invert) if pick.mask else None for pick in picks]
        self._masks = [
            (np.flatnonzero([other == use for other in uses]), site.masks[use[0]].channel(use[1]), use[2])
            for use in dict.fromkeys(filter(None, uses))
        ]
        self._clump_key = key("clump") if any(pick.clump_size for pick in picks) else None
        patterns = [
            (pick.clump_pattern,) if pick.clump_pattern else (preset.id, pick.category) for pick in picks
        ]
        self._pattern_keys = np.array(
            [stream_key(site.seed, variation, "pattern", *name) for name in patterns]
            if self._clump_key
            else [],
            np.int64,
        )
        self._has_curvature = any((pick.curvature_min, pick.curvature_max) != (None, None) for pick in picks)
        self._has_sun = any((pick.sun_min, pick.sun_max) != (None, None) for pick in picks)

    def judge(self, x: F32, z: F32, index: I64) -> U8:
        """(picks, places) The first rule that each pick fails at each place, or `PASSED`, or `NOWHERE`."""
        rules, terrain = self.rules, self._terrain
        land = (terrain.heights, *terrain.size)
        verdicts, y, slope = _bands(rules, *land, self._water, x, z)
        if self._edge_key is not None:
            _edges(verdicts, rules, y, slope, lucks(self._edge_key, index))
        if self._has_biomes:
            _biomes(verdicts, rules, y, slope, *self._altitude_range, self._water)
        for members, image, invert in self._masks:
            _mask(verdicts, members, image, invert, *terrain.size, x, z, lucks(self._mask_key, index))
        if self._clump_key is not None:
            _clumps(verdicts, rules, self._pattern_keys, x, z, lucks(self._clump_key, index))
        if self._has_curvature:
            _curvature(verdicts, rules, *land, x, z, y)
        if self._has_sun:
            sun.judge(verdicts, rules, terrain.pyramid, *land, x, z)
        return verdicts


@kernel
def _bands(
    rules: Array, heights: F32, width: float, depth: float, water: float, x: F32, z: F32
) -> tuple[U8, F64, F64]:
    y, slope = np.empty(len(x)), np.empty(len(x))
    for n in range(len(x)):
        y[n], east, south = surface(heights, width, depth, np.float64(x[n]), np.float64(z[n]))
        slope[n] = east * east + south * south
    for n in range(len(x)):  # On its own, it runs on vectors.
        slope[n] = math.sqrt(slope[n])
    verdicts = np.empty((len(rules), len(x)), np.uint8)
    by_water, water_min, water_max = np.empty(len(x), np.uint8), math.nan, math.nan
    for pick in range(len(rules)):
        rule, row = rules[pick], verdicts[pick]
        # Read once and free of branches, so that the loop runs on vectors.
        alt_min, alt_max, slope_min, slope_max = rule.alt_min, rule.alt_max, rule.slope_min, rule.slope_max
        if rule.water_min != water_min or rule.water_max != water_max:  # Most picks share these.
            water_min, water_max = rule.water_min, rule.water_max
            for n in range(len(x)):
                dry = y[n] - water
                verdict = reasons.PASSED if (water_min <= dry) & (dry <= water_max) else reasons.WATER
                by_water[n] = verdict if y[n] == y[n] else reasons.NOWHERE
        for n in range(len(x)):
            height, steep = y[n], slope[n]
            verdict = reasons.PASSED if (alt_min <= height) & (height <= alt_max) else reasons.ALTITUDE
            row[n] = verdict if (slope_min <= steep) & (steep <= slope_max) else reasons.SLOPE
        for n in range(len(x)):
            first, second = by_water[n], row[n]
            row[n] = first if first == reasons.NOWHERE else min(first, second)
    return verdicts, y, slope


@inline
def _inside_edges(value: float, low: float, full_low: float, full_high: float, high: float) -> float:
    share = 1.0
    if value < full_low:
        share = fade((value - low) / (full_low - low))
    if value > full_high:
        share = min(share, fade((high - value) / (high - full_high)))
    return share


@inline
def vigour(rule: np.record, y: float, slope: float) -> tuple[float, float]:
    """How well a pick does by its soft slope and altitude edges, each from 0 at the limit to 1."""
    return (
        _inside_edges(slope, rule.slope_min, rule.slope_full_min, rule.slope_full_max, rule.slope_max),
        _inside_edges(y, rule.alt_min, rule.alt_full_min, rule.alt_full_max, rule.alt_max),
    )


@kernel
def _edges(verdicts: U8, rules: Array, y: F64, slope: F64, luck: F64) -> None:
    for pick in range(len(rules)):
        rule, row = rules[pick], verdicts[pick]
        for n in range(len(y)):
            on_slope_edge = (slope[n] < rule.slope_full_min) | (slope[n] > rule.slope_full_max)
            on_altitude_edge = (y[n] < rule.alt_full_min) | (y[n] > rule.alt_full_max)
            if (on_slope_edge | on_altitude_edge) & (row[n] == reasons.PASSED):
                by_slope, by_altitude = vigour(rule, y[n], slope[n])
                if luck[n] >= by_slope * by_altitude:
                    row[n] = reasons.SLOPE_EDGE if luck[n] >= by_slope else reasons.ALTITUDE_EDGE


@kernel
def _biomes(verdicts: U8, rules: Array, y: F64, slope: F64, low: float, high: float, water: float) -> None:
    for n in range(len(y)):
        if verdicts[0, n] != reasons.NOWHERE:
            biome = classify(y[n], slope[n], low, high, water)
            for pick in range(len(rules)):
                allowed = rules[pick].biomes
                if allowed and not allowed >> biome & 1 and verdicts[pick, n] == reasons.PASSED:
                    verdicts[pick, n] = reasons.BIOME


@kernel
def _mask(
    verdicts: U8, picks: I64, image: F32, invert: bool, width: float, depth: float, x: F32, z: F32, luck: F64
) -> None:
    rows, columns = image.shape
    for n in range(len(x)):
        u = min(max((x[n] / width + 0.5) * columns - 0.5, 0.0), columns - 1.0)
        v = min(max((z[n] / depth + 0.5) * rows - 0.5, 0.0), rows - 1.0)
        if (luck[n] < blend(image, u, v)) == invert:  # type: ignore[arg-type]
            for pick in picks:
                if verdicts[pick, n] == reasons.PASSED:
                    verdicts[pick, n] = reasons.MASK


_CLUMP_EDGE = 0.16
"""The share of the ground over which a patch frays out."""


@inline
def _clump_rank(key: int, u: float, v: float) -> float:
    """Smooth noise that is spread evenly from 0 to 1, so that a threshold is a share of the ground."""
    # Each octave is turned by a Pythagorean angle, which hides the noise's square grid.
    coarse = value_noise(key, 0.8 * u + 0.6 * v, 0.8 * v - 0.6 * u)
    fine = value_noise(key + 1, 1.92 * u - 0.8 * v, 1.92 * v + 0.8 * u)
    return fade(fade(0.5 + (0.7 * coarse + 0.3 * fine - 0.5) * 0.95))


@kernel
def _clumps(verdicts: U8, rules: Array, patterns: I64, x: F32, z: F32, luck: F64) -> None:
    rank, wanted, pattern, size = np.empty(len(x)), np.empty(len(x), np.uint32), 0, 0.0
    for pick in range(len(rules)):
        rule, row = rules[pick], verdicts[pick]
        if not rule.clump_size:
            continue
        if pattern != patterns[pick] or size != rule.clump_size:
            pattern, size = patterns[pick], rule.clump_size
            for n in range(len(x)):
                rank[n] = -1.0  # Worked out when a pick first needs it.
        share, per_metre, invert = rule.clump_coverage, 1 / size, rule.clump_invert != 0
        fray = min(_CLUMP_EDGE, 2 * share, 2 - 2 * share)
        count = 0
        for n in range(len(x)):  # Listed without a branch, which would be mispredicted.
            wanted[np.uint64(count)] = n
            count += (row[n] == reasons.PASSED) & (rank[n] < 0)
        for at in wanted[:count]:
            rank[at] = _clump_rank(pattern, x[at] * per_metre, z[at] * per_metre)
        for n in range(len(x)):
            inside = (share == 1) | (rank[n] < share + (luck[n] - 0.5) * fray)
            row[n] -= (reasons.PASSED - reasons.CLUMP) * ((row[n] == reasons.PASSED) & (inside == invert))


@kernel
def _curvature(
    verdicts: U8, rules: Array, heights: F32, width: float, depth: float, x: F32, z: F32, y: F64
) -> None:
    for n in range(len(x)):
        radius = prominence = 0.0
        for pick in range(len(rules)):
            rule = rules[pick]
            if verdicts[pick, n] != reasons.PASSED or (
                rule.curvature_min == -np.inf and rule.curvature_max == np.inf
            ):
                continue
            if radius != rule.curvature_radius:
                radius, prominence = rule.curvature_radius, 0.0
                for dx, dz in ((radius, 0.0), (0.0, radius)):
                    ahead = surface(heights, width, depth, x[n] + dx, z[n] + dz)[0]
                    behind = surface(heights, width, depth, x[n] - dx, z[n] - dz)[0]
                    if not math.isnan(
                        ahead + behind
                    ):  # Past an edge or a hole, the ground counts as straight.
                        prominence += (y[n] - (ahead + behind) / 2) / 2
            if not rule.curvature_min <= prominence <= rule.curvature_max:
                verdicts[pick, n] = reasons.CURVATURE
