"""Draw roads and clearings where nothing grows, and reshape them afterwards."""

import numpy as np

from scatter_studio.editor.footprints import footprint
from scatter_studio.editor.pointer import Point, Pointer
from scatter_studio.editor.quantity import WIDTH
from scatter_studio.editor.tools.base import CHOSEN, CLICK_PIXELS, REMOVING, Controls
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.controls import Action, Number, Option
from scatter_studio.editor.tools.outline import OutlineTool, handles
from scatter_studio.render import Overlay
from scatter_studio.render.overlay import Dots, Line
from scatter_studio.session.events import KeepOut

_GRAB_PIXELS = 8.0


class KeepOutTool(OutlineTool):
    name, title = "keep-out", "Keep out"
    summary = "Clear a road or an area, for earlier and later strokes alike"
    colour = REMOVING

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.chosen_id: int | None = None
        shapes = [("Road", "road"), ("Area", "area")]
        self.shape = Option(
            "Shape", lambda: shapes, "A path with a width, or a polygon", "road", self.escape, 6
        )
        self.width = Number("Width", WIDTH, 8.0, "The width of a road ([ and ])", edited=self._set_size)
        self.softness = Number(
            "Soft edge", WIDTH, 3.0, "Props thin out over this distance", edited=self._set_size
        )
        self.layer = bench.layer_filter("Clears", "For the next one drawn")
        self._remove = Action(
            "Remove", self.remove, "Give back the props (Delete)", lambda: bool(self.chosen)
        )
        self._held: tuple[Pointer, int] | None = None
        self._grabbed = False
        """Whether the last press was on the chosen one, and so may be the first half of a double-click on it."""
        self._reshaped: list[Point] | None = None
        self._drawn: tuple[object, tuple[Line, ...], tuple[Dots, ...]] = None, (), ()

    @property
    def chosen(self) -> KeepOut | None:
        """The one being edited."""
        event = self.document.state.event(self.chosen_id) if self.chosen_id is not None else None
        return event if isinstance(event, KeepOut) else None

    @property
    def closed(self) -> bool:
        return self.shape.value == "area"

    @property
    def reach(self) -> float:
        return self.width.value / 2

    def controls(self) -> Controls:
        return self.shape, *([] if self.closed else [self.width]), self.softness, self.layer, self._remove

    def hint(self) -> str:
        if self.chosen:
            return "Drag a point to move it, or the line to add one; double-click a point to drop it. Esc is done."
        hint = self.drawing_hint("a clearing" if self.closed else "a road")
        return (
            f"{hint} Click a red line to edit it; Shift starts a new one there."
            if not self.points and self._all()
            else hint
        )

    def overlay(self) -> Overlay:
        key = self.document.state, self.chosen_id, self._reshaped
        if key != self._drawn[0]:
            lines = [
                line
                for event in self._all()
                if event.id != self.chosen_id
                for line in footprint(event, REMOVING)
            ]
            dots: tuple[Dots, ...] = ()
            if chosen := self.chosen:
                points = self._reshaped or _points(chosen)
                lines += footprint(chosen.model_copy(update={_field(chosen): points}), CHOSEN)
                dots = (handles(self.document.terrain, points, CHOSEN),)
            self._drawn = key, tuple(lines), dots
        drawing = super().overlay()
        return Overlay(lines=self._drawn[1] + drawing.lines, dots=self._drawn[2] + drawing.dots)

    def press(self, pointer: Pointer) -> None:
        self._grabbed = False
        if not (self.points or pointer.shift):
            chosen = self.chosen
            if chosen and (index := pointer.nearest(_points(chosen))) is not None:
                self._held, self._grabbed = (pointer, index), True
                return
            if chosen and (index := _side_under(pointer, chosen)) is not None:
                self._held, self._grabbed = (pointer, -index - 1), True
                return
            if under := next(
                (event for event in self._all() if _side_under(pointer, event) is not None), None
            ):
                self._choose(under.id)
                return
        self.chosen_id = None
        super().press(pointer)

    def drag(self, pointer: Pointer) -> None:
        if not (self._held and (chosen := self.chosen)):
            super().drag(pointer)
        elif self._reshaped or pointer.pixels_from(self._held[0]) > CLICK_PIXELS:
            points, index = _points(chosen), self._held[1]
            # A negative index stands for a new point on the side that ends at -index.
            points[slice(index, index + 1) if index >= 0 else slice(-index, -index)] = [pointer.at]
            self._reshaped = points

    def release(self, pointer: Pointer) -> None:
        reshaped, self._reshaped, self._held = self._reshaped, None, None
        if reshaped:
            self._reshape(reshaped)
        super().release(pointer)

    def double_click(self, pointer: Pointer) -> None:
        chosen = self.chosen
        if chosen and self._grabbed and (index := pointer.nearest(points := _points(chosen))) is not None:
            if len(points) > (3 if chosen.polygon else 2):
                self._reshape(points[:index] + points[index + 1 :])
        elif self.points:
            super().double_click(pointer)

    def abort(self) -> None:
        self._held = self._reshaped = None
        super().abort()

    def escape(self) -> None:
        self.chosen_id = None
        super().escape()

    def confirm(self) -> None:
        self.chosen_id = None
        super().confirm()

    def delete(self) -> None:
        if self.chosen:
            self.remove()
        super().delete()

    def resize(self, factor: float) -> None:
        (self.softness if self.closed else self.width).step(factor)
        self._set_size(None)

    def remove(self) -> None:
        if chosen := self.chosen:
            self.document.edit("Removing", lambda session: session.remove_event(chosen.id))

    def finish(self, points: list[Point]) -> None:
        polygon, path = (points, None) if self.closed else (None, points)
        width, softness, layer = (
            0.0 if self.closed else self.width.value,
            self.softness.value,
            self.layer.value,
        )
        self.document.edit(
            "Clearing",
            lambda session: session.keep_out(polygon, path, width=width, softness=softness, layer=layer),
            self._then(lambda event_id: self._choose(None if self.points else event_id)),
            refused=self.resume,
        )

    def reset(self) -> None:
        super().reset()
        self._drawn = None, (), ()  # Its key would keep a closed world in memory.

    def world_changed(self) -> None:
        self._choose(self.chosen_id)

    def _all(self) -> list[KeepOut]:
        return [event for event in self.document.state.events if isinstance(event, KeepOut) and event.enabled]

    def _choose(self, event_id: int | None) -> None:
        self.chosen_id = event_id
        if chosen := self.chosen:
            self.shape.chosen, self.softness.value = "area" if chosen.polygon else "road", chosen.softness
            if not chosen.polygon:
                self.width.value = chosen.width

    def _set_size(self, gesture: int | None) -> None:
        if chosen := self.chosen:
            width, softness = chosen.width if chosen.polygon else self.width.value, self.softness.value
            self.document.edit(
                "Clearing",
                lambda session: session.update_event(chosen.id, width=width, softness=softness),
                gesture=gesture,
            )

    def _reshape(self, points: list[Point]) -> None:
        if chosen := self.chosen:
            self.document.edit(
                "Clearing", lambda session: session.update_event(chosen.id, **{_field(chosen): points})
            )


def _field(event: KeepOut) -> str:
    return "polygon" if event.polygon else "path"


def _points(event: KeepOut) -> list[Point]:
    return [(point[0], point[1]) for point in event.polygon or event.path or ()]


def _side_under(pointer: Pointer, event: KeepOut) -> int | None:
    """The index of the point that starts the side under the pointer. A road can be taken anywhere on its width."""
    points = np.array(_points(event))
    starts, ends = (
        (points, np.roll(points, -1, axis=0))
        if event.polygon or len(points) < 2
        else (points[:-1], points[1:])
    )
    sides = ends - starts
    shares = np.vecdot(pointer.at - starts, sides) / np.maximum(np.vecdot(sides, sides), 1e-12)
    nearest = starts + sides * shares.clip(0, 1)[:, None]
    side = int(np.linalg.norm(nearest - pointer.at, axis=1).argmin())
    on_road = np.linalg.norm(nearest[side] - pointer.at) <= event.width / 2
    return side if on_road or pointer.nearest(nearest[side], _GRAB_PIXELS) is not None else None
