import numpy as np
import pytest

from scatter_studio.render.ground_maps import noise
from scatter_studio.render.mipmaps import mipmaps


@pytest.fixture
def leaves():
    """Small green leaves on a clear background that is black, as paint programs leave it."""
    cells = np.random.default_rng(1).random((128, 96)) < 0.2
    return (np.kron(cells, np.ones((2, 2)))[..., None] * (40, 160, 30, 255)).astype(np.uint8)


def test_leaves_keep_their_coverage_in_distant_levels(leaves):
    for level in mipmaps(leaves, 0.5)[3:6]:
        assert (level[..., 3] >= 128).mean() == pytest.approx(0.2, abs=0.05)


def test_clear_pixels_take_the_leaves_colour(leaves):
    for level in mipmaps(leaves, 0.5):
        assert np.abs(level[..., :3].astype(int) - (40, 160, 30)).max() < 40


def test_levels_of_an_odd_size_are_those_that_opengl_expects():
    sizes = [level.shape[:2] for level in mipmaps(np.zeros((5, 12, 4), np.uint8))]
    assert sizes == [(5, 12), (2, 6), (1, 3), (1, 1)]


def test_each_level_of_the_ground_noise_has_an_octave_fewer():
    levels = noise()
    spreads = [level[..., 0].std() for level in levels]
    assert [len(level) for level in levels] == [512 >> n for n in range(10)]
    assert spreads[:8] == sorted(spreads[:8], reverse=True)
    halved = levels[1][..., 0].reshape(128, 2, 128, 2).mean(axis=(1, 3))
    assert np.corrcoef(halved.ravel(), levels[2][..., 0].ravel())[0, 1] > 0.9
