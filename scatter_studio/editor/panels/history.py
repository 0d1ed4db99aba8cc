"""The history: every event, to highlight, switch off, change, delete or scrub through."""

from collections.abc import Callable
from typing import Any, override

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListView, QWidget

from scatter_studio.editor.document import Document, State
from scatter_studio.editor.footprints import footprint
from scatter_studio.editor.number_field import NumberField, Slider
from scatter_studio.editor.quantity import RADIUS, SPACING, STRENGTH, WIDTH
from scatter_studio.editor.shelf import PresetShelf
from scatter_studio.editor.theme import COLOURS, icon
from scatter_studio.editor.tools.base import CHOSEN
from scatter_studio.editor.widgets import (
    Choice,
    boxed,
    column,
    focus_on_click,
    form,
    icon_button,
    label,
    row,
    tooltip,
)
from scatter_studio.render import Overlay
from scatter_studio.scatter import Placements, Report
from scatter_studio.session import Session
from scatter_studio.session.events import DEFAULT_LAYER, AnyEvent, Delete, Erase, KeepOut, Pin, Scatter

_Role = Qt.ItemDataRole
_ICONS = {"keepOut": "keep-out", "pin": "place"}
_NUMBERS = {"radius": RADIUS, "spacing": SPACING, "width": WIDTH, "softness": WIDTH, "strength": STRENGTH}
"""The fields that can be changed, on the events that have them."""

type _Index = QModelIndex | QPersistentModelIndex


def caption(event: AnyEvent, state: State) -> str:
    match event:
        case Scatter():
            what = f"{event.tool.capitalize()} {state.presets[str(event.preset)].title}"
        case Erase():
            what = f"Thin by {event.strength:.0%}" if event.strength < 1 else "Erase"
            what += f" {', '.join(event.categories)}" if event.categories else ""
        case KeepOut():
            what = "Keep out: area" if event.polygon else f"Keep out: {event.width:g} m road"
        case Pin():
            props = event.props
            what = f"By hand: {props[0].category}" if len(props) == 1 else f"By hand: {len(props):,} props"
        case Delete():
            what = "Delete a prop" if len(event.ids) == 1 else f"Delete {len(event.ids):,} props"
    return what if event.layer in (None, DEFAULT_LAYER) else f"{what}  ·  {event.layer}"


