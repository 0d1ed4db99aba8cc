"""Chooses each part's LODs: the fewest triangles that still look like it, within the prop's budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scatter_studio.arrays import Bools
from scatter_studio.props import meshopt
from scatter_studio.props.lods.likeness import Judge, Trial
from scatter_studio.props.lods.pieces import Pieces
from scatter_studio.props.lods.reduce import Reducer
from scatter_studio.props.model import Part
from scatter_studio.props.placeholder import placeholder

_LIGHT = 500  # Triangles. A prop with no more than this needs a larger share of them to hold its shape.
_SMALLEST_PART = 8  # Triangles that a part of any prop may keep: enough for a trunk.
_COVERAGE = 0.08  # The error that is good enough, on the worst side.
_SMEAR = 0.04  # What a broken texture seam counts as. The judge's pictures are too coarse to show one.


@dataclass(frozen=True)
class _Level:
    shares: tuple[float, ...]
    """Of the full model's triangles, in the order of trial. The last is the most that a light prop keeps."""
    ceiling: float
    """The most that any other prop keeps."""
    floor: int
    """Triangles that each part of a light prop may keep whatever its share."""
    tolerance: float
    """The difference that is good enough."""
    thrift: float
    """How much difference it is worth to save all of the triangles."""


# By the number of steps from the last LOD that the artist made.
_LEVELS = {
    1: _Level((0.5, 0.6, 0.7), ceiling=0.6, floor=40, tolerance=0.1, thrift=0.3),
    2: _Level((0.15, 0.2, 0.25, 0.35, 0.45), ceiling=0.25, floor=26, tolerance=0.11, thrift=0.3),
}


def bake(parts: Sequence[Part], authored: int) -> tuple[Part, ...]:
    """Parts with the LODs after the artist's first `authored` ones filled in, from the last of those."""
    source = authored - 1
    counts = [len(part.lods[source]) for part in parts]
    waiting, light = sum(counts), sum(counts) <= _LIGHT
    levels = {lod: _LEVELS[lod - source] for lod in range(authored, 3)}
    budgets = {lod: int(level.ceiling * waiting) for lod, level in levels.items()}
    baked, shared = list(parts), _shared_vertices(parts, source)
    # Small parts go first, so that the large ones get what is left of the budget.
    for count, n in sorted((count, n) for n, count in enumerate(counts) if count):
        pieces = Pieces(parts[n], source, shared[n])
        part = replace(parts[n], centres=pieces.centres)
        judge, reducer = Judge(part, source), Reducer(part, pieces, shared[n])
        lods, growth = list(part.lods), [1.0, 1.0, 1.0]
        for lod, level in levels.items():
            if light:
                allowed = max(
                    int(min(level.shares[-1], level.ceiling * _LIGHT / sum(counts)) * count), level.floor
                )
            else:
                allowed = max(budgets[lod] * count // waiting, _SMALLEST_PART)
            force = not (light and shared[n].any())  # A few triangles are not worth a crack.
            best = _best(judge, reducer, level, count, min(allowed, len(lods[lod - 1])), force)
            lods[lod], growth[lod] = (
                (best.triangles, best.growth) if best else (lods[lod - 1], growth[lod - 1])
            )
            budgets[lod] -= len(lods[lod])
        waiting -= count
        baked[n] = replace(part, lods=(lods[0], lods[1], lods[2]), growth=(growth[0], growth[1], growth[2]))
    return tuple(baked)


def _shared_vertices(parts: Sequence[Part], lod: int) -> list[Bools]:
    """For each part, the vertices where its surface goes on in another material. Moving them opens a crack."""
    positions = np.concatenate([part.positions for part in parts]).astype(np.float64)
    step = (float(np.ptp(positions, axis=0).max()) or 1.0) / 2**14  # Exporters round each part on its own.
    numbers, count = meshopt.equal_rows(np.rint((positions - positions[0]) / step).astype(np.int32))
    places = np.split(numbers, np.cumsum([len(part.positions) for part in parts])[:-1])
    owners = np.zeros(count, np.int32)
    for part, own in zip(parts, places, strict=True):
        owners[own[part.lods[lod].ravel()]] += 1  # Once for each place, however often it is listed.
    return [owners[own] > 1 for own in places]


def _best(
    judge: Judge, reducer: Reducer, level: _Level, count: int, allowed: int, force: bool
) -> Trial | None:
    """The best version with at most `allowed` of a part's `count` triangles; `force` allows last resorts."""

    def cost(trial: Trial) -> float:
        excess = max(trial.coverage_error - _COVERAGE, 0)
        return trial.difference + excess + level.thrift * len(trial.triangles) / count

    trials: list[Trial] = []
    for target in sorted({allowed, *(min(max(int(share * count), 2), allowed) for share in level.shares)}):
        for version, smears in reducer.attempts(target):
            if 0 < len(version) <= allowed:
                trial = judge.trial(version)
                trials.append(replace(trial, difference=trial.difference + _SMEAR * smears))
        best = min(trials, key=cost, default=None)
        if best and best.difference <= level.tolerance and best.coverage_error <= _COVERAGE:
            return best
    if force and all(trial.coverage_error > 2 * _COVERAGE for trial in trials):
        trials += [
            judge.trial(version) for version in reducer.last_resorts(allowed) if 0 < len(version) <= allowed
        ]
    return min(trials, key=cost, default=None)


def warm_up() -> None:
    """Compile the kernels of the bake and of the rasteriser."""
    bake(placeholder("", "").parts, authored=1)
