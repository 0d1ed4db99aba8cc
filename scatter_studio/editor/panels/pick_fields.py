"""An editor for each field of a pick, chosen from its JSON Schema, so that a new rule needs no code here."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QPushButton, QSizePolicy, QWidget

from scatter_studio.editor.dialogs.prompts import choose_file
from scatter_studio.editor.document import Document
from scatter_studio.editor.number_field import NumberField
from scatter_studio.editor.quantity import SCALE, SHARE, Quantity
from scatter_studio.editor.widgets import Choice, column, icon_button, menu_text, row
from scatter_studio.scatter.quantities import metres, rise_over_run

type Schema = dict[str, Any]

_DEGREES = Quantity(0, 90, "°", 1)
_PERCENT = Quantity(0, 100, "", 1, typed_low=-1000, typed_high=1000)
_SLIDERS = {
    "weight": Quantity(0, 50, curve=2),
    "above_water": Quantity(-3, 30, " m", curve=2),
    "clump_size": Quantity(1, 200, " m", 1, curve=2),
    "curvature_radius": Quantity(1, 60, " m", 1, curve=2),
    "curvature": Quantity(-3, 3, " m"),
    "footprint": Quantity(0, 5, " m", curve=2),
    "tilt": Quantity(0, 45, "°", 1),
    "sink": Quantity(-0.5, 1.5, " m"),
    "": Quantity(0, 30, " m", curve=2),
}
"""The useful range of the fields whose names start so. Typing reaches the schema's limits."""


class Field(QWidget):
    edited = Signal(object)

    def set_value(self, value: Any) -> None:
        raise NotImplementedError


class _Number(Field):
    def __init__(self, quantity: Quantity) -> None:
        super().__init__()
        self.number = NumberField(quantity, width=58)
        self.number.edited.connect(lambda value: self.edited.emit(self.stored(value)))
        self.setLayout(row(self.number))

    def stored(self, value: float) -> object:
        return round(value, 6)

    def set_value(self, value: Any) -> None:
        self.number.set_value(float(value))


class _Slope(_Number):
    def stored(self, value: float) -> object:
        return f"{value:g}deg"

    def set_value(self, value: Any) -> None:
        self.number.set_value(round(math.degrees(math.atan(rise_over_run(value))), 1))


class _Altitude(_Number):
    """In metres, or as a share of the way to the summit."""

    def __init__(self, document: Document, is_width: bool) -> None:
        super().__init__(_PERCENT)
        self._document, self._is_width = document, is_width
        self.unit = QPushButton()
        self.unit.setFixedWidth(22)
        self.unit.setStyleSheet("padding: 3px 0")
        self.unit.setToolTip("Switch between metres and a share of the way to the summit")
        self.unit.clicked.connect(self._convert)
        self.number.box.setFixedWidth(48)
        if layout := self.layout():
            layout.setSpacing(2)
            layout.addWidget(self.unit)

    def stored(self, value: float) -> object:
        return f"{value:g}%" if self.unit.text() == "%" else value

    def set_value(self, value: Any) -> None:
        low, high = self._range()
        in_metres = Quantity(math.floor(low), math.ceil(high), "", 1, typed_low=-1e6, typed_high=1e6)
        self.unit.setText("%" if isinstance(value, str) else "m")
        self.number.set_quantity(_PERCENT if isinstance(value, str) else in_metres)
        self.number.set_value(metres(value, 0, 100))

    def _range(self) -> tuple[float, float]:
        low, high = self._document.state.altitude_range
        return (0, high - low) if self._is_width else (low, high)

    def _convert(self) -> None:
        (low, high), value = self._range(), self.number.value()
        if self.unit.text() == "%":
            self.edited.emit(round(low + (high - low) * value / 100, 1))
        else:
            self.edited.emit(f"{round((value - low) / (high - low or 1) * 100, 1):g}%")


class _Range(Field):
    def __init__(self) -> None:
        super().__init__()
        self.low, self.high = (NumberField(replace(SCALE, typed_high=1000), width=58) for _ in range(2))
        self.low.edited.connect(lambda low: self.edited.emit((low, max(low, self.high.value()))))
        self.high.edited.connect(lambda high: self.edited.emit((min(high, self.low.value()), high)))
        self.setLayout(column(self.low, self.high))

    def set_value(self, value: Any) -> None:
        self.low.set_value(value[0])
        self.high.set_value(value[1])


