"""A row for every field of a pick, in sections that fold."""

from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QToolButton, QWidget

from scatter_studio.editor.document import Document
from scatter_studio.editor.panels.pick_fields import Field, field_for
from scatter_studio.editor.theme import icon
from scatter_studio.editor.widgets import boxed, column, described, label, row
from scatter_studio.files import FileModel
from scatter_studio.scatter import Pick

CAPTION_WIDTH = 124

_SECTIONS = {
    "slope_min": "Slope, altitude and water",
    "biomes": "Biomes and mask",
    "clump_size": "Clumps",
    "curvature_min": "Curvature and sun",
    "near": "Neighbours and spacing",
    "align_to_slope": "Pose and colour",
}
"""By the field that starts each. A field that is not named here joins the section before it."""
_CAPTIONS = {"Alt ": "Altitude ", "Above water": "Over water"}


@dataclass(frozen=True)
class _Row:
    field: Field
    switch: QCheckBox | None
    """For a limit that can be left open."""
    off: QWidget


class _Section(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.title, self.names, self.rows = title, list[str](), column()
        self.rows.setSpacing(3)
        self.header, self._body = QToolButton(), boxed(self.rows)
        self.header.setProperty("role", "fold")
        self.header.setCheckable(True)
        self.header.setIconSize(QSize(11, 11))
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.header.toggled.connect(self._fold)
        self.setLayout(column(self.header, self._body))
        self.header.setVisible(bool(title))
        self._fold(not title)

    def _fold(self, opened: bool) -> None:
        self.header.setIcon(icon("down" if opened else "right"))
        self._body.setVisible(opened)


class PickForm(QWidget):
    edited = Signal(str, object)
    """The name of a field, and the value asked for."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.rows: dict[str, _Row] = {}
        self.sections = [_Section("")]
        schemas = Pick.model_json_schema(by_alias=False)["properties"]
        for name in (name for name in Pick.model_fields if name not in FileModel.model_fields):
            if name in _SECTIONS:
                self.sections.append(_Section(_SECTIONS[name]))
            self._add(name, *field_for(name, schemas[name], document), schemas[name].get("description", ""))
        self.setLayout(column(*self.sections))
        self.sections[1].header.setChecked(True)

    def show_pick(self, pick: Pick) -> None:
        for name, line in self.rows.items():
            value = getattr(pick, name)
            off = line.switch is not None and value is None
            if line.switch:
                line.switch.setChecked(not off)
            if not off:
                line.field.set_value(value)
            line.field.setVisible(not off)
            line.off.setVisible(off)
        for section in self.sections:
            used = sum(getattr(pick, name) != Pick.model_fields[name].default for name in section.names)
            section.header.setText(f" {section.title}" + (f"  ·  {used} set" if used else ""))

    def _add(self, name: str, field: Field, start: object, description: str) -> None:
        title = name.replace("_", " ").capitalize()
        for short, long in _CAPTIONS.items():
            title = title.replace(short, long)
        switch = None if start is None else QCheckBox(title)
        if switch:
            switch.clicked.connect(lambda: self.edited.emit(name, start if switch.isChecked() else None))
        field.edited.connect(lambda value: self.edited.emit(name, value))
        caption, off = switch or label(title), label("off", "dim")
        caption.setFixedSize(CAPTION_WIDTH, 24)
        line = boxed(row(caption, field, off))
        line.setToolTip(described(description))
        self.rows[name] = _Row(field, switch, off)
        self.sections[-1].names.append(name)
        self.sections[-1].rows.addWidget(line)
