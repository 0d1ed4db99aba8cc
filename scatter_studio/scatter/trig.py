"""Sine and cosine from additions and multiplications alone, as libm's differ between platforms."""

from math import pi

from scatter_studio.jit import inline

RADIANS_PER_DEGREE = pi / 180


@inline
def sin_cos(angle: float) -> tuple[float, float]:
    """The sine and cosine of an angle within a quarter turn of 0, by Taylor's series, to 1e-14."""
    square = angle * angle
    sine = cosine = 1.0
    for n in (18.0, 16.0, 14.0, 12.0, 10.0, 8.0, 6.0, 4.0, 2.0):
        sine = 1.0 - sine * (square * (1.0 / (n * (n + 1.0))))
        cosine = 1.0 - cosine * (square * (1.0 / (n * (n - 1.0))))
    return angle * sine, cosine


def tangent(degrees: float) -> float:
    """Rise over run of an angle from 0 to 90 degrees. Rounded, so that 45 degrees is exactly 1."""
    sine, cosine = sin_cos.py_func(degrees * RADIANS_PER_DEGREE)  # type: ignore[attr-defined]
    return float(round(sine / max(cosine, 1e-12), 11))


def turn_about_y(degrees: float) -> tuple[float, float, float, float]:
    """The quaternion (xyzw) of a turn about the vertical, anticlockwise seen from above."""
    sine, cosine = sin_cos.py_func(((degrees + 180) % 360 - 180) * RADIANS_PER_DEGREE / 2)  # type: ignore[attr-defined]
    return 0.0, sine, 0.0, cosine