class _Flag(Field):
    def __init__(self) -> None:
        super().__init__()
        self.box = QCheckBox()
        self.box.clicked.connect(lambda: self.edited.emit(self.box.isChecked()))
        self.setLayout(row(self.box))

    def set_value(self, value: Any) -> None:
        self.box.setChecked(value)


class _OneOf(Field):
    def __init__(self, names: Callable[[], tuple[str, ...]]) -> None:
        super().__init__()
        self._names, self.choice = names, Choice()
        self.choice.chosen.connect(self.edited)
        self.setLayout(row(self.choice))

    def set_value(self, value: Any) -> None:
        self.choice.offer((name, name) for name in dict.fromkeys([*self._names(), value]))
        self.choice.set_value(value)


class _SomeOf(Field):
    def __init__(self, names: list[str]) -> None:
        super().__init__()
        self.button = QPushButton()
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.button.setStyleSheet("text-align: left; padding: 3px 6px")
        menu = QMenu(self)
        self.ticks = {name: menu.addAction(name) for name in names}
        for tick in self.ticks.values():
            tick.setCheckable(True)
        menu.triggered.connect(
            lambda: self.edited.emit([name for name in names if self.ticks[name].isChecked()])
        )
        self.button.setMenu(menu)
        self.setLayout(row(self.button))

    def set_value(self, value: Any) -> None:
        self.button.setText(menu_text(", ".join(value)) or "any")
        for name, tick in self.ticks.items():
            tick.setChecked(name in value)


class _Text(Field):
    """A name, or with `many` a list of them. Leaving it blank sets it to its default."""

    def __init__(self, many: bool = False, browse: bool = False) -> None:
        super().__init__()
        self._many, self.line = many, QLineEdit()
        self.line.setPlaceholderText("families, with commas" if many else "none" if browse else "default")
        self.line.editingFinished.connect(self._finished)
        self.setLayout(
            row(self.line, *([icon_button("open", "Choose an image", self._browse)] if browse else []))
        )

    def set_value(self, value: Any) -> None:
        self.line.setText(", ".join(value) if self._many else value or "")

    def _finished(self) -> None:
        if self.line.isModified():
            self.line.setModified(False)
            text = self.line.text().strip()
            self.edited.emit(
                [name for name in text.split(",") if name.strip()] if self._many else text or None
            )

    def _browse(self) -> None:
        kinds = "Images (*.png *.jpg *.jpeg *.tif *.tiff *.exr *.webp *.tga)"
        folder = Path(self.line.text()).parent
        choose_file(self, "Choose a mask", folder, kinds, lambda path: self.edited.emit(path.as_posix()))


def field_for(name: str, schema: Schema, document: Document) -> tuple[Field, object]:
    """The editor for a field, and the value that it starts at if it is a limit that can be left open."""
    kinds = _alternatives(schema)
    by_type = {kind.get("type"): kind for kind in kinds}
    optional, upper, is_width = "null" in by_type, name.endswith("_max"), name.endswith("_fade")
    pattern = by_type.get("string", {}).get("pattern", "")

    def start(lower: object, higher: object, width: object) -> object:
        return (width if is_width else higher if upper else lower) if optional else None

    if "number" in by_type and pattern and re.match(pattern, "1deg"):
        return _Slope(_DEGREES), start("0deg", "90deg", "5deg")
    if "number" in by_type and pattern:
        return _Altitude(document, is_width), start("0%", "100%", "10%")
    if array := by_type.get("array"):
        if "prefixItems" in array:
            return _Range(), None
        return _SomeOf(array["items"]["enum"]) if "enum" in array["items"] else _Text(many=True), None
    if number := by_type.get("number"):
        low, high = number.get("minimum", -1e6), number.get("maximum", 1e6)
        slider = next(quantity for prefix, quantity in _SLIDERS.items() if name.startswith(prefix))
        quantity = SHARE if (low, high) == (0, 1) else replace(slider, typed_low=low, typed_high=high)
        lowest = 0 if low <= 0 else quantity.at(0.4)
        return _Number(quantity), start(lowest, quantity.high, lowest)
    if "boolean" in by_type:
        return _Flag(), None
    if "enum" in kinds[0]:
        return _OneOf(lambda: tuple(kinds[0]["enum"])), None
    if name == "category":
        return _OneOf(lambda: document.state.catalog.categories), None
    return _Text(browse=name == "mask"), None


def _alternatives(schema: Schema) -> list[Schema]:
    return [kind for one in schema["anyOf"] for kind in _alternatives(one)] if "anyOf" in schema else [schema]
