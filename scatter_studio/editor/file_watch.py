"""Notices that other programs have changed files."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from scatter_studio.editor.timers import Timer

type _Stamp = tuple[int, int] | None


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class FileWatch(QObject):
    """Signals a change once the file has stopped changing, so that a half-written one is not read.

    It polls: the systems' notifications lose a file that is saved by renaming, and miss network drives.
    """

    changed = Signal()

    def __init__(self, parent: QObject, milliseconds: int) -> None:
        super().__init__(parent)
        self._known: dict[Path, _Stamp] = {}
        self._last_seen: dict[Path, _Stamp] = {}
        self._timer = Timer(self, milliseconds, self._poll, repeat=True)
        self._timer.start()

    def watch(self, paths: Iterable[Path]) -> None:
        """Watch these files and folders, and no others. Those that are new count as unchanged."""
        self._known = {path: self._known[path] if path in self._known else _stamp(path) for path in paths}

    def close(self) -> None:
        self._timer.stop()

    def _poll(self) -> None:
        before, self._last_seen = self._last_seen, {path: _stamp(path) for path in self._known}
        if self._known != self._last_seen == before:
            self._known = self._last_seen
            self.changed.emit()
