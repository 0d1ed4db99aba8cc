"""The demo terrain, laid out so that every built-in preset has a home."""

import numpy as np

from scatter_studio.arrays import F32
from scatter_studio.terrain.fields import Field, smoothstep

SIZE = 512.0
WATER_LEVEL = 0.0
_SAMPLES = 257


def heights() -> F32:
    """(257, 257) metres."""
    u, v = np.meshgrid(*[np.arange(_SAMPLES) / (_SAMPLES - 1)] * 2)
    field = Field(("demo",), u, v)
    bent = field.warped("bends", 4, 0.03)
    x, z = (bent.u - 0.5) * SIZE, (bent.v - 0.5) * SIZE
    land = 4.0 * smoothstep(215, 160, z) - 8.0 * smoothstep(190, 270, z) + 22.0 * smoothstep(150, -120, z)
    land += smoothstep(150, 60, z) * 7.0 * field.fractal("hills", 5, 4, 0.4)
    land += smoothstep(-60, -200, z) * 110.0 * bent.ridged("mountains", 3, 5)
    land += smoothstep(150, 166, x) * smoothstep(170, 120, z) * smoothstep(-180, -80, z) * 30.0
    lake = smoothstep(100, 20, np.sqrt((x + 140) * (x + 140) + (z - 85) * (z - 85)))
    return (land + (-6.0 - land) * lake).astype(np.float32)
