"""Starts Qt, the window and the background compilation."""

import gc
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtWidgets import QApplication

from scatter_studio import exporters, props, render, session, terrain
from scatter_studio.editor.theme import apply_theme
from scatter_studio.editor.timers import Timer
from scatter_studio.editor.window import MainWindow

_SWITCH_SECONDS = 0.0002
"""Every OpenGL call gives up the GIL. At Python's usual 5 ms, getting it back from a busy thread, such as one
that compiles kernels, would stretch a frame into seconds."""

_PATIENCE_MS = 5000
_COMPILING = "Compiling the tools for this machine. Later launches skip this."
_WARM_UPS = terrain.warm_up, render.warm_up, props.warm_up, session.warm_up, exporters.warm_up
"""In the order of need."""


def application() -> QApplication:
    """The one `QApplication`, themed."""
    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    app.setApplicationName("Scatter Studio")
    apply_theme(app)
    return app


def _warm_up(step: Callable[[], None]) -> None:
    step()
    gc.freeze()  # Searching the compiler's many objects for garbage again and again would stall the UI.


@contextmanager
def editor_window(path: Path | None) -> Iterator[tuple[MainWindow, Future[None]]]:
    """The window, shown at once, and the end of the compiling that follows in the background."""
    usual = sys.getswitchinterval(), sys.excepthook
    window = MainWindow()
    sys.setswitchinterval(_SWITCH_SECONDS)
    sys.excepthook = window.crashes.report
    window.show()
    gc.freeze()
    QApplication.processEvents()
    window.files.launch(path)
    compiler = ThreadPoolExecutor(1, thread_name_prefix="warm-up")
    # An error in one of these comes up again, and is shown, when its kernel is needed.
    steps = [compiler.submit(_warm_up, step) for step in _WARM_UPS]

    def explain_wait() -> None:
        waiting = not steps[-1].done()
        window.hud.set_note(_COMPILING if waiting else "")
        if waiting:
            patience.start(300)

    patience = Timer(window, _PATIENCE_MS, explain_wait)
    patience.start()
    try:
        yield window, steps[-1]
    finally:
        compiler.shutdown(cancel_futures=True)
        sys.setswitchinterval(usual[0])
        sys.excepthook = usual[1]


def main(path: Path | None) -> int:
    app = application()
    # Python would turn Ctrl+C into an error in some slot. This way the journal stays, as after any kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with editor_window(path) as (window, _):
        window.released.connect(lambda: app.exit(0))
        return app.exec()
