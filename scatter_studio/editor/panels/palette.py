"""The preset palette."""

from collections import Counter
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QLinearGradient, QPainter, QPainterPath, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from scatter_studio.editor.document import Document
from scatter_studio.editor.shelf import Item, PresetShelf
from scatter_studio.editor.theme import icon
from scatter_studio.editor.thumbnails import Portrait, Thumbnails
from scatter_studio.editor.widgets import pixmap, tooltip
from scatter_studio.scatter import Preset

_WIDTH, _HEIGHT = 78, 50
_SHARP = 2  # Device pixels to a logical one, enough for any screen.
_PLACES = (0.4, 0.7, 0.17, 0.88)
"""Across the picture, for the tallest prop first."""


@lru_cache(maxsize=64)
def _scene(portraits: tuple[Portrait, ...]) -> QIcon:
    """A preset's picture: its main props side by side, the small ones enlarged so that they show."""
    picture = QPixmap(_WIDTH * _SHARP, _HEIGHT * _SHARP)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.scale(_SHARP, _SHARP)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        frame, sky = QPainterPath(), QLinearGradient(QPointF(0, 0), QPointF(0, _HEIGHT))
        frame.addRoundedRect(QRectF(0, 0, _WIDTH, _HEIGHT), 4, 4)
        for place, colour in (0, "#4d6680"), (0.7, "#93a8b3"), (0.72, "#59624c"), (1, "#3b4335"):
            sky.setColorAt(place, QColor(colour))
        painter.fillPath(frame, sky)
        painter.setClipPath(frame)
        ordered = sorted(portraits, key=lambda portrait: -max(portrait.size))
        for rank, (portrait, place) in enumerate(zip(ordered, _PLACES, strict=False)):
            rows, columns = np.nonzero(portrait.pixels[..., 3])
            if len(rows):
                cut = pixmap(portrait.pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1])
                longest = 0.8 * _HEIGHT * (max(portrait.size) / max(ordered[0].size)) ** 0.35
                size = cut.size().toSizeF() * (longest / max(cut.width(), cut.height()))
                foot = _HEIGHT - 8 + rank * 1.5
                corner = QPointF(_WIDTH * place - size.width() / 2, foot - size.height())
                painter.drawPixmap(QRectF(corner, size), cut, QRectF(cut.rect()))
    scene = QIcon(picture)
    scene.addPixmap(picture, QIcon.Mode.Selected)  # Or Qt would tint it.
    return scene


class Palette(QListWidget):
    chosen = Signal()
    opened = Signal()
    """A preset was double-clicked."""

    def __init__(self, document: Document, shelf: PresetShelf, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._document, self._shelf, self._thumbnails = document, shelf, thumbnails
        self._names: list[str] = []
        self.setObjectName("palette")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setIconSize(QSize(_WIDTH, _HEIGHT))
        self.setGridSize(QSize(_WIDTH + 10, _HEIGHT + 25))
        self.setMinimumHeight(2 * self.gridSize().height() + 10)
        self.currentRowChanged.connect(self._choose)
        self.itemClicked.connect(lambda: self.chosen.emit())
        self.itemDoubleClicked.connect(lambda: self.opened.emit())
        for signal in shelf.changed, document.changed:
            signal.connect(self._refresh)
        self._drawn_for: object = None
        thumbnails.arrived.connect(self._redraw)
        self._refresh()

    def _choose(self, row: int) -> None:
        if row >= 0:
            self._shelf.choose(self._names[row])

    def _redraw(self) -> None:
        self._drawn_for = None
        self._refresh()

    def _refresh(self) -> None:
        shelf = self._shelf
        inputs = dict(shelf.items), self._document.ready and self._document.state.catalog
        with QSignalBlocker(self):
            if list(shelf.items) != self._names:
                self._names = list(shelf.items)
                self.clear()
                self.addItems(self._names)
            if inputs != self._drawn_for:
                self._drawn_for = inputs
                for row, (name, item) in enumerate(shelf.items.items()):
                    self._describe(self.item(row), name, item)
            self.setCurrentRow(self._names.index(shelf.current))

    def _describe(self, cell: QListWidgetItem, name: str, item: Item) -> None:
        preset = item.preset
        cell.setText((preset.title if preset else name) + (" •" if item.edited else ""))
        cell.setSizeHint(self.gridSize())
        cell.setIcon(_scene(self._portraits(preset)) if preset and not item.error else icon("warning"))
        about = [preset.title, preset.description, ", ".join(preset.categories)] if preset else []
        cell.setToolTip(tooltip("\n".join(filter(None, [*about, item.error]))))

    def _portraits(self, preset: Preset) -> tuple[Portrait, ...]:
        if not self._document.ready:
            return ()
        catalog = self._document.state.catalog
        presence: Counter[Portrait] = Counter()
        for pick in preset.picks:
            variants = catalog.variants(pick.category)
            if variants and (portrait := self._thumbnails.of(catalog, variants[0].id)):
                presence[portrait] += round(1000 * pick.weight * max(portrait.size))
        return tuple(portrait for portrait, _ in presence.most_common(len(_PLACES)))
