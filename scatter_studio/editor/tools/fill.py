"""Fill a polygon, or the whole terrain."""

from scatter_studio.editor.pointer import Point
from scatter_studio.editor.tools.base import Controls
from scatter_studio.editor.tools.controls import Action
from scatter_studio.editor.tools.outline import OutlineTool


class FillTool(OutlineTool):
    name, title = "fill", "Fill"
    summary = "Fill a polygon, or the whole terrain, with the preset"
    uses_preset = True

    @property
    def closed(self) -> bool:
        return True

    def controls(self) -> Controls:
        everywhere = Action(
            "Fill the whole terrain", lambda: self._fill(None), "Wherever the preset will take"
        )
        return self.bench.strength, self.bench.variation, self.bench.layer, everywhere

    def hint(self) -> str:
        return self.drawing_hint("an area to fill")

    def finish(self, points: list[Point]) -> None:
        self._fill(points)

    def _fill(self, polygon: list[Point] | None) -> None:
        brush = self.bench.brush()
        self.bench.apply(
            "Filling",
            lambda session: session.fill(
                brush.preset, polygon, strength=brush.strength, layer=brush.layer, variation=brush.variation
            ),
            self.resume if polygon else None,
        )
