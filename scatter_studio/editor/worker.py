"""Runs work off the UI thread, one job at a time and in order."""

import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from scatter_studio.errors import Cancelled, ScatterError
from scatter_studio.progress import Progress

_GRACE = 0.012
"""Seconds that the UI thread waits for a job, so that a quick one shows in the very next frame."""

SLOW = 0.15
"""Work that is over in fewer seconds shows no progress bar, which would only flicker."""


@dataclass(frozen=True)
class Job[T]:
    work: Callable[[Progress], T]
    """Runs on the worker's thread, and must touch no widget."""
    then: Callable[[T], object] | None = None
    """Runs on the UI thread with the result, before the next job starts."""
    otherwise: Callable[[ScatterError], object] | None = None
    """Handles bad input in place of `Worker.failed`."""
    title: str = ""
    """Shown beside the progress bar if the job turns out to be slow."""
    key: Hashable = None
    """A job that is still waiting gives way to a later one with the same key."""


class Worker(QObject):
    """While `busy` is false nothing runs on the thread, and the UI may read whatever the jobs work on."""

    began = Signal()
    """A job has outlasted the grace period."""
    ended = Signal()
    """A job is over, however it went, and the next has not begun."""
    idle = Signal()
    failed = Signal(str)
    cancelled = Signal()
    _finished = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.done = 0.0
        """The share of the current job that is done."""
        self._started = 0.0
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="editor")
        self._queue: deque[Job[Any]] = deque()
        self._current: tuple[Job[Any], Future[Any]] | None = None
        self._stop = Event()
        self._pumping = False
        self._closed = False
        self._finished.connect(self._pump, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._current is not None

    @property
    def waiting(self) -> int:
        """How many jobs have yet to start."""
        return len(self._queue)

    @property
    def title(self) -> str:
        """That of the current job, once it has run for long enough to be noticed."""
        return self._current[0].title if self._current and time.perf_counter() > self._started + SLOW else ""

    def submit(self, job: Job[Any]) -> None:
        if job.key is not None:
            self._queue = deque(waiting for waiting in self._queue if waiting.key != job.key)
        self._queue.append(job)
        self._pump()

    def cancel(self) -> None:
        """Stop the current job at its next report of progress."""
        self._stop.set()

    def finish(self) -> None:
        """Block until every job is over."""
        while self._current:
            wait([self._current[1]])
            self._pump()

    def close(self, wait: bool = True) -> None:
        """Drop the waiting jobs and stop the current one. No callback runs after this."""
        self._closed = True
        self.cancel()
        self._pool.shutdown(wait)
        self._queue.clear()
        self._current = None

    def _report(self, done: float) -> None:
        self.done = done
        if self._stop.is_set():
            raise Cancelled

    def _pump(self) -> None:
        if self._pumping or not (self._current or self._queue):
            return
        self._pumping = True
        deadline = time.perf_counter() + _GRACE
        try:
            while not self._closed and (self._current or self._queue):
                if self._current is None:
                    self._start(self._queue.popleft(), deadline)
                elif self._current[1].done():
                    (job, future), self._current = self._current, None
                    self._conclude(job, future)
                else:
                    return
        finally:
            self._pumping = False
            if self._queue and not self._current and not self._closed:
                self._finished.emit()  # A callback raised. The other jobs go on.
        self.idle.emit()

    def _start(self, job: Job[Any], deadline: float) -> None:
        self._stop.clear()
        self.done, self._started = 0.0, time.perf_counter()
        future = self._pool.submit(job.work, self._report)
        self._current = job, future
        if not wait([future], max(deadline - time.perf_counter(), 0)).done:
            future.add_done_callback(self._announce)
            self.began.emit()

    def _announce(self, future: Future[Any]) -> None:
        if not self._closed:  # This object may be gone by now.
            self._finished.emit()

    def _conclude(self, job: Job[Any], future: Future[Any]) -> None:
        try:
            result = future.result()
        except Cancelled:
            self.cancelled.emit()
        except ScatterError as error:
            if job.otherwise:
                job.otherwise(error)
            else:
                self.failed.emit(str(error))
        else:
            if job.then:
                job.then(result)
        finally:
            self.ended.emit()
