"""The View and Help menus."""

import numpy as np

from scatter_studio.editor.dialogs.prompts import present
from scatter_studio.editor.dialogs.shortcuts import ShortcutSheet
from scatter_studio.editor.panels.hud import Hud
from scatter_studio.editor.preferences import Preferences
from scatter_studio.editor.viewport import Viewport
from scatter_studio.editor.viewport_input import ViewportInput


class ViewFlows:
    def __init__(self, viewport: Viewport, input: ViewportInput, hud: Hud, preferences: Preferences) -> None:
        self._viewport, self._input, self._hud, self._preferences = viewport, input, hud, preferences
        self._apply()

    def frame(self) -> None:
        """Show what is selected or highlighted, or else everything."""
        overlay, navigator = self._viewport.renderer.overlay, self._viewport.navigator
        if overlay.selection:
            navigator.frame(overlay.selection.position.astype(np.float64))
        elif overlay.lines:
            navigator.frame(np.concatenate([navigator.sight().lift(line.points) for line in overlay.lines]))
        else:
            navigator.frame_terrain()
        self._input.camera_moved()

    def frame_terrain(self) -> None:
        self._viewport.navigator.frame_terrain()
        self._input.camera_moved()

    def look_down(self) -> None:
        self._viewport.navigator.look_down()
        self._input.camera_moved()

    def toggle_preview(self) -> None:
        self._preferences.preview = not self._preferences.preview
        self._apply()

    def toggle_figures(self) -> None:
        self._preferences.figures = not self._preferences.figures
        self._apply()

    def show_shortcuts(self) -> None:
        present(ShortcutSheet(self._viewport.window()))

    def _apply(self) -> None:
        toolbox = self._viewport.toolbox
        toolbox.bench.previews = self._preferences.preview
        toolbox.refresh()
        self._hud.show_figures(self._preferences.figures)
