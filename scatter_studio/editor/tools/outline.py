"""Drawing a path or a polygon on the ground, point by point or freehand."""

import numpy as np
from numpy.typing import ArrayLike

from scatter_studio.arrays import F64
from scatter_studio.editor.pointer import Point, Pointer, ground
from scatter_studio.editor.tools.base import ADDING, CLICK_PIXELS, Tool
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.render import Overlay
from scatter_studio.render.overlay import Colour, Dots, Line
from scatter_studio.terrain import Terrain

_FREEHAND_PIXELS = 14.0
"""Between the points of a freehand line: close enough to look smooth, far enough apart to edit."""


def handles(terrain: Terrain, points: ArrayLike, colour: Colour, size: float = 9.0) -> Dots:
    """Marks on the ground at (n, 2) points."""
    x, z = np.reshape(np.asarray(points, np.float64), (-1, 2)).T
    return Dots(np.stack([x, ground(terrain, x, z), z], 1), colour, size)


def verges(path: ArrayLike, reach: float) -> F64:
    """The closed (m, 2) outline of what lies within `reach` of an (n, 2) path. Sharp corners are cut short."""
    points = np.asarray(path, np.float64) @ np.array([1, 1j])
    points = points[np.r_[True, np.diff(points) != 0]]
    ways = np.diff(points) if len(points) > 1 else np.ones(1, complex)
    ways /= np.abs(ways)
    between = (ways[:-1] + ways[1:]) / 2
    sides = 1j * between / np.maximum(np.abs(between) ** 2, 0.5)
    cap = 1j * np.exp(-1j * np.linspace(0, np.pi, 13))
    inner = points[1:-1]
    outline = np.concatenate(
        [
            points[0] - ways[0] * cap * reach,
            inner + sides * reach,
            points[-1] + ways[-1] * cap * reach,
            (inner - sides * reach)[::-1],
        ]
    )
    return np.stack([outline.real, outline.imag], 1)


class OutlineTool(Tool):
    """Clicks add corners until Enter, a double-click or a click on an end. A single drag draws the whole line."""

    colour = ADDING

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.points: list[Point] = []
        self._sent: list[Point] = []
        self._before_drag: int | None = None
        self._last: Pointer | None = None

    @property
    def closed(self) -> bool:
        """Whether it draws a polygon."""
        return False

    @property
    def reach(self) -> float:
        """How far to either side of a path its effect goes."""
        return 0.0

    @property
    def complete(self) -> bool:
        return len(self.points) >= (3 if self.closed else 2)

    @property
    def unfinished(self) -> bool:
        return bool(self.points)

    def finish(self, points: list[Point]) -> None:
        raise NotImplementedError

    def resume(self) -> None:
        """The edit was refused. Take up its outline again, so that it need not be drawn twice."""
        self.points, self._sent = self.points or self._sent, []

    def drawing_hint(self, what: str) -> str:
        if not self.points:
            return (
                f"Click the {'corners' if self.closed else 'points'} of {what}, or drag to draw it freehand."
            )
        if not self.complete:
            return "Click the next point. Esc cancels."
        return "Double-click or press Enter to finish. Backspace removes the last point; Esc cancels."

    def overlay(self) -> Overlay:
        if not self.points:
            return Overlay()
        points = [*self.points, *([self.pointer.at] if self.pointer else [])]
        lines = [Line(points, self.colour, closed=self.closed)]
        if self.reach and not self.closed:
            lines.append(Line(verges(points, self.reach), self.colour, 1.0, closed=True))
        return Overlay(lines=tuple(lines), dots=(handles(self.document.terrain, self.points, self.colour),))

    def press(self, pointer: Pointer) -> None:
        ends = [*self.points[-1:], *self.points[: self.closed]]
        if self.complete and pointer.nearest(ends, CLICK_PIXELS + 2) is not None:
            self.confirm()
            return
        self._before_drag, self._last = len(self.points), pointer
        self.points.append(pointer.at)

    def drag(self, pointer: Pointer) -> None:
        if self._last and pointer.pixels_from(self._last) >= _FREEHAND_PIXELS:
            self.points.append(pointer.at)
            self._last = pointer

    def release(self, pointer: Pointer) -> None:
        freehand = self._before_drag == 0 and len(self.points) > 1
        if freehand and self._last and pointer.pixels_from(self._last) > CLICK_PIXELS:
            self.points.append(pointer.at)
        self._before_drag = self._last = None
        if freehand:
            self.confirm()

    def double_click(self, pointer: Pointer) -> None:
        self.confirm()

    def abort(self) -> None:
        if self._before_drag is not None:
            del self.points[self._before_drag :]
        self._before_drag = self._last = None

    def escape(self) -> None:
        self.points, self._sent = [], []

    def delete(self) -> None:
        del self.points[-1:]

    def confirm(self) -> None:
        if self.complete:
            self._sent, self.points = self.points, []
            self.finish(self._sent)