class _Events(QAbstractListModel):
    switched = Signal(int, bool)

    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.state = state

    @override
    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.state.events)

    @override
    def flags(self, index: _Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    @override
    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        event, scrubbed = self.state.events[index.row()], self.state.scrubbed
        if role == _Role.DisplayRole:
            return f"{index.row() + 1}  {caption(event, self.state)}"
        if role == _Role.DecorationRole:
            return icon(_ICONS.get(event.tool, event.tool))
        if role == _Role.CheckStateRole:
            return Qt.CheckState.Checked if event.enabled else Qt.CheckState.Unchecked
        if role == _Role.ForegroundRole and (
            not event.enabled or (scrubbed is not None and index.row() >= scrubbed)
        ):
            return QColor(COLOURS["faint"])
        return None

    @override
    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        event = self.state.events[index.row()]
        self.switched.emit(event.id, not event.enabled)
        return True


class HistoryPanel(QWidget):
    highlighted = Signal(object)
    """An `Overlay` with the chosen event's outline and props."""
    opened = Signal()
    """An event was double-clicked."""

    def __init__(self, document: Document, shelf: PresetShelf) -> None:
        super().__init__()
        self.chosen_id: int | None = None
        self._showing = False
        self._document, self._shelf = document, shelf
        self.events, self.list = _Events(document.state, self), QListView()
        self.list.setUniformItemSizes(True)
        self.list.setModel(self.events)
        self.list.setIconSize(QSize(16, 16))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scrubber, self.position = Slider(), label(role="dim")
        self.scrubber.setToolTip(tooltip("Show the world as it was. Any edit returns to the end."))
        self.preset, self.report = Choice(), label(role="dim", wrap=True)
        self.numbers = {name: NumberField(quantity) for name, quantity in _NUMBERS.items()}
        self._fields = form(
            ("Preset", self.preset), *((name.capitalize(), field) for name, field in self.numbers.items())
        )
        self.reroll = icon_button("dice", "Re-roll this stroke", lambda: self._change(Session.reroll))
        self.remove = icon_button("delete", "Delete it from the history (Delete)", self.delete)
        actions = row(
            self.report, self.reroll, self.remove, icon_button("close", "Deselect (Esc)", self.deselect)
        )
        actions.setStretch(0, 1)
        self.details = boxed(column(actions, self._fields))
        self._tip = label("Click an event to change it. Untick it to leave it out.", "dim", wrap=True)
        replay = row(label("Replay", "dim"), self.scrubber, self.position)
        self.setLayout(column(replay, self.list, self.details, self._tip, margin=8))
        focus_on_click(self, self.list)

        self.events.switched.connect(self._switch, Qt.ConnectionType.QueuedConnection)
        self.list.selectionModel().selectionChanged.connect(self._choose)
        self.list.doubleClicked.connect(lambda: self.opened.emit())
        self.scrubber.valueChanged.connect(self._scrub)
        self.preset.chosen.connect(lambda preset: self._update(None, preset=preset) if preset else None)
        for name, field in self.numbers.items():
            field.edited.connect(
                lambda value, name=name: self._update(self.numbers[name].gesture, **{name: value})
            )
        document.replaced.connect(self.deselect)
        # Even while hidden, or it would hold on to the last world.
        document.replaced.connect(self._show_state)
        document.changed.connect(self._refresh)
        shelf.changed.connect(self._show_fields)

    @property
    def chosen(self) -> AnyEvent | None:
        return None if self.chosen_id is None else self._document.state.event(self.chosen_id)

    def deselect(self) -> None:
        self.list.clearSelection()

    def stop_scrubbing(self) -> None:
        if self._document.state.scrubbed is not None:
            self._scrub(None)

    def delete(self) -> None:
        self._change(Session.remove_event)

    def set_showing(self, showing: bool) -> None:
        """Its tab came to the front, or went behind another."""
        self._showing = showing
        self.deselect()
        self._refresh()

    def _refresh(self) -> None:
        if self._showing:  # Laying out thousands of rows would slow every stroke.
            self._show_state()

    def _show_state(self) -> None:
        state, before = self._document.state, self.events.state
        bar, chosen_id = self.list.verticalScrollBar(), self.chosen_id
        scrolled = bar.value()
        self.events.beginResetModel()
        self.events.state = state
        self.events.endResetModel()
        # A new stroke would be hard to see under the highlight of an old one.
        self.chosen_id = None if len(state.events) > len(before.events) else chosen_id
        if len(state.events) > len(before.events):
            self.list.scrollToBottom()
        else:
            self.list.doItemsLayout()
            bar.setValue(scrolled)
        if chosen := self.chosen:
            with QSignalBlocker(self.list.selectionModel()):
                self.list.setCurrentIndex(
                    self.events.index([event.id for event in state.events].index(chosen.id))
                )
        shown = len(state.events) if state.scrubbed is None else state.scrubbed
        with QSignalBlocker(self.scrubber):
            self.scrubber.setMaximum(len(state.events))
            if not self.scrubber.isSliderDown():
                self.scrubber.setValue(shown)
        self.position.setText(f"{shown:,} of {len(state.events):,}")
        self._show_chosen()

    def _choose(self) -> None:
        rows = self.list.selectionModel().selectedRows()
        self.chosen_id = self.events.state.events[rows[0].row()].id if rows else None
        self._show_chosen()

    def _show_chosen(self) -> None:
        self._show_fields()
        if not (event := self.chosen):
            self.highlighted.emit(Overlay())
            return

        def look(session: Session) -> tuple[Report, Placements] | None:
            if not any(other.id == event.id for other in session.events):
                return None
            return session.report_of(event.id), session.placements_of(event.id)

        def show(found: tuple[Report, Placements] | None) -> None:
            if found and self.chosen is event:
                report, props = found
                self.report.setText(str(report) if report.candidates or report.removed else "")
                self.highlighted.emit(Overlay(lines=tuple(footprint(event, CHOSEN)), selection=props or None))

        self._document.read(look, show, key=self, title="Finding its props")

    def _show_fields(self) -> None:
        event = self.chosen
        self.details.setVisible(event is not None)
        self._tip.setVisible(event is None)
        self.reroll.setVisible(isinstance(event, Scatter | Erase))
        self._fields.setRowVisible(self.preset, isinstance(event, Scatter))
        if isinstance(event, Scatter):
            painted = self._document.state.presets[str(event.preset)]
            others = [
                preset
                for preset in self._shelf.presets()
                if not (preset.id == painted.id and preset.same_as(painted))
            ]
            titles = [preset.title + " (as it is now)" * (preset.id == painted.id) for preset in others]
            self.preset.offer([(painted.title, None), *zip(titles, others, strict=True)])
            self.preset.set_value(None)
        for name, field in self.numbers.items():
            value = getattr(event, name, None)
            self._fields.setRowVisible(field, value is not None)
            if value is not None:
                field.set_value(value)

    def _change(self, change: Callable[[Session, int], object], gesture: int | None = None) -> None:
        if event := self.chosen:
            self._document.edit("Regrowing", lambda session: change(session, event.id), gesture=gesture)

    def _update(self, gesture: int | None, **fields: Any) -> None:
        self._change(lambda session, event_id: session.update_event(event_id, **fields), gesture)

    def _switch(self, event_id: int, enabled: bool) -> None:
        self._document.edit("Regrowing", lambda session: session.update_event(event_id, enabled=enabled))

    def _scrub(self, count: int | None) -> None:
        self._document.read(
            lambda session: session.scrub(count),
            key=self.scrubber,
            title="Replaying",
        )
