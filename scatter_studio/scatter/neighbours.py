"""The rules about neighbours: spacing, footprints, near and away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scatter_studio.arrays import F64, I32, I64, Array, Bools
from scatter_studio.jit import kernel
from scatter_studio.scatter import reasons
from scatter_studio.scatter.discs import (
    DISC,
    SIDE,
    in_reach,
    insert,
    insert_stored,
    inside_any,
    make_grid,
    most_entries,
    with_room,
)
from scatter_studio.scatter.lattice import chunk_of
from scatter_studio.scatter.presets import Pick
from scatter_studio.scatter.store import DEAD, Index, Kind
from scatter_studio.scatter.trials import ROUNDS, Queues

_NEAR, _AWAY, _SPACING = range(3)  # In the order of their reasons.


class Reach(NamedTuple):
    """How far each kind of prop acts on each pick, under each of the three rules."""

    squares: F64
    """(rules, picks, kinds) The rule is met, or broken, below this squared distance."""
    radii: F64
    """(tiers, rules, kinds) The greatest such distance among a tier's picks."""
    tier_radii: F64
    """(tiers, rules, tiers) The same, towards the greatest among another tier's picks."""
    needs_near: Bools
    """(picks,)"""
    kinds: I32
    """(picks,) The kind that each pick places."""


def reach_of(picks: Sequence[Pick], tiers: Array, own_kinds: I32, kinds: Sequence[Kind]) -> Reach:
    def distances(pick: Pick, kind: Kind) -> tuple[float, float, float]:
        spacing = max(pick.min_spacing, kind.spacing) if pick.kin == kind.family else 0
        return (
            pick.near_distance * (kind.family in pick.near),
            pick.away_distance * (kind.family in pick.away),
            max(spacing, pick.footprint + kind.footprint if kind.footprint else 0),
        )

    metres = np.array([[distances(pick, kind) for kind in kinds] for pick in picks], np.float64).transpose(
        2, 0, 1
    )
    squares = np.ascontiguousarray(metres * metres)
    squares[_NEAR] = np.nextafter(squares[_NEAR], np.inf) * (
        metres[_NEAR] > 0
    )  # "Within" includes the limit.
    members = [tiers == tier for tier in range(tiers.max() + 1)]
    radii = np.array([metres[:, member].max(axis=1) for member in members])
    tier_radii = np.stack([radii[:, :, own_kinds[member]].max(axis=2) for member in members], axis=2)
    needs_near = np.array([bool(pick.near) for pick in picks])
    return Reach(squares, radii, np.ascontiguousarray(tier_radii), needs_near, own_kinds)


def loosened(reach: Reach, slack: float) -> Reach:
    """With every spacing shorter by some metres."""
    if not slack:
        return reach
    squares = reach.squares.copy()
    squares[_SPACING] = np.square(np.maximum(np.sqrt(squares[_SPACING]) - slack, 0))
    return reach._replace(squares=squares)


@kernel
def schedule(tiles: I32) -> tuple[I64, I64, I32, tuple[int, int]]:
    """The order of tiles that are given row by row: four colours, so that no two of a colour touch.

    Returns that order, where each colour starts in it, a map from chunk to 1 + its tile's number,
    and the chunk in that map's corner.
    """
    order, starts = np.empty(len(tiles), np.int64), np.zeros(5, np.int64)
    west = east = tiles[0, 0] + 0
    for colour in range(4):
        starts[colour + 1] = starts[colour]
        for t in range(len(tiles)):
            if (tiles[t, 0] & 1) + 2 * (tiles[t, 1] & 1) == colour:
                order[starts[colour + 1]] = t
                starts[colour + 1] += 1
                west, east = min(west, tiles[t, 0]), max(east, tiles[t, 0])
    north = tiles[0, 1] + 0
    numbers = np.zeros((tiles[-1, 1] - north + 1, east - west + 1), np.int32)
    for t in range(len(tiles)):
        numbers[tiles[t, 1] - north, tiles[t, 0] - west] = t + 1
    return order, starts, numbers, (west, north)


