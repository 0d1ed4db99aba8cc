"""The editor's OpenGL surface: a vispy canvas whose `native` is a Qt widget."""

from collections.abc import Callable
from typing import Any

from vispy import app


def make_canvas(draw: Callable[[tuple[int, int], float], object], parent: Any = None) -> Any:
    """A canvas that calls `draw(size in device pixels, pixel ratio)` with its context current.

    Ask for a frame with `canvas.native.update()`, and take pointer and key events from `canvas.native`
    with an event filter. Call `canvas.set_current()` before `Renderer.close()`.
    """
    # The widget's own buffer needs no samples: the renderer smooths edges in a buffer of its own.
    canvas = app.Canvas(
        app=app.Application("pyside6"),
        parent=parent,
        autoswap=False,
        vsync=True,
        config={"depth_size": 24, "alpha_size": 0},
    )
    # After each frame vispy clears the alpha to this colour's. Left at 0, it lets what lies behind show through.
    canvas.context.set_clear_color((0, 0, 0, 1))

    def on_draw(_event: object) -> None:
        widget = canvas.native
        ratio = widget.devicePixelRatioF()
        # Qt rounds halves up when it sizes the buffer; vispy's `physical_size` truncates.
        draw((int(widget.width() * ratio + 0.5), int(widget.height() * ratio + 0.5)), ratio)

    canvas.events.draw.ignore_callback_errors = False
    canvas.events.draw.connect(on_draw)
    return canvas
