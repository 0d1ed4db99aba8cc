"""The eraser, which can keep to one category or layer, and can thin."""

from collections.abc import Callable

from scatter_studio.editor.pointer import Pointer
from scatter_studio.editor.quantity import STRENGTH
from scatter_studio.editor.tools.base import Controls
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.brush import BrushTool
from scatter_studio.editor.tools.controls import Number, Option
from scatter_studio.render import Overlay
from scatter_studio.session import Draft, Session

_IN_PRESET = object()


class EraseTool(BrushTool):
    name, title = "erase", "Erase"
    summary = "Erase or thin out, by category or layer"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.amount = Number("Amount", STRENGTH, 1.0, "Below 100% it thins: this share of the props goes")
        self.category = Option[object]("Only", self._categories, "What it erases", None, width=11)
        self.layer = bench.layer_filter("On", "Locked layers are never erased")

    def controls(self) -> Controls:
        return self.bench.radius, self.amount, self.bench.hardness, self.category, self.layer

    def hint(self) -> str:
        if self.stroke:
            return "Release to finish. Esc cancels the stroke."
        if self.amount.value < 1:
            return f"Drag to thin by {self.amount.value:.0%}. [ and ] resize the brush."
        return "Drag to erase. Lower the amount to thin instead; [ and ] resize the brush."

    def overlay(self) -> Overlay:
        return Overlay(self.ring())

    def erases(self, pointer: Pointer) -> bool:
        return True

    def begin(self, pointer: Pointer) -> Callable[[Session], Draft]:
        brush, amount, layer, only = (
            self.bench.brush(),
            self.amount.value,
            self.layer.value,
            self.category.value,
        )
        categories = brush.preset.categories if only is _IN_PRESET else only and [only]
        return lambda session: session.draft(
            "erase",
            radius=brush.radius,
            strength=amount,
            hardness=brush.hardness,
            categories=categories,
            layer=layer,
        )

    def _categories(self) -> list[tuple[str, object]]:
        names = self.document.state.catalog.categories
        return [("Everything", None), ("The preset's props", _IN_PRESET), *zip(names, names, strict=True)]
