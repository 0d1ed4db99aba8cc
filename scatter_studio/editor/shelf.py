"""The presets on offer, the one in hand, and edits to them that are not saved yet."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from scatter_studio.editor.document import Document
from scatter_studio.editor.file_watch import FileWatch
from scatter_studio.errors import ScatterError
from scatter_studio.scatter import Pick, Preset, PresetLibrary
from scatter_studio.scatter.presets import slug

_FIRST = "mixed-forest"


@dataclass(frozen=True)
class Item:
    path: Path | None
    """None for a preset that only the open session holds."""
    saved: Preset | None
    """The last good version of the file, if there has been one."""
    edited: Preset | None = None
    error: str = ""
    """What is wrong with the file as it is now."""

    @property
    def preset(self) -> Preset | None:
        return self.edited or self.saved


class PresetShelf(QObject):
    changed = Signal()

    def __init__(self, document: Document, folders: list[Path]) -> None:
        super().__init__(document)
        self.items: dict[str, Item] = {}
        self.current = _FIRST
        self._document = document
        self.watch = FileWatch(self, 200)
        self.watch.changed.connect(self.reload)
        document.replaced.connect(self.reload)
        self.set_folders(folders)

    @property
    def preset(self) -> Preset:
        """The one in hand, with its edits."""
        preset = self.items[self.current].preset
        assert preset is not None
        return preset

    @property
    def unsaved(self) -> list[str]:
        return [name for name, item in self.items.items() if item.edited]

    def presets(self) -> list[Preset]:
        return [item.preset for item in self.items.values() if item.preset]

    def is_built_in(self, name: str) -> bool:
        path = self.items[name].path
        return path is not None and path.parent == self.library.built_in_folder

    def set_folders(self, folders: list[Path]) -> None:
        self.library = PresetLibrary(folders)
        self.reload()

    def choose(self, name: str) -> None:
        item = self.items[name]
        if item.preset:
            self.current = name
        else:
            self._document.warned.emit(item.error)
        self.changed.emit()

    def edit(self, preset: Preset | None) -> None:
        """Paint with this version of the preset in hand; with None, go back to its file."""
        item = self.items[self.current]
        self.items[self.current] = replace(item, edited=None if preset == item.saved else preset)
        self.changed.emit()

    def save(self, name: str) -> Path:
        """Write a preset to its file. A built-in one becomes a user's copy, which takes its place."""
        item = self.items[name]
        path = (
            item.path
            if item.path and not self.is_built_in(name)
            else self.library.user_folder / f"{name}.json"
        )
        assert item.preset is not None
        item.preset.save(path)
        self.items[name] = Item(path, item.preset)
        self.reload()
        return path

    def add(self, title: str, like: Preset | None = None) -> None:
        """Save a new preset among the user's, and take it in hand."""
        stem = slug(title) or "preset"
        names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
        name = next(name for name in names if name not in self.items)
        preset = like or Preset(density_per_m2=0.05, picks=(Pick(category="tree", min_spacing=4),))
        preset.model_copy(update={"name": title}).save(self.library.user_folder / f"{name}.json")
        self.reload()
        self.choose(name)

    def reload(self) -> None:
        """Read the folders again. A file that has changed wins over edits made here."""
        paths = self.library.paths()
        self.watch.watch([*self.library.folders, *paths.values()])
        before, self.items = self.items, {}
        for name, path in paths.items():
            old = before.get(name, Item(path, None))
            try:
                preset = Preset.load(path)
            except ScatterError as error:
                self.items[name] = replace(old, path=path, error=str(error))
                if old.saved and str(error) != old.error:
                    self._document.warned.emit(f"{error} The last good version stays in use.")
            else:
                self.items[name] = Item(path, preset, old.edited if preset == old.saved else None)
                if old.error or (old.saved and not old.saved.same_as(preset)):
                    lost = ", in place of your unsaved edits" if old.edited and preset != old.saved else ""
                    self._document.noticed.emit(f"Reloaded {path.name}{lost}.")
        for preset in reversed(list(self._document.state.presets.values())):
            old = before.get(preset.id, Item(None, None))
            self.items.setdefault(preset.id, Item(None, preset, old.edited))
        for name, old in before.items():
            if old.edited:  # Edits outlive the file or the world that their preset came from.
                self.items.setdefault(name, Item(None, old.saved, old.edited))
        usable = [name for name, item in self.items.items() if item.preset]
        if self.current not in usable:
            self.current = usable[0]
        self.changed.emit()
