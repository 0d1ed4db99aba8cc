"""The real editor window: launch, hover, clicks, files, stalls and leaks. It uses Xvfb if there is no display.

Each part runs in a process of its own. Times to a picture include drawing it, which on a software renderer is
most of them, so the stalls are also given without the drawing.
"""

import gc
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, show

GESTURES = 720
"""An hour's worth, at one every five seconds."""
SIZE = 1366, 768


class Pulse:
    """Notes the gaps between the ticks of a fast timer, in which the UI thread could not have answered."""

    def __init__(self, window):
        from scatter_studio.editor.timers import Timer

        self.gaps, self.gaps_without_drawing = [], []
        self._last, self._drawing = time.perf_counter(), 0.0
        self._timer = Timer(window, 2, self._tick, repeat=True)
        self._timer.start()
        self._renderer = renderer = window.viewport.renderer
        draw = renderer.draw

        def timed(*arguments):
            start = time.perf_counter()
            stats = draw(*arguments)
            self._drawing += time.perf_counter() - start
            return stats

        renderer.draw = timed

    def stop(self):
        self._timer.setParent(None)
        self._timer.stop()
        del self._renderer.draw
        self.gaps, self.gaps_without_drawing = [], []

    def _tick(self):
        now = time.perf_counter()
        self.gaps.append(now - self._last)
        self.gaps_without_drawing.append(now - self._last - self._drawing)
        self._last, self._drawing = now, 0.0

    def rows(self, name):
        return [
            Row(f"{name}: longest stall", 1000 * max(self.gaps), "ms"),
            Row(
                f"{name}: longest stall, drawing aside",
                1000 * max(self.gaps_without_drawing),
                "ms",
                at_most=100,
            ),
        ]


def launch(name, started):
    from scatter_studio.editor import display

    with display.checking():
        from scatter_studio.editor.app import application, editor_window
    from tests.editor.driver import wait_until

    application()
    with editor_window(None) as (window, warming):
        viewport, pulse = window.viewport, Pulse(window)

        def when(what, condition):
            wait_until(condition, 600)
            return Row(f"{name} launch: {what}", time.time() - float(started), "s")

        viewport.navigator.camera.orbit(5, 0)
        viewport.redraw()
        frames = viewport.frames
        rows = [
            when("window up and camera moving", lambda: viewport.frames > frames),
            when("terrain drawn", lambda: viewport.renderer.ground),
            when("demo world drawn", lambda: viewport.stats.drawn and not window.document.worker.busy),
            *pulse.rows(f"{name} launch"),
        ]
        wait_until(warming.done, 600)
        window.release()
    return rows


@contextmanager
def ready_user():
    """The window with its kernels loaded, and someone to work it."""
    from scatter_studio.editor.app import application, editor_window
    from tests.editor.driver import Driver, pause, wait_until

    class User(Driver):
        """Leaves the event loop running between inputs, and while waiting."""

        def settle(self):
            pause(0.001)
            wait_until(lambda: not self.document.worker.busy)

        def hover(self, point):
            super().hover(point)
            pause(0.001)

    application()
    with editor_window(None) as (window, warming):
        user = User(window)
        window.resize(*SIZE)
        user.focus()
        user.choose(window.view_controls.quality, "Low")
        wait_until(warming.done, 600)
        user.rest()
        yield user
        window.release()


def editing(gestures):
    with ready_user() as user:
        return [*responses(user, "Demo world"), *an_hour(user, int(gestures))]


def large():
    """A million props on an 8k heightmap. Each time runs from the input until the picture is final."""
    from scatter_studio import Terrain
    from scatter_studio.images import write_image
    from tests.editor.driver import wait_until

    folder = Path(os.environ["SCATTER_STUDIO_HOME"])
    heights = Terrain.generate("hills", "large", resolution=8193).heights
    write_image(folder / "8k.png", ((heights - heights.min()) * (65535 / np.ptp(heights))).astype(np.uint16))
    del heights

    with ready_user() as user:
        window, rows = user.window, []

        def timed(name, action):
            pulse, start = Pulse(window), time.perf_counter()
            action()
            user.rest()
            rows.extend([Row(name, time.perf_counter() - start, "s"), *pulse.rows(name)])
            pulse.stop()

        def resize(action, height):
            action()
            dialog = user.dialog()
            dialog.wide.box.setValue(2150)
            dialog.high.box.setValue(height)
            wait_until(lambda: not dialog.worker.busy)
            user.answer(dialog.use.text())

        def export():
            user.keys("Ctrl+E")
            user.dialog().folder.setText(str(folder))
            user.answer("Export")

        timed("Import an 8k heightmap", lambda: resize(lambda: user.drop(folder / "8k.png"), 110))
        timed("Fill it", lambda: user.document.edit("Filling", lambda session: session.fill("mixed-forest")))
        rows.append(Row("Fill it: props", user.document.state.count, "props", at_least=1e6))
        rows += responses(user, "Large world")
        timed("Export it to .glb", export)
        timed("Regrow it on other heights", lambda: resize(lambda: window.run("terrain.adjust"), 120))
        if corpus := os.environ.get("SCATTER_STUDIO_CORPUS"):
            timed("Add and bake the MegaKit", lambda: user.drop(Path(corpus, "props", "quaternius_megakit")))
        return [*rows, Row("Large world: peak memory", peak_resident() / 1e6, "MB")]


