"""Scatter along a path, for hedges and avenues."""

from scatter_studio.editor.pointer import Point
from scatter_studio.editor.quantity import SHARE, SPACING, WIDTH
from scatter_studio.editor.tools.base import Controls
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.controls import Number
from scatter_studio.editor.tools.outline import OutlineTool


class AlongTool(OutlineTool):
    name, title = "along", "Along a path"
    summary = "Set the preset's props along a path, evenly or loosely"
    uses_preset = True

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.spacing = Number("Spacing", SPACING, 6.0, "Metres between props along the path ([ and ])")
        self.jitter = Number("Jitter", SHARE, 0.0, "0% spaces them evenly, and 100% loosely")
        self.width = Number("Width", WIDTH, 0.0, "Spreads them over a band this wide")

    @property
    def reach(self) -> float:
        return self.width.value / 2

    def controls(self) -> Controls:
        return self.spacing, self.jitter, self.width, self.bench.variation, self.bench.layer

    def hint(self) -> str:
        return self.drawing_hint("a path")

    def resize(self, factor: float) -> None:
        self.spacing.step(factor)

    def finish(self, points: list[Point]) -> None:
        brush = self.bench.brush()
        spacing, jitter, width = self.spacing.value, self.jitter.value, self.width.value
        self.bench.apply(
            "Scattering",
            lambda session: session.along(
                brush.preset, points, spacing, jitter, width, layer=brush.layer, variation=brush.variation
            ),
            self.resume,
        )
