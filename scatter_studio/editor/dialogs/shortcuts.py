"""The shortcut sheet, made from the table of commands."""

from collections.abc import Iterable

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from scatter_studio.editor.commands import GESTURES, MENUS, Command
from scatter_studio.editor.widgets import column, label, row, scrolling

type _Section = tuple[str, list[tuple[str, str]]]


def _keyed(commands: Iterable[Command | None]) -> list[tuple[str, str]]:
    return [(command.title, command.key_names[0]) for command in commands if command and command.keys]


def sections() -> list[_Section]:
    """Each heading, with what can be done and the keys that do it."""
    menus = [(title.replace("&", ""), _keyed(commands)) for title, commands in MENUS.items()]
    return [*GESTURES.items(), *(menu for menu in menus if menu[1])]


class ShortcutSheet(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Shortcuts")
        grids, filled = [QGridLayout() for _ in range(3)], [0, 0, 0]
        for heading, lines in sections():
            side = filled.index(min(filled))
            grid, title = grids[side], label(heading, "heading")
            title.setContentsMargins(0, 12 if filled[side] else 0, 0, 2)
            grid.addWidget(title, filled[side], 0)
            grid.setVerticalSpacing(3)
            grid.setHorizontalSpacing(14)
            for n, (what, keys) in enumerate(lines, filled[side] + 1):
                grid.addWidget(label(what, "dim"), n, 0)
                grid.addLayout(row(None, label(keys, "key")), n, 1)
            filled[side] += len(lines) + 1
        body = row(*(column(grid, None) for grid in grids), margin=6)
        body.setSpacing(32)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(scrolling(body), buttons, margin=12))
        size = body.sizeHint()
        self.resize(size.width() + 44, min(size.height() + 72, 680))
