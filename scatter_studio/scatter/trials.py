"""An event's candidates on their way through the brush: each draws a pick, and queues in its tier."""

from typing import NamedTuple

import numpy as np

from scatter_studio.arrays import F32, I32, I64, U8, Array
from scatter_studio.jit import kernel
from scatter_studio.scatter import reasons
from scatter_studio.scatter.lattice import index_of, lucks, number_of

ROUNDS = 2
"""A tier goes over the tiles twice: its low ranks in one order of colours, and the rest in the reverse. The tile
that goes first crowds its side of a border, so a single round would draw a grid of lines through a dense wood."""

TRIAL = np.dtype(
    [("x", np.float32), ("z", np.float32), ("number", np.int32), ("pick", np.uint8), ("verdict", np.uint8)],
    align=True,
)


class Queues(NamedTuple):
    """The candidates of an event, by tile and then turn. A turn is one round of one tier."""

    tiles: I32
    trials: Array
    bounds: I64
    """(tiles, turns + 2) Turn n of tile t runs from `bounds[t, n]` to `bounds[t, n + 1]`. After the last
    turn come the candidates that the ground rejected, if they are kept."""
    passed: I32
    """(tiles, turns) How many at the front of each queue have been placed."""
    placed: I32
    """(tiles, picks) The same, by pick."""
    tally: I32
    """(tiles, verdicts)"""


@kernel
def mark_existing(verdicts: U8, index: I64, key: int, ids: I64) -> None:
    """Give the reason `existing` to the candidates, by ascending index, that have one of these ids."""
    for placed in ids:
        wanted = index_of(key, placed)
        if len(index) and index[0] <= wanted <= index[-1]:
            low, count = 0, len(index)
            while count > 1:
                half = count >> 1
                low += half * (index[np.uint64(low + half)] <= wanted)
                count -= half
            if index[low] == wanted and verdicts[0, low] != reasons.NOWHERE:
                for pick in range(len(verdicts)):
                    verdicts[pick, low] = reasons.EXISTING


@kernel
def enqueue(
    queues: Queues,
    first_tile: int,
    x: F32,
    z: F32,
    index: I64,
    bounds: I64,
    verdicts: U8,
    rules: Array,
    key: int,
    keep_rejected: bool,
) -> None:
    """Draw a pick by weight for each candidate of a batch that has any left, and sort them by turn."""
    count, turns = len(x), queues.passed.shape[1]
    # A pass to each pick, without branches, so that the loops run on vectors.
    outcome, picks = np.zeros(count, np.uint8), np.zeros(count, np.uint8)
    left, nothing = np.zeros(count, np.float32), np.float32(0)
    for pick in range(len(rules)):
        row, weight = verdicts[pick], np.float32(rules[pick].weight)
        for n in range(count):
            outcome[n] = max(outcome[n], row[n])
            left[n] += weight if row[n] == reasons.PASSED else nothing
    draws = lucks(key, index)
    for n in range(count):
        left[n] *= draws[n]
    for pick in range(len(rules)):
        row, weight, number = verdicts[pick], np.float32(rules[pick].weight), np.uint8(pick)
        for n in range(count):
            passes = row[n] == reasons.PASSED
            # Storing the old value back would be compiled to a branch, and take ten times as long.
            picks[n] = max(picks[n], number if passes & (left[n] >= nothing) else np.uint8(0))
            left[n] -= weight if passes else nothing

    trials, tally, cursor = queues.trials, queues.tally, np.empty(turns + 1, np.int64)
    queue = np.empty(count, np.uint16)
    for t in range(first_tile, first_tile + len(bounds) - 1):
        places = range(np.uint64(bounds[t - first_tile]), np.uint64(bounds[t - first_tile + 1]))
        for turn in range(turns + 1):
            cursor[turn] = 0
        for n in places:
            if outcome[n] == reasons.PASSED:
                rule = rules[picks[n]]
                queue[n] = ROUNDS * rule.tier + (number_of(index[n]) >= rule.second_round)
                cursor[queue[n]] += 1
            else:
                queue[n] = turns
                tally[t, outcome[n]] += 1
                cursor[turns] += keep_rejected and outcome[n] != reasons.NOWHERE
        for turn in range(turns + 1):
            queues.bounds[t, turn + 1] = queues.bounds[t, turn] + cursor[turn]
            cursor[turn] = queues.bounds[t, turn]
        for n in places:
            if outcome[n] == reasons.PASSED or (keep_rejected and outcome[n] != reasons.NOWHERE):
                trial = trials[np.uint64(cursor[queue[n]])]
                trial.x, trial.z, trial.number = x[n], z[n], number_of(index[n])
                trial.pick, trial.verdict = picks[n], outcome[n]
                cursor[queue[n]] += 1
