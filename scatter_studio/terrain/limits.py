"""How large a terrain may be."""

from scatter_studio.errors import ScatterError

MAX_SAMPLES = 16_385
"""Samples along a side."""
MIN_SIZE, MAX_SIZE = 0.01, 262_144.0
"""Metres along a side."""
MAX_HEIGHT = 1_000_000.0
"""Metres above or below zero."""


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a grid that is too small or too large. Readers call this before they allocate."""
    if not (2 <= rows <= MAX_SAMPLES and 2 <= columns <= MAX_SAMPLES):
        fix = "Crop it or scale it down." if min(rows, columns) >= 2 else "Use a larger one."
        raise ScatterError(
            f"{name}: has {columns:,} x {rows:,} samples, but a terrain has 2 to {MAX_SAMPLES:,} a side. {fix}"
        )
