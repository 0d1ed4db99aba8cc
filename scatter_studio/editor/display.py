"""Finds out whether a window can open, in a process of its own: Qt aborts where it cannot."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from scatter_studio.errors import ScatterError

_NO_QT, _NO_LIBRARY, _NO_DISPLAY, _NO_OPENGL = 10, 11, 12, 13
_ADVICE = {
    _NO_QT: (
        "The editor needs Qt (PySide6), which is not installed. In Scatter Studio's folder, run scripts/studio, "
        'or: uv tool install ".[editor]".'
    ),
    _NO_LIBRARY: "The editor needs a system library that is missing. On Debian, scripts/studio installs them.",
    _NO_DISPLAY: (
        "The editor needs a display, and could not open one. Run it on a desktop; on Linux, check DISPLAY "
        "and that libxcb-cursor0 is installed."
    ),
    _NO_OPENGL: (
        "The editor needs OpenGL 2.1 with instancing, which this display does not offer. Update the graphics "
        "driver; on Debian, install libgl1, libglx-mesa0 and libgl1-mesa-dri."
    ),
}


@contextmanager
def checking() -> Iterator[None]:
    """Try the display while the block runs, then raise a `ScatterError` if it will not do."""
    # -P keeps this folder off the module path, where its names could hide the standard library's.
    command = [sys.executable, "-P", __file__]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as probe:
        try:
            yield
        finally:
            said = probe.communicate()[0].decode(errors="replace").strip()
            if probe.returncode:
                advice = _ADVICE.get(probe.returncode, _ADVICE[_NO_OPENGL])
                detail = f" ({said.splitlines()[0]})" if said else ""
                raise ScatterError(f"{advice}{detail} The demo, replay and map commands need no window.")


def _probe() -> int:
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QGuiApplication, QOpenGLContext
    except ImportError as error:
        print(error)
        return _NO_QT if isinstance(error, ModuleNotFoundError) else _NO_LIBRARY
    failure = _NO_DISPLAY

    def leave_before_abort(kind: QtMsgType, context: object, message: str) -> None:
        print(message, flush=True)
        if kind == QtMsgType.QtFatalMsg:
            os._exit(failure)

    qInstallMessageHandler(leave_before_abort)
    app = QGuiApplication([])
    if app.platformName() in ("offscreen", "minimal"):
        return _NO_DISPLAY
    failure = _NO_OPENGL
    context = QOpenGLContext()
    return 0 if context.create() and context.format().version() >= (2, 1) else _NO_OPENGL


if __name__ == "__main__":
    status = _probe()
    sys.stdout.flush()
    os._exit(status)  # Tearing Qt down would only delay the launch.
