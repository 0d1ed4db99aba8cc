"""The preset inspector. Edits paint at once; saving writes them to the preset's file."""

from collections.abc import Callable
from typing import Any, cast

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from scatter_studio.editor.dialogs.prompts import ask_text
from scatter_studio.editor.document import Document
from scatter_studio.editor.number_field import NumberField
from scatter_studio.editor.panels.pick_form import CAPTION_WIDTH, PickForm
from scatter_studio.editor.quantity import Quantity
from scatter_studio.editor.shelf import PresetShelf
from scatter_studio.editor.widgets import (
    Choice,
    button,
    column,
    described,
    icon_button,
    label,
    row,
    scrolling,
    show_text,
    tooltip,
)
from scatter_studio.errors import ScatterError
from scatter_studio.scatter import Preset
from scatter_studio.scatter.presets import MAX_DENSITY

_DENSITY = Quantity(0.001, 8, decimals=3, curve=3, typed_low=0, typed_high=MAX_DENSITY)

type _Data = dict[str, Any]


class Inspector(QWidget):
    def __init__(self, document: Document, shelf: PresetShelf) -> None:
        super().__init__()
        self._document, self._shelf = document, shelf
        self._index, self._shown = 0, shelf.current
        self.name, self.density = QLineEdit(), NumberField(_DENSITY, width=58)
        self.density.setToolTip(described(Preset.model_fields["density_per_m2"].description))
        self.picks, self.form, self.problem = Choice(), PickForm(document), label(role="warning", wrap=True)
        self.add = icon_button("add", "Add a pick", self._add)
        self.duplicate = icon_button("copy", "Duplicate this pick", self._duplicate)
        self.remove = icon_button("delete", "Remove this pick", self._remove)
        self.save = button("Save", lambda: self._guard(self._save))
        self.apply = button(
            "Apply to painted strokes", self._apply, "Regrow every stroke of this preset with it as it is now"
        )
        more, menu = QPushButton("More"), QMenu(self)
        self.revert = menu.addAction("Revert to the saved preset", lambda: shelf.edit(None))
        menu.addAction("Save as a new preset…", lambda: self.new_preset(shelf.preset))
        self._reveal = menu.addAction("Show its folder", self._show_folder)
        more.setMenu(menu)

        captions = label("Name"), label("Density per m²")
        for caption in captions:
            caption.setFixedWidth(CAPTION_WIDTH)
        picks = row(self.picks, self.add, self.duplicate, self.remove)
        picks.setStretch(0, 1)
        picks.setSpacing(2)
        body = column(row(captions[0], self.name), row(captions[1], self.density), picks, self.form, None)
        body.setContentsMargins(0, 0, 4, 0)
        self.setLayout(column(scrolling(body), self.problem, row(self.apply, self.save, more), margin=8))

        self.name.editingFinished.connect(self._rename)
        self.density.edited.connect(
            lambda value: self._change(lambda data: data.update(density_per_m2=value))
        )
        self.picks.chosen.connect(self._choose)
        self.form.edited.connect(
            lambda name, value: self._change(lambda data: data["picks"][self._index].update({name: value}))
        )
        self._catalog = document.state.catalog
        shelf.changed.connect(self._refresh)
        document.changed.connect(self._follow_document)
        self._refresh()

    def new_preset(self, like: Preset | None = None) -> None:
        name = f"{like.title} copy" if like else "My preset"
        ask_text(
            self, "New preset", "Name", name, lambda name: self._guard(lambda: self._shelf.add(name, like))
        )

    def _refresh(self, problem: str = "") -> None:
        shelf, catalog = self._shelf, self._document.state.catalog
        preset, item = shelf.preset, shelf.items[shelf.current]
        self._index = min(self._index, len(preset.picks) - 1) if shelf.current == self._shown else 0
        self._shown, self._catalog = shelf.current, catalog
        self.name.setText(preset.title)
        self.density.set_value(preset.density_per_m2)
        total, picks = sum(pick.weight for pick in preset.picks), list(enumerate(preset.picks))
        self.picks.offer(
            (f"Pick {n + 1} of {len(picks)}: {pick.category} ({pick.weight / total:.0%})", n)
            for n, pick in picks
        )
        self.picks.set_value(self._index)
        self.form.show_pick(preset.picks[self._index])
        self.remove.setEnabled(len(picks) > 1)
        self.save.setEnabled(bool(item.edited) or item.path is None)
        own = item.path and not shelf.is_built_in(shelf.current)
        self.save.setToolTip(
            tooltip(f"Write {item.path}" if own else "Save your own copy, which takes its place")
        )
        self.revert.setEnabled(bool(item.edited))
        self._reveal.setEnabled(item.path is not None)
        missing = ", ".join(name for name in preset.categories if not catalog.has(name))
        show_text(
            self.problem, problem or item.error or (missing and f"The catalog has no models for: {missing}.")
        )
        self._follow_document()

    def _follow_document(self) -> None:
        state, preset = self._document.state, self._shelf.preset
        if state.catalog is not self._catalog:
            self._refresh()
        used = {getattr(event, "preset", None) for event in state.events}
        painted = [old for key, old in state.presets.items() if key in used and old.id == preset.id]
        self.apply.setEnabled(not all(old.same_as(preset) for old in painted))

    def _choose(self, index: object) -> None:
        self._index = cast(int, index)
        self._refresh()

    def _change(self, change: Callable[[_Data], object]) -> None:
        preset = self._shelf.preset
        data = preset.model_dump(mode="json", by_alias=False) | {"json_schema": preset.json_schema}
        change(data)
        self._guard(lambda: self._shelf.edit(Preset.parse(data, preset.id)))

    def _guard(self, work: Callable[[], object]) -> None:
        try:
            work()
        except ScatterError as error:
            self._refresh(str(error))

    def _rename(self) -> None:
        if self.name.isModified():
            self._change(lambda data: data.update(name=self.name.text().strip()))

    def _add(self) -> None:
        self._index = len(self._shelf.preset.picks)
        category = self._document.state.catalog.categories[0]
        self._change(lambda data: data["picks"].append({"category": category}))

    def _duplicate(self) -> None:
        self._index += 1
        self._change(lambda data: data["picks"].insert(self._index, data["picks"][self._index - 1]))

    def _remove(self) -> None:
        self._change(lambda data: data["picks"].pop(self._index))

    def _save(self) -> None:
        self._document.noticed.emit(f"Saved the preset as {self._shelf.save(self._shelf.current)}")

    def _apply(self) -> None:
        preset = self._shelf.preset
        self._document.edit(
            "Regrowing",
            lambda session: session.apply_preset(preset),
            lambda regrowth: self._document.noticed.emit(f"Regrown: {regrowth}"),
        )

    def _show_folder(self) -> None:
        if path := self._shelf.items[self._shelf.current].path:
            QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent))
