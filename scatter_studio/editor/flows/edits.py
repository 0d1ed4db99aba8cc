"""The Edit menu, and the keys whose meaning depends on what is going on."""

from scatter_studio.editor.panels.history import HistoryPanel
from scatter_studio.editor.panels.hud import Hud
from scatter_studio.editor.panels.world import random_seed
from scatter_studio.editor.viewport import Viewport
from scatter_studio.editor.widgets import line_in_focus
from scatter_studio.errors import ScatterError
from scatter_studio.session import Session
from scatter_studio.session.events import Scatter


class EditFlows:
    def __init__(self, viewport: Viewport, history: HistoryPanel, hud: Hud) -> None:
        self._viewport, self._history, self._hud = viewport, history, hud
        self._toolbox, self._document = viewport.toolbox, viewport.document

    def undo(self) -> None:
        if self._toolbox.unfinished:
            self._toolbox.take_back()
        elif not self._document.backed_up:
            self._document.edit("Undoing", Session.undo)

    def redo(self) -> None:
        if not self._document.backed_up:
            self._document.edit("Redoing", Session.redo)

    def reroll_stroke(self) -> None:
        """The one chosen in the history, or else the last."""
        chosen = self._history.chosen

        def reroll(session: Session) -> str:
            for event in [chosen, *reversed(session.events)]:
                if isinstance(event, Scatter) and event.enabled:
                    session.reroll(event.id)
                    return str(session.report_of(event.id))
            raise ScatterError("There is no stroke to re-roll yet. Paint one first.")

        if not self._document.backed_up:
            self._document.edit("Regrowing", reroll, self._toolbox.bench.reported.emit)

    def reroll_world(self) -> None:
        self._document.edit("Regrowing", lambda session: session.set_seed(random_seed()))

    def delete(self) -> None:
        if self._history.list.hasFocus():
            self._history.delete()
        else:
            self._toolbox.act(lambda tool: tool.delete())

    def escape(self) -> None:
        if line := line_in_focus():
            while line.isUndoAvailable():
                line.undo()
            line.setModified(False)
            self._viewport.setFocus()
        elif self._document.worker.title and not self._toolbox.dragging:
            self._document.worker.cancel()
        else:
            self._toolbox.escape()
            self._history.deselect()
            self._history.stop_scrubbing()
            self._hud.dismiss()
