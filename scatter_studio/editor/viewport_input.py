"""Turns Qt's mouse, pen, trackpad and key events into camera moves and plain pointer events."""

import time
from typing import override

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import (
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPointingDevice,
    QSinglePointEvent,
    QTabletEvent,
    QWheelEvent,
)

from scatter_studio.editor.navigation import Drag, Heading
from scatter_studio.editor.pointer import Point, Pointer
from scatter_studio.editor.timers import Timer
from scatter_studio.editor.tools.base import STEP
from scatter_studio.editor.viewport import Viewport
from scatter_studio.editor.widgets import line_in_focus

_Key, _Button, _Held, _Type = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier, QEvent.Type

_FLIGHT: dict[int, Heading] = {
    _Key.Key_W: (0, 0, 1),
    _Key.Key_S: (0, 0, -1),
    _Key.Key_A: (-1, 0, 0),
    _Key.Key_D: (1, 0, 0),
    _Key.Key_E: (0, 1, 0),
    _Key.Key_Q: (0, -1, 0),
    _Key.Key_Up: (0, 0, 1),
    _Key.Key_Down: (0, 0, -1),
    _Key.Key_Left: (-1, 0, 0),
    _Key.Key_Right: (1, 0, 0),
}
_MODIFIERS: dict[int, Qt.KeyboardModifier] = {
    _Key.Key_Shift: _Held.ShiftModifier,
    _Key.Key_Control: _Held.ControlModifier,
}


