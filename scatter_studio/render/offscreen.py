"""The viewport's picture without a window, and on Linux without a display."""

import contextlib
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from scatter_studio.arrays import U8
from scatter_studio.errors import ScatterError
from scatter_studio.render.camera import Camera
from scatter_studio.render.renderer import Renderer
from scatter_studio.render.requirements import missing_opengl, opengl_library
from scatter_studio.render.settings import DEFAULT_HOUR, FrameStats, QualityName, Settings
from scatter_studio.render.vantage import camera_for

if TYPE_CHECKING:
    from scatter_studio.session import Session

LARGEST_SIDE = 8192


def _make_context() -> Any:
    with opengl_library():
        from vispy import app

    if sys.platform == "linux":  # Mesa would otherwise look for a display. Other drivers ignore this.
        os.environ.setdefault("EGL_PLATFORM", "surfaceless")
    try:
        backend = app.Application("egl" if sys.platform == "linux" else "pyside6")
        canvas = app.Canvas(app=backend, size=(16, 16), show=False)
    except RuntimeError as error:
        raise missing_opengl(f"no context can be made ({' '.join(str(error).split())})") from error
    if sys.platform != "linux":  # Until a hidden Qt widget has drawn, `set_current` does nothing.
        canvas.native.grabFramebuffer()
    canvas.set_current()
    return canvas


@cache
def _context(process: int) -> tuple[Callable[[Callable[[], Any]], Any], object]:
    """A function that runs another in this process's context, and the canvas that keeps that alive.

    An EGL context cannot be current on a thread where Qt's GLX one is, so it has a thread to itself.
    """
    if sys.platform != "linux":
        canvas = _make_context()
        return lambda work: (canvas.set_current(), work())[1], canvas
    thread = ThreadPoolExecutor(1, "offscreen")
    return lambda work: thread.submit(work).result(), thread.submit(_make_context).result()


class Offscreen(contextlib.AbstractContextManager["Offscreen"]):
    """A `Renderer` with a picture of its own to draw into. Raises `ScatterError` if OpenGL is missing."""

    def __init__(self, size: tuple[int, int], renderer: Renderer | None = None) -> None:
        if not all(1 <= side <= LARGEST_SIDE for side in size):
            raise ScatterError(
                f"The picture's sides should be from 1 to {LARGEST_SIDE}, not {size[0]}x{size[1]}."
            )
        self.size, self.renderer = size, renderer or Renderer()
        self.run = _context(os.getpid())[0]
        """Call a function with the context current, and return its result."""
        with opengl_library():
            from scatter_studio.render.gl import Device, Target
        self._device: Device = self.run(Device)
        self._target: Target = self.run(lambda: Target(self._device, size))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.run(self.renderer.close)
        self.run(self._device.close)

    def draw(self, camera: Camera, pixel_ratio: float = 1.0) -> FrameStats:
        def frame() -> FrameStats:
            self._target.bind()
            return self.renderer.draw(camera, self.size, pixel_ratio)

        stats: FrameStats = self.run(frame)
        return stats

    def pixels(self) -> U8:
        """(height, width, 3) sRGB: what was drawn last, top row first."""
        return np.ascontiguousarray(self.run(self._target.read)[::-1, :, :3])


def render_session(
    session: Session,
    eye: ArrayLike | None = None,
    target: ArrayLike | None = None,
    size: tuple[int, int] = (1280, 720),
    frames: int = 1,
    quality: QualityName = "high",
    hour: float = DEFAULT_HOUR,
) -> tuple[U8, list[FrameStats]]:
    """A (height, width, 3) picture of a world with everything loaded, and the statistics of each frame.

    The same arguments give the same picture; "auto" gives the one at high quality, as a resting editor does.
    With several `frames` the view then turns on the spot through a full circle, and "auto" adapts as it goes.
    """
    if frames < 1:
        raise ScatterError(f"The number of frames should be at least 1, not {frames}.")
    settings = Settings(quality, hour)
    with Offscreen(size) as screen:
        renderer = screen.renderer
        renderer.settings = Settings("high" if quality == "auto" else quality, hour)
        renderer.sync(session, wait=True)
        camera = camera_for(session.terrain, renderer.forest.store, size[0] / size[1], eye, target)
        stats = [screen.draw(camera)]
        pixels = screen.pixels()
        if frames > 1:
            renderer.settings, stats = settings, []
            for _ in range(frames):
                camera.look(360 / frames, 0)
                stats.append(screen.draw(camera))
    return pixels, stats
