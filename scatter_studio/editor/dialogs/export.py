"""Asks what to export, and where."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from scatter_studio.editor.dialogs.prompts import ask, choose_folder, dialog_buttons
from scatter_studio.editor.document import State
from scatter_studio.editor.widgets import Choice, column, form, icon_button, label, row
from scatter_studio.exporters import FORMATS, Format
from scatter_studio.exporters.formats import SUFFIXES


@dataclass(frozen=True)
class ExportRequest:
    path: Path
    format: str
    layers: tuple[str, ...] | None
    """None is all of them, also those that are added later."""
    terrain: bool


class ExportDialog(QDialog):
    def __init__(
        self, parent: QWidget, state: State, start: ExportRequest, then: Callable[[ExportRequest], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._then = then
        self.format = Choice((format.title, format) for format in FORMATS.values())
        self.format.set_value(FORMATS.get(start.format))
        self.summary = label(role="dim", wrap=True)
        self.summary.setFixedHeight(34)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.folder, self.name = QLineEdit(str(start.path.parent)), QLineEdit(start.path.name)
        self.terrain, self.layers = QCheckBox("Include the terrain"), QListWidget()
        self.terrain.setChecked(start.terrain)
        self.layers.setMaximumHeight(110)
        for layer in state.layers:
            ticked = start.layers is None or layer.name in start.layers
            QListWidgetItem(layer.name, self.layers).setCheckState(
                Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
            )
        buttons, self.export = dialog_buttons(self, "Export")
        fields = form(
            ("Format", self.format),
            ("", self.summary),
            ("Folder", row(self.folder, icon_button("open", "Choose a folder", self._browse))),
            ("Name", self.name),
            ("Layers", self.layers),
            ("", self.terrain),
        )
        self.setLayout(column(fields, None, buttons, margin=16))
        self.setMinimumWidth(520)
        self.format.chosen.connect(self._follow_format)
        for signal in self.name.textChanged, self.layers.itemChanged:
            signal.connect(self._check)
        self._follow_format()

    def request(self) -> ExportRequest:
        format, items = self._format(), [self.layers.item(n) for n in range(self.layers.count())]
        layers = tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
        path = Path(self.folder.text().strip()).expanduser() / self.name.text().strip()
        if not format.is_folder and path.suffix.lower() not in SUFFIXES:
            path = path.with_name(path.name + format.suffix)
        terrain = self.terrain.isChecked() and format.has_terrain
        return ExportRequest(path, format.name, None if len(layers) == len(items) else layers, terrain)

    def accept(self) -> None:
        request = self.request()

        def go() -> None:
            QDialog.accept(self)
            self._then(request)

        if (main := self._format().main_file(request.path)).exists():
            ask(self, "Export", f"{main} already exists.", {"Replace": go, "Cancel": None})
        else:
            go()

    def _format(self) -> Format:
        return cast(Format, self.format.value())

    def _follow_format(self) -> None:
        format, name = self._format(), Path(self.name.text())
        known = name.suffix.lower() in SUFFIXES
        self.name.setText((name.stem if known else name.name) + ("" if format.is_folder else format.suffix))
        self.summary.setText(format.summary)
        self.terrain.setEnabled(format.has_terrain)
        self.layers.setEnabled(format.has_layers)
        self._check()

    def _check(self) -> None:
        named = bool(self.name.text().strip(" ./\\"))
        self.export.setEnabled(named and (self.request().layers != () or not self._format().has_layers))

    def _browse(self) -> None:
        choose_folder(
            self, "Export into", Path(self.folder.text()), lambda path: self.folder.setText(str(path))
        )
