"""Timers that belong to an object, and so stop with it."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


class Timer(QTimer):
    def __init__(
        self, parent: QObject, milliseconds: int, run: Callable[[], object], repeat: bool = False
    ) -> None:
        super().__init__(parent)
        self.setInterval(milliseconds)
        self.setSingleShot(not repeat)
        self.timeout.connect(run)

    def ensure(self) -> None:
        """Start it, unless it is running: starting it again would put it off."""
        if not self.isActive():
            self.start()
