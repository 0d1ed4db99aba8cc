"""The picture of the world. It draws only when something has changed."""

import time
from dataclasses import replace
from typing import override

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from scatter_studio.arrays import U8
from scatter_studio.editor.navigation import Navigator
from scatter_studio.editor.timers import Timer
from scatter_studio.editor.tools.toolbox import Toolbox
from scatter_studio.errors import ScatterError
from scatter_studio.render import FrameStats, Overlay, Renderer, Settings
from scatter_studio.render.viewport import make_canvas
from scatter_studio.terrain import Terrain

_SLICE = 0.01


class Viewport(QWidget):
    drawn = Signal()
    broken = Signal(str)
    """OpenGL will not do, for the reason given."""

    def __init__(self, toolbox: Toolbox) -> None:
        super().__init__()
        self.toolbox, self.document = toolbox, toolbox.bench.document
        self.navigator = Navigator()
        self.renderer = Renderer()
        self.stats = FrameStats()
        self.frames = 0
        self._highlight = Overlay()
        self._ground_image: U8 | None = None
        self._closed = False
        self._rested_at = 0.0

        self._canvas = make_canvas(self._draw, self)
        self.surface: QWidget = self._canvas.native
        # Input comes to this widget, which vispy knows nothing of.
        self.surface.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.surface.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(320, 240)

        self._background = Timer(self, 30, self._sync)
        self.document.worker.ended.connect(self._sync)
        self.document.replaced.connect(lambda: self._follow_terrain(opened=True))
        self.document.changed.connect(self._follow_terrain)
        toolbox.bench.changed.connect(self._compose)
        toolbox.bench.shelf.changed.connect(self._prefetch)

    @property
    def settled(self) -> bool:
        """Whether the picture is final, with no bake or LOD change still to come."""
        return not (self.renderer.pending or self._background.isActive())

    def redraw(self) -> None:
        self.surface.update()

    def set_settings(self, settings: Settings) -> None:
        self.renderer.settings = settings
        self.redraw()

    def set_highlight(self, highlight: Overlay) -> None:
        """Lines and props to show whatever the tool."""
        self._highlight = highlight
        self._compose()

    def set_ground_image(self, image: U8 | None) -> None:
        self._ground_image = image
        self._compose()

    def release(self) -> None:
        """Free the GPU's objects. Nothing is drawn after this."""
        self._closed = True
        self._background.stop()
        self._canvas.set_current()
        self.renderer.close()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.navigator.size = self.width(), self.height()
        self.surface.setGeometry(self.rect())

    def _follow_terrain(self, opened: bool = False) -> None:
        """The camera stays where it is if the new ground is much like the old."""
        before, terrain = self.navigator.terrain, self.document.terrain
        if self.document.ready and terrain is not before:
            self.navigator.terrain = terrain
            if before is None or not _alike(before, terrain) or (opened and before.source != terrain.source):
                self.navigator.frame_terrain()
            self.navigator.camera.keep_above(terrain)
            self.redraw()

    def _prefetch(self) -> None:
        self.renderer.prefetch(self.toolbox.bench.shelf.preset.categories)

    def _compose(self) -> None:
        tool, extra, before = self.toolbox.tool.overlay(), self._highlight, self.renderer.overlay
        overlay = replace(
            tool,
            lines=extra.lines + tool.lines,
            selection=extra.selection if tool.selection is None else tool.selection,
            ground_image=self._ground_image,
        )
        fields = zip(vars(overlay).values(), vars(before).values(), strict=True)
        if not all(now == then if isinstance(now, tuple) else now is then for now, then in fields):
            self.renderer.overlay = overlay
            self.redraw()

    def _sync(self) -> None:
        if self._closed:
            return
        start = time.perf_counter()
        if start < self._rested_at:
            self._background.ensure()
            return
        if self.document.ready and not self.document.worker.busy:
            self.renderer.sync(self.document.session)
            self._prefetch()
            # A large change comes in slices. Jobs that end in quick succession must not string them together.
            took = time.perf_counter() - start
            self._rested_at = start + 2 * took if took > _SLICE else 0.0
        if self.renderer.stale:
            self.redraw()
        elif self.renderer.pending:
            self._background.start()

    def _draw(self, size: tuple[int, int], ratio: float) -> None:
        if self._closed:
            return
        try:
            self.stats = self.renderer.draw(self.navigator.camera, size, ratio)
        except ScatterError as error:
            self._closed = True
            self.broken.emit(str(error))
            return
        self.frames += 1
        if self.renderer.pending:
            self._background.start()
        self.drawn.emit()


def _alike(first: Terrain, second: Terrain) -> bool:
    (low, high), (other_low, other_high) = first.height_range, second.height_range
    return first.size == second.size and low <= other_high and other_low <= high
