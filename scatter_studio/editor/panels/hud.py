"""What is written over the viewport: the last stroke's account, figures, notices and the legend."""

from collections.abc import Iterator
from typing import override

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from scatter_studio.editor.document import State
from scatter_studio.editor.reasons import LEGEND, SUITABLE
from scatter_studio.editor.suitability import Suitability
from scatter_studio.editor.theme import icon
from scatter_studio.editor.timers import Timer
from scatter_studio.editor.tools.paint import PaintTool
from scatter_studio.editor.viewport import Viewport
from scatter_studio.editor.widgets import boxed, column, icon_button, label, row
from scatter_studio.wording import counted

_MARGIN = 10
_PADDING = 32
"""Around the text of a card, with enough to spare that a line which fits is not wrapped."""
_NOTICE_MS = 12_000


def _swatch(colour: str, caption: str) -> QWidget:
    dot = QFrame()
    dot.setFixedSize(10, 10)
    dot.setStyleSheet(f"background: {colour}; border-radius: 5px")
    return boxed(row(dot, label(caption), None))


def _text_width(text: QLabel) -> int:
    return text.fontMetrics().size(0, text.text()).width()


def _conditions(state: State) -> Iterator[str]:
    """Why the picture may not be what the user expects."""
    for layer, count in state.retired.items():
        yield f"{layer}: over budget, the oldest {count:,} retired"
    if state.scrubbed is not None:
        yield f"Showing the first {state.scrubbed:,} of {counted(len(state.events), 'event')}. Esc returns to the end."
    if problems := state.catalog.problems:
        which = next(iter(problems)) if len(problems) == 1 else f"{len(problems):,} models"
        yield f"The Models panel has a warning about {which}."


class Hud(QObject):
    def __init__(self, viewport: Viewport, suitability: Suitability) -> None:
        super().__init__(viewport)
        self.shows_figures = True
        self._viewport, self._suitability, self._document = viewport, suitability, viewport.document
        self._last_stroke = self._note = ""
        self._events = self._document.state.events
        self.account, self.figures = label(role="card", wrap=True), label(role="card")
        self.figures.setStyleSheet("font-size: 11px")

        self.swatches = [_swatch(*entry) for entry in LEGEND]
        self._suitable, self._legend_title = _swatch(SUITABLE, "takes here"), label(role="dim")
        self.legend = boxed(column(self._legend_title, self._suitable, *self.swatches, margin=9))

        self.message, self._sign = label(wrap=True), QLabel()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._sign.setPixmap(icon("warning").pixmap(18))
        line = row(self._sign, self.message, icon_button("close", "Dismiss", self.dismiss), margin=7)
        line.setStretch(1, 1)
        self.notice = boxed(line)
        self.notice.setCursor(Qt.CursorShape.ArrowCursor)

        for card in self.account, self.figures, self.legend, self.notice:
            card.setProperty("role", "card")
            card.setParent(viewport)
            card.hide()
            # Strokes go straight through all but the notice, which has a button.
            card.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, card is not self.notice)
        self.notice.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

        # Each change of text makes Qt compose the window again, so it is not done for every frame.
        self._soon = Timer(self, 200, self.refresh)
        self._expiry = Timer(self, _NOTICE_MS, self.dismiss)
        viewport.drawn.connect(self._soon.ensure)
        viewport.installEventFilter(self)
        viewport.toolbox.bench.reported.connect(self._report)
        suitability.changed.connect(self.refresh)
        self._document.changed.connect(self._follow_document)
        self._document.replaced.connect(self.dismiss)
        self._document.noticed.connect(lambda text: self._tell(text, warning=False))
        self._document.warned.connect(lambda text: self._tell(text, warning=True))

    def show_figures(self, shown: bool) -> None:
        self.shows_figures = shown
        self.refresh()

    def set_note(self, note: str) -> None:
        """A line that stays until it is set to nothing."""
        self._note = note
        self.refresh()

    def dismiss(self) -> None:
        self._expiry.stop()
        self.notice.hide()

    def refresh(self) -> None:
        state, stats = self._document.state, self._viewport.stats
        self.account.setText("\n".join(filter(None, [self._note, self._last_stroke, *_conditions(state)])))
        self.account.setVisible(bool(self.account.text()))
        near, middle, far, impostors = stats.per_lod
        self.figures.setText(
            f"{counted(state.count, 'prop')}, {stats.drawn:,} drawn\n"
            f"LOD0 {near:,} · LOD1 {middle:,} · LOD2 {far:,} · impostors {impostors:,}\n"
            f"{stats.draw_calls} draw calls · {stats.triangles:,} triangles\n"
            f"{stats.frame_ms:.1f} ms · quality: {stats.quality}"
        )
        self.figures.setVisible(self.shows_figures and self._document.ready)

        mapped, preview = self._suitability.image is not None, self._viewport.toolbox[PaintTool].preview
        reasons = {*self._suitability.reasons, *(set(preview.rejected_reason.tolist()) if preview else ())}
        self._legend_title.setText(
            self._viewport.toolbox.bench.shelf.preset.title if mapped else "Dots: rejected for"
        )
        self._suitable.setVisible(mapped)
        for index, swatch in enumerate(self.swatches):
            swatch.setVisible(index in reasons)
        self.legend.setVisible(mapped or bool(reasons))
        self._arrange()

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._arrange()
        return False

    def _arrange(self) -> None:
        width, height = self._viewport.width(), self._viewport.height()
        for card in self.figures, self.legend:
            if layout := card.layout():
                layout.activate()
            card.resize(card.sizeHint())
        wide = min(_text_width(self.account) + _PADDING, width - 2 * _MARGIN)
        self.account.setGeometry(_MARGIN, _MARGIN, wide, self.account.heightForWidth(wide))
        self.figures.move(_MARGIN, height - self.figures.height() - _MARGIN)
        self.legend.move(width - self.legend.width() - _MARGIN, height - self.legend.height() - _MARGIN)
        wide = min(_text_width(self.message) + 90, 620, width - 2 * _MARGIN)
        top = self.account.geometry().bottom() + _MARGIN if self.account.text() else _MARGIN
        self.notice.setGeometry(
            (width - wide) // 2, top, wide, min(self.notice.heightForWidth(wide), height // 2)
        )

    def _report(self, account: str) -> None:
        self._last_stroke = account
        self.refresh()

    def _follow_document(self) -> None:
        if (events := self._document.state.events) is not self._events:
            # Any edit may outdate the account. A stroke reports after this.
            self._events, self._last_stroke = events, ""
        self.refresh()

    def _tell(self, text: str, warning: bool) -> None:
        self.message.setText(text)
        self._sign.setVisible(warning)
        self.notice.show()
        self._expiry.start(_NOTICE_MS + 60 * len(text))
        self._arrange()
