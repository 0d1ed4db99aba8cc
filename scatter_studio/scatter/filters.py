"""Filters: what hides a placed prop without freeing its space. Pinned props pass them all."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from scatter_studio.arrays import F64, I32, Bools
from scatter_studio.jit import in_parallel, kernel
from scatter_studio.scatter.discs import DISC, SIDE, insert_stored, inside_any, make_grid
from scatter_studio.scatter.lattice import chances
from scatter_studio.scatter.placements import CHUNK
from scatter_studio.scatter.regions import Region, cover
from scatter_studio.scatter.store import (
    ANY_STATE,
    COVERED,
    DEAD,
    FILTERED,
    NO_CHUNKS,
    RETIRED,
    Index,
    Rows,
    Store,
    chunks_of,
    newest_run,
)
from scatter_studio.streams import stream_key

_KEEP_OUT, _DENSITY = (
    stream_key("keep-out"),
    stream_key("layer density"),
)  # An id already depends on the seed.
_GRAIN = 64


class Filters(NamedTuple):
    keep_outs: tuple[tuple[Region, str | None], ...] = ()
    """Each with the layer that it clears, or None for all."""
    densities: Mapping[str, float] = {}
    """By layer, where it is below 1."""
    budgets: Mapping[str, int] = {}


def sift(store: Store, chunks: I32, filters: Filters) -> None:
    """Work out again which props of some chunks are kept out, thinned or covered."""
    if filters.keep_outs or filters.densities or store.thinned:
        store.thinned = True

        def thin(first: int, stop: int) -> None:
            rows = store.rows(chunks[first:stop])
            _set_filtered(store.index, rows.rows, _filtered(store, chunks[first:stop], rows, filters))

        in_parallel(thin, len(chunks), _GRAIN)
    coverable = np.array([not (kind.footprint or kind.pinned) for kind in store.kinds], np.bool_)
    in_parallel(
        lambda a, b: _cover(store.index, chunks[a:b], store.footprints, coverable), len(chunks), _GRAIN
    )


def _filtered(store: Store, chunks: I32, rows: Rows, filters: Filters) -> Bools:
    hidden = np.zeros(len(rows.id), np.bool_)
    for layer in {layer for _, layer in filters.keep_outs}:
        coverage = np.zeros(len(hidden))
        for region, own in filters.keep_outs:
            if own == layer:
                cover(region, chunks, rows.bounds, rows.x, rows.z, coverage)
        if coverage.any():
            subject = np.array([not kind.pinned and layer in (None, kind.layer) for kind in store.kinds])
            hidden |= subject[rows.kind] & (chances(_KEEP_OUT, rows.id) < coverage)
    if filters.densities and len(hidden):
        density = np.array(
            [1 if kind.pinned else filters.densities.get(kind.layer, 1) for kind in store.kinds]
        )
        hidden |= chances(_DENSITY, rows.id) >= density[rows.kind]
    return hidden


def retire(store: Store, budgets: Mapping[str, int]) -> I32:
    """Hide each layer's oldest props beyond its budget, and return the chunks that changed.

    The props of one event are equally old, so the event at the limit thins evenly.
    """
    if not budgets and not store.retired:
        return NO_CHUNKS
    records, runs = store.records, store.runs
    state, run = records["state"].copy(), records["run"].copy()
    retired = np.zeros(len(state), np.bool_)
    pinned = np.isin(runs["kind"], [number for kind, number in store.kinds.items() if kind.pinned])
    store.retired = {}
    for layer, budget in budgets.items():
        numbers = [number for kind, number in store.kinds.items() if kind.layer == layer]
        counted = np.flatnonzero(np.isin(runs["kind"], numbers)[run] & (state | RETIRED == RETIRED))
        rows = counted[~pinned[run[counted]]]
        excess = store.retired[layer] = min(max(len(counted) - budget, 0), len(rows))
        if excess:
            events = runs["event"][run[rows]]
            last = np.flatnonzero(events == events[excess - 1])
            share = excess - last[0]
            retired[rows[: last[0]]] = True
            retired[rows[last[np.argpartition(records["id"][rows[last]], share - 1)[:share]]]] = True
    changed = np.flatnonzero(retired != (state & RETIRED != 0))
    records["state"][changed] ^= RETIRED
    return chunks_of(runs[np.bincount(run[changed], minlength=len(runs)) > 0])


@kernel
def _set_filtered(index: Index, rows: I32, hidden: Bools) -> None:
    for n in range(len(rows)):
        record = index.records[rows[n]]
        record.state = record.state & (ANY_STATE ^ FILTERED) | FILTERED * hidden[n]


@kernel
def _cover(index: Index, chunks: I32, footprints: F64, coverable: Bools) -> None:
    """Hide the props without a footprint that stand within another's, and count what each run shows."""
    records, runs, chunk_heads = index
    heads, discs, squares = (
        np.empty(SIDE * SIDE, np.int32),
        np.empty(1024, DISC),
        np.empty((1, len(footprints))),
    )
    absent = int(DEAD | FILTERED)
    for kind in range(len(footprints)):
        squares[0, kind] = footprints[kind] * footprints[kind]
    for c in range(len(chunks)):
        west, north = chunks[c, 0] * CHUNK, chunks[c, 1] * CHUNK
        newest = number = newest_run(chunk_heads, chunks[c, 0], chunks[c, 1])
        questions = 0
        while number:
            questions += runs[number].length * coverable[runs[number].kind]
            number = runs[number].older
        grid, used = make_grid(heads, west, north, west + CHUNK, north + CHUNK, 0.0, 4 * questions + 1), 1
        if questions:
            discs, used = insert_stored(index, len(runs), absent, footprints, grid, heads, discs)
        number = newest
        while number:
            run, shown = runs[number], 0
            at_risk = used > 1 and coverable[run.kind]
            for row in range(np.uint64(run.start), np.uint64(run.start + run.length)):
                record = records[row]
                covered = at_risk and inside_any(grid, heads, discs, record.x, record.z, squares, np.int64(0))  # type: ignore[arg-type]
                record.state = record.state & (ANY_STATE ^ COVERED) | COVERED * covered
                shown += record.state == 0
            run.shown, number = shown, run.older
