"""The brush: paint a preset, or erase with Shift."""

import math
from collections.abc import Callable

from scatter_studio.editor.pointer import Pointer
from scatter_studio.editor.reasons import REASON_COLOURS
from scatter_studio.editor.tools.base import Controls
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.brush import BrushTool
from scatter_studio.render import Overlay
from scatter_studio.render.overlay import Dots
from scatter_studio.session import Draft, Preview, Session

_PREVIEW_CANDIDATES = 40_000
"""A larger brush has no preview, as a click would have to wait for it."""
_PIXELS_A_DOT = 220
"""Rejections are thinned out to one in so much of the brush's area on the screen, or they would hide the props."""


class PaintTool(BrushTool):
    name, title = "paint", "Paint"
    summary = "Paint the preset; hold Shift to erase"
    uses_preset = True

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.preview: Preview | None = None
        """What a click would place."""
        self._dots: tuple[Dots, ...] = ()
        self._asked: object = None
        self._most_dots = 1.0

    def controls(self) -> Controls:
        bench = self.bench
        return bench.radius, bench.strength, bench.hardness, bench.variation, bench.layer

    def hint(self) -> str:
        if self.stroke:
            return "Release to finish. Esc cancels the stroke."
        return f"Drag to paint {self.bench.shelf.preset.title}. Shift erases; [ and ] resize the brush."

    def overlay(self) -> Overlay:
        return Overlay(self.ring(), dots=self._dots, ghosts=self.preview.placements if self.preview else None)

    def erases(self, pointer: Pointer) -> bool:
        return pointer.shift

    def begin(self, pointer: Pointer) -> Callable[[Session], Draft]:
        self.reset()
        brush = self.bench.brush()
        if pointer.shift:
            return lambda session: session.draft("erase", radius=brush.radius, hardness=brush.hardness)
        return lambda session: session.draft(
            "paint",
            preset=brush.preset,
            radius=brush.radius,
            strength=brush.strength,
            hardness=brush.hardness,
            variation=brush.variation,
            layer=brush.layer,
        )

    def hover(self, pointer: Pointer | None) -> None:
        brush = self.bench.brush()
        small = (
            math.pi * brush.radius**2 * brush.preset.density_per_m2 * brush.strength <= _PREVIEW_CANDIDATES
        )
        if not (pointer and pointer.on_ground and self.bench.previews and small) or pointer.shift:
            self.reset()
            return
        asked = brush, pointer.at, self.document.state
        if asked != self._asked:
            self._asked = asked
            pixels = brush.radius / pointer.sight.metres_a_pixel(pointer.at)
            self._most_dots = min(math.pi * pixels**2 / _PIXELS_A_DOT, 1500)
            self.document.read(
                lambda session: session.preview(
                    brush.preset,
                    pointer.at,
                    brush.radius,
                    brush.strength,
                    brush.hardness,
                    brush.variation,
                    brush.layer,
                ),
                self._then(self._show),
                key=self,
                otherwise=lambda _: self._show(None),  # A click gets the same error, and shows it.
            )

    def reset(self) -> None:
        self._asked = None
        self._show(None)

    def _show(self, preview: Preview | None) -> None:
        self.preview, self._dots = preview if self._asked else None, ()
        if self.preview and (total := len(self.preview.rejected_reason)):
            every = slice(None, None, math.ceil(total / self._most_dots))
            colours = REASON_COLOURS[self.preview.rejected_reason[every]]
            self._dots = (Dots(self.preview.rejected_position[every], colours, 4.0),)
