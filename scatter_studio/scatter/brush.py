"""The brush: from an event's candidates to placed props, in the order tier, round, tile, rank."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from scatter_studio.arrays import F32, I64, U8, Array, Bools
from scatter_studio.errors import ScatterError
from scatter_studio.jit import in_parallel, thread_count
from scatter_studio.progress import Progress, portion, silent
from scatter_studio.scatter import neighbours, pose, reasons
from scatter_studio.scatter.candidates import Candidates, Listed, Revealed, along
from scatter_studio.scatter.ground import Ground, Site
from scatter_studio.scatter.lattice import first_index, ids_of
from scatter_studio.scatter.placements import CHUNK
from scatter_studio.scatter.presets import Preset
from scatter_studio.scatter.reasons import Report
from scatter_studio.scatter.regions import Points, Region
from scatter_studio.scatter.store import MAX_PLACEMENTS, Kind, Store
from scatter_studio.scatter.trials import ROUNDS, TRIAL, Queues, enqueue, mark_existing
from scatter_studio.streams import stream_key

_BATCH = 32_768  # Candidates to a kernel call: enough to hide the call, few enough to stay in the cache.
_SLICE = 64  # Batches between reports of progress.


class Rejections(NamedTuple):
    """The candidates that were not placed."""

    id: I64
    x: F32
    z: F32
    reason: U8


class Brush:
    """One preset and variation, on one layer of one store."""

    def __init__(self, preset: Preset, variation: int, layer: str, site: Site, store: Store) -> None:
        self.preset, self._site, self._store = preset, site, store
        self.key = partial(stream_key, site.seed, preset.id, variation)
        """The key of one of its streams, by name."""
        self.ground = Ground(preset, variation, site)
        self._pick_key, self._reveal_keys = (
            self.key("pick"),
            tuple(map(self.key, ("cell", "position", "rank"))),
        )
        self._pose_keys = np.array([self.key(name) for name in pose.STREAMS], np.int64)
        self.id_key = int(self._pose_keys[0])
        kinds = (
            Kind(pick.category, pick.kin, pick.min_spacing, pick.footprint, layer)
            for pick in self.ground.picks
        )
        self._kinds = np.array([store.kind(kind) for kind in kinds], np.int32)
        self._reach: neighbours.Reach | None = None

    @property
    def reach(self) -> neighbours.Reach:
        kinds = self._store.kinds
        if self._reach is None or self._reach.squares.shape[2] != len(kinds):
            self._reach = neighbours.reach_of(
                self.ground.picks, self.ground.rules["tier"], self._kinds, list(kinds)
            )
        return self._reach

    def revealed(self, region: Region) -> Revealed:
        return Revealed(region, self.preset.density_per_m2, self._site.terrain.size, self._reveal_keys)

    def along(self, path: Points, spacing: float, jitter: float, width: float) -> Listed:
        return Listed(along(path, spacing, jitter, width, self.key("along")), self._site.terrain.size)

    def solve(
        self,
        candidates: Candidates,
        suppressed: I64,
        *,
        stop_run: int | None = None,
        keep_rejected: bool = False,
        progress: Progress = silent,
    ) -> Queues:
        """Try each candidate once, without changing the store.

        `suppressed` ids count as existing. The store's runs from `stop_run` on are ignored.
        """
        tiles, rules, store = candidates.tiles, self.ground.rules, self._store
        reach, count = self.reach, len(tiles)
        turns = ROUNDS * len(reach.radii)
        stop_run = store.mark.runs if stop_run is None else stop_run
        ends = np.cumsum(candidates.room)
        room = int(ends[-1]) if count else 0
        bounds = np.empty((count, turns + 2), np.int64)
        bounds[:, 0] = ends - candidates.room
        counters = (np.zeros((count, columns), np.int32) for columns in (turns, len(rules), reasons.VERDICTS))
        queues = Queues(tiles, np.empty(room, TRIAL), bounds, *counters)
        if not room:
            bounds[:] = 0
            return queues
        grain = max(_BATCH * count // room, 1)

        def sort_out(first: int, stop: int) -> None:
            batch = candidates.batch(first, stop)
            verdicts = self.ground.judge(batch.x, batch.z, batch.indices)
            if stop_run > 1:
                mark_existing(
                    verdicts, batch.indices, self.id_key, store.rows(tiles[first:stop], stop_run=stop_run).id
                )
            if len(suppressed):
                mark_existing(verdicts, batch.indices, self.id_key, suppressed)
            enqueue(queues, first, *batch, verdicts, rules, self._pick_key, keep_rejected)

        _spread(sort_out, count, grain, portion(progress, 0, 2))

        self._settle(
            queues, neighbours.loosened(reach, candidates.slack), stop_run, grain, portion(progress, 1, 2)
        )
        return queues

    def _settle(
        self, queues: Queues, reach: neighbours.Reach, stop_run: int, grain: int, progress: Progress
    ) -> None:
        turns = queues.passed.shape[1]
        order, colours, numbers, corner = neighbours.schedule(queues.tiles)
        settle = partial(neighbours.settle, queues, reach, numbers, corner, self._store.index, stop_run)
        if len(order) <= grain:
            return settle(order, 0, turns)

        def settle_some(group: I64, turn: int, first: int, stop: int) -> None:
            settle(group[first:stop], turn, turn + 1)

        groups = np.split(order, colours[1:-1])
        for turn, queued in enumerate(np.diff(queues.bounds[:, :-1].sum(axis=0))):
            progress(turn / turns)
            tier, backwards = divmod(turn, ROUNDS)
            # Tiles of a colour are a chunk apart, so they can run together unless the tier's own rules reach farther.
            if queued < _BATCH // 2 or reach.tier_radii[tier, :, tier].max() > CHUNK:
                settle(order, turn, turn + 1)
                continue
            for n, group in enumerate(groups[::-1] if backwards else groups):
                some = min(grain, len(group) // (2 * thread_count()) + 1)
                _spread(
                    partial(settle_some, group, turn),
                    len(group),
                    some,
                    portion(progress, 4 * turn + n, 4 * turns),
                )

    def plant(self, queues: Queues, event: int, only: Bools | None = None) -> None:
        """Add the placed candidates to the store: all of them, or `only` those of some tiles."""
        if only is not None:
            queues.passed[~only] = queues.placed[~only] = 0
        terrain, store = self._site.terrain, self._store
        placed = int(queues.placed.sum())
        check_room(store.alive + placed)
        if placed:
            opened = store.open_runs(queues.tiles, queues.placed, self._kinds, event)
            work = partial(
                pose.pose,
                queues,
                opened,
                store.index,
                self.ground.rules,
                self._pose_keys,
                terrain.heights,
                *terrain.size,
            )
            in_parallel(work, len(opened), max(_BATCH // 2 * len(opened) // placed, 1))

    def tried(self, queues: Queues) -> tuple[Array, I64]:
        """Every trial that a solve kept, and its candidate's index."""
        counts = queues.bounds[:, -1] - queues.bounds[:, 0]
        tile = np.repeat(np.arange(len(counts)), counts)
        trials = queues.trials[np.arange(len(tile)) + (queues.bounds[:, -1] - np.cumsum(counts))[tile]]
        return trials, first_index.py_func(*queues.tiles.T.astype(np.int64))[tile] | trials["number"]  # type: ignore[attr-defined]

    def rejections(self, queues: Queues) -> Rejections:
        """Of a solve with `keep_rejected`."""
        trials, index = self.tried(queues)
        rejected = trials["verdict"] != reasons.PASSED
        return Rejections(
            ids_of(self.id_key, index[rejected]), *(trials[name][rejected] for name in ("x", "z", "verdict"))
        )

    def check_room(self, candidates: Revealed) -> None:
        """Refuse an event that would pass the limit on placements, from a sample, before anything is allocated."""
        room = int(candidates.room.sum())
        if self._store.alive + room > MAX_PLACEMENTS:
            sample = candidates.only(np.arange(len(candidates.tiles)) % 67 == 0)
            share = self.solve(sample, np.zeros(0, np.int64)).placed.sum() / max(sample.room.sum(), 1)
            check_room(self._store.alive + int(0.9 * share * room))  # `plant` holds the exact limit.


def report_of(queues: Queues) -> Report:
    return Report.of(queues.tally.sum(axis=0))


def check_room(placements: int) -> None:
    if placements > MAX_PLACEMENTS:
        raise ScatterError(
            f"the world would hold about {placements:,} props, and the limit is {MAX_PLACEMENTS:,}. "
            "Lower densityPerM2, raise minSpacing, or cover a smaller area."
        )


def _spread(work: Callable[[int, int], None], total: int, grain: int, progress: Progress) -> None:
    """Call `work` over `range(total)` in parallel, and report progress from this thread."""
    if total <= grain:
        return work(0, total)
    step = grain * _SLICE
    for start in range(0, total, step):
        progress(start / total)
        in_parallel(lambda a, b, start=start: work(start + a, start + b), min(step, total - start), grain)  # type: ignore[misc]
