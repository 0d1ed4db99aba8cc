"""Works the editor as a user does, in world coordinates."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit

from scatter_studio import Preset, Session, Terrain, folders
from scatter_studio.editor.document import Document
from scatter_studio.editor.pointer import Sight
from scatter_studio.editor.preferences import Preferences
from scatter_studio.editor.shelf import PresetShelf
from scatter_studio.editor.tools.bench import Bench
from scatter_studio.editor.tools.toolbox import Toolbox
from scatter_studio.editor.window import MainWindow
from scatter_studio.render import Camera

LEFT, RIGHT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
CTRL, ALT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier

GROVE = {
    "name": "Grove",
    "densityPerM2": 0.06,
    "picks": [
        {"category": "pine", "minSpacing": 4, "slopeMax": "30deg"},
        {"category": "rock", "minSpacing": 2, "slopeMax": "30deg"},
    ],
}


def plain():
    """200 m of gently rolling ground, with a steep bank east of x = 60."""
    x, z = np.meshgrid(*[np.linspace(-100, 100, 51)] * 2)
    return Terrain(5 + np.sin(x / 20) + np.cos(z / 25) + np.clip(x - 60, 0, 24), size=(200, 200))


def install_grove():
    path = folders.user_data("presets") / "grove.json"
    Preset.parse(GROVE).save(path)
    return path


def pause(seconds):
    """Run Qt's loop. Unlike QTest.qWait, it lets other threads have the GIL."""
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        pause(0.005)
    return result


class Workshop:
    """The tools with no window: pointer events go straight in."""

    def __init__(self):
        install_grove()
        self.document = Document()
        self.bench = Bench(self.document, PresetShelf(self.document, []))
        self.toolbox = Toolbox(self.bench)
        self.refusals = []
        self.document.warned.connect(self.refusals.append)
        self.document.replace("", lambda _: Session(terrain=plain()))
        self.bench.shelf.choose("grove")
        self.sight = Sight(Camera((0, 150, 90), (0, 0, 0)), (900, 600), self.session.terrain)

    @property
    def session(self):
        self.document.worker.finish()
        return self.document.session

    def use(self, kind):
        self.toolbox.use(kind)
        return self.toolbox[kind]

    def pointer(self, point, **held):
        return self.sight.pointer(tuple(self.sight.pixels(point)[0]), **held)

    def drag(self, *points, release=True, **held):
        pointers = [self.pointer(point, **held) for point in points]
        self.toolbox.press(pointers[0])
        for pointer in pointers[1:]:
            self.toolbox.move(pointer)
        if release:
            self.toolbox.release(pointers[-1])
        self.document.worker.finish()

    def click(self, *points, **held):
        for point in points:
            self.drag(point, **held)

    def act(self, action):
        self.toolbox.act(action)
        self.document.worker.finish()

    def close(self):
        self.bench.shelf.watch.close()
        self.document.close()


