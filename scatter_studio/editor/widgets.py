"""Small widgets and layouts that the panels share. None of them reads users' text as markup."""

import html
from collections.abc import Callable, Iterable
from typing import override

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from scatter_studio.arrays import U8
from scatter_studio.editor.theme import icon


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A plain-text label. `role` picks a style in `theme.qss`."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setMinimumWidth(1)  # A long path must not widen its panel.
    return widget


def tooltip(text: str) -> str:
    """A tooltip that shows exactly this text, wrapped. Qt guesses at markup in tooltips otherwise."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def described(description: str | None) -> str:
    """A tooltip from a field's docstring, without the line breaks of its source."""
    return tooltip(" ".join((description or "").split()))


def menu_text(text: str) -> str:
    """Text for a menu or a button, where & would mark a mnemonic and a tab a shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def button(text: str, run: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(menu_text(text))
    widget.setToolTip(tooltip(tip))
    widget.setAutoDefault(False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: run())
    return widget


def icon_button(name: str, tip: str, run: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(name))
    widget.setIconSize(QSize(16, 16))
    widget.setToolTip(tooltip(tip))
    widget.setAccessibleName(tip)
    widget.clicked.connect(lambda: run())
    return widget


def pixmap(pixels: U8) -> QPixmap:
    """A picture from (h, w, 3) or (h, w, 4) sRGB bytes."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGBA8888 if channels == 4 else QImage.Format.Format_RGB888
    return QPixmap.fromImage(QImage(pixels.data, width, height, width * channels, layout).copy())


def _filled[L: QBoxLayout](layout: L, items: Iterable[QWidget | QLayout | None], margin: int) -> L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(6)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0) -> QHBoxLayout:
    """Items side by side. None is a stretch."""
    return _filled(QHBoxLayout(), items, margin)


def column(*items: QWidget | QLayout | None, margin: int = 0) -> QVBoxLayout:
    """Items one above the other. None is a stretch."""
    return _filled(QVBoxLayout(), items, margin)


def form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    """Fields with their captions."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(5)
    layout.setHorizontalSpacing(10)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for caption, field in rows:
        layout.addRow(label(caption, "dim"), field)
    return layout


def boxed(layout: QLayout) -> QWidget:
    """A layout as a widget, to show or hide as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(boxed(layout))
    return area


def show_text(widget: QLabel, text: str) -> None:
    """Set a label's text, and take it out of the layout when there is none."""
    widget.setText(text)
    widget.setVisible(bool(text))


def line_in_focus() -> QLineEdit | None:
    """The text that the keys are typing into, be it alone, in a number's box or in a list's."""
    field = QApplication.focusWidget()
    if isinstance(field, QAbstractSpinBox | QComboBox):
        return field.findChild(QLineEdit)
    return field if isinstance(field, QLineEdit) else None


def focus_on_click(holder: QWidget, to: QWidget) -> None:
    """A click on a button or a slider in `holder` moves the focus, and so enters what was being typed."""
    holder.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    holder.setFocusProxy(to)


class Choice(QComboBox):
    """A drop-down list of (title, value). Only the user's own choices are signalled."""

    chosen = Signal(object)

    def __init__(self, items: Iterable[tuple[str, object]] = (), width: int = 8) -> None:
        super().__init__()
        self._items: list[tuple[str, object]] = []
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.setIconSize(QSize(0, 0))
        self.setMaxVisibleItems(20)
        self.offer(items)
        self.activated.connect(lambda: self.chosen.emit(self.value()))

    def offer(self, items: Iterable[tuple[str, object]]) -> None:
        """Change the list, keeping the current value if it is still there."""
        if (items := list(items)) != self._items:
            current, self._items = self.value(), items
            with QSignalBlocker(self):
                self.clear()
                self.addItems([title for title, _ in items])
            self.set_value(current)

    def value(self) -> object:
        return self._items[self.currentIndex()][1] if self._items else None

    def set_value(self, value: object) -> None:
        self.setCurrentIndex(next((n for n, item in enumerate(self._items) if item[1] == value), 0))

    @override
    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 480))
        super().showPopup()

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change what passes under the cursor.


class ElidedLabel(QLabel):
    """One line of plain text that takes whatever width there is."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)
