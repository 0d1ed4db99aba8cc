"""The forest that a list of events grows. Every event, from any interface, is applied here."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from scatter_studio.arrays import I32, I64, Bools
from scatter_studio.progress import Progress, portion, silent
from scatter_studio.scatter import Preset, Report, filters, regions
from scatter_studio.scatter.brush import Brush, Rejections, report_of
from scatter_studio.scatter.candidates import Candidates
from scatter_studio.scatter.filters import Filters
from scatter_studio.scatter.growth import grown
from scatter_studio.scatter.lattice import chances
from scatter_studio.scatter.regions import Region
from scatter_studio.scatter.store import NO_CHUNKS, Mark, Store, unique_chunks
from scatter_studio.session import pins
from scatter_studio.session.events import (
    Along,
    AnyEvent,
    Delete,
    Erase,
    Fill,
    Grow,
    KeepOut,
    Paint,
    Pin,
    Scatter,
)
from scatter_studio.session.setup import Setup
from scatter_studio.streams import stream_key

_SPARE_DEAD = 250_000
"""Erased props are kept, so that undo is instant, until they pass this number and a quarter of the living."""


class ChunkSet:
    """Chunks that wait for some work."""

    def __init__(self, chunks: I32 = NO_CHUNKS) -> None:
        self._parts = [chunks] if len(chunks) else []

    def __bool__(self) -> bool:
        return bool(self._parts)

    def add(self, chunks: I32) -> None:
        if len(chunks):
            self._parts.append(chunks)
            if len(self._parts) > 1024:
                self._parts = [self.take()]

    def take(self) -> I32:
        """(k, 2) Each of them once, row by row. The set is then empty."""
        parts, self._parts = self._parts, []
        return unique_chunks(np.concatenate(parts)) if parts else NO_CHUNKS


class Moment(NamedTuple):
    """The world before some event."""

    mark: Mark
    deleted: int


class World:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        """Its owner may swap this for any setup that `grows_like` it."""
        self.store = Store(setup.terrain.size)
        self.reports: list[Report] = []
        """One for each event so far."""
        self._deleted: I64 = np.zeros(0, np.int64)
        self.changed = ChunkSet()
        """The chunks in which what is shown may have changed. Its owner takes them."""
        self.on_rejections: Callable[[Rejections], object] | None = None
        """If set, it is given each later event's rejected candidates."""
        self._moments: list[Moment] = []
        self._floor = 0  # The fewest events that it can rewind to.
        self._stale = ChunkSet()
        self._filters = Filters()
        self._keep_outs: dict[KeepOut, tuple[Region, ...]] = {}
        self._budgets_hold = True
        self._brushes: dict[tuple[object, ...], Brush] = {}
        self._id_keys: set[int] = set()

    @property
    def moment(self) -> Moment:
        return Moment(self.store.mark, len(self._deleted))

    @property
    def suppressed(self) -> I64:
        """The candidates that no stroke may place: those deleted by hand, and those that stand as pins."""
        pins = self.store.pins()
        return np.append(self._deleted, self.store.records["id"][pins]) if len(pins) else self._deleted

    def advance(self, events: Sequence[AnyEvent], progress: Progress = silent) -> None:
        """Apply more events. One that fails or is cancelled leaves no trace, but those before it stay."""
        for n, event in enumerate(events):
            if self.store.dead > max(_SPARE_DEAD, self.store.alive // 4):
                self.store, self._floor, self._brushes = self.store.compacted(), len(self.reports), {}
            before = self.moment
            try:
                if len(events) > 1:
                    progress(n / len(events))
                report = self._apply(event, portion(progress, n, len(events))) if event.enabled else Report()
            except BaseException:
                self.go_back(before)
                raise
            self._moments.append(before)
            self.reports.append(report)
            self.touch(self.store.changed_since(before.mark))

    def can_rewind(self, count: int) -> bool:
        return count >= self._floor

    def rewind(self, count: int) -> None:
        """Keep only the first events. `can_rewind` must allow it."""
        if count < len(self.reports):
            self.go_back(self._moments[count])
            del self._moments[count:], self.reports[count:]

    def go_back(self, moment: Moment) -> None:
        """Take back what was done to the store since a moment."""
        self.touch(self.store.changed_since(moment.mark))
        self.store.rewind(moment.mark)
        self._deleted = self._deleted[: moment.deleted]

    def fork(self, count: int) -> World:
        """A separate world with the first events of this one: all `count` of them if it can, else none."""
        if not count or not self.can_rewind(count):
            return World(self.setup)
        moment = self._moments[count] if count < len(self._moments) else self.moment
        other = copy(self)
        other.store, other._deleted = self.store.fork(moment.mark), self._deleted[: moment.deleted]
        other._moments, other.reports = self._moments[:count], self.reports[:count]
        other._brushes, other._id_keys, other._budgets_hold = {}, set(self._id_keys), False
        other._stale, other.changed = ChunkSet(other.store.occupied()), ChunkSet()
        return other

    def splice_idle(self, start: int, removed: int, added: int) -> None:
        """Swap some events that place nothing for others, without a replay."""
        moment = self._moments[start] if start < len(self._moments) else self.moment
        self._moments[start : start + removed] = [moment] * added
        self.reports[start : start + removed] = [Report()] * added
        if start < self._floor:
            self._floor = max(self._floor - removed, start) + added

    def brush(self, preset: Preset, variation: int, layer: str, setup: Setup | None = None) -> Brush:
        """A brush on this world, with the masks of its own setup or of another."""
        site = (setup or self.setup).site
        # The brush keeps the preset alive, so its address is not used again.
        name = (id(preset), variation, layer, *(site.masks[path] for path in preset.masks))
        if name not in self._brushes:
            if len(self._brushes) > 256:
                self._brushes.clear()
            self._brushes[name] = Brush(preset, variation, layer, site, self.store)
        return self._brushes[name]

    def locate(self, ids: I64) -> I32:
        """The rows of the living props with these ids."""
        return self.store.locate(ids, self._id_keys)

    def _apply(self, event: AnyEvent, progress: Progress) -> Report:
        match event:
            case Scatter():
                brush = self.brush(self.setup.presets[str(event.preset)], event.variation, event.layer)
                queues = brush.solve(
                    candidates_of(event, brush),
                    self.suppressed,
                    keep_rejected=self.on_rejections is not None,
                    progress=progress,
                )
                brush.plant(queues, event.id)
                self._id_keys.add(brush.id_key)
                if self.on_rejections:
                    self.on_rejections(brush.rejections(queues))
                return report_of(queues)
            case Erase():
                return Report(removed=self.erase(event))
            case Pin():
                records, kinds = pins.records_of(event, self.setup.terrain, self.store)
                self.store.kill(self.locate(records["id"].copy()))
                grounded = ~np.isnan(records["y"])
                self.store.pin(records[grounded], kinds[grounded], event.id)
                return Report()
            case Delete():
                ids = np.array(event.ids, np.uint64).view(np.int64)
                self.store.kill(rows := self.locate(ids))
                self._deleted = np.append(self._deleted, ids)
                return Report(removed=len(rows))
            case KeepOut():
                return Report()

    def erase(self, event: Erase, chunks: I32 | None = None) -> int:
        """Remove the props that an erase covers, in all its chunks or only some, and return how many."""
        if event.polygon:
            region = regions.polygon(event.polygon, event.strength)
        else:
            region = regions.stroke(event.path or (), event.radius or 0, event.hardness, event.strength)
        store = self.store
        chunks = regions.touched(region, self.setup.terrain.size) if chunks is None else chunks
        key = stream_key("erase", event.variation or 0, *map(repr, event.anchor))
        erasable: Bools = np.array(
            [
                event.layer in (None, kind.layer)
                and kind.layer not in event.spare
                and (event.categories is None or kind.category in event.categories)
                for kind in store.kinds
            ],
            np.bool_,
        )
        alive = store.alive
        for first in range(0, len(chunks), 256):
            some = chunks[first : first + 256]
            rows = store.rows(some)
            covered = chances(key, rows.id) < regions.coverage(region, some, rows.bounds, rows.x, rows.z)
            store.kill(rows.rows[covered & erasable[rows.kind]])
        return alive - store.alive

    def touch(self, chunks: I32) -> None:
        """Note that the props in some chunks have changed."""
        self._stale.add(chunks)

    def set_filters(self, events: Sequence[AnyEvent]) -> None:
        """Take the filters from the setup's layers, and from the keep-outs among these events."""
        old, before = self._filters, self._keep_outs
        keep_outs = (event for event in events if isinstance(event, KeepOut) and event.enabled)
        after = self._keep_outs = {event: before.get(event) or _cleared_by(event) for event in keep_outs}
        new = self._filters = Filters(
            tuple((region, event.layer) for event, areas in after.items() for region in areas),
            {layer.name: layer.density for layer in self.setup.layers if layer.density < 1},
            {layer.name: layer.budget for layer in self.setup.layers if layer.budget is not None},
        )
        self._budgets_hold &= old.budgets == new.budgets
        if old.densities != new.densities:
            self.touch(self.store.occupied())
        reach = self.store.footprints.max(initial=0)  # A prop that goes uncovers others.
        for event in before.keys() ^ after.keys():
            for region in after.get(event) or before[event]:
                self.touch(regions.touched(region, self.setup.terrain.size, reach))

    def refresh(self) -> None:
        """Bring the filters up to date. Call it before reading what is shown."""
        if not self._stale and self._budgets_hold:
            return
        chunks = self._stale.take()
        filters.sift(self.store, chunks, self._filters)
        self.changed.add(chunks)
        if len(chunks := filters.retire(self.store, self._filters.budgets)):
            filters.sift(self.store, chunks, self._filters)
            self.changed.add(chunks)
        self._budgets_hold = True


def candidates_of(event: Scatter, brush: Brush) -> Candidates:
    match event:
        case Along():
            return brush.along(event.path, event.spacing, event.jitter, event.width)
        case Paint():
            region = regions.stroke(event.path, event.radius, event.hardness, event.strength)
        case Grow():
            region = grown(brush, event.at, event.radius, event.strength)
        case Fill():
            region = (
                regions.polygon(event.polygon, event.strength)
                if event.polygon
                else regions.everywhere(event.strength)
            )
    candidates = brush.revealed(region)
    brush.check_room(candidates)
    return candidates


def _cleared_by(event: KeepOut) -> tuple[Region, ...]:
    """A road is a stroke. A polygon is itself, and a stroke around its edge if it has a margin."""
    radius = event.width / 2 + event.softness
    inside = (regions.polygon(event.polygon),) if event.polygon else ()
    edge = [*event.polygon, event.polygon[0]] if event.polygon else [point[:2] for point in event.path or ()]
    return (*inside, regions.stroke(edge, radius, event.width / 2 / radius)) if radius else inside