def responses(user, name):
    """From an input to the world's having changed. The next frame then shows it."""
    window, path = user.window, Path(os.environ["SCATTER_STUDIO_HOME"]) / f"{name}.scatter.json"

    def ms(action):
        user.rest()
        start = time.perf_counter()
        action()
        user.document.worker.finish()
        return 1000 * (time.perf_counter() - start)

    def dab(point):
        pointer = user.viewport.navigator.sight().pointer(user.pixel(point).toTuple())
        return lambda: (window.toolbox.press(pointer), window.toolbox.release(pointer))

    def hover(point):
        pointer = user.viewport.navigator.sight().pointer(user.pixel(point).toTuple())
        return lambda: window.toolbox.move(pointer)

    firsts, laters, undos = [], [], []
    for preset in "mixed-forest", "meadow", "old-growth", "wetland", "beach":
        window.shelf.choose(preset)
        for times in firsts, laters, laters:
            times.append(ms(dab((-20, 120))))
            undos.append(ms(lambda: window.run("undo")))
    window.shelf.choose("mixed-forest")
    hovers = [ms(hover((x, 120))) for x in range(-50, 50, 10)]
    first, later = statistics.median(firsts), statistics.median(laters)
    return [
        Row(f"{name}: hover with its preview, 16 m brush", statistics.median(hovers), "ms"),
        Row(f"{name}: click, 16 m brush", later, "ms"),
        Row(f"{name}: first click with a preset, against later ones", first / later, "x", at_most=1.5),
        Row(f"{name}: its very first click", firsts[0], "ms"),
        Row(f"{name}: undo", statistics.median(undos), "ms"),
        Row(f"{name}: save", ms(lambda: user.document.read(lambda session: session.save(path))), "ms"),
        Row(f"{name}: open", ms(lambda: window.files.open(path)), "ms"),
    ]


def an_hour(user, gestures):
    from PySide6.QtCore import QCoreApplication, QEvent, QObject

    from tests.editor.driver import RIGHT, SHIFT

    window, dice = user.window, random.Random(1)

    def path(count):
        x, z = dice.uniform(-150, 100), dice.uniform(-40, 130)
        return [(x + 14 * n, z + dice.uniform(-25, 25)) for n in range(count)]

    def paint():
        window.shelf.choose(dice.choice(list(window.shelf.items)))
        user.keys("1")
        user.drag(*path(3))

    def outline(key):
        user.keys(key)
        user.click(*path(3))
        user.keys("Return", "Esc")

    def select():
        user.keys("8")
        user.drag(*path(2))
        user.keys("]", "Esc")

    def look():
        user.drag(*path(2), button=RIGHT)
        user.keys("V", "Home", "V")

    def revise():
        history = user.panel("History")
        user.click_row(history.list, history.events.index(dice.randrange(history.events.rowCount())))
        user.keys("R", "Esc")

    kinds = {
        paint: 10,
        lambda: (user.keys("1"), user.drag(*path(2), held=SHIFT)): 4,
        lambda: user.keys("Ctrl+Z", "Ctrl+Shift+Z"): 3,
        lambda: outline(dice.choice("346")): 1,
        lambda: (user.keys(dice.choice("57")), user.click(*path(1))): 2,
        lambda: user.keys("Ctrl+S"): 0.5,
        select: 1,
        look: 1,
        revise: 0.5,
    }

    def work(count):
        for gesture in dice.choices(list(kinds), list(kinds.values()), k=count):
            gesture()

    def held():
        """With the demo world open again, whatever is left over has leaked."""
        user.keys("Ctrl+S", "1")
        window.files.open_demo()
        user.rest()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        return (
            sys.getallocatedblocks(),
            user.viewport.renderer.gpu_objects,
            len(window.findChildren(QObject)),
            resident(),
        )

    def start():
        window.files.open(window.preferences.recent[0])
        user.rest()

    for preset in window.shelf.items:  # Loads every model.
        window.shelf.choose(preset)
    for gesture in [*kinds] * 3:  # Fills the caches.
        gesture()
    before = held()
    start()
    pulse = Pulse(window)
    work(gestures)
    stalls = pulse.rows("An hour of editing")
    size = Row("An hour of editing: props at the end", user.document.state.count, "props")
    pulse.stop()
    blocks, gpu, widgets, memory = (now - then for now, then in zip(held(), before, strict=True))
    return [
        *stalls,
        size,
        Row("An hour of editing: GPU objects leaked", gpu, "objects", at_most=0),
        Row("An hour of editing: Qt objects leaked", widgets, "objects", at_most=0),
        Row("An hour of editing: growth in Python objects", blocks, "blocks"),
        Row("An hour of editing: growth in resident memory", memory / 1e6, "MB"),
        Row("An hour of editing: peak memory", peak_resident() / 1e6, "MB"),
    ]


def peak_resident():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def part(home, *arguments, **environment):
    screen = [] if os.environ.get("DISPLAY") else ["xvfb-run", "-a", "-s", "-screen 0 {}x{}x24".format(*SIZE)]
    done = subprocess.run(
        [*screen, sys.executable, "-m", "benchmarks.editor", *arguments],
        env=os.environ | {"SCATTER_STUDIO_HOME": home} | environment,
        stdout=subprocess.PIPE,
        check=True,
    )
    return [Row(*row) for row in json.loads(done.stdout)]


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as home:
        cache = {"SCATTER_STUDIO_CACHE": f"{home}/cache", "MESA_SHADER_CACHE_DIR": f"{home}/shaders"}
        return [
            *part(home, "launch", "First-ever", str(time.time()), **cache),
            *part(home, "launch", "Warm", str(time.time()), **cache),
            *part(home, "large", **cache),
            *part(home, "editing", str(GESTURES), **cache),
        ]


if __name__ == "__main__":
    if sys.argv[1:]:
        chosen = {"launch": launch, "large": large, "editing": editing}[sys.argv[1]]
        print(json.dumps([astuple(row) for row in chosen(*sys.argv[2:])]))
    else:
        show(run())
