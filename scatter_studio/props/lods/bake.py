"""Chooses each part's LODs: the fewest triangles that still look like it, within the prop's budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scatter_studio.props.lods.likeness import Judge, Trial
from scatter_studio.props.lods.pieces import Pieces
from scatter_studio.props.lods.reduce import Reducer
from scatter_studio.props.model import Part
from scatter_studio.props.placeholder import placeholder

_LIGHT = 500  # Triangles. A prop with no more than this may keep what it needs to hold its shape.
_SMALLEST_PART = 8  # Triangles that any part may keep: enough for a trunk.
_COVERAGE = 0.08  # The error that is good enough, on the worst side.


@dataclass(frozen=True)
class _Level:
    shares: tuple[float, ...]
    """Of the full model's triangles, in the order of trial."""
    ceiling: float
    """The largest share, unless the prop is light."""
    tolerance: float
    """The difference that is good enough."""
    thrift: float
    """How much difference it is worth to save all of the triangles."""


_LEVELS = {
    1: _Level((0.5, 0.6, 0.75, 1.0), ceiling=0.6, tolerance=0.12, thrift=0.5),
    2: _Level((0.15, 0.2, 0.25, 0.35, 0.5, 0.7, 1.0), ceiling=0.25, tolerance=0.2, thrift=0.8),
}


def bake(parts: Sequence[Part], authored: int) -> tuple[Part, ...]:
    """Parts with the LODs after the artist's first `authored` ones filled in, from the last of those."""
    source = authored - 1
    baked = list(parts)
    # Small parts go first, so that the large ones get what is left of the budget.
    order = sorted(
        (n for n, part in enumerate(parts) if len(part.lods[source])),
        key=lambda n: len(parts[n].lods[source]),
    )
    waiting = sum(len(part.lods[source]) for part in parts)
    light = waiting <= _LIGHT
    levels = {lod: _LEVELS[lod - source] for lod in range(authored, 3)}
    budgets = {lod: int(level.ceiling * waiting) for lod, level in levels.items()}
    for n in order if levels else ():
        count = len(parts[n].lods[source])
        pieces = Pieces(parts[n], source)
        part = replace(parts[n], centres=pieces.centres)
        judge, reducer = Judge(part, source), Reducer(part, pieces)
        lods, growth = list(part.lods), [1.0, 1.0, 1.0]
        for lod, level in levels.items():
            allowed = count if light else max(budgets[lod] * count // waiting, _SMALLEST_PART)
            best = _best(judge, reducer, level, count, min(allowed, len(lods[lod - 1])))
            lods[lod], growth[lod] = (
                (best.triangles, best.growth) if best else (lods[lod - 1], growth[lod - 1])
            )
            budgets[lod] -= len(lods[lod])
        waiting -= count
        baked[n] = replace(part, lods=(lods[0], lods[1], lods[2]), growth=(growth[0], growth[1], growth[2]))
    return tuple(baked)


def _best(judge: Judge, reducer: Reducer, level: _Level, count: int, allowed: int) -> Trial | None:
    """The best version with at most `allowed` of a part's `count` triangles, if there is any."""

    def cost(trial: Trial) -> float:
        excess = max(trial.coverage_error - _COVERAGE, 0)
        return trial.difference + 2 * excess + level.thrift * len(trial.triangles) / count

    best = None
    for target in sorted({min(max(int(share * count), 2), allowed) for share in level.shares}):
        if best and level.thrift * target / count >= cost(best):
            break
        trials = [judge.trial(version) for version in reducer.attempts(target) if 0 < len(version) <= allowed]
        best = min([best, *trials] if best else trials, key=cost, default=None)
        if best and best.difference <= level.tolerance and best.coverage_error <= _COVERAGE:
            break
    return best


def warm_up() -> None:
    """Compile the kernels of the bake and of the rasteriser."""
    bake(placeholder("", "").parts, authored=1)