class Driver:
    def __init__(self, window):
        self.window, self.viewport, self.document = window, window.viewport, window.document

    @classmethod
    def blank(cls, size=(900, 540)):
        """A window that has yet to open a world."""
        install_grove()
        if not folders.user_data("editor.json").exists():
            Preferences(quality="low").save()
        driver = cls(MainWindow())
        driver.window.resize(*size)
        driver.window.show()
        driver.focus()
        return driver

    @classmethod
    def on_plain(cls, size=(900, 540)):
        driver = cls.blank(size)
        driver.document.replace("", lambda _: Session(terrain=plain()))
        driver.settle()
        driver.window.shelf.choose("grove")
        driver.viewport.navigator.camera = Camera((0, 170, 90), (0, 0, 0))
        return driver

    @property
    def session(self):
        self.settle()
        return self.document.session

    def settle(self):
        self.document.worker.finish()

    def focus(self):
        """There is no window manager to hand the keys back after a dialog."""
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow, 10)

    def close(self):
        while dialog := QApplication.activeModalWidget():
            dialog.hide()
        self.window.release()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def pixel(self, point):
        return QPointF(*self.viewport.navigator.sight().pixels(point)[0])

    def _at(self, point):
        return self.viewport.mapTo(
            self.window, point if isinstance(point, QPoint) else self.pixel(point).toPoint()
        )

    def hover(self, point):
        QTest.mouseMove(self.window.windowHandle(), self._at(point))

    def press(self, point, button=LEFT, held=PLAIN):
        self.hover(point)
        QTest.mousePress(self.window.windowHandle(), button, held, self._at(point))

    def release(self, point, button=LEFT, held=PLAIN):
        QTest.mouseRelease(self.window.windowHandle(), button, held, self._at(point))

    def drag(self, *points, button=LEFT, held=PLAIN):
        """Through world points (x, z), or pixels given as QPoints."""
        self.press(points[0], button, held)
        for point in points[1:]:
            self.hover(point)
        self.release(points[-1], button, held)
        self.settle()

    def click(self, *points, held=PLAIN):
        for point in points:
            self.drag(point, held=held)

    def double_click(self, point):
        self.hover(point)
        QTest.mouseDClick(self.window.windowHandle(), LEFT, PLAIN, self._at(point))
        self.settle()

    def exact_drag(self, points):
        """With the fractions of pixels that pens and high-DPI screens report, and QTest cannot send."""
        kinds = [
            QEvent.Type.MouseButtonPress,
            *[QEvent.Type.MouseMove] * len(points[1:]),
            QEvent.Type.MouseButtonRelease,
        ]
        for kind, point in zip(kinds, [*points, points[-1]], strict=True):
            button = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else LEFT
            buttons = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseButtonRelease else LEFT
            at = self.pixel(point)
            QApplication.sendEvent(
                self.viewport, QMouseEvent(kind, at, self.viewport.mapToGlobal(at), button, buttons, PLAIN)
            )
        self.settle()

    def keys(self, *chords):
        for chord in chords:
            combination = QKeySequence(chord)[0]
            QTest.keyClick(self.window.windowHandle(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type_into(self, field, text):
        field = getattr(field, "box", field)
        field.setFocus()
        pause(0.001)
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def push(self, button):
        QTest.mouseClick(button, LEFT, pos=QPoint(7, button.height() // 2))
        self.settle()

    def slide(self, slider, *shares):
        points = [QPoint(round(6 + share * (slider.width() - 12)), slider.height() // 2) for share in shares]
        QTest.mousePress(slider, LEFT, pos=points[0])
        for point in points[1:]:
            QTest.mouseMove(slider, point)
            self.settle()
        QTest.mouseRelease(slider, LEFT, pos=points[-1])
        self.settle()

    def choose(self, choice, title):
        index = next(n for n in range(choice.count()) if choice.itemText(n).startswith(title))
        choice.setCurrentIndex(index)
        choice.activated.emit(index)
        self.settle()

    def option(self, title):
        return next(field for control, field in self.window.options.fields.items() if control.title == title)

    def panel(self, title):
        self.window.docks.bring_up(title)
        pause(0.01)
        return self.window.docks.all[title].widget()

    def click_row(self, view, index, x=None):
        view.scrollTo(index)
        area = view.visualRect(index)
        QTest.mouseClick(
            view.viewport(),
            LEFT,
            pos=area.center() if x is None else QPoint(area.left() + x, area.center().y()),
        )
        pause(0.001)
        self.settle()

    def drop(self, *paths):
        data, copy = QMimeData(), Qt.DropAction.CopyAction
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        QApplication.sendEvent(self.window, QDragEnterEvent(QPoint(300, 300), copy, data, LEFT, PLAIN))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(300, 300), copy, data, LEFT, PLAIN))
        self.settle()

    def dialog(self):
        self.settle()
        return wait_until(QApplication.activeModalWidget, 10)

    def answer(self, text):
        """Push a button of the open dialog, and return what the dialog said."""
        dialog = self.dialog()
        said = dialog.text() if hasattr(dialog, "text") else ""
        if hasattr(dialog, "worker"):
            dialog.worker.finish()
        self.push(
            next(
                button
                for button in dialog.findChildren(QAbstractButton)
                if button.text().replace("&", "") == text
            )
        )
        self._after_dialog()
        return said

    def pick_file(self, path):
        dialog = self.dialog()
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self._after_dialog()

    def _after_dialog(self):
        self.settle()
        if not QApplication.activeModalWidget():
            self.focus()

    @property
    def notice(self):
        self.settle()
        hud = self.window.hud
        return hud.message.text() if hud.notice.isVisible() else ""

    def rest(self):
        """Wait until the picture is final."""
        self.settle()
        wait_until(lambda: self.viewport.settled and not self.window.thumbnails.pending)
