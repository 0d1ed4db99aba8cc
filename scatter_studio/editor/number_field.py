"""A slider with a box to type in."""

from itertools import count
from typing import override

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QMouseEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QSizePolicy, QSlider, QWidget

from scatter_studio.editor.quantity import Quantity
from scatter_studio.editor.widgets import row

_STEPS = 1000
_gestures = count()


class Slider(QSlider):
    """Jumps to where it is clicked, and leaves the wheel to the panel it is in."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(40)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            handle = 12
            share = (event.position().x() - handle / 2) / (self.width() - handle)
            self.setValue(round(self.minimum() + share * (self.maximum() - self.minimum())))

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _Box(QDoubleSpinBox):
    def __init__(self) -> None:
        super().__init__()
        self.setLocale(QLocale.c())
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)

    @override
    def textFromValue(self, value: float) -> str:
        text = f"{value:.{self.decimals()}f}"
        return text.rstrip("0").rstrip(".") if "." in text else text

    @override
    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)  # type: ignore[return-value]

    @override
    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(
            0, self, self.selectAll
        )  # After the click that gave it the focus has placed the caret.

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberField(QWidget):
    """Only the user's own changes are signalled, never those of `set_value`."""

    edited = Signal(float)

    def __init__(self, quantity: Quantity, value: float = 0.0, slider: bool = True, width: int = 62) -> None:
        super().__init__()
        self.gesture = next(_gestures)
        """The same throughout one drag of the slider, so that its edits can merge into one undo step."""
        self._held_back: float | None = None
        self.slider, self.box = Slider(), _Box()
        self.slider.setRange(0, _STEPS)
        self.setLayout(row(self.slider, self.box))
        self.setFocusProxy(self.box)
        if slider:
            self.box.setFixedWidth(width)
        else:
            self.slider.hide()
            self.box.setMinimumWidth(width)
            self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.set_quantity(quantity)
        self.set_value(value)
        self.slider.sliderPressed.connect(self._begin)
        self.slider.sliderReleased.connect(self._catch_up)
        self.slider.valueChanged.connect(self._slid)
        self.box.valueChanged.connect(self._typed)

    def set_quantity(self, quantity: Quantity) -> None:
        self._quantity = quantity
        with QSignalBlocker(self.box):
            self.box.setDecimals(quantity.decimals)
            self.box.setRange(*(limit * quantity.factor for limit in quantity.limits))
            self.box.setSuffix(quantity.unit)
            self.box.setSingleStep(1 if quantity.decimals < 2 else 0.1)

    def value(self) -> float:
        return self.box.value() / self._quantity.factor

    def set_value(self, value: float) -> None:
        if self.slider.isSliderDown():  # The hand on the slider wins until it lets go.
            self._held_back = value
            return
        with QSignalBlocker(self.box), QSignalBlocker(self.slider):
            if value != self.value():  # Setting it again would wipe out what is being typed.
                self.box.setValue(value * self._quantity.factor)
            self.slider.setValue(round(self._quantity.travel(value) * _STEPS))

    def _begin(self) -> None:
        self.gesture = next(_gestures)

    def _catch_up(self) -> None:
        value, self._held_back = self._held_back, None
        if value is not None:
            self.set_value(value)

    def _slid(self, step: int) -> None:
        before = self.value()
        with QSignalBlocker(self.box):
            self.box.setValue(self._quantity.at(step / _STEPS) * self._quantity.factor)
        if self.value() != before:
            self._held_back = None
            self.edited.emit(self.value())

    def _typed(self) -> None:
        self._begin()
        self.set_value(self.value())
        self.edited.emit(self.value())
