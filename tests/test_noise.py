import hashlib

import numba
import numpy as np

from scatter_studio.noise import gradient_noise, value_noise


@numba.njit
def along(key, xs, z):
    out = np.empty((2, len(xs)))
    for n, x in enumerate(xs):
        out[0, n], out[1, n] = value_noise(key, x, z), gradient_noise(key, x, z, 5, 3)
    return out


def test_noise_is_smooth_and_value_noise_fills_0_to_1():
    value, gradient = along(3, np.arange(-20_000, 20_000) / 100, -0.3)
    assert 0 <= value.min() < 0.15
    assert 0.85 < value.max() <= 1
    assert np.abs(np.diff([value, gradient], 2)).max() < 0.005


def test_gradient_noise_repeats():
    xs = np.arange(64) / 8
    assert np.array_equal(along(3, xs, 0.25)[1], along(3, xs - 10, 3.25)[1])


def test_noise_never_changes():
    assert (
        hashlib.sha256(along(11, np.arange(-50, 50) / 7, 1.6).tobytes()).hexdigest()[:16]
        == "5f01350d3d559859"
    )
