"""Changing the ground under the world: by import, from a seed, or because its file changed."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from scatter_studio.editor.dialogs.prompts import choose_file, present
from scatter_studio.editor.dialogs.terrain import TerrainChoice, TerrainDialog
from scatter_studio.editor.document import Document, prepare
from scatter_studio.editor.file_watch import FileWatch
from scatter_studio.editor.flows.files import HEIGHTMAPS, FileFlows
from scatter_studio.editor.panels.world import random_seed
from scatter_studio.files import file_hash
from scatter_studio.session import Session
from scatter_studio.terrain import TerrainSource


class TerrainFlows:
    def __init__(self, window: QWidget, document: Document, files: FileFlows) -> None:
        self._window, self._document, self._files = window, document, files
        self.watch = FileWatch(document, 400)
        self.watch.changed.connect(lambda: self._regrow(_reloaded, "The heightmap changed on disk. "))
        document.changed.connect(self._follow)

    def choose_heightmap(self) -> None:
        choose_file(self._window, "Import a heightmap", self._files.folder, HEIGHTMAPS, self.import_heightmap)

    def import_heightmap(self, path: Path) -> None:
        self._ask(TerrainSource(file=path.as_posix()))

    def generate(self) -> None:
        self._ask(TerrainSource(generate="island", seed=random_seed()))

    def adjust(self) -> None:
        if source := self._document.terrain.source:
            self._ask(source)

    def refit(self) -> None:
        self._regrow(lambda session: session.set_terrain(session.terrain, refit=True))

    def _ask(self, source: TerrainSource) -> None:
        present(TerrainDialog(self._window, source, self._document.state, self._use))

    def _use(self, choice: TerrainChoice) -> None:
        state = self._document.state
        if choice.keep_strokes or not state.events:
            self._regrow(
                lambda session: session.set_terrain(choice.terrain, refit=choice.refit or not state.events)
            )
        else:
            self._files.confirm(
                lambda: self._document.replace(
                    "Starting a world", lambda _: Session(terrain=choice.terrain, catalog=state.catalog)
                )
            )

    def _regrow(self, change: Callable[[Session], object], preface: str = "") -> None:
        def summarise(regrowth: object) -> None:
            if regrowth is not None and (preface or self._document.state.events):
                self._document.noticed.emit(f"{preface}Regrown: {regrowth}")

        self._document.edit("Regrowing", change, summarise)

    def _follow(self) -> None:
        source = self._document.terrain.source
        self.watch.watch([Path(source.file)] if source and source.file else [])


def _reloaded(session: Session) -> object:
    source = session.terrain.source
    if not (source and source.file) or file_hash(Path(source.file)) == source.hash:
        return None
    return session.set_terrain(prepare(source.open(Path())))