@kernel
def settle(
    queues: Queues,
    reach: Reach,
    numbers: I32,
    corner: tuple[int, int],
    index: Index,
    stop_run: int,
    order: I64,
    first_turn: int,
    stop_turn: int,
) -> None:
    """Try the queued candidates of some turns, tile by tile, and move those placed to the front of their queue."""
    trials, bounds, passed, kinds = queues.trials, queues.bounds, queues.passed, reach.kinds
    heads, discs = np.empty(SIDE * SIDE, np.int32), np.empty(4096, DISC)
    for turn in range(first_turn, stop_turn):
        tier = turn // ROUNDS
        for step in range(len(order)):
            t = order[len(order) - 1 - step if turn % ROUNDS else step]
            first, stop = bounds[t, turn], bounds[t, turn + 1]
            if first == stop:
                continue
            queue = range(np.uint64(first), np.uint64(stop))
            west = east = trials[first].x
            north = south = trials[first].z
            needs_near = False
            for n in queue:
                trial = trials[n]
                west, east, north, south = (
                    min(west, trial.x),
                    max(east, trial.x),
                    min(north, trial.z),
                    max(south, trial.z),
                )
                needs_near |= reach.needs_near[trial.pick]

            for rule in range(3):
                radii, squares, widest = reach.radii[tier, rule], reach.squares[rule], 0.0
                for radius in radii:
                    widest = max(widest, radius)
                if not widest and rule != _SPACING and not (rule == _NEAR and needs_near):
                    continue
                own = reach.tier_radii[tier, rule, tier]
                usual = own if rule == _SPACING else widest
                grid = make_grid(heads, west + 0.0, north + 0.0, east + 0.0, south + 0.0, usual, stop - first)
                discs, used = insert_stored(index, stop_run, np.int64(DEAD), radii, grid, heads, discs)  # type: ignore[arg-type]

                # What this event has placed so far.
                for j in range(chunk_of(north - widest), chunk_of(south + widest) + 1):
                    for i in range(chunk_of(west - widest), chunk_of(east + widest) + 1):
                        row, column = j - corner[1], i - corner[0]
                        if not (
                            0 <= row < numbers.shape[0]
                            and 0 <= column < numbers.shape[1]
                            and numbers[row, column]
                        ):
                            continue
                        other = numbers[row, column] - 1
                        for earlier in range(turn + 1):
                            radius, count = (
                                reach.tier_radii[tier, rule, earlier // ROUNDS],
                                passed[other, earlier],
                            )
                            if radius and count and in_reach(grid, i, j, radius):
                                discs = with_room(discs, used, count * most_entries(grid, radius))
                                for n in range(
                                    np.uint64(bounds[other, earlier]),
                                    np.uint64(bounds[other, earlier] + count),
                                ):
                                    trial = trials[n]
                                    kind = kinds[trial.pick]
                                    if radii[kind]:
                                        used = insert(
                                            grid, heads, discs, used, trial.x, trial.z, kind, radii[kind]
                                        )

                discs = with_room(discs, used, (stop - first) * most_entries(grid, own))
                front, failed = first, 0
                for n in queue:
                    trial = trials[n]
                    x, z, pick = trial.x, trial.z, trial.pick
                    if trial.verdict != reasons.PASSED or (rule == _NEAR and not reach.needs_near[pick]):
                        continue
                    if inside_any(grid, heads, discs, x, z, squares, pick) != (rule == _NEAR):
                        trial.verdict = reasons.NEAR + rule
                        failed += 1
                    elif rule == _SPACING:
                        kind = kinds[pick]
                        if radii[kind]:
                            used = insert(grid, heads, discs, used, x, z, kind, radii[kind])
                        ahead = trials[np.uint64(front)]
                        trial.x, trial.z, trial.pick, ahead.x, ahead.z, ahead.pick = (
                            ahead.x,
                            ahead.z,
                            ahead.pick,
                            x,
                            z,
                            pick,
                        )
                        trial.number, ahead.number = ahead.number, trial.number
                        trial.verdict, ahead.verdict = ahead.verdict, reasons.PASSED
                        queues.placed[t, pick] += 1
                        front += 1
                queues.tally[t, reasons.NEAR + rule] += failed
                if rule == _SPACING:
                    passed[t, turn] = front - first
                    queues.tally[t, reasons.PASSED] += front - first
