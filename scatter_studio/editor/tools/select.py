"""Select props by click, box or lasso; then move, turn, scale, swap or delete them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from scatter_studio.arrays import F64, U64
from scatter_studio.editor.pointer import Point, Pointer, ground
from scatter_studio.editor.tools.base import ADDING, CHOSEN, CLICK_PIXELS, STEP, Controls, Tool
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.controls import Action, Option
from scatter_studio.editor.tools.outline import handles
from scatter_studio.editor.tools.picking import prop_under
from scatter_studio.errors import ScatterError
from scatter_studio.render import Overlay
from scatter_studio.render.overlay import Colour, Line, Ring
from scatter_studio.scatter import Placements
from scatter_studio.session import Session
from scatter_studio.session.events import MAX_PINS
from scatter_studio.terrain import Terrain

type _Gesture = Literal["outline", "move", "turn", "scale"]

_TURN_HANDLE: Colour = (0.2, 0.6, 1.0, 1.0)
_SCALE_HANDLE: Colour = (1.0, 1.0, 1.0, 1.0)
_MOST_GHOSTS = 5000
_RING_PIXELS = 46.0
"""The least radius of the ring that carries the handles."""


@dataclass(frozen=True)
class Change:
    """What a drag or a key does to each selected prop."""

    move: Point = (0.0, 0.0)
    lift: float = 0.0
    turn: float = 0.0
    scale: float = 1.0
    model: str | None = None

    def shown_on(self, props: Placements, terrain: Terrain) -> Placements:
        """The props as the change would leave them."""
        x, y, z = props.position.astype(np.float64).T
        to_x, to_z = x + self.move[0], z + self.move[1]
        position = np.stack([to_x, y + ground(terrain, to_x, to_z) - ground(terrain, x, z), to_z], 1)
        sin, cos = math.sin(math.radians(self.turn) / 2), math.cos(math.radians(self.turn) / 2)
        about_y = np.array(
            [(cos, 0, -sin, 0), (0, cos, 0, -sin), (sin, 0, cos, 0), (0, sin, 0, cos)], np.float32
        )
        return replace(
            props,
            position=position.astype(np.float32),
            rotation=props.rotation @ about_y,
            scale=props.scale * np.float32(self.scale),
        )


class SelectTool(Tool):
    name, title = "select", "Select"
    summary = "Select props, then move, turn, scale, swap or delete them"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.selection: Placements | None = None
        """Never empty."""
        self.shape = Option(
            "Drag", lambda: [("Box", "box"), ("Lasso", "lasso")], "What a drag draws", "box", width=6
        )
        self.category = Option[str | None]("Only", self._categories, "What a box or a lasso takes", None)
        self.model = Option[str | None](
            "Model", self._models, "Give the selected props another model", None, self._swap, width=13
        )
        self._pressed: Pointer | None = None
        self._gesture: _Gesture = "outline"
        self._dragged = False
        self._outline: list[Point] = []
        self._change = Change()
        self._ghosts: Placements | None = None
        self._circle: tuple[Point, float] = (0.0, 0.0), 0.0
        self._ring_radius = 0.0

        def action(title: str, run: Callable[[], object], tip: str) -> Action:
            return Action(title, run, tip, lambda: self.selection is not None)

        self._actions = (
            action("Turn left", lambda: self.turn(15), "By 15° (comma)"),
            action("Turn right", lambda: self.turn(-15), "By 15° (full stop)"),
            action("Smaller", lambda: self.resize(1 / STEP), "By a tenth ([)"),
            action("Larger", lambda: self.resize(STEP), "By a tenth (])"),
            action("Delete", self.delete, "They stay deleted through any regrow (Delete)"),
        )

    def controls(self) -> Controls:
        return self.shape, self.category, self.model, *self._actions

    def hint(self) -> str:
        if self._dragged and self._gesture != "outline":
            change = self._change
            amounts = {
                "move": f"Moved {math.hypot(*change.move):.1f} m",
                "turn": f"Turned {change.turn:.0f}°",
                "scale": f"Scaled to {change.scale:.0%}",
            }
            return f"{amounts[self._gesture]}. Esc cancels."
        if self.selection is None:
            return f"Click a prop, or drag a {self.shape.value} around several. Shift adds; Ctrl takes away."
        count = len(self.selection)
        what = self.selection.prop[0] if count == 1 else f"{count:,} props"
        return f"{what}: drag inside the ring to move, the blue handle to turn, the white one to scale."

    def overlay(self) -> Overlay:
        lines = (Line(self._outline, ADDING, 1.5, closed=True),) if len(self._outline) > 1 else ()
        if self.selection is None:
            return Overlay(lines=lines)
        if self.pointer and not self._pressed:
            self._fit_ring(self.pointer)
        change, terrain = self._change, self.document.terrain
        x, z = np.add(self._circle[0], change.move).tolist()
        turn, scale = self.handle_points()
        return Overlay(
            Ring(x, z, self._ring_radius * change.scale, colour=CHOSEN),
            lines,
            (handles(terrain, turn, _TURN_HANDLE, 14), handles(terrain, scale, _SCALE_HANDLE, 14)),
            self._ghosts,
            self.selection,
        )

    def handle_points(self) -> F64:
        """(2, 2): where the handles that turn and scale are."""
        angle, reach = math.radians(self._change.turn), self._ring_radius * self._change.scale
        arm = np.array([math.cos(angle), -math.sin(angle)]) * reach
        return np.asarray(np.add(self._circle[0], self._change.move) + np.array([-arm, arm]))

    def press(self, pointer: Pointer) -> None:
        self._pressed, self._dragged, self._gesture = pointer, False, "outline"
        if self.selection is not None and not (pointer.shift or pointer.ctrl):
            self._fit_ring(pointer)
            if (handle := pointer.nearest(self.handle_points(), 12)) is not None:
                self._gesture = "scale" if handle else "turn"
            elif math.dist(pointer.at, self._circle[0]) <= self._ring_radius or self._over_prop(pointer):
                self._gesture = "move"

    def drag(self, pointer: Pointer) -> None:
        if not (start := self._pressed) or not (self._dragged or pointer.pixels_from(start) > CLICK_PIXELS):
            return
        self._dragged = True
        if self._gesture == "outline" or self.selection is None:
            lasso = self.shape.value == "lasso"
            self._outline = [*(self._outline or [start.at]), pointer.at] if lasso else _box(start, pointer)
            return
        before, after = (complex(*np.subtract(spot.at, self._circle[0])) for spot in (start, pointer))
        if self._gesture == "move":
            self._change = Change(move=((after - before).real, (after - before).imag))
        elif self._gesture == "turn":
            self._change = Change(turn=round(float(np.angle(before * after.conjugate(), deg=True))))
        else:
            self._change = Change(scale=round(min(max(abs(after) / (abs(before) or 1), 0.05), 20), 2))
        some = self.selection[:: math.ceil(len(self.selection) / _MOST_GHOSTS)]
        self._ghosts = self._change.shown_on(some, self.document.terrain)

    def release(self, pointer: Pointer) -> None:
        self.drag(pointer)
        start, dragged, outline, change = self._pressed, self._dragged, self._outline, self._change
        self.abort()
        if start and not dragged:
            self._choose(start, lambda session: prop_under(session, start))
        elif start and len(outline) > 2:
            only = self.category.value
            self._choose(start, lambda session: _within(session, outline, only))
        elif change != Change():
            self.apply(change)

    def abort(self) -> None:
        self._pressed, self._dragged, self._outline = None, False, []
        self._change, self._ghosts = Change(), None

    def escape(self) -> None:
        self._show(None)

    def resize(self, factor: float) -> None:
        self.apply(Change(scale=1.1 if factor > 1 else 1 / 1.1))

    def turn(self, degrees: float) -> None:
        self.apply(Change(turn=degrees))

    def lift(self, metres: float) -> None:
        self.apply(Change(lift=metres))

    def delete(self) -> None:
        if self.selection is not None:
            ids = self.selection.id
            self.escape()
            self.document.edit("Deleting", lambda session: session.delete(ids))

    def apply(self, change: Change) -> None:
        if self.selection is not None and not self.document.backed_up:
            ids = self.selection.id
            self.document.edit(
                "Editing props",
                lambda session: session.edit(
                    ids,
                    move=change.move,
                    lift=change.lift,
                    turn=change.turn,
                    scale=change.scale,
                    model=change.model,
                ),
            )

    def world_changed(self) -> None:
        if self.selection is not None:
            self.document.read(
                lambda session: _editable(session, self._ids()), self._then(self._show), key=self
            )

    def _ids(self) -> U64:
        selection = self.selection
        return np.empty(0, np.uint64) if selection is None else selection.id

    def _choose(self, pointer: Pointer, find: Callable[[Session], U64]) -> None:
        def choose(session: Session) -> Placements:
            found = find(session)
            if pointer.shift or pointer.ctrl:
                found = (np.union1d if pointer.shift else np.setdiff1d)(self._ids(), found)
            if len(found) > MAX_PINS:
                raise ScatterError(
                    f"That is {len(found):,} props, and up to {MAX_PINS:,} can be edited by hand. "
                    "Select fewer, or use a brush."
                )
            session.scrub(None)  # It is the present props that are edited, so show those.
            return _editable(session, found)

        self._fit_ring(pointer)
        self.document.read(choose, self._then(self._show), title="Selecting", otherwise=self.document.refuse)

    def _show(self, selection: Placements | None) -> None:
        self.selection = selection if selection else None
        if self.selection is not None:
            points = self.selection.position[:, ::2].astype(np.float64)
            centre = (points.min(axis=0) + points.max(axis=0)) / 2
            self._circle = (centre[0], centre[1]), float(np.linalg.norm(points - centre, axis=1).max())
            self._ring_radius = self._circle[1] + 2

    def _fit_ring(self, pointer: Pointer) -> None:
        self._ring_radius = self._circle[1] + _RING_PIXELS * pointer.sight.metres_a_pixel(self._circle[0])

    def _over_prop(self, pointer: Pointer) -> bool:
        """Whether the pointer is on a selected prop that is too tall for the ring to hold."""
        assert self.selection is not None
        props, catalog = self.selection, self.document.state.catalog
        loads = [catalog.request(props.props[index]) for index in np.unique(props.prop_index)]
        top = max((float(load.result().bounds[1, 1]) for load in loads if load.done()), default=0.0)
        eye, way = pointer.sight.camera.ray(*pointer.pixel, pointer.sight.size)
        half = props.scale * top / 2
        return bool(
            (
                np.linalg.norm(np.cross(props.position + np.outer(half, (0, 1, 0)) - eye, way), axis=1)
                <= half
            ).any()
        )

    def _swap(self) -> None:
        model, self.model.chosen = self.model.value, None
        if model:
            self.apply(Change(model=model))

    def _categories(self) -> list[tuple[str, str | None]]:
        return [("Everything", None), *((name, name) for name in self.document.state.catalog.categories)]

    def _models(self) -> list[tuple[str, str | None]]:
        models = self.document.state.catalog.ids if self.selection is not None else ()
        return [("Swap for…", None), *zip(models, models, strict=True)]


def _box(start: Pointer, end: Pointer) -> list[Point]:
    """The ground under a rectangle on the screen."""
    (left, top), (right, bottom) = start.pixel, end.pixel
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    edges = np.linspace(corners, np.roll(corners, -1, axis=0), 10, endpoint=False, axis=1)
    return [(x, z) for x, _, z in end.sight.cast(edges)[0].tolist()]


def _within(session: Session, polygon: list[Point], category: str | None) -> U64:
    ids = session.select(polygon)
    if category is None:
        return ids
    found = session.find(ids)
    return found.id[np.isin(found.categories, [category])[found.category_index]]


def _editable(session: Session, ids: U64) -> Placements:
    found = session.find(ids)
    barred = [layer.name for layer in session.layers if layer.locked or layer.hidden]
    return found[~np.isin(found.layers, barred)[found.layer_index]]
