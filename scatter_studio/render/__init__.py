"""The viewport: culling and LOD choice over plain arrays, and the OpenGL passes that draw the result.

OpenGL is loaded by the first frame, so importing this package needs none.
"""

from scatter_studio.render.camera import Camera
from scatter_studio.render.kernels import warm_up
from scatter_studio.render.overlay import Dots, Line, Overlay, Ring
from scatter_studio.render.renderer import Renderer
from scatter_studio.render.settings import DEFAULT_HOUR, QUALITIES, FrameStats, Settings

__all__ = [
    "DEFAULT_HOUR",
    "QUALITIES",
    "Camera",
    "Dots",
    "FrameStats",
    "Line",
    "Overlay",
    "Renderer",
    "Ring",
    "Settings",
    "warm_up",
]
