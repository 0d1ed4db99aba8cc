"""An error that nobody expected shows a dialog, and the editor carries on with the work intact."""

import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from scatter_studio.editor.dialogs.prompts import ask
from scatter_studio.editor.flows.files import FileFlows

_TEXT = (
    "Something went wrong that should not have:\n\n{}\n\nYour work is still here, and in the recovery journal. "
    "Saving a copy now is wise. Please report the details."
)


class CrashReporter(QObject):
    """Its `report` is the `sys.excepthook`, which Qt calls for errors in slots and event handlers."""

    _raised = Signal(str, str)

    def __init__(self, window: QWidget, files: FileFlows) -> None:
        super().__init__(window)
        self._window, self._files = window, files
        self._showing = False
        self._ignored: set[str] = set()
        # Queued, as the error may come from the middle of a paint, or from another thread.
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        if details not in self._ignored:
            sys.__excepthook__(kind, error, trace)
            self._raised.emit(f"{kind.__name__}: {error}"[:400], details)

    def _show(self, summary: str, details: str) -> None:
        if self._showing:
            return
        self._showing = True

        def close(save: bool = False, ignore: bool = False) -> None:
            self._showing = False
            if ignore:  # An error in every frame would otherwise leave no moment to save in.
                self._ignored.add(details)
            if save:
                self._files.save_as()

        answers = {
            "Save as…": lambda: close(save=True, ignore=True),
            "Ignore this error": lambda: close(ignore=True),
            "Carry on": close,
        }
        ask(self._window, "Unexpected error", _TEXT.format(summary), answers, details)
