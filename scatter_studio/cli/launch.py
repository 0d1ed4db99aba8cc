"""Opens the editor, or says what it lacks. Qt would abort the process where there is no display."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from scatter_studio.errors import ScatterError

_WITHOUT = 'The other commands work without it: try "scatter-studio demo DIR".'


def open_editor(session: Path | None) -> int:
    if session is not None and not session.is_file():
        raise ScatterError(f"{session}: there is no such session file. Check the path.")
    if find_spec("PySide6") is None:
        raise ScatterError(
            "The editor needs Qt (PySide6), which is not installed. In Scatter Studio's folder, run "
            f'scripts/studio, or: uv tool install ".[editor]". {_WITHOUT}'
        )
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, displays)):
        raise ScatterError(f"The editor needs a display, and there is none here. {_WITHOUT}")
    try:
        from scatter_studio.editor import run
    except ImportError as error:
        raise ScatterError(
            f"Qt is installed but does not load ({error}). On Debian or Ubuntu, scripts/studio installs "
            f"the system libraries that it needs. {_WITHOUT}"
        ) from error
    return run(session)
