"""The recovery journal: each change goes to disk as it is made, so that a crash loses none.

A journal is a folder with a file of JSON lines: the whole session, then each change. Its owner holds
a lock on the folder, which the system releases when the process dies. That tells an orphan.
"""

import json
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scatter_studio import folders
from scatter_studio.errors import ScatterError
from scatter_studio.files import PathLike, atomic_write
from scatter_studio.naming import title_of
from scatter_studio.progress import Progress, silent
from scatter_studio.session import file
from scatter_studio.session.history import Change
from scatter_studio.session.opening import Substitutes
from scatter_studio.session.session import Session

if TYPE_CHECKING:
    from filelock import FileLock

_LINES = "journal.jsonl"


def _lock(folder: Path) -> FileLock:
    from filelock import FileLock  # It imports asyncio, which a replay should not wait for.

    return FileLock(folder / "lock", timeout=0, thread_local=False)


def _line(data: dict[str, Any]) -> bytes:
    return json.dumps(data).encode() + b"\n"


class Journal:
    """Records a session for as long as it has unsaved changes."""

    def __init__(self, session: Session) -> None:
        self.problem = ""
        """Why the last change could not be recorded, if so. The next change tries again."""
        self._session = session
        self._folder: Path | None = None
        self._held: FileLock | None = None
        self._whole = False  # Whether the file is up to date, so that a change can be appended.
        session.listeners.append(self._record)
        self._record(None)

    def _record(self, change: Change | None) -> None:
        try:
            if not self._session.modified:
                self._discard()
            elif change and self._whole and self._folder:
                self._append(self._folder / _LINES, change)
            else:
                self._write_all()
            self.problem = ""
        except (OSError, ScatterError) as error:  # A full disk must not stop the painting.
            self._whole, self.problem = False, f"Changes are not being recorded for recovery: {error}"

    def _write_all(self) -> None:
        if self._folder is None:
            (root := folders.user_data("recovery")).mkdir(parents=True, exist_ok=True)
            self._folder = Path(tempfile.mkdtemp(dir=root))
            self._held = _lock(self._folder)
            self._held.acquire()
        session, path = self._session, self._folder / _LINES
        origin = {"path": session.path and str(session.path), "hash": session.file_hash}
        events = [event.to_json() for event in session.events]
        line = _line(
            {**origin, "setup": file.describe(session.setup, path), "start": 0, "removed": 0, "added": events}
        )
        with atomic_write(path) as stream:
            stream.write(line)
        self._whole = True

    def _append(self, path: Path, change: Change) -> None:
        entry = {
            "start": change.start,
            "removed": len(change.removed),
            "added": [e.to_json() for e in change.added],
        }
        if change.after is not change.before:
            entry["setup"] = file.describe(change.after, path)
        with path.open("ab") as stream:
            stream.write(_line(entry))

    def _discard(self) -> None:
        if self._folder and self._held:
            (self._folder / _LINES).unlink(missing_ok=True)
            self._held.release()
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder, self._held, self._whole = None, None, False

    def close(self) -> None:
        """Stop recording, and discard the record."""
        if self._record in self._session.listeners:
            self._session.listeners.remove(self._record)
        self._discard()

    @staticmethod
    def orphans() -> list[Recovery]:
        """The unsaved work of processes that have died, the newest first."""
        found = []
        for lines in folders.user_data("recovery").glob(f"*/{_LINES}"):
            with suppress(OSError), _lock(lines.parent):  # A lock that is held raises TimeoutError.
                if recovery := _read(lines):
                    found.append(recovery)
        return sorted(found, key=lambda recovery: recovery.time, reverse=True)


@dataclass(frozen=True)
class Recovery:
    title: str
    time: datetime
    events: int
    path: Path | None
    """The session's own file, if it had one."""
    _file_hash: str | None
    _data: dict[str, Any]
    _lines: Path

    def restore(self, progress: Progress = silent, terrain: PathLike | None = None) -> Session:
        """The session as it last was, unsaved. Start its `Journal` before you `discard` this."""
        content = file.parse(self._data, str(self._lines))
        session = Session.from_file(
            content, self._lines, None, Substitutes(terrain=terrain), progress, recovered=True
        )
        source = session.terrain.source
        if source and source.file and Path(source.file).parent == self._lines.parent.resolve():
            vars(session.terrain)["source"] = None  # It was made from an array, and this copy is about to go.
        session.path, session.file_hash = self.path, self._file_hash
        session.history.mark_unsaved()
        return session

    def discard(self) -> None:
        shutil.rmtree(self._lines.parent, ignore_errors=True)


def _read(lines: Path) -> Recovery | None:
    state: dict[str, Any] = {}
    events: list[object] = []
    with suppress(ValueError):  # A crash may have cut the last line short.
        for entry in map(json.loads, lines.read_bytes().splitlines()):
            events[entry["start"] : entry["start"] + entry["removed"]] = entry["added"]
            state |= entry
    if not state:
        return None
    path = Path(state["path"]) if state["path"] else None
    title, time = title_of(path) if path else "Untitled", datetime.fromtimestamp(lines.stat().st_mtime)
    return Recovery(
        title, time, len(events), path, state["hash"], {**state["setup"], "events": events}, lines
    )
