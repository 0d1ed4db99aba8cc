"""Bringing in models, catalogs and presets, from a chooser or dropped on the window."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from scatter_studio.editor.dialogs.prompts import choose_file, choose_files, choose_folder
from scatter_studio.editor.document import Document
from scatter_studio.editor.flows.files import FileFlows
from scatter_studio.editor.flows.terrains import TerrainFlows
from scatter_studio.editor.preferences import Preferences
from scatter_studio.editor.shelf import PresetShelf
from scatter_studio.errors import ScatterError
from scatter_studio.files import read_json
from scatter_studio.props import MODEL_SUFFIXES, Catalog, Entry
from scatter_studio.scatter import Preset
from scatter_studio.session import Session
from scatter_studio.terrain import SUFFIXES
from scatter_studio.wording import counted

_MODELS = f"Models ({' '.join(f'*{suffix}' for suffix in MODEL_SUFFIXES)})"


class AssetFlows:
    def __init__(
        self,
        window: QWidget,
        document: Document,
        shelf: PresetShelf,
        preferences: Preferences,
        files: FileFlows,
        terrains: TerrainFlows,
        show_models: Callable[[], object],
    ) -> None:
        self._window, self._document, self._shelf, self._preferences = window, document, shelf, preferences
        self._files, self._terrains, self._show_models = files, terrains, show_models

    def take(self, paths: Sequence[Path]) -> None:
        """Do with dropped files whatever suits their kind."""
        first, suffix = paths[0], paths[0].suffix.lower()
        # A model's textures and buffers often come along in the same drag.
        if models := [path for path in paths if path.is_dir() or path.suffix.lower() in MODEL_SUFFIXES]:
            self.add_models(models)
        elif suffix in SUFFIXES:
            self._terrains.import_heightmap(first)
        elif suffix == ".json":
            self._take_json(first)
        else:
            self.add_models(paths)  # Its refusal says which formats there are.

    def choose_models(self) -> None:
        choose_files(self._window, "Add models", self._files.folder, _MODELS, self.add_models)

    def choose_model_folder(self) -> None:
        choose_folder(
            self._window, "Add a folder of models", self._files.folder, lambda path: self.add_models([path])
        )

    def choose_catalog(self) -> None:
        choose_file(self._window, "Use a catalog", self._files.folder, "Catalogs (*.json)", self.use_catalog)

    def choose_preset_folder(self) -> None:
        choose_folder(
            self._window,
            "Add a folder of presets",
            self._files.folder,
            lambda path: self.set_preset_folders([*self._preferences.preset_folders, path]),
        )

    def set_preset_folders(self, folders: list[Path]) -> None:
        self._preferences.preset_folders = list(dict.fromkeys(folders))
        self._preferences.save()
        self._shelf.set_folders(self._preferences.preset_folders)

    def add_models(self, paths: Sequence[Path]) -> None:
        def add(session: Session) -> list[Entry]:
            catalog = session.catalog
            entries = [entry for path in paths for entry in Catalog.scan(path)]
            if len(paths) == 1 and paths[0].is_dir() and not catalog.own:
                grown = Catalog.load(
                    paths[0]
                )  # The session then names the folder, and follows what is in it.
            else:
                grown = catalog.with_entries([*catalog.own, *entries])
            if len(entries) == 1 and (prop := grown.prop(grown.own[-1].id)).placeholder:
                raise ScatterError("\n".join(prop.warnings))
            session.set_catalog(grown)
            return entries

        self._document.edit("Adding models", add, self._added)

    def use_catalog(self, path: Path) -> None:
        def use(session: Session) -> Sequence[Entry]:
            session.set_catalog(Catalog.load(path))
            return session.catalog.own

        self._document.edit("Changing the catalog", use, self._added)

    def use_starter_kit(self) -> None:
        self._document.edit("Changing the catalog", lambda session: session.set_catalog(Catalog.starter()))

    def _added(self, entries: Sequence[Entry]) -> None:
        categories = ", ".join(sorted({entry.category for entry in entries}))
        self._document.noticed.emit(
            f"Added {counted(len(entries), 'model')} as {categories}. The Models panel changes categories and scale."
        )
        self._show_models()

    def _take_json(self, path: Path) -> None:
        try:
            data = read_json(path)[0]
            keys = data if isinstance(data, dict) else ()
            if "picks" in keys:
                preset = Preset.load(path)
                self._shelf.add(preset.title, preset)
            elif "props" in keys:
                self.use_catalog(path)
            else:
                self._files.open(path)
        except ScatterError as error:
            self._document.refuse(error)
