"""The catalog: every model with its picture, size and triangles, and how to put it right."""

from collections.abc import Callable
from typing import Any, get_args, override

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QIcon, QPixmap, QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QListView, QWidget

from scatter_studio.editor.document import Document
from scatter_studio.editor.number_field import NumberField
from scatter_studio.editor.quantity import Quantity
from scatter_studio.editor.shelf import PresetShelf
from scatter_studio.editor.thumbnails import Thumbnails
from scatter_studio.editor.widgets import (
    Choice,
    boxed,
    button,
    column,
    described,
    form,
    icon_button,
    label,
    pixmap,
    row,
    show_text,
    tooltip,
)
from scatter_studio.files import validate
from scatter_studio.props import Catalog, Entry
from scatter_studio.session import Session

_SIDE = 44
_SCALE = Quantity(0.0001, 10_000, "×", 4)
_WEIGHT = Quantity(0, 1000)
_Role = Qt.ItemDataRole

type _Index = QModelIndex | QPersistentModelIndex


class _Models(QAbstractListModel):
    """Asks for a model only when its row shows, so that a large pack costs nothing until then."""

    def __init__(self, thumbnails: Thumbnails, parent: QObject) -> None:
        super().__init__(parent)
        self.catalog = Catalog.starter()
        self.entries: list[Entry] = []
        self._thumbnails = thumbnails
        self._blank = QPixmap(_SIDE, _SIDE)
        self._blank.fill(Qt.GlobalColor.transparent)

    def show(self, catalog: Catalog) -> None:
        self.beginResetModel()
        own = set(catalog.own)
        self.catalog, self.entries = catalog, sorted(catalog.entries, key=lambda entry: entry not in own)
        self.endResetModel()

    @override
    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.entries)

    @override
    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == _Role.ToolTipRole:
            return tooltip("\n".join(filter(None, [entry.file, self.catalog.problems.get(entry.id)])))
        if role not in (_Role.DisplayRole, _Role.DecorationRole):
            return None
        portrait = self._thumbnails.of(self.catalog, entry.id)
        if role == _Role.DecorationRole:
            return QIcon(pixmap(portrait.pixels) if portrait else self._blank)
        if portrait is None:
            facts = "loading…"
        elif self.catalog.prop(entry.id).placeholder:
            facts = "cannot be loaded"
        else:
            facts = (
                f"{' × '.join(f'{side:.3g}' for side in portrait.size)} m · {portrait.triangles:,} triangles"
            )
        return f"{entry.id}  ({entry.category})\n{facts}"


def _choice(name: str) -> Choice:
    annotation = Entry.model_fields[name].annotation
    words = [
        word for part in get_args(annotation) for word in (part, *get_args(part)) if isinstance(word, str)
    ]
    return Choice(((word, word) for word in words), width=max(map(len, words)))


