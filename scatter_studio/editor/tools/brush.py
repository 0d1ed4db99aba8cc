"""What painting and erasing share: a ring that follows the pointer, and a stroke that shows as it is made."""

from collections import deque
from collections.abc import Callable

from scatter_studio.editor.document import Document
from scatter_studio.editor.pointer import Pointer
from scatter_studio.editor.tools.base import ADDING, REMOVING, Tool
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.errors import ScatterError
from scatter_studio.render.overlay import Ring
from scatter_studio.scatter import Report
from scatter_studio.session import Draft, Session


class Stroke:
    """A draft on the worker's thread. Points that come faster than it can solve them go in together."""

    def __init__(self, document: Document, begin: Callable[[Session], Draft], erases: bool) -> None:
        self.erases = erases
        self._document = document
        self._waiting: deque[tuple[float, ...]] = deque()
        self._draft: Draft | None = None

        def opened(draft: Draft) -> None:
            self._draft = draft

        document.read(begin, opened, otherwise=self._fail)

    def add(self, pointer: Pointer) -> None:
        self._waiting.append(pointer.at if pointer.pressure is None else (*pointer.at, pointer.pressure))
        self._document.read(self._extend, key=self, otherwise=self._fail)

    def commit(self, then: Callable[[Report], object]) -> None:
        self._document.edit(
            "Erasing" if self.erases else "Painting",
            lambda _: self._draft.commit() if self._draft else None,
            lambda report: report is not None and then(report),
        )

    def cancel(self) -> None:
        self._document.read(self._drop)

    def _extend(self, session: Session) -> None:
        points = [self._waiting.popleft() for _ in range(len(self._waiting))]
        if self._draft and points:
            self._draft.extend(*points)

    def _drop(self, session: Session) -> None:
        draft, self._draft = self._draft, None
        if draft:
            draft.cancel()

    def _fail(self, error: ScatterError) -> None:
        self._drop(self._document.session)  # The worker is between jobs, and the next may be the commit.
        self._document.refuse(error)


class BrushTool(Tool):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.stroke: Stroke | None = None
        self._last: Pointer | None = None

    def erases(self, pointer: Pointer) -> bool:
        raise NotImplementedError

    def begin(self, pointer: Pointer) -> Callable[[Session], Draft]:
        raise NotImplementedError

    def ring(self) -> Ring | None:
        if not (self.pointer and self.pointer.on_ground):
            return None
        erases = self.stroke.erases if self.stroke else self.erases(self.pointer)
        bench = self.bench
        return Ring(
            *self.pointer.at, bench.radius.value, bench.hardness.value, REMOVING if erases else ADDING
        )

    def resize(self, factor: float) -> None:
        if not self.stroke:  # A stroke has one radius.
            self.bench.radius.step(factor)

    def press(self, pointer: Pointer) -> None:
        self._last = None
        self.drag(pointer)

    def drag(self, pointer: Pointer) -> None:
        last = self._last
        if not pointer.on_ground or (last and (last.at, last.pressure) == (pointer.at, pointer.pressure)):
            return
        if self.stroke is None:
            self.stroke = Stroke(self.document, self.begin(pointer), self.erases(pointer))
        self._last = pointer
        self.stroke.add(pointer)

    def release(self, pointer: Pointer) -> None:
        if pointer.pressure is None:  # A pen reports no pressure as it leaves.
            self.drag(pointer)
        stroke, self.stroke = self.stroke, None
        if stroke:
            stroke.commit(self.bench.report)

    def abort(self) -> None:
        stroke, self.stroke = self.stroke, None
        if stroke:
            stroke.cancel()
