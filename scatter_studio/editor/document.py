"""The open session, as the UI thread sees it: a snapshot to read, and jobs to change it with."""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from PySide6.QtCore import QObject, Signal

from scatter_studio.editor.worker import Job, Worker
from scatter_studio.errors import ScatterError
from scatter_studio.naming import title_of
from scatter_studio.progress import Progress, silent
from scatter_studio.props import Catalog
from scatter_studio.scatter import Preset
from scatter_studio.session import Journal, Layer, Session
from scatter_studio.session.events import AnyEvent
from scatter_studio.terrain import Terrain


@dataclass(frozen=True, eq=False)
class State:
    """The session when the last job ended. All of it is immutable, so it may be read while the next one runs."""

    version: object
    path: Path | None
    modified: bool
    seed: int | str
    terrain: Terrain
    altitude_range: tuple[float, float]
    catalog: Catalog
    events: tuple[AnyEvent, ...]
    layers: tuple[Layer, ...]
    presets: Mapping[str, Preset]
    count: int
    layer_counts: Mapping[str, int]
    retired: Mapping[str, int]
    scrubbed: int | None
    undo_label: str | None
    redo_label: str | None

    @classmethod
    def of(cls, session: Session) -> Self:
        counts = session.layer_counts() if session.events else {}  # The stand-in must call no kernel.
        return cls(
            _version(session),
            session.path,
            session.modified,
            session.seed,
            session.terrain,
            session.altitude_range,
            session.catalog,
            session.events,
            session.layers,
            session.presets,
            sum(counts.values()),
            counts,
            session.retired if session.events else {},
            session.scrubbed,
            session.undo_label,
            session.redo_label,
        )

    @property
    def title(self) -> str:
        return title_of(self.path) if self.path else "Untitled"

    @property
    def adjustable(self) -> bool:
        """Whether the terrain has a file or a recipe to be made from again."""
        source = self.terrain.source
        return bool(source and (source.file or source.generate))

    def event(self, event_id: int | None) -> AnyEvent | None:
        return next((event for event in reversed(self.events) if event.id == event_id), None)


class Document(QObject):
    """A session is not thread-safe, so everything that touches it is a job of the one worker."""

    changed = Signal()
    """`state` is new."""
    replaced = Signal()
    """Another session was opened. `changed` follows."""
    editing = Signal()
    """An edit is about to be queued, so a drag under way must give up."""
    noticed = Signal(str)
    """Something that the user should know, and need not answer."""
    warned = Signal(str)
    """The same, for something that is wrong, such as why an edit was refused."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.session = Session(terrain=Terrain(np.zeros((2, 2)), size=(512, 512)))
        """For use while the worker is idle. Until `ready` it is a stand-in, which takes no kernel to make."""
        self.state = State.of(self.session)
        self.ready = False
        self.opening = False
        """The worker is making another session."""
        self._journal: Journal | None = None
        self._warnings_shown = 0
        self._ended_in = self.state
        self.worker.ended.connect(self._publish)
        self.worker.cancelled.connect(self._restate)

    @property
    def terrain(self) -> Terrain:
        return self.state.terrain

    @property
    def backed_up(self) -> bool:
        """Whether so many jobs wait that a held key should add no more."""
        return self.worker.waiting > 4

    def read[T](
        self,
        work: Callable[[Session], T],
        then: Callable[[T], object] | None = None,
        *,
        key: Hashable = None,
        title: str = "",
        otherwise: Callable[[ScatterError], object] | None = None,
    ) -> None:
        """Queue work that is no edit, such as a preview or a save. See `Job` for the arguments."""

        def job(progress: Progress) -> T:
            session = self.session
            session.progress = progress
            try:
                return work(session)
            finally:
                session.progress = silent
                if _version(session) != self._ended_in.version:
                    self._ended_in = State.of(session)

        def done(result: T) -> None:
            self._publish()
            if then:
                then(result)

        self.worker.submit(Job(job, done, otherwise, title, key))

    def edit[T](
        self,
        title: str,
        work: Callable[[Session], T],
        then: Callable[[T], object] | None = None,
        *,
        gesture: Hashable = None,
        refused: Callable[[], object] | None = None,
    ) -> None:
        """Queue an edit. Those of one `gesture`, such as a slider's drag, make one undo step.

        An edit of a gesture that is still waiting gives way to the next, so they must set values, not add to them.
        """

        def merged(session: Session) -> T:
            with session.merged(gesture):
                return work(session)

        def refuse(error: ScatterError) -> None:
            if refused:
                refused()
            self.refuse(error)

        self.editing.emit()
        self.read(work if gesture is None else merged, then, key=gesture, title=title, otherwise=refuse)

    def replace(
        self,
        title: str,
        make: Callable[[Progress], Session],
        then: Callable[[], object] | None = None,
        otherwise: Callable[[ScatterError], object] | None = None,
    ) -> None:
        """Open another session. The present one stays if that fails or is cancelled."""

        def job(progress: Progress) -> tuple[Session, State, Journal]:
            self.opening = True
            try:
                session = make(progress)
                session.progress = silent
                prepare(session.terrain)
                return session, State.of(session), Journal(session)
            finally:
                self.opening = False

        def adopt(made: tuple[Session, State, Journal]) -> None:
            if self._journal:
                self._journal.close()
            self.session, self.state, self._journal = made
            self._ended_in, self.ready = self.state, True
            self.replaced.emit()
            self.changed.emit()
            self._warnings_shown = 0
            self._pass_on_warnings()
            if then:
                then()

        self.editing.emit()
        self.worker.submit(Job(job, adopt, otherwise, title))

    def close(self) -> None:
        """Stop work, and drop the journal: the user has saved, or chosen not to."""
        self.worker.close()
        if self._journal:
            self._journal.close()
            self._journal = None

    def refuse(self, error: ScatterError) -> None:
        """Say why something was not done."""
        self._restate()
        self.warned.emit(str(error))

    def _restate(self) -> None:
        """Make the fields that asked for a change show again what the session really holds."""
        self._ended_in = copy(self._ended_in)
        self._publish()

    def _publish(self) -> None:
        if self.state is not self._ended_in:
            self.state = self._ended_in
            self.changed.emit()
            self._pass_on_warnings()

    def _pass_on_warnings(self) -> None:
        warnings = self.session.warnings[self._warnings_shown :]
        self._warnings_shown += len(warnings)
        if self._journal and self._journal.problem:
            warnings.append(self._journal.problem)
        if warnings:
            self.warned.emit("\n".join(warnings))


def _version(session: Session) -> object:
    return session.revision, session.path, session.modified


def prepare(terrain: Terrain) -> Terrain:
    """Build and compile what picking needs, which would otherwise hold up the first move of the mouse."""
    terrain.raycast((0, 0, 0), (0, -1, 0))
    terrain.biome(0, 0)
    return terrain
