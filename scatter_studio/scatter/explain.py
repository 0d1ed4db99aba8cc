"""Where a preset will take on a terrain, and why not elsewhere."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from scatter_studio.arrays import F32, U8
from scatter_studio.scatter import reasons, regions
from scatter_studio.scatter.brush import Brush, report_of
from scatter_studio.scatter.candidates import indices_at
from scatter_studio.scatter.ground import Ground, Site
from scatter_studio.scatter.lattice import chances
from scatter_studio.scatter.placements import CHUNK
from scatter_studio.scatter.presets import Preset
from scatter_studio.scatter.reasons import REASONS, Report
from scatter_studio.scatter.store import Store

_SAMPLES = 1024  # Places to a side at which the ground rules are tested.
_SIMULATED = 4_000_000  # Past so many candidates, a sample of the terrain is filled.
_CONVINCING = 200  # So many candidates, none of them placed, count as never.


@dataclass(frozen=True)
class PickAccount:
    """How one pick fares. Shares run from 0 to 1."""

    index: int
    """Its place in the preset's picks."""
    category: str
    ground_share: float
    """Of the terrain, where its ground rules pass."""
    weight_share: float
    placed: int
    placed_share: float
    blamed: str | None
    """If it can never appear: the reason, such as "slope"."""


@dataclass(frozen=True)
class Explanation:
    """A simulated fill of an empty terrain."""

    picks: tuple[PickAccount, ...]
    """Those with a weight."""
    density_asked: float
    density_achieved: float
    """Props to a square metre of the whole terrain."""
    suitable_share: float
    """Of the terrain, where any pick's ground rules pass."""
    simulated_share: float
    """Of the terrain, that was filled. Below 1 on large ones."""
    report: Report


def _verdicts(ground: Ground, size: tuple[float, float], shape: tuple[int, int]) -> Iterator[U8]:
    """The verdicts at the centres of a grid's cells, some rows at a time."""
    across, down = (
        ((np.arange(n) + 0.5) / n - 0.5) * side for n, side in zip(shape[::-1], size, strict=True)
    )
    for row in range(0, len(down), 32):
        x, z = (axis.ravel().astype(np.float32) for axis in np.meshgrid(across, down[row : row + 32]))
        yield ground.judge(x, z, indices_at(np.column_stack([x, z])))


def suitability(ground: Ground, size: tuple[float, float], shape: tuple[int, int]) -> tuple[F32, U8]:
    """Two maps of a terrain: the share of the weight that passes, and the reason where none does.

    Where the preset takes, or there is no ground, the reason is past the end of `REASONS`.
    """
    weights = (ground.rules["weight"] / ground.rules["weight"].sum()).astype(np.float32)
    parts = [
        (weights @ (rows == reasons.PASSED), rows.max(axis=0)) for rows in _verdicts(ground, size, shape)
    ]
    share, reason = (np.concatenate(columns).reshape(shape) for columns in zip(*parts, strict=True))
    return share.clip(0, 1), reason


def explain(preset: Preset, site: Site, families: Collection[str] = ()) -> Explanation:
    """Simulate a preset. `families` are in the world already, so a pick that needs them near is not blamed."""
    size = site.terrain.size
    brush = Brush(preset, 0, "", site, Store(size))
    picks = brush.ground.picks
    passing, latest = np.zeros(len(picks)), np.zeros(len(picks), np.uint8)
    land = suitable = 0
    for verdicts in _verdicts(brush.ground, size, (_SAMPLES, _SAMPLES)):
        verdicts = verdicts[:, verdicts[0] != reasons.NOWHERE]
        passing += (verdicts == reasons.PASSED).sum(axis=1)
        latest = np.maximum(latest, verdicts.max(axis=1, initial=0))
        land += verdicts.shape[1]
        suitable += int((verdicts == reasons.PASSED).any(axis=0).sum())

    drawn = np.zeros((len(picks), reasons.VERDICTS), np.int64)
    reports, simulated = [], 0.0
    for region, share in _sample(size, preset.density_per_m2):
        queues = brush.solve(brush.revealed(region), np.zeros(0, np.int64))
        tried = brush.tried(queues)[0]
        drawn += np.bincount(
            tried["pick"] * np.int64(reasons.VERDICTS) + tried["verdict"], minlength=drawn.size
        ).reshape(drawn.shape)
        reports.append(report_of(queues))
        simulated += share
    report, placed = Report.total(reports), drawn[:, reasons.PASSED]

    def blamed(n: int) -> str | None:
        growing = {pick.kin for pick, count in zip(picks, passing + placed, strict=True) if count}
        if placed[n]:
            return None
        if not passing[n] and not drawn[n].any():
            return REASONS[latest[n]]
        if not preset.density_per_m2:
            return "densityPerM2"
        if not set(families).isdisjoint(picks[n].near):
            return None
        if picks[n].near and growing.isdisjoint(picks[n].near):
            return "near"
        return REASONS[np.flatnonzero(drawn[n])[-1]] if drawn[n].sum() >= _CONVINCING else None

    weight, land = sum(pick.weight for pick in picks), max(land, 1)
    positions = [n for n, pick in enumerate(preset.picks) if pick.weight]
    accounts = tuple(
        PickAccount(
            positions[n],
            pick.category,
            float(passing[n] / land),
            pick.weight / weight,
            int(placed[n]),
            float(placed[n] / max(report.placed, 1)),
            blamed(n),
        )
        for n, pick in enumerate(picks)
    )
    area = size[0] * size[1] * simulated * land / _SAMPLES**2
    return Explanation(
        accounts, preset.density_per_m2, report.placed / area, suitable / land, simulated, report
    )


def _sample(size: tuple[float, float], density: float) -> list[tuple[regions.Region, float]]:
    """Regions to fill, each with its share of the terrain: all of it, or a box in each of 16 x 16 parts."""
    share = _SIMULATED / (size[0] * size[1] * max(density, 16 / CHUNK**2))
    if share >= 1:
        return [(regions.everywhere(), 1.0)]
    part = np.divide(size, 16)
    box = part * share**0.5
    corners = np.indices((16, 16)).reshape(2, -1).T * part - np.divide(size, 2)
    corners += chances(0, np.arange(512, dtype=np.int64)).reshape(-1, 2) * (part - box)
    outline = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * box
    return [(regions.polygon((corner + outline).tolist()), share / 256) for corner in corners]
