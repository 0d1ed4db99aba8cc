"""Background work that a caller can join, and that never keeps the process alive."""

import atexit
import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

_MOST_WORKERS = 2  # Loading is partly Python: more threads would only take the GIL from the window.
_EXIT_WAIT = 2.0  # Seconds.


class Job[T]:
    """Work that runs once, on the first thread that asks for it."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self._claim = threading.Lock()
        self._queued = False
        self.future: Future[T] = Future()
        self.future.set_running_or_notify_cancel()  # It is shared, so that no one caller may cancel it.

    def run(self) -> None:
        """Do the work here, unless another thread has begun it."""
        if self._claim.acquire(blocking=False):
            try:
                result = self._work()
            except KeyboardInterrupt:  # Ctrl+C stops this caller. Others may be waiting, or may ask later.
                self._claim.release()
                _workers.add(self)
                raise
            except BaseException as error:  # noqa: BLE001 (whoever waits for the result gets it)
                self.future.set_exception(error)
            else:
                self.future.set_result(result)

    def result(self) -> T:
        """Wait for the result. Work that is still in the queue is done at once."""
        self.run()
        return self.future.result()

    def start(self) -> Future[T]:
        """Queue the work for the background, once."""
        if not self._queued and not self._claim.locked():
            self._queued = True
            _workers.add(self)
        return self.future


class _Workers:
    """Daemon threads that live while there is work. A thread pool would finish its whole queue at exit."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._queue: deque[Job[Any]] = deque()
        self._threads: set[threading.Thread] = set()

    def add(self, job: Job[Any]) -> None:
        with self._lock:
            self._queue.append(job)
            if len(self._threads) < min(_MOST_WORKERS, max(1, (os.process_cpu_count() or 1) - 1)):
                thread = threading.Thread(target=self._drain, name="props", daemon=True)
                self._threads.add(thread)
                thread.start()

    def _drain(self) -> None:
        while True:
            with self._lock:
                if not self._queue:
                    self._threads.discard(threading.current_thread())
                    return
                job = self._queue.popleft()
            job.run()

    def stop(self) -> None:
        """Drop the queue, and give running work a moment to leave native code before its library unloads."""
        with self._lock:
            self._queue.clear()
            threads = list(self._threads)
        for thread in threads:
            thread.join(_EXIT_WAIT / len(threads))


_workers = _Workers()
atexit.register(_workers.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_workers.reset)