class CatalogPanel(QWidget):
    opened = Signal(object)
    """The `Entry` that was double-clicked."""

    def __init__(
        self, document: Document, shelf: PresetShelf, thumbnails: Thumbnails, run: Callable[[str], object]
    ) -> None:
        """`run` carries out the command with an id."""
        super().__init__()
        self._document, self._shelf = document, shelf
        self.models, self.list = _Models(thumbnails, self), QListView()
        self.list.setUniformItemSizes(True)
        self.list.setModel(self.models)
        self.list.setIconSize(QSize(_SIDE, _SIDE))
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(60)
        self.note = label(role="warning", wrap=True)
        self.note.setMaximumHeight(62)
        self.remove = icon_button("delete", "Take the selected models out of the catalog", self._remove)

        self.category, self._typed = Choice(), QLineEdit()
        self.category.setLineEdit(self._typed)
        self.category.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.category.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.scale, self.weight = NumberField(_SCALE, slider=False), NumberField(_WEIGHT, slider=False)
        self.fixes = {name: _choice(name) for name in ("units", "up", "pivot")}
        units, up, pivot = self.fixes.values()
        self.details = boxed(
            form(
                ("Category", self.category),
                ("Scale", row(self.scale, label("Weight", "dim"), self.weight)),
                ("Units", row(units, label("Up", "dim"), up, label("Pivot", "dim"), pivot)),
            )
        )
        for name, widget in {
            "category": self.category,
            "scale": self.scale,
            "weight": self.weight,
            **self.fixes,
        }.items():
            widget.setToolTip(described(Entry.model_fields[name].description))
        adders = (
            button("Add models…", lambda: run("models.add"), "Or drop them on the window"),
            button(
                "Add a folder…",
                lambda: run("models.folder"),
                "Sub-folders and file names give the categories",
            ),
        )
        self.setLayout(column(row(*adders, None, self.remove), self.list, self.note, self.details, margin=8))

        self.category.chosen.connect(lambda name: self._set(category=name))
        self._typed.editingFinished.connect(self._name_category)
        self.scale.edited.connect(lambda value: self._set(scale=value))
        self.weight.edited.connect(lambda value: self._set(weight=value))
        for name, choice in self.fixes.items():
            choice.chosen.connect(lambda value, name=name: self._set(**{name: value}))
        self.list.selectionModel().selectionChanged.connect(self._show_details)
        self.list.doubleClicked.connect(lambda index: self.opened.emit(self.models.entries[index.row()]))
        thumbnails.arrived.connect(self.list.viewport().update)
        for signal in thumbnails.arrived, shelf.changed:
            signal.connect(self._show_note)
        document.changed.connect(self._refresh)
        self._show_details()
        self._show_note()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self._show_note()

    def _selected(self) -> list[Entry]:
        return [self.models.entries[index.row()] for index in self.list.selectionModel().selectedRows()]

    def _refresh(self) -> None:
        catalog = self._document.state.catalog
        if catalog is not self.models.catalog or not self.models.entries:
            chosen = {entry.id for entry in self._selected()}
            self.models.show(catalog)
            for index in [
                self.models.index(n) for n, entry in enumerate(self.models.entries) if entry.id in chosen
            ]:
                self.list.selectionModel().select(index, QItemSelectionModel.SelectionFlag.Select)
                self.list.scrollTo(index)
            self._show_details()
            self._show_note()

    def _show_details(self) -> None:
        chosen, catalog = self._selected(), self.models.catalog
        self.details.setVisible(bool(chosen))
        self.remove.setEnabled(any(entry in catalog.own for entry in chosen))
        if chosen:
            self.category.offer((name, name) for name in catalog.categories)
            self.category.set_value(chosen[0].category)
            self.scale.set_value(chosen[0].scale)
            self.weight.set_value(chosen[0].weight)
            for name, choice in self.fixes.items():
                choice.set_value(getattr(chosen[0], name))

    def _show_note(self) -> None:
        catalog = self._document.state.catalog
        wanted = {category for preset in self._shelf.presets() for category in preset.categories}
        used = {entry.category for category in wanted for entry in catalog.variants(category)}
        unused = ", ".join(
            dict.fromkeys(entry.category for entry in catalog.own if entry.category not in used)
        )
        notes = [f"No preset uses: {unused}. Change the category, or add a pick for it."] if unused else []
        notes += catalog.problems.values()
        show_text(self.note, "\n".join(notes[:2]))
        self.note.setToolTip(tooltip("\n".join(notes[:20])))

    def _name_category(self) -> None:
        if self._typed.isModified():
            self._typed.setModified(False)
            self._set(category=self._typed.text())

    def _set(self, **fields: object) -> None:
        chosen = {entry.id for entry in self._selected()}

        def change(session: Session) -> None:
            catalog = session.catalog
            # Changing a starter model makes its whole category the user's, or the others would be covered.
            starter = {
                entry.category for entry in catalog.entries if entry.id in chosen and entry not in catalog.own
            }
            entries = [
                validate(
                    Entry,
                    entry.model_dump(by_alias=False)
                    | ({} if entry in catalog.own else {"description": "From the starter kit"})
                    | (fields if entry.id in chosen else {}),
                    entry.id,
                )
                for entry in catalog.entries
                if entry in catalog.own or entry.category in starter
            ]
            session.set_catalog(catalog.with_entries(entries))

        self._document.edit("Changing models", change)

    def _remove(self) -> None:
        chosen = {entry.id for entry in self._selected()}
        self._document.edit(
            "Removing models",
            lambda session: session.set_catalog(
                session.catalog.with_entries(entry for entry in session.catalog.own if entry.id not in chosen)
            ),
        )
