"""Makes the actions, menus and toolbars from the table of commands, and keeps them up to date."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar

from scatter_studio.editor.commands import COMMANDS, MENUS, PANELS, RECENT, Command
from scatter_studio.editor.theme import icon
from scatter_studio.editor.widgets import menu_text, tooltip

if TYPE_CHECKING:
    from scatter_studio.editor.window import MainWindow


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.actions = {id: self._action(command) for id, command in COMMANDS.items()}
        self.recent, panels = QMenu(window), QMenu(window)
        self.recent.aboutToShow.connect(self._list_recent)
        panels.addActions([dock.toggleViewAction() for dock in window.docks.all.values()])
        self.actions[RECENT.id].setMenu(self.recent)
        self.actions[PANELS.id].setMenu(panels)
        for title, commands in MENUS.items():
            menu = window.menuBar().addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            self._fill(menu, (command.id if command else None for command in commands))
        document = window.document
        for signal in document.changed, document.worker.began, document.worker.idle, window.toolbox.switched:
            signal.connect(self.refresh)
        self.refresh()

    def toolbar(self, name: str, ids: Iterable[str | None], side: int) -> QToolBar:
        bar = QToolBar(name.capitalize())
        bar.setObjectName(name)
        bar.setIconSize(QSize(side, side))
        self._fill(bar, ids)
        return bar

    def run(self, id: str) -> None:
        command = COMMANDS[id]
        if id != "cancel":
            self._window.finish_typing()
        if command.enabled(self._window):
            command.run(self._window)
        self.refresh()

    def refresh(self) -> None:
        for id, action in self.actions.items():
            command = COMMANDS[id]
            action.setEnabled(command.enabled(self._window))
            if command.checked:
                action.setChecked(command.checked(self._window))
            if command.label:
                self._name(action, command, command.label(self._window))

    def _action(self, command: Command) -> QAction:
        action = QAction(self)
        action.setCheckable(command.checked is not None)
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        if command.icon:
            action.setIcon(icon(command.icon))
        self._name(action, command, None)
        action.triggered.connect(lambda: self.run(command.id))
        self._window.addAction(action)
        return action

    def _name(self, action: QAction, command: Command, label: str | None) -> None:
        more = f" {label}" if label else ""
        keys = f"  ({command.key_names[0]})" if command.keys else ""
        action.setText(command.text + menu_text(more))
        action.setToolTip(tooltip(f"{command.title}{more}{keys}\n{command.tip}".strip()))

    def _fill(self, holder: QMenu | QToolBar, ids: Iterable[str | None]) -> None:
        for id in ids:
            if id is None:
                holder.addSeparator()
            else:
                holder.addAction(self.actions[id])

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.preferences.recent:
            self.recent.addAction(menu_text(f"{path.name}  –  {path.parent}")).triggered.connect(
                lambda _=False, path=path: self._window.files.open(path)
            )
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)
