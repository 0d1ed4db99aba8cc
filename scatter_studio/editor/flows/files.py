"""New, open, save and recovery. No path through here loses work unasked."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from scatter_studio.editor.dialogs.prompts import ask, choose_file, choose_target, tell
from scatter_studio.editor.document import Document
from scatter_studio.editor.preferences import Preferences
from scatter_studio.editor.shelf import PresetShelf
from scatter_studio.editor.worker import Job
from scatter_studio.errors import ScatterError
from scatter_studio.naming import SESSION_SUFFIX
from scatter_studio.session import FileChanged, Journal, MissingHeightmap, Recovery, Session, demo_session
from scatter_studio.terrain import SUFFIXES
from scatter_studio.wording import counted

HEIGHTMAPS = f"Heightmaps ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"

type Then = Callable[[], object] | None


class FileFlows:
    def __init__(self, window: QWidget, document: Document, preferences: Preferences) -> None:
        self._window, self._document, self._preferences = window, document, preferences

    @property
    def folder(self) -> Path:
        """Where file choosers start."""
        path = self._document.state.path
        return path.parent if path else self._preferences.folder or Path.cwd()

    def launch(self, path: Path | None) -> None:
        """Open the first world, and offer what a crash left behind."""
        document = self._document
        if path is None:  # The bare terrain shows while the brush's kernels compile.
            document.replace("Shaping the terrain", lambda _: Session())
            document.replace("Growing the demo world", demo_session)
        else:
            self._load(path)
        document.worker.submit(Job(lambda _: Journal.orphans(), self._offer))

    def new(self) -> None:
        self.confirm(lambda: self._document.replace("Starting a world", lambda _: Session()))

    def open_demo(self) -> None:
        self.confirm(lambda: self._document.replace("Growing the demo world", demo_session))

    def open(self, path: Path | None = None) -> None:
        if path:
            self.confirm(lambda: self._load(path))
        else:
            choose_file(self._window, "Open", self.folder, f"Sessions (*{SESSION_SUFFIX} *.json)", self.open)

    def save(self, then: Then = None) -> None:
        if self._document.state.path:
            self._write(None, overwrite=False, then=then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = None) -> None:
        start = self.folder / f"{self._document.state.title}{SESSION_SUFFIX}"
        choose_target(
            self._window, "Save as", start, SESSION_SUFFIX, lambda path: self._write(path, True, then)
        )

    def confirm(self, then: Callable[[], object]) -> None:
        """Go on once the edits are saved or given up, those that are still queued included."""

        def decide(modified: bool) -> None:
            if modified:
                question = f'"{self._document.state.title}" has changes that are not saved.'
                answers = {"Save": lambda: self.save(then), "Don't save": then, "Cancel": None}
                ask(self._window, "Unsaved changes", question, answers)
            else:
                then()

        self._document.editing.emit()
        self._document.read(lambda session: session.modified, decide, key=self)

    def quit(self, shelf: PresetShelf, then: Callable[[], object]) -> None:
        """Like `confirm`, but it asks about edited presets too."""

        def save_presets() -> None:
            try:
                for name in shelf.unsaved:
                    shelf.save(name)
            except ScatterError as error:
                tell(self._window, "Cannot save", str(error))
            else:
                then()

        def check_presets() -> None:
            if names := ", ".join(shelf.unsaved):
                answers = {"Save": save_presets, "Don't save": then, "Cancel": None}
                ask(
                    self._window,
                    "Unsaved presets",
                    f"These presets have changes that are not saved: {names}.",
                    answers,
                )
            else:
                then()

        if self._document.opening and not self._document.state.modified:
            check_presets()  # There is no point in waiting for a world only to close it.
        else:
            self.confirm(check_presets)

    def _load(self, path: Path, heightmap: Path | None = None) -> None:
        self._document.replace(
            f"Opening {path.name}",
            lambda progress: Session.load(path, terrain=heightmap, progress=progress),
            lambda: self._preferences.remember(path),
            lambda error: self._cannot_open(error, path.parent, lambda found: self._load(path, found)),
        )

    def _cannot_open(self, error: ScatterError, folder: Path, retry: Callable[[Path], object]) -> None:
        if not self._document.ready:
            self._document.replace("Starting a world", lambda _: Session())
        if isinstance(error, MissingHeightmap):
            name = Path(error.source.file).name if error.source and error.source.file else "the heightmap"
            answers = {
                "Locate it…": lambda: choose_file(self._window, f"Locate {name}", folder, HEIGHTMAPS, retry),
                "Cancel": None,
            }
            ask(self._window, "Missing heightmap", str(error), answers)
        else:
            tell(self._window, "Cannot open", str(error))

    def _write(self, path: Path | None, overwrite: bool, then: Then) -> None:
        def saved(_: object) -> None:
            if written := self._document.state.path:
                self._preferences.remember(written)
            if then:
                then()

        def failed(error: ScatterError) -> None:
            answers: dict[str, Then] = {"Save as…": lambda: self.save_as(then)}
            if isinstance(error, FileChanged) and (mine := self._document.state.path):
                text = f"{mine} was changed by another program since it was opened here."
                answers["Overwrite it"] = lambda: self._write(None, True, then)
                answers["Load it, and lose my changes"] = lambda: self._load(mine)
                ask(self._window, "Changed on disk", text, answers | {"Cancel": None})
            else:
                ask(self._window, "Cannot save", str(error), answers | {"Cancel": None})

        self._document.editing.emit()
        self._document.read(
            lambda session: session.save(path, overwrite=overwrite), saved, title="Saving", otherwise=failed
        )

    def _offer(self, recoveries: list[Recovery]) -> None:
        if not recoveries:
            return
        recovery, *others = recoveries

        def restore(heightmap: Path | None = None) -> None:
            self._document.replace(
                "Recovering",
                lambda progress: recovery.restore(progress, heightmap),
                recovery.discard,  # By now the recovered world has a journal of its own.
                lambda error: self._cannot_open(error, self.folder, restore),
            )

        def discard() -> None:
            recovery.discard()
            self._offer(others)

        text = (
            f'The editor closed before "{recovery.title}" was saved. Its {counted(recovery.events, "event")}, '
            f"as of {recovery.time:%H:%M} on {recovery.time.day} {recovery.time:%B}, can be recovered."
        )
        answers: dict[str, Then] = {"Recover": lambda: self.confirm(restore), "Discard": discard}
        ask(self._window, "Recover unsaved work", text, answers | {"Later": lambda: self._offer(others)})
