"""The Qt editor. Importing this package loads no Qt."""

from pathlib import Path

from scatter_studio.editor import display

__all__ = ["run"]


def run(path: Path | None = None) -> int:
    """Open the window on a session, or on the demo world, and return the exit status once it closes.

    Raises `ScatterError` if there is no Qt, no display or no usable OpenGL.
    """
    with display.checking():
        from scatter_studio.editor.app import main
    return main(path)
