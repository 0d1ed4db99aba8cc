"""Place one prop by hand."""

import math
import random

import numpy as np

from scatter_studio.editor.pointer import Pointer
from scatter_studio.editor.quantity import SCALE, Quantity
from scatter_studio.editor.tools.base import ADDING, CLICK_PIXELS, Controls, Tool
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.controls import Number, Option
from scatter_studio.render import Overlay
from scatter_studio.render.overlay import Line, Ring
from scatter_studio.scatter import Placements

_YAW = Quantity(0, 360, "°", 0)


class PlaceTool(Tool):
    name, title = "place", "Place"
    summary = "Place one prop exactly; it stays through any regrow"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.category = Option("Category", self._categories, "What to place", "tree")
        self.model = Option("Model", self._models, "Which of the category's models", "", width=13)
        self.scale = Number("Scale", SCALE, 1.0, "Multiplies the model's size ([ and ])")
        self.yaw = Number("Turn", _YAW, 0.0, "About the vertical (comma and full stop)")
        kinds = [("The same", False), ("Varied", True)]
        self.varied = Option(
            "Next", lambda: kinds, "Varied takes another model and turn after each click", False, width=7
        )
        self._pressed: Pointer | None = None

    def controls(self) -> Controls:
        return self.category, self.model, self.scale, self.yaw, self.varied, self.bench.layer

    def hint(self) -> str:
        if self._pressed:
            return "Drag to turn it, and release to place it. Esc cancels."
        return f"Click to place {self.model.value}, or drag to turn it too. [ and ] change its size."

    def overlay(self) -> Overlay:
        spot = self._pressed or self.pointer
        if not (spot and spot.on_ground):
            return Overlay()
        arm = (Line([spot.at, self.pointer.at], ADDING),) if self._pressed and self.pointer else ()
        return Overlay(Ring(*spot.at, self.scale.value, colour=ADDING), arm, ghosts=self._ghost(spot))

    def resize(self, factor: float) -> None:
        self.scale.step(factor**0.5)

    def turn(self, degrees: float) -> None:
        self.yaw.value = (self.yaw.value + degrees) % 360

    def press(self, pointer: Pointer) -> None:
        self._pressed = pointer if pointer.on_ground else None

    def drag(self, pointer: Pointer) -> None:
        if self._pressed and pointer.pixels_from(self._pressed) > CLICK_PIXELS:
            dx, dz = np.subtract(pointer.at, self._pressed.at)
            self.yaw.value = round(math.degrees(math.atan2(dx, dz))) % 360

    def release(self, pointer: Pointer) -> None:
        spot, self._pressed = self._pressed, None
        if spot:
            category, model, layer = self.category.value, self.model.value, self.bench.layer.value
            yaw, scale = self.yaw.value, self.scale.value
            self.document.edit(
                "Placing",
                lambda session: session.place(
                    category, spot.at, model=model, yaw=yaw, scale=scale, layer=layer
                ),
                lambda _: self.bench.report(f"placed {model} by hand"),
            )
            if self.varied.value:  # The event records the outcome, so this needs no seed.
                self.model.chosen, self.yaw.value = random.choice(self._models())[1], random.randrange(360)

    def double_click(self, pointer: Pointer) -> None:
        """One prop is enough."""

    def abort(self) -> None:
        self._pressed = None

    def _categories(self) -> list[tuple[str, str]]:
        return [(name, name) for name in self.document.state.catalog.categories]

    def _models(self) -> list[tuple[str, str]]:
        return [(entry.id, entry.id) for entry in self.document.state.catalog.variants(self.category.value)]

    def _ghost(self, spot: Pointer) -> Placements:
        half, zero = math.radians(self.yaw.value) / 2, np.zeros(1, np.int32)
        return Placements(
            id=np.zeros(1, np.uint64),
            position=spot.sight.lift(spot.at).astype(np.float32),
            rotation=np.array([(0, math.sin(half), 0, math.cos(half))], np.float32),
            scale=np.full(1, self.scale.value, np.float32),
            tint=np.ones((1, 3), np.float32),
            pinned=np.ones(1, bool),
            event=zero,
            category_index=zero,
            prop_index=zero,
            layer_index=zero,
            categories=(self.category.value,),
            props=(self.model.value,),
            layers=(self.bench.layer.value,),
        )