class ViewportInput(QObject):
    pointed = Signal(object)
    """The `Pointer` over the viewport, or None."""

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._viewport, self._navigator, self._toolbox = viewport, viewport.navigator, viewport.toolbox
        self._pixel: Point | None = None
        self._held = _Held.NoModifier
        self._keys: set[int] = set()
        self._pressure: float | None = None
        self._eraser = False
        self._camera_button = _Button.NoButton
        self._flown_at = 0.0
        self._flight = Timer(self, 8, self._fly, repeat=True)
        viewport.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        viewport.setMouseTracking(True)
        viewport.setTabletTracking(True)
        viewport.setCursor(Qt.CursorShape.CrossCursor)
        viewport.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        viewport.installEventFilter(self)

    def camera_moved(self) -> None:
        self._viewport.redraw()
        self._point()

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent | QTabletEvent):
            self._button_event(event)
            event.accept()  # Or Qt would send a pen's event again as a mouse's.
            return True
        elif isinstance(event, QWheelEvent):
            self._wheel(event)
            return True
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self._navigator.zoom(event.value() * 8, self._note(event))
                self.camera_moved()
        elif isinstance(event, QKeyEvent) and kind in (_Type.KeyPress, _Type.KeyRelease):
            return self._key(event, kind == _Type.KeyPress)
        elif kind == _Type.Leave and not self._toolbox.dragging:
            self._pixel = None
            self._point()
        elif kind == _Type.FocusOut:
            self._keys.clear()  # Their releases will go elsewhere.
        elif kind == _Type.WindowBlocked:
            self._navigator.end()
            self._toolbox.abort()
        return False

    def _note(self, event: QSinglePointEvent) -> Point:
        self._pixel, self._held = (event.position().x(), event.position().y()), event.modifiers()
        return self._pixel

    def _pointer(self) -> Pointer | None:
        if self._pixel is None or self._navigator.drag or not self._viewport.document.ready:
            return None
        shift, ctrl = bool(self._held & _Held.ShiftModifier), bool(self._held & _Held.ControlModifier)
        pressure = None if self._pressure is None else round(self._pressure, 2)
        return self._navigator.sight().pointer(self._pixel, shift or self._eraser, ctrl, pressure)

    def _point(self) -> None:
        pointer = self._pointer()
        self._toolbox.move(pointer)
        self.pointed.emit(pointer)

    def _button_event(self, event: QMouseEvent | QTabletEvent) -> None:
        pixel, kind, button = self._note(event), event.type(), event.button()
        self._pressure = event.pressure() if isinstance(event, QTabletEvent) else None
        self._eraser = event.pointerType() == QPointingDevice.PointerType.Eraser
        if kind in (_Type.MouseMove, _Type.TabletMove):
            self._moved(pixel, event.buttons())
        elif kind in (_Type.MouseButtonRelease, _Type.TabletRelease):
            if button == self._camera_button:
                self._let_go()
            elif button == _Button.LeftButton and (pointer := self._pointer()):
                self._toolbox.release(pointer)
        elif not (self._toolbox.dragging or self._navigator.drag):
            self._viewport.setFocus()
            if drag := self._drag_for(button):
                self._camera_button = button
                self._navigator.begin(drag, pixel)
                self._viewport.setCursor(Qt.CursorShape.ClosedHandCursor)
                self._point()
            elif button == _Button.LeftButton and (pointer := self._pointer()):
                self._toolbox.press(pointer, double=kind == _Type.MouseButtonDblClick)

    def _moved(self, pixel: Point, buttons: Qt.MouseButton) -> None:
        # The keys follow the mouse, except away from a field that is being typed in.
        if not line_in_focus():
            self._viewport.setFocus()
        if self._navigator.drag and buttons & self._camera_button:
            self._navigator.move(pixel)
            self._viewport.redraw()
        elif self._navigator.drag:
            self._let_go()
        elif self._toolbox.dragging and not buttons & _Button.LeftButton and self._toolbox.tool.pointer:
            self._toolbox.release(self._toolbox.tool.pointer)  # Another window took the release.
        else:
            self._point()

    def _let_go(self) -> None:
        self._camera_button = _Button.NoButton
        self._navigator.end()
        self._viewport.setCursor(Qt.CursorShape.CrossCursor)
        self._point()

    def _drag_for(self, button: Qt.MouseButton) -> Drag | None:
        if button == _Button.MiddleButton or (button == _Button.LeftButton and _Key.Key_Space in self._keys):
            return "pan"
        if button == _Button.RightButton or (button == _Button.LeftButton and self._held & _Held.AltModifier):
            if self._held & _Held.ShiftModifier and not self._flight.isActive():
                return "pan"
            return "look" if self._held & _Held.ControlModifier else "orbit"
        return None

    def _wheel(self, event: QWheelEvent) -> None:
        pixel, angle = self._note(event), event.angleDelta()
        notches = (
            angle.y() or angle.x() * bool(self._held)
        ) / 120  # Some systems turn it sideways with a key held.
        if event.deviceType() == QInputDevice.DeviceType.TouchPad and self._held & _Held.ShiftModifier:
            by = event.pixelDelta() if not event.pixelDelta().isNull() else angle * 0.25
            self._navigator.slide((by.x(), by.y()), pixel)
        elif self._held & _Held.AltModifier:
            self._toolbox.act(lambda tool: tool.resize(STEP**notches) if notches else None)
        else:
            self._navigator.zoom(notches, pixel)
        self.camera_moved()

    def _key(self, event: QKeyEvent, down: bool) -> bool:
        key = event.key()
        if key in _MODIFIERS:
            self._held = self._held | _MODIFIERS[key] if down else self._held & ~_MODIFIERS[key]
            if not self._toolbox.dragging:
                self._point()
            return False
        if down and key in (_Key.Key_Return, _Key.Key_Enter) and not self._toolbox.dragging:
            self._toolbox.act(lambda tool: tool.confirm())
            return True
        if key not in _FLIGHT and key != _Key.Key_Space:
            return False
        if event.isAutoRepeat():
            return True
        if not down:
            self._fly()  # A tap may be over before the first tick.
            self._keys.discard(key)
        elif not event.modifiers() & (_Held.ControlModifier | _Held.AltModifier | _Held.MetaModifier):
            self._keys.add(key)
            if key in _FLIGHT and not self._flight.isActive():
                self._flown_at = time.perf_counter()
                self._flight.start()
        return True

    def _fly(self) -> None:
        headings = [_FLIGHT[key] for key in self._keys if key in _FLIGHT]
        if not headings:
            self._flight.stop()
            return
        right, up, forward = (max(-1, min(1, sum(axis))) for axis in zip(*headings, strict=True))
        before, self._flown_at = self._flown_at, time.perf_counter()
        seconds = min(self._flown_at - before, 0.25)  # A slow frame must not throw the camera across the map.
        self._navigator.fly((right, up, forward), seconds, bool(self._held & _Held.ShiftModifier))
        self.camera_moved()
