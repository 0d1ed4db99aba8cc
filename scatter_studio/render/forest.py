"""Keeps the viewport's copy of the props up to date with a session and with the camera."""

import math
import time
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from scatter_studio.arrays import F64, I32
from scatter_studio.render.buckets import plan_bands
from scatter_studio.render.culling import TREE, Runs, View, empty_buckets, fill_buckets, impostor_runs
from scatter_studio.render.models import Models
from scatter_studio.render.quality import Quality
from scatter_studio.render.records import OCTAVE
from scatter_studio.render.store import Store
from scatter_studio.scatter.placements import CHUNK
from scatter_studio.scatter.store import chunk_codes

if TYPE_CHECKING:
    from scatter_studio.session import Session

BANDS = 30.0, 90.0, 135.0
"""Metres at which LOD1, LOD2 and (at the earliest) the impostor take over, for a tree-sized prop."""

LOD_INTERVAL = 0.25  # Seconds.
_RETRY_INTERVAL = 0.5  # Seconds between passes over the chunks that wait for models, while more are coming.
_BATCH = 16_000  # Instances taken from the session at a time.
_NO_CHUNKS: I32 = np.zeros((0, 2), np.int32)
_STEP = 1.25  # By which bands draw in, or thinning starts sooner, when a budget is exceeded.
_THINNING = 2.5  # Pixels, below which impostors are thinned even when the budget has room.
_LARGEST_IMPOSTOR = 200.0  # Pixels.


