"""An event's candidates on their way through the brush: each draws a pick, and queues in its tier."""

from typing import NamedTuple

import numpy as np

from scatter_studio.arrays import F32, I32, I64, U8, Array
from scatter_studio.jit import kernel
from scatter_studio.scatter import reasons
from scatter_studio.scatter.lattice import LOCAL_BITS, index_of, lucks

TRIAL = np.dtype(
    [("x", np.float32), ("z", np.float32), ("local", np.int32), ("pick", np.uint8), ("verdict", np.uint8)],
    align=True,
)
"""`local` is the part of the candidate's index below its chunk."""


class Queues(NamedTuple):
    """The candidates of an event, by tile and then tier."""

    tiles: I32
    trials: Array
    bounds: I64
    """(tiles, tiers + 2) Tier n of tile t runs from `bounds[t, n]` to `bounds[t, n + 1]`. After the last
    tier come the candidates that the ground rejected, if they are kept."""
    passed: I32
    """(tiles, tiers) How many at the front of each queue have been placed."""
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
    """Draw a pick by weight for each candidate of a batch that has any left, and sort them by tier."""
    count, tiers = len(x), queues.passed.shape[1]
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
        row, weight = verdicts[pick], np.float32(rules[pick].weight)
        for n in range(count):
            passes = row[n] == reasons.PASSED
            picks[n] = pick if passes & (left[n] >= nothing) else picks[n]
            left[n] -= weight if passes else nothing

    trials, tally, cursor = queues.trials, queues.tally, np.empty(tiers + 1, np.int64)
    for t in range(first_tile, first_tile + len(bounds) - 1):
        places = range(np.uint64(bounds[t - first_tile]), np.uint64(bounds[t - first_tile + 1]))
        for tier in range(tiers + 1):
            cursor[tier] = 0
        for n in places:
            if outcome[n] == reasons.PASSED:
                cursor[np.uint64(rules[picks[n]].tier)] += 1
            else:
                tally[t, outcome[n]] += 1
                cursor[tiers] += keep_rejected and outcome[n] != reasons.NOWHERE
        for tier in range(tiers + 1):
            queues.bounds[t, tier + 1] = queues.bounds[t, tier] + cursor[tier]
            cursor[tier] = queues.bounds[t, tier]
        for n in places:
            if outcome[n] == reasons.PASSED or (keep_rejected and outcome[n] != reasons.NOWHERE):
                tier = np.uint64(rules[picks[n]].tier if outcome[n] == reasons.PASSED else tiers)  # type: ignore[assignment]
                trial = trials[np.uint64(cursor[tier])]
                trial.x, trial.z, trial.local = x[n], z[n], index[n] & ((1 << LOCAL_BITS) - 1)
                trial.pick, trial.verdict = picks[n], outcome[n]
                cursor[tier] += 1
