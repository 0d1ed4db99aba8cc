"""The layers: their names, visibility, locks, density and budget."""

from itertools import count
from typing import Any, override

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from scatter_studio.editor.number_field import NumberField
from scatter_studio.editor.quantity import SHARE, Quantity
from scatter_studio.editor.theme import icon
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.widgets import column, form, icon_button, label, row, tooltip
from scatter_studio.session import Layer

EYE, LOCK, NAME, COUNT = range(4)

_BUDGET = Quantity(100, 1_000_000, decimals=0, curve=4, typed_low=1, typed_high=50_000_000)
_FIRST_BUDGET = 10_000


class _List(QTreeWidget):
    """A click on an eye or a lock leaves the selection alone, or hiding a layer would send the strokes there."""

    switched = Signal(QTreeWidgetItem, int)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._switch(event):
            super().mousePressEvent(event)

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._switch(event):
            super().mouseDoubleClickEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():  # The least slip of a click would select its row.
            super().mouseMoveEvent(event)

    def _switch(self, event: QMouseEvent) -> bool:
        at = event.position().toPoint()
        item, part = self.itemAt(at), self.columnAt(at.x())
        if item is None or part not in (EYE, LOCK):
            return False
        if event.button() == Qt.MouseButton.LeftButton:
            self.switched.emit(item, part)
        return True


class LayersPanel(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._document = bench, bench.document
        self._shown: object = None
        self.list = _List()
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setColumnCount(4)
        self.list.setIconSize(QSize(16, 16))
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.list.header().setMinimumSectionSize(20)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(COUNT, 80)
        for part in EYE, LOCK:
            self.list.setColumnWidth(part, 26)
        self.add = icon_button("add", "Add a layer", self._add)
        self.remove = icon_button("delete", "Delete this layer and its strokes", self._remove)
        self.density, self.budget, self.limited = (
            NumberField(SHARE, width=72),
            NumberField(_BUDGET, width=72),
            QCheckBox(),
        )
        self.density.setToolTip(tooltip("Thins the layer without moving what remains"))
        for widget in self.budget, self.limited:
            widget.setToolTip(
                tooltip("The most props that the layer shows. Beyond it, the oldest are retired.")
            )
        self.setLayout(
            column(
                row(label("Double-click a name to change it.", "dim"), None, self.add, self.remove),
                self.list,
                form(("Density", self.density), ("Budget", row(self.limited, self.budget))),
                margin=8,
            )
        )
        self.list.switched.connect(self._switch)
        self.list.itemDoubleClicked.connect(self._double_clicked)
        self.list.currentItemChanged.connect(self._choose)
        # Queued, because the list is rebuilt by the edit, and its editor is still closing.
        self.list.itemChanged.connect(self._renamed, Qt.ConnectionType.QueuedConnection)
        self.density.edited.connect(
            lambda value: self._update(self._current(), self.density.gesture, density=value)
        )
        self.budget.edited.connect(
            lambda value: self._update(self._current(), self.budget.gesture, budget=round(value))
        )
        self.limited.clicked.connect(self._limit)
        self.budget.set_value(_FIRST_BUDGET)
        bench.changed.connect(self._refresh)
        self._refresh()

    def _layer(self, item: QTreeWidgetItem) -> Layer:
        return self._document.state.layers[self.list.indexOfTopLevelItem(item)]

    def _current(self) -> Layer:
        return next(layer for layer in self._document.state.layers if layer.name == self._bench.layer.value)

    def _refresh(self) -> None:
        layers, current = self._document.state.layers, self._current()
        counts = self._document.state.layer_counts
        if (self._document.state, current) == self._shown:
            return
        self._shown = self._document.state, current
        with QSignalBlocker(self.list):
            while self.list.topLevelItemCount() > len(layers):
                self.list.takeTopLevelItem(len(layers))
            for index, layer in enumerate(layers):
                item = self.list.topLevelItem(index) or QTreeWidgetItem(self.list)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setText(NAME, layer.name)
                item.setText(COUNT, f"{counts.get(layer.name, 0):,} ")
                item.setTextAlignment(COUNT, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                item.setIcon(EYE, icon("hidden" if layer.hidden else "shown"))
                item.setIcon(LOCK, icon("locked" if layer.locked else "unlocked"))
                item.setToolTip(EYE, "Show or hide. A hidden layer is still exported.")
                item.setToolTip(LOCK, "Lock against painting, erasing and selecting")
                if layer is current:
                    self.list.setCurrentItem(item)
        self.remove.setEnabled(len(layers) > 1)
        self.density.set_value(current.density)
        self.limited.setChecked(current.budget is not None)
        self.budget.setEnabled(current.budget is not None)
        if current.budget is not None:
            self.budget.set_value(current.budget)

    def _take(self, name: str) -> None:
        self._bench.layer.chosen = name
        self._bench.changed.emit()

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._take(self._layer(item).name)

    def _update(self, layer: Layer, gesture: int | None = None, **fields: Any) -> None:
        self._document.edit(
            "Updating", lambda session: session.update_layer(layer.name, **fields), gesture=gesture
        )

    def _limit(self) -> None:
        self._update(self._current(), budget=round(self.budget.value()) if self.limited.isChecked() else None)

    def _switch(self, item: QTreeWidgetItem, part: int) -> None:
        layer = self._layer(item)
        if part == EYE:
            self._update(layer, hidden=not layer.hidden)
        else:
            self._update(layer, locked=not layer.locked)

    def _double_clicked(self, item: QTreeWidgetItem, part: int) -> None:
        if part == NAME:
            self.list.editItem(item, NAME)

    def _renamed(self, item: QTreeWidgetItem) -> None:
        layer, name = self._layer(item), item.text(NAME).strip()
        self._shown = None
        self._refresh()  # The old name stays if the new one is refused.
        if name and name != layer.name:
            self._update(layer, name=name)

    def _add(self) -> None:
        taken = {layer.name for layer in self._document.state.layers}
        name = next(name for n in count(2) if (name := f"Layer {n}") not in taken)

        def added(_: object) -> None:
            self._take(name)
            self.list.editItem(self.list.currentItem(), NAME)

        self._document.edit("Adding a layer", lambda session: session.add_layer(name), added)

    def _remove(self) -> None:
        name = self._current().name
        self._document.edit("Deleting a layer", lambda session: session.remove_layer(name))
