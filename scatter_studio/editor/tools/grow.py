"""Grow an organic patch from one click."""

from scatter_studio.editor.pointer import Pointer
from scatter_studio.editor.quantity import RADIUS
from scatter_studio.editor.tools.base import ADDING, Controls, Tool
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.controls import Number
from scatter_studio.render import Overlay
from scatter_studio.render.overlay import Ring


class GrowTool(Tool):
    name, title = "grow", "Grow"
    summary = "Spread a patch from one click, flowing around unsuitable ground"
    uses_preset = True

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.reach = Number("Reach", RADIUS, 40.0, "The furthest that the patch can spread ([ and ])")
        self._again = False

    def controls(self) -> Controls:
        return self.reach, self.bench.strength, self.bench.variation, self.bench.layer

    def hint(self) -> str:
        return "Click where the patch should start. [ and ] change its reach."

    def overlay(self) -> Overlay:
        if self.pointer and self.pointer.on_ground:
            return Overlay(ring=Ring(*self.pointer.at, self.reach.value, colour=ADDING))
        return Overlay()

    def resize(self, factor: float) -> None:
        self.reach.step(factor)

    def press(self, pointer: Pointer) -> None:
        self._again = False

    def double_click(self, pointer: Pointer) -> None:
        self._again = True  # The same patch would add nothing but an undo step.

    def release(self, pointer: Pointer) -> None:
        if pointer.on_ground and not self._again:
            brush, reach = self.bench.brush(), self.reach.value
            self.bench.apply(
                "Growing",
                lambda session: session.grow(
                    brush.preset,
                    pointer.at,
                    reach,
                    brush.strength,
                    layer=brush.layer,
                    variation=brush.variation,
                ),
            )