class Forest:
    def __init__(self) -> None:
        self.store = Store()
        self.models = Models()
        self.revision = 0
        """Rises whenever the store's contents change."""
        self._session: Session | None = None
        self._backlog = _NO_CHUNKS
        self._waiting: list[I32] = []
        self._retry_at: float | None = None
        self._batch = 16
        self._plan: tuple[bytes, I32] = b"", np.zeros((0, 3), np.int32)
        self._view: View | None = None
        self._chosen_for: View | None = None
        self._chosen_at = -math.inf
        self._squeeze: dict[Quality, int] = {}
        self._thinning: dict[Quality, int] = {}

    @property
    def loading(self) -> bool:
        return bool(len(self._backlog) or self._waiting or self.models.loading)

    @property
    def choice_owed(self) -> bool:
        """The camera has moved since the LODs were last chosen."""
        view, chosen = self._view, self._chosen_for
        return view is not None and chosen is not None and not np.array_equal(view.eye, chosen.eye)

    def choice_due(self, now: float) -> bool:
        return now >= self._chosen_at + LOD_INTERVAL and self.choice_owed

    def follow(self, session: Session, seconds: float) -> None:
        """Take in the session's changes, nearest first, for about this long. Infinity waits for all models."""
        deadline = time.perf_counter() + seconds
        if session is not self._session or session.catalog is not self.models.catalog:
            self._start_over(session)
        self._queue(self._watcher.take())
        while True:
            self._take_models(wait=math.isinf(seconds))
            if not len(self._backlog):
                return
            self._take_batch(session)
            if time.perf_counter() > deadline:
                return

    def _start_over(self, session: Session) -> None:
        if session.catalog is not self.models.catalog:
            self.models = Models(session.catalog)
        self._session, self._watcher = session, session.watch()
        self._backlog, self._waiting, self._batch = _NO_CHUNKS, [], 16
        self._plan = b"", self._plan[1][:0]
        self.store = Store()
        self.store.set_shapes(self.models.shapes)
        self.store.reserve(session.count)
        self._plan_bands()
        self.revision += 1

    def _queue(self, keys: I32) -> None:
        if not len(keys):
            return
        keys = np.concatenate([self._backlog, keys]) if len(self._backlog) else keys
        if len(self._backlog) or len(keys) > 16:
            keys = keys[np.unique(chunk_codes(keys), return_index=True)[1]]
            # By blocks of chunks, within which neighbours stay neighbours, so that their runs can be joined.
            eye = np.zeros(2) if self._view is None else self._view.eye[::2]
            away = np.square((keys >> 3) + 0.5 - eye / (8 * CHUNK)) @ (1.0, 1.0001)
            keys = keys[np.argsort(away, kind="stable")]
        self._backlog = keys

    def _take_models(self, wait: bool) -> None:
        if self.models.collect(wait):
            self.store.set_shapes(self.models.shapes)
            self._plan_bands()
            self._retry_at = self._retry_at or time.perf_counter() + _RETRY_INTERVAL
        if (
            self._waiting
            and self._retry_at
            and (not self.models.loading or time.perf_counter() > self._retry_at)
        ):
            self._queue(np.unique(np.concatenate(self._waiting), axis=0))
            self._waiting, self._retry_at = [], None

    def _take_batch(self, session: Session) -> None:
        keys, self._backlog = self._backlog[: self._batch], self._backlog[self._batch :]
        placements, offsets = session.chunks(keys)
        self._batch = min(max(_BATCH * len(keys) // max(len(placements), 1), 16), 4 * self._batch, 2048)
        records, complete = self.models.pack(placements)
        if not complete and self.models.loading:
            self._waiting.append(keys)
        rows = self.store.replace(keys, records, offsets)
        replanned = self._plan_bands()
        if self._view is not None:
            fill_buckets(self.store, self._view, False, None if replanned else rows)
        self.revision += 1

    def _plan_bands(self) -> bool:
        """Share out the draw calls among the models in use. True if that emptied the buckets."""
        in_use = self.store.population > 0
        if in_use.tobytes() == self._plan[0]:
            return False
        sizes = np.exp2(self.models.shapes["size"] / OCTAVE).tolist()
        old, lods = self._plan[1], plan_bands(self.models.triangles, self.models.calls, sizes, in_use)
        self._plan = in_use.tobytes(), lods
        if changed := not np.array_equal(lods[: len(old)], old):
            empty_buckets(self.store)
        self.store.buckets.assign(lods)
        return changed

    def counts(self) -> I32:
        """(models, 3) The instances in each bucket."""
        return self.store.buckets.table["count"].reshape(-1, 3)

    def triangles(self) -> int:
        """In all the buckets."""
        return int((self.counts() * self.models.triangles).sum())

    def choose_meshes(
        self, view: View, quality: Quality, focal: float, largest_point: float, now: float
    ) -> None:
        """Fill the buckets for a view whose bands are `BANDS`, drawing those in as far as the quality needs.

        Levels are chosen afresh when the bands change, and otherwise at most every `LOD_INTERVAL`.
        """
        # Between two choices a prop may come nearer, so its point needs room to grow.
        nearest = TREE * focal / min(largest_point / 1.6, _LARGEST_IMPOSTOR)
        first, second, third = (band * quality.bands for band in view.bands)
        third = max(third, TREE * focal / quality.impostor_pixels)
        squeeze, may_relax = self._squeeze.get(quality, 0), True
        while True:
            share = _STEP**-squeeze
            self._view = replace(
                view, bands=(first * share, second * share, max(third * share**0.6, nearest))
            )
            chosen = self._chosen_for
            if again := chosen is None or chosen.bands != self._view.bands or self.choice_due(now):
                self._chosen_for, self._chosen_at = self._view, now
            fill_buckets(self.store, self._view, again)
            triangles = self.triangles()
            if triangles > quality.triangles and squeeze < 12:
                squeeze, may_relax = squeeze + 1, False
            elif triangles < 0.45 * quality.triangles and squeeze and may_relax and again:
                squeeze -= 1
            else:
                self._squeeze[quality] = squeeze
                return

    def choose_impostors(self, eye: F64, planes: F64, quality: Quality, focal: float) -> tuple[Runs, float]:
        """The impostors in view, and the size at one metre from which they are thinned."""
        steps, may_relax = self._thinning.get(quality, 0), True
        while True:
            size = _THINNING * _STEP**steps / focal
            runs = impostor_runs(self.store, eye, planes, size)
            if runs.instances > quality.impostors and steps < 10:
                steps, may_relax = steps + 1, False
            elif runs.instances < 0.4 * quality.impostors and steps and may_relax:
                steps -= 1
            else:
                self._thinning[quality] = steps
                return runs, size
