"""Exporting the world, and copying its history as a script."""

from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from scatter_studio.editor.dialogs.export import ExportDialog, ExportRequest
from scatter_studio.editor.dialogs.prompts import present, tell
from scatter_studio.editor.document import Document
from scatter_studio.editor.flows.files import FileFlows
from scatter_studio.editor.preferences import Preferences
from scatter_studio.exporters import export


class ExportFlows:
    def __init__(
        self, window: QWidget, document: Document, preferences: Preferences, files: FileFlows
    ) -> None:
        self._window, self._document, self._preferences, self._files = window, document, preferences, files
        self.last: ExportRequest | None = None
        """This world's latest export."""
        document.replaced.connect(self._forget)

    def ask(self) -> None:
        state = self._document.state
        start = self.last or ExportRequest(
            self._files.folder / state.title, self._preferences.export_format, None, False
        )
        present(ExportDialog(self._window, state, start, self._export))

    def again(self) -> None:
        if self.last:
            self._export(self.last)

    def copy_python(self) -> None:
        def copy(script: str) -> None:
            QGuiApplication.clipboard().setText(script)
            self._document.noticed.emit("Copied a Python script that grows this same world.")

        self._document.read(lambda session: session.as_python(), copy, title="Writing the script")

    def _export(self, request: ExportRequest) -> None:
        def done(written: list[Path]) -> None:
            self.last, self._preferences.export_format = request, request.format
            more = {1: "", 2: " and 1 more file"}.get(len(written), f" and {len(written) - 1:,} more files")
            self._document.noticed.emit(f"Exported {written[0]}{more}")

        self._document.editing.emit()
        self._document.read(
            lambda session: export(
                session,
                request.path,
                format=request.format,
                layers=request.layers,
                terrain=request.terrain,
                progress=session.progress,
            ),
            done,
            title="Exporting",
            otherwise=lambda error: tell(self._window, "Cannot export", str(error)),
        )

    def _forget(self) -> None:
        self.last = None
