"""Copying the shown props of some chunks out of the store."""

from collections.abc import Collection, Sequence
from typing import Protocol

import numpy as np

from scatter_studio.arrays import F32, I32, I64, U64, Bools
from scatter_studio.jit import in_parallel, kernel
from scatter_studio.scatter.placements import Placements
from scatter_studio.scatter.store import Index, Kind, Store, newest_run


class Models(Protocol):
    """What placements need of a catalog."""

    ids: tuple[str, ...]

    def choose(
        self, categories: Sequence[str], category_index: I32, ids: U64
    ) -> tuple[I32, tuple[str, ...]]: ...


class Labels:
    """The names behind the kinds that a gather takes, sorted so that they never depend on the undo history."""

    def __init__(self, store: Store, wanted: Collection[Kind], models: Models) -> None:
        self.models = models
        self.categories = tuple(sorted({kind.category for kind in wanted}))
        self.layers = tuple(sorted({kind.layer for kind in wanted}))
        self.by_kind = np.full((len(store.kinds), 4), -1, np.int32)
        """Category (or -1 to leave the kind out), layer, pinned, and the model if it is fixed."""
        for kind in wanted:
            # A pin whose model has left the catalog takes one of its category, as painted props do.
            model = models.ids.index(kind.model) if kind.model in models.ids else -1
            labels = self.categories.index(kind.category), self.layers.index(kind.layer), kind.pinned, model
            self.by_kind[store.kinds[kind]] = labels
        self.has_fixed_models = bool((self.by_kind[:, 3] >= 0).any())


def gather(store: Store, chunks: I32, labels: Labels, first_run: int = 0) -> tuple[Placements, I64]:
    """What the runs from `first_run` on show in some chunks, oldest first, and where each chunk starts."""
    bounds = _count(store.index, chunks, labels.by_kind, first_run)
    n = int(bounds[-1])
    ids, pinned = np.empty(n, np.uint64), np.empty(n, np.bool_)
    position, rotation, tint = (np.empty((n, columns), np.float32) for columns in (3, 4, 3))
    scale = np.empty(n, np.float32)
    event, category, model, layer = (np.empty(n, np.int32) for _ in range(4))
    columns = (ids, position, rotation, scale, tint, pinned, event, category, model, layer)

    def copy(a: int, b: int) -> None:
        _copy(store.index, chunks[a:b], bounds[a : b + 1], labels.by_kind, first_run, *columns)

    in_parallel(copy, len(chunks), max(32_768 * len(chunks) // (n + 1), 1))
    chosen, props = labels.models.choose(labels.categories, category, ids)
    if labels.has_fixed_models:
        np.copyto(chosen, model, where=model >= 0)
    placements = Placements(
        ids,
        position,
        rotation,
        scale,
        tint,
        pinned,
        event,
        category,
        chosen,
        layer,
        labels.categories,
        props,
        labels.layers,
    )
    return placements, bounds


@kernel
def _count(index: Index, chunks: I32, by_kind: I32, first_run: int) -> I64:
    bounds = np.zeros(len(chunks) + 1, np.int64)
    for c in range(len(chunks)):
        bounds[c + 1] = bounds[c]
        number = newest_run(index.heads, chunks[c, 0], chunks[c, 1])
        while number and number >= first_run:
            run = index.runs[number]
            bounds[c + 1] += run.shown * (by_kind[run.kind, 0] >= 0)
            number = run.older
    return bounds


@kernel
def _copy(
    index: Index, chunks: I32, bounds: I64, by_kind: I32, first_run: int,
    ids: U64, position: F32, rotation: F32, scale: F32, tint: F32, pinned: Bools,
    event: I32, category: I32, model: I32, layer: I32,
) -> None:  # fmt: skip
    records, runs, heads = index
    full = np.float32(255)
    for c in range(len(chunks)):
        stop, number = bounds[c + 1], newest_run(heads, chunks[c, 0], chunks[c, 1])
        while number and number >= first_run:
            run = runs[number]
            kind, number = run.kind, run.older
            if not run.shown or by_kind[kind, 0] < 0:
                continue
            for at in range(np.uint64(stop - run.shown), np.uint64(stop)):
                category[at], layer[at], pinned[at] = by_kind[kind, 0], by_kind[kind, 1], by_kind[kind, 2]
                model[at], event[at] = by_kind[kind, 3], run.event
            stop -= run.shown
            at = np.uint64(stop)  # type: ignore[assignment]
            for row in range(np.uint64(run.start), np.uint64(run.start + run.length)):
                r = records[row]
                if r.state == 0:
                    ids[at], scale[at] = r.id, r.scale
                    position[at, 0], position[at, 1], position[at, 2] = r.x, r.y, r.z
                    rotation[at, 0], rotation[at, 1], rotation[at, 2], rotation[at, 3] = (
                        r.qx,
                        r.qy,
                        r.qz,
                        r.qw,
                    )
                    tint[at, 0], tint[at, 1], tint[at, 2] = r.red / full, r.green / full, r.blue / full
                    at += np.uint64(1)  # type: ignore[assignment]
