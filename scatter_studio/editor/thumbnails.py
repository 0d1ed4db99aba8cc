"""Pictures of models, drawn in the background and kept for as long as the model is."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from scatter_studio.arrays import U8
from scatter_studio.editor.timers import Timer
from scatter_studio.props import Catalog, Prop
from scatter_studio.render.thumbnails import thumbnail

SIDE = 128


@dataclass(frozen=True, eq=False)
class Portrait:
    pixels: U8
    """(SIDE, SIDE, 4)."""
    size: tuple[float, float, float]
    """Width, height and depth in metres."""
    triangles: int


def _portrait(prop: Prop) -> Portrait:
    width, height, depth = (prop.bounds[1] - prop.bounds[0]).tolist()
    return Portrait(thumbnail(prop, SIDE), (width, height, depth), prop.triangles)


class Thumbnails(QObject):
    arrived = Signal()
    """Something that was not ready may be now. Ask again."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="thumbnails")
        self._portraits: WeakKeyDictionary[Prop, Future[Portrait]] = WeakKeyDictionary()
        self._awaited: set[Future[Prop] | Future[Portrait]] = set()
        self._timer = Timer(self, 120, self._poll, repeat=True)

    def of(self, catalog: Catalog, model: str) -> Portrait | None:
        """A model's portrait if it is ready. Otherwise the work begins, and `arrived` follows."""
        loading = catalog.request(model)
        if not self._is_done(loading):
            return None
        prop = loading.result()
        if prop not in self._portraits:
            self._portraits[prop] = self._pool.submit(_portrait, prop)
        drawing = self._portraits[prop]
        return drawing.result() if self._is_done(drawing) else None

    @property
    def pending(self) -> bool:
        return bool(self._awaited)

    def close(self) -> None:
        self._timer.stop()
        self._pool.shutdown(cancel_futures=True)

    def _is_done(self, future: Future[Prop] | Future[Portrait]) -> bool:
        if future.done():
            return True
        self._awaited.add(future)
        self._timer.ensure()
        return False

    def _poll(self) -> None:
        if done := {future for future in self._awaited if future.done()}:
            self._awaited -= done
            self.arrived.emit()
        if not self._awaited:
            self._timer.stop()
