"""The options of the tool in hand."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from scatter_studio.editor.number_field import NumberField
from scatter_studio.editor.tools.controls import Action, Number, Option
from scatter_studio.editor.tools.toolbox import Toolbox
from scatter_studio.editor.widgets import Choice, boxed, button, label, row, tooltip

type _Control = Number | Option[Any] | Action


class OptionsBar(QToolBar):
    def __init__(self, toolbox: Toolbox) -> None:
        super().__init__("Tool options")
        self.setObjectName("options")
        self.fields: dict[_Control, QWidget] = {}
        self._toolbox = toolbox
        self._title = label(role="heading")
        self._title.setMinimumSize(96, 26)
        self._title.setContentsMargins(7, 0, 6, 0)
        self._page = boxed(row())
        self._row = row(self._title, self._page, None)
        self.holder = boxed(self._row)
        self.holder.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred
        )  # Never widen the window.
        self.addWidget(self.holder)
        toolbox.bench.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        tool = self._toolbox.tool
        self._title.setText(tool.title)
        if list(controls := tool.controls()) != list(self.fields):
            self._build(list(controls))
        for control, field in self.fields.items():
            if isinstance(control, Number) and isinstance(field, NumberField):
                field.set_value(control.value)
            elif isinstance(control, Option) and isinstance(field, Choice):
                field.offer(control.offers())
                field.set_value(control.value)
                field.setEnabled(field.count() > 1 or control.edited is None)
            elif isinstance(control, Action):
                field.setEnabled(control.enabled())

    def _build(self, controls: list[_Control]) -> None:
        self.fields = {control: self._field(control) for control in controls}
        line = row()
        for control, field in self.fields.items():
            field.setToolTip(tooltip(control.tip))
            if not isinstance(control, Action):
                line.addWidget(label(control.title, "dim"))
            line.addWidget(field, alignment=Qt.AlignmentFlag.AlignVCenter)
            line.addSpacing(0 if isinstance(control, Action) else 12)
        page = boxed(line)
        self._row.replaceWidget(self._page, page)
        self._page.hide()
        self._page.deleteLater()
        self._page = page

    def _field(self, control: _Control) -> QWidget:
        if isinstance(control, Action):
            return button(control.title, lambda: self._toolbox.act(lambda _: control.run()))
        if isinstance(control, Number):
            number = NumberField(
                control.quantity, control.value, control.slider, 62 if control.slider else 44
            )
            number.setMaximumWidth(170 if control.slider else 44)
            number.edited.connect(lambda value: self._set_number(control, value, number.gesture))
            return number
        choice = Choice(width=control.width)
        choice.chosen.connect(lambda value: self._set_option(control, value))
        return choice

    def _set_number(self, control: Number, value: float, gesture: int) -> None:
        control.value = value
        if control.edited:
            control.edited(gesture)
        self._toolbox.refresh()

    def _set_option(self, control: Option[Any], value: object) -> None:
        control.chosen = value
        if control.edited:
            control.edited()
        self._toolbox.refresh()
