"""What shows before an edit is made: the props under a drag, and those that a click would place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from scatter_studio.arrays import F32, I32, U8
from scatter_studio.scatter import CHUNK, Placements, Report, regions
from scatter_studio.scatter.brush import Brush, report_of
from scatter_studio.scatter.store import chunk_codes
from scatter_studio.session.core import Core
from scatter_studio.session.events import Erase, Paint
from scatter_studio.session.setup import Setup
from scatter_studio.session.view import View
from scatter_studio.session.world import ChunkSet, Moment, World, candidates_of

_SPARE = 200_000  # Replaced provisional props that a drag may leave in the store before it starts afresh.


class Draft:
    """A stroke in progress. Its props are provisional: `chunks` shows them, and any other edit drops them."""

    def __init__(
        self,
        session: Core,
        event: Paint | Erase,
        setup: Setup,
        finish: Callable[[list[tuple[float, ...]]], Report],
    ) -> None:
        self._session, self._event, self._setup, self._finish = session, event, setup, finish
        self._points: list[tuple[float, ...]] = []
        self._replaced = 0

    def extend(self, *points: Sequence[float]) -> None:
        """Add points, (x, z) or (x, z, pressure), and solve again near them."""
        fresh_points = self._points[-1:] + [tuple(map(float, point)) for point in points]
        path = self._points[:-1] + fresh_points
        event = self._event.model_copy(update={"path": regions.simplified(path)})
        if self._replaced > _SPARE:
            self._session.settled()
        world, origin, afresh = self._session.provisional()
        if afresh:
            fresh_points, self._replaced = path, 0
        before = world.store.mark
        news = regions.stroke(fresh_points, event.radius or 0)
        if isinstance(event, Erase):
            world.erase(event.varied(self._session.events), regions.touched(news, world.setup.terrain.size))
        else:
            self._repaint(world, origin, event, news)
        world.touch(world.store.changed_since(before))
        self._points = path

    def _repaint(self, world: World, origin: Moment, event: Paint, news: regions.Region) -> None:
        """Replace the provisional props of the chunks near the new points.

        They are solved together with a ring of chunks around them and without the provisional props, in
        the order of a replay. Only a chain of rejections longer than a chunk can make them differ from it.
        """
        store, size = world.store, world.setup.terrain.size
        brush = world.brush(self._setup.presets[str(event.preset)], event.variation, event.layer, self._setup)
        margin = min(2 * float(brush.reach.radii.max()), CHUNK)
        near, ring = regions.touched(news, size, margin), regions.touched(news, size, margin + CHUNK)
        candidates = brush.revealed(regions.stroke(event.path, event.radius, event.hardness, event.strength))
        candidates = candidates.only(_among(candidates.tiles, ring))
        brush.check_room(candidates)
        queues = brush.solve(candidates, world.suppressed, stop_run=origin.mark.runs)
        rows = store.rows(near).rows
        store.kill(old := rows[rows >= origin.mark.records])
        self._replaced += len(old)
        brush.plant(queues, event.id, _among(queues.tiles, near))

    def commit(self) -> Report:
        """Make the stroke an event: exactly what a replay gives."""
        self.cancel()
        return self._finish(self._points) if self._points else Report()

    def cancel(self) -> None:
        self._session.settled()


def _among(chunks: I32, others: I32) -> np.ndarray:
    return np.isin(chunk_codes(chunks), chunk_codes(others))


@dataclass(frozen=True)
class Preview:
    """What a click would do."""

    placements: Placements
    """The props that would appear."""
    report: Report
    rejected_position: F32
    """(n, 3) The other candidates, on the ground."""
    rejected_reason: U8
    """(n,) Indices into `REASONS`."""


def preview(world: World, view: View, event: Paint, brush: Brush) -> Preview:
    """Make the event, look, and take it back before any watcher hears of it."""
    queues = brush.solve(candidates_of(event, brush), world.suppressed, keep_rejected=True)
    world.refresh()
    origin, unreported, world.changed = world.moment, world.changed, ChunkSet()
    try:
        brush.plant(queues, event.id)
        world.touch(world.store.changed_since(origin.mark))
        placements = view.chunks(queues.tiles, origin.mark.runs)[0]
    finally:
        world.go_back(origin)
        world.refresh()
        world.changed = unreported
    _, x, z, reason = brush.rejections(queues)
    position = np.column_stack([x, world.setup.terrain.height(x, z).astype(np.float32), z])
    return Preview(placements, report_of(queues), position, reason)
