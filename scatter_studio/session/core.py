"""A session's state, and the one way to change it. `Session` adds the tools and the file."""

import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields

import numpy as np

from scatter_studio.arrays import I32, I64
from scatter_studio.errors import Cancelled, ScatterError
from scatter_studio.progress import Progress, silent
from scatter_studio.props import Catalog
from scatter_studio.scatter import Placements, Preset, Report
from scatter_studio.scatter.gather import Labels, gather
from scatter_studio.session.events import AnyEvent, KeepOut
from scatter_studio.session.history import Change, History
from scatter_studio.session.setup import Layer, Setup
from scatter_studio.session.view import View, Watcher
from scatter_studio.session.world import Moment, World
from scatter_studio.streams import Seed
from scatter_studio.terrain import Terrain

_KEPT_COPY = 200_000
"""Up to so many placements, their copy is kept for the next read. A larger one lasts only while it is held."""


class Core:
    def __init__(self, setup: Setup) -> None:
        self.progress: Progress = silent
        """Long edits call this. It may raise `Cancelled`, and the edit then changes nothing."""
        self.listeners: list[Callable[[Change | None], object]] = []
        """Each is called after a change, and with None after a save."""
        self.revision = 0
        """Grows with every change."""
        self.history = History()
        self._events: list[AnyEvent] = []
        self._next_id = 1
        self._world = World(setup)
        self._view = View(self._world)
        self._scrubbed: int | None = None
        self._provisional: Moment | None = None
        self._forget()

    def _forget(self) -> None:
        self._copy: Callable[[], Placements | None] = lambda: None
        self._digest = ""
        self._frozen_events: tuple[AnyEvent, ...] | None = None

    @property
    def setup(self) -> Setup:
        return self._world.setup

    @property
    def seed(self) -> Seed:
        return self.setup.seed

    @property
    def terrain(self) -> Terrain:
        return self.setup.terrain

    @property
    def catalog(self) -> Catalog:
        return self.setup.catalog

    @property
    def altitude_range(self) -> tuple[float, float]:
        """The heights that 0% and 100% mean in presets. It stays when the terrain changes, until refitted."""
        return self.setup.altitude_range

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.setup.layers

    @property
    def presets(self) -> Mapping[str, Preset]:
        """Each revision that events have used, by its key: `id`, `id@2` and so on."""
        return self.setup.presets

    @property
    def events(self) -> tuple[AnyEvent, ...]:
        if self._frozen_events is None:
            self._frozen_events = tuple(self._events)
        return self._frozen_events

    @property
    def modified(self) -> bool:
        """Whether it differs from when it was made, loaded or last saved."""
        return self.history.modified

    @property
    def report(self) -> Report:
        """The sum of all events' reports."""
        return Report.total(self._world.reports)

    def report_of(self, event_id: int) -> Report:
        return self._world.reports[self._position(event_id)]

    def _position(self, event_id: int) -> int:
        guess = (
            int(event_id) - 1 if isinstance(event_id, int | np.integer) else -1
        )  # Most are numbered in order.
        if 0 <= guess < len(self._events) and self._events[guess].id == event_id:
            return guess
        for position, event in enumerate(self._events):
            if event.id == event_id:
                return position
        raise ScatterError(f"there is no event {event_id!r}. `events` lists them with their ids.")

    @property
    def placements(self) -> Placements:
        """The props that pass the filters, those of hidden layers too, as read-only arrays."""
        if (placements := self._copy()) is None:
            world = self.settled()
            world.refresh()
            store = world.store
            used = np.bincount(store.runs["kind"], store.runs["shown"], len(store.kinds))
            labels = Labels(
                store, [kind for kind, number in store.kinds.items() if used[number]], self.catalog
            )
            placements = gather(store, store.occupied(), labels)[0]
            for column in (getattr(placements, field.name) for field in fields(placements)):
                if isinstance(column, np.ndarray):
                    column.flags.writeable = False
            self._copy = weakref.ref(placements) if len(placements) > _KEPT_COPY else lambda: placements
        return placements

    @property
    def count(self) -> int:
        """How many props pass the filters. It costs far less than `placements`."""
        self._world.refresh()
        return int(self._world.store.runs["shown"].sum())

    def layer_counts(self) -> dict[str, int]:
        """The same, for each layer."""
        self._world.refresh()
        store, counts = self._world.store, dict.fromkeys((layer.name for layer in self.layers), 0)
        shown = np.bincount(store.runs["kind"], store.runs["shown"], len(store.kinds))
        for kind, number in store.kinds.items():
            if shown[number]:
                counts[kind.layer] = counts.get(kind.layer, 0) + int(shown[number])
        return counts

    @property
    def retired(self) -> dict[str, int]:
        """How many props each layer's budget hides, for the layers that are over theirs."""
        self._world.refresh()
        return {layer: count for layer, count in self._world.store.retired.items() if count}

    def digest(self) -> str:
        """A hash of the placements: equal digests mean equal forests, bit for bit."""
        self._digest = self._digest or self.placements.digest()
        return self._digest

    def watch(self) -> Watcher:
        """A record of the chunks that change, for as long as it is held."""
        return self._view.watch()

    def chunks(self, keys: I32) -> tuple[Placements, I64]:
        """What the viewport shows in (k, 2) chunks, in their order, and the k + 1 offsets between them."""
        return self._view.chunks(keys)

    def scrub(self, count: int | None) -> None:
        """Make the viewport show the world after its first `count` events. None, a cancel or any edit ends that."""
        world = self.settled()
        count = None if count is None or count >= len(self._events) else max(count, 0)
        if count is not None:
            shown = self._view.world
            if shown is not world and shown.can_rewind(count):
                world = shown
                world.rewind(count)
            else:
                world = world.fork(count)
            try:
                world.advance(self._events[len(world.reports) : count], self.progress)
            except Cancelled:
                self.scrub(None)
                raise
            world.set_filters(self._events[:count])
        self.revision += count != self._scrubbed
        self._scrubbed = count
        self._view.show(world)

    @property
    def scrubbed(self) -> int | None:
        return self._scrubbed

    def settled(self) -> World:
        """The world, without whatever a drag has put there for now."""
        if self._provisional:
            self._world.go_back(self._provisional)
            self._provisional = None
        return self._world

    def provisional(self) -> tuple[World, Moment, bool]:
        """The world for a drag to change, the moment that it will go back to, and whether it is there now."""
        if self._scrubbed is not None:
            self.scrub(None)
        fresh = self._provisional is None
        self._provisional = self._provisional or self._world.moment
        return self._world, self._provisional, fresh

    @property
    def undo_label(self) -> str | None:
        return self.history.done[-1].label if self.history.done else None

    @property
    def redo_label(self) -> str | None:
        return self.history.undone[-1].label if self.history.undone else None

    def undo(self) -> bool:
        """Take back the last edit. False if there is none."""
        if not self.history.done:
            return False
        self._make(self.history.done[-1].inverse(), self.history.step_back)
        return True

    def redo(self) -> bool:
        """Make the last undone edit again. False if there is none."""
        if not self.history.undone:
            return False
        self._make(self.history.undone[-1], self.history.step_forward)
        return True

    @contextmanager
    def merged(self, key: object) -> Iterator[None]:
        """Edits made under the same key, one after another, are one undo step: a slider's drag."""
        self.history.merge_key = key
        try:
            yield
        finally:
            self.history.merge_key = None

    def _commit(
        self,
        label: str,
        setup: Setup,
        start: int | None = None,
        removed: int = 0,
        added: Sequence[AnyEvent] = (),
    ) -> None:
        """Make an edit, as one undo step: swap the setup, and `removed` events from `start` for others."""
        start = len(self._events) if start is None else start
        change = Change(
            label, self.setup, setup, start, tuple(self._events[start : start + removed]), tuple(added)
        )
        if not change.is_empty:
            self._make(change, lambda: self.history.record(change))

    def _make(self, change: Change, record: Callable[[], None]) -> None:
        """Change the session and its world together, or neither."""
        world, events, start = self.settled(), self._events, change.start
        stop = start + len(change.removed)
        edited = (*change.removed, *change.added)
        alike = change.before.grows_like(change.after)
        if alike and all(isinstance(event, KeepOut) or not event.enabled for event in edited):
            world.splice_idle(start, len(change.removed), len(change.added))
        elif alike and stop == len(events) and not change.added and world.can_rewind(start):
            world.rewind(start)
        elif alike and start == len(events) and len(change.added) == 1:
            world.setup = change.after
            try:
                world.advance(change.added, self.progress)
            finally:
                world.setup = change.before
        else:
            # The old world stays whole until the new one is, so an error or a cancel costs nothing.
            world = world.fork(start) if alike else World(change.after)
            world.setup = change.after
            world.advance([*events[len(world.reports) : start], *change.added, *events[stop:]], self.progress)

        events[start:stop] = change.added
        world.setup = change.after
        layers_changed = change.before.layers is not change.after.layers
        if world is not self._world or layers_changed or any(isinstance(event, KeepOut) for event in edited):
            world.set_filters(events)
        top = max((event.id for event in change.added), default=0) + 1
        if any(event.id + 1 == self._next_id > top for event in change.removed):
            self._next_id = max((event.id for event in events), default=0) + 1
        self._next_id = max(self._next_id, top)
        self._world, self._scrubbed = world, None
        self._view.show(world)
        self._forget()
        self.revision += 1
        record()
        for listener in self.listeners:
            listener(change)
