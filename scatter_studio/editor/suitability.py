"""Keeps the picture of where the preset in hand will take up to date."""

from PySide6.QtCore import QObject, Signal

from scatter_studio.arrays import U8
from scatter_studio.editor.reasons import suitability_image
from scatter_studio.editor.timers import Timer
from scatter_studio.editor.tools.bench import Bench

_SIDE = 512


class Suitability(QObject):
    changed = Signal()

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.shown = False
        self.image: U8 | None = None
        self.reasons: list[int] = []
        """Those that show in the image, as indices into `REASONS`."""
        self._document, self._shelf, self._variation = bench.document, bench.shelf, bench.variation
        self._drawn_for: object = None
        self._soon = Timer(self, 0, self._update)
        bench.changed.connect(lambda: self.shown and self._soon.start())

    def show(self, shown: bool) -> None:
        self.shown, self._drawn_for = shown, None
        self._take((None, []))
        self._update()

    def _update(self) -> None:
        state, preset = self._document.state, self._shelf.preset
        variation = round(self._variation.value)
        inputs = preset, variation, state.terrain, state.altitude_range, state.seed
        if self.shown and self._document.ready and inputs != self._drawn_for:
            self._drawn_for = inputs
            columns, rows = (
                max(2, round(_SIDE * side / max(state.terrain.size))) for side in state.terrain.size
            )
            self._document.read(
                lambda session: suitability_image(*session.suitability(preset, (rows, columns), variation)),
                self._take,
                key=self,
                title="Mapping the preset",
                otherwise=self._document.refuse,
            )

    def _take(self, picture: tuple[U8 | None, list[int]]) -> None:
        self.image, self.reasons = picture if self.shown else (None, [])
        self.changed.emit()
