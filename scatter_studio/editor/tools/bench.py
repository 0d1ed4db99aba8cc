"""What the tools share: the document, the preset in hand and the brush's options."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from scatter_studio.editor.document import Document
from scatter_studio.editor.quantity import RADIUS, SHARE, STRENGTH, VARIATION
from scatter_studio.editor.shelf import PresetShelf
from scatter_studio.editor.tools.controls import Number, Option
from scatter_studio.scatter import Preset, Report
from scatter_studio.session import Session
from scatter_studio.session.events import DEFAULT_LAYER


@dataclass(frozen=True)
class Brush:
    """The options at one moment, for a job that runs later."""

    preset: Preset
    radius: float
    strength: float
    hardness: float
    variation: int
    layer: str


class Bench(QObject):
    changed = Signal()
    """The options, the hint or the overlay may be different."""
    reported = Signal(str)
    """The account of the last stroke."""

    def __init__(self, document: Document, shelf: PresetShelf) -> None:
        super().__init__(document)
        self.document, self.shelf = document, shelf
        self.previews = True
        """Whether hovering shows what a click would place."""
        self.radius = Number("Radius", RADIUS, 16.0, "The size of the brush ([ and ])")
        self.strength = Number("Strength", STRENGTH, 1.0, "The share of the preset's density")
        self.hardness = Number("Hardness", SHARE, 0.6, "How far out the brush is at full strength")
        self.variation = Number(
            "Variation",
            VARIATION,
            0,
            "Painting a place twice adds nothing. Another variation gives other props.",
            slider=False,
        )
        self.layer = Option("Layer", self._layers, "New props go on this layer", DEFAULT_LAYER)
        self._layer_options: list[Option[Any]] = [self.layer]
        self._names = self._layer_names()
        document.replaced.connect(self._forget_layers)
        document.changed.connect(self._follow_renaming)

    def layer_filter(self, title: str, tip: str) -> Option[str | None]:
        """A choice of one layer, or None for all."""
        option = Option[str | None](title, lambda: [("All layers", None), *self._layers()], tip, None)
        self._layer_options.append(option)
        return option

    def brush(self) -> Brush:
        return Brush(
            self.shelf.preset,
            self.radius.value,
            self.strength.value,
            self.hardness.value,
            round(self.variation.value),
            self.layer.value,
        )

    def apply(
        self, title: str, stroke: Callable[[Session], Report], refused: Callable[[], object] | None = None
    ) -> None:
        """Make an edit, and give its account."""
        self.document.edit(title, stroke, self.report, refused=refused)

    def report(self, account: object) -> None:
        """Say what a stroke did, and why nothing shows of it if its layer is hidden."""
        hidden = any(layer.hidden and layer.name == self.layer.value for layer in self.document.state.layers)
        self.reported.emit(
            f'{account} (the layer "{self.layer.value}" is hidden)' if hidden else str(account)
        )

    def _layer_names(self) -> list[str]:
        return [layer.name for layer in self.document.state.layers]

    def _layers(self) -> list[tuple[str, str]]:
        return [(name, name) for name in self._layer_names()]

    def _forget_layers(self) -> None:
        self._names = self._layer_names()

    def _follow_renaming(self) -> None:
        """Or an eraser that keeps to a layer would take from all of them once it has another name."""
        before, self._names = self._names, self._layer_names()
        if len(before) == len(self._names):
            renamed = dict(zip(before, self._names, strict=True))
            for option in self._layer_options:
                option.chosen = renamed.get(option.chosen, option.chosen)
