"""The status bar: what to do next, what is under the cursor, and the progress of long work."""

import math

from PySide6.QtWidgets import QProgressBar, QStatusBar

from scatter_studio.editor.pointer import Pointer
from scatter_studio.editor.timers import Timer
from scatter_studio.editor.tools.toolbox import Toolbox
from scatter_studio.editor.widgets import ElidedLabel, boxed, button, label, row
from scatter_studio.terrain import BIOMES


class StatusBar(QStatusBar):
    def __init__(self, toolbox: Toolbox) -> None:
        super().__init__()
        self._toolbox, self._document, self._worker = (
            toolbox,
            toolbox.bench.document,
            toolbox.bench.document.worker,
        )
        self.hint, self.ground, self.task = ElidedLabel(), label(role="dim"), label()
        self.hint.setContentsMargins(8, 0, 8, 0)
        self.hint.setMinimumHeight(22)
        self.ground.setContentsMargins(0, 0, 8, 0)
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(140)
        self.cancel = button("Cancel", self._worker.cancel, "Stop, and leave everything as it was (Esc)")
        self.progress = boxed(row(self.task, self.bar, self.cancel))
        self.setSizeGripEnabled(False)
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.ground)
        self.progress.hide()

        self._ticks = Timer(self, 100, self._show_progress, repeat=True)
        self._worker.began.connect(self._ticks.ensure)
        self._worker.idle.connect(self._show_progress)
        toolbox.bench.changed.connect(self._show_hint)
        self._show_hint()

    def point(self, pointer: Pointer | None) -> None:
        if not (pointer and pointer.on_ground):
            self.ground.clear()
            return
        state, (x, z) = self._document.state, pointer.at
        height, slope = state.terrain.height(x, z), math.degrees(math.atan(state.terrain.slope(x, z)))
        if not math.isnan(height):
            biome = BIOMES[state.terrain.biome(x, z, state.altitude_range)]
            self.ground.setText(
                f"x {x:.1f}  z {z:.1f}  ·  height {height:.1f} m  ·  slope {slope:.0f}°  ·  {biome}"
            )

    def _show_hint(self) -> None:
        ready = self._document.ready
        self.hint.setText(
            self._toolbox.tool.hint() if ready else "Right-drag orbits, the wheel zooms, WASD flies."
        )

    def _show_progress(self) -> None:
        worker = self._worker
        self.progress.setVisible(bool(worker.title))
        self.task.setText(f"{worker.title}…")
        self.cancel.setVisible(self._document.ready)
        self.bar.setRange(0, 1000 if worker.done else 0)
        self.bar.setValue(round(worker.done * 1000))
        if not worker.busy:
            self._ticks.stop()
