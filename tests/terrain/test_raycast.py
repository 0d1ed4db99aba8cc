import numpy as np
import pytest

from scatter_studio import ScatterError, Terrain
from scatter_studio.terrain.raymarch import build_pyramid


def brute_force(terrain, origins, directions):
    """Möller and Trumbore's test against every triangle, from both sides."""
    (rows, columns), (width, depth) = terrain.heights.shape, terrain.size
    x, z = np.meshgrid(np.linspace(-width / 2, width / 2, columns), np.linspace(-depth / 2, depth / 2, rows))
    p = np.stack([x, terrain.heights, z], axis=-1)
    a, b, c = (
        np.reshape(corner, (-1, 3))
        for corner in ([p[:-1, :-1], p[1:, 1:]], [p[:-1, 1:]] * 2, [p[1:, :-1]] * 2)
    )
    one, two, hits = b - a, c - a, []
    for origin, direction in zip(
        origins, directions / np.linalg.norm(directions, axis=1)[:, None], strict=True
    ):
        h, q = np.cross(direction, two), np.cross(origin - a, one)
        with np.errstate(all="ignore"):
            u, v, t = np.array([((origin - a) * h).sum(1), q @ direction, (two * q).sum(1)]) / (one * h).sum(
                1
            )
            hits.append(
                t[(u >= -1e-10) & (v >= -1e-10) & (u + v <= 1 + 1e-10) & (t >= 0)].min(initial=np.inf)
            )
    return np.array(hits)


def rough(shape, size, holes=0.0, base=0.0):
    random = np.random.default_rng(shape)
    heights = base + random.normal(size=shape).cumsum(0).cumsum(1) / 4 + 15 * (random.random(shape) < 0.01)
    heights[random.random(shape) < holes] = np.nan
    return Terrain(heights, size)


TERRAINS = {
    "one cell": rough((2, 2), (10, 10)),
    "whole blocks": rough((17, 9), (32, 64)),
    "long, three levels": rough((12, 140), (417.3, 21.7), base=2600),
    "tall, four levels": rough((530, 3), (9, 700)),
    "holes": rough((30, 41), (100, 70), holes=0.08),
}


def places(terrain, random, count, spread=0.5):
    """Points near the ground's range of heights."""
    (width, depth), (low, high) = terrain.size, terrain.height_range
    x, z = random.uniform(-spread, spread, (2, count))
    return np.column_stack([x * width, random.uniform(low - 3, high + 3, count), z * depth])


def assert_exact(terrain, origins, directions):
    expected = brute_force(terrain, origins, directions)
    assert np.isfinite(expected).any()
    np.testing.assert_allclose(terrain.raycast(origins, directions), expected, atol=1e-5)


@pytest.mark.parametrize("terrain", TERRAINS.values(), ids=TERRAINS)
class TestAgainstBruteForce:
    def test_rays_from_above_below_and_outside_with_directions_of_any_length(self, terrain):
        random = np.random.default_rng(1)
        origins = places(terrain, random, 400, spread=0.9)
        assert_exact(
            terrain, origins, (places(terrain, random, 400) - origins) * random.lognormal(0, 4, (400, 1))
        )

    def test_grazing_rays(self, terrain):
        random = np.random.default_rng(2)
        origins, targets = places(terrain, random, 300), places(terrain, random, 300)
        for points in (origins, targets):
            points[:, 1] = np.nan_to_num(terrain.height(points[:, 0], points[:, 2])) + random.normal(
                0, 0.01, 300
            )
        assert_exact(terrain, origins, targets - origins)

    def test_rays_along_the_axes(self, terrain):
        directions = np.tile(np.vstack([np.eye(3), -np.eye(3)]), (40, 1))
        assert_exact(terrain, places(terrain, np.random.default_rng(3), 240, spread=0.6), directions)

    def test_rays_from_far_away(self, terrain):
        random = np.random.default_rng(4)
        targets, directions = places(terrain, random, 100), random.normal(size=(100, 3))
        assert_exact(terrain, targets - 1e5 * directions, directions)


def test_rays_along_edges_and_diagonals_and_through_corners_do_not_leak():
    terrain, random = rough((33, 17), (32, 64)), np.random.default_rng(5)
    x, z = 2.0 * random.integers(-8, 9, 600), 2.0 * random.integers(-16, 17, 600)
    directions = np.column_stack(
        [random.integers(-1, 2, 600), -random.uniform(0.1, 3, 600), random.integers(-1, 2, 600)]
    )
    assert_exact(terrain, np.column_stack([x, terrain.height(x, z), z]) - 8 * directions, directions)


def test_a_ridge_one_sample_wide_is_not_stepped_over():
    heights = np.zeros((3, 4097))
    heights[:, 3000] = 10
    distances = Terrain(heights).raycast([(-2048, 9.999, 0), (-2048, 10.001, 0)], (1, 0, 0))
    assert distances == pytest.approx([2999.9999, np.inf], abs=1e-6)


def test_a_batch_on_several_threads_equals_single_rays():
    terrain, random = TERRAINS["holes"], np.random.default_rng(6)
    origins, directions = places(terrain, random, 9000), random.normal(size=(9000, 3))
    single = [terrain.raycast(*ray) for ray in zip(origins, directions, strict=True)]
    assert terrain.raycast(origins, directions).tolist() == single


def test_rays_that_mean_nothing_miss():
    origins = [(0, 5, 0), (0, 5, 0), (np.nan, 5, 0), (0, np.inf, 0), (0, 5, 0)]
    directions = [(0, 0, 0), (np.nan, -1, 0), (0, -1, 0), (0, -1, 0), (0, -np.inf, 0)]
    assert np.isinf(Terrain(np.zeros((9, 9))).raycast(origins, directions)).all()


@pytest.mark.parametrize("shapes", [((4, 2), (4, 2)), ((4, 3), (5, 3))])
def test_rays_of_the_wrong_shape_are_refused(shapes):
    with pytest.raises(ScatterError, match="origins and directions"):
        Terrain(np.zeros((2, 2))).raycast(*map(np.ones, shapes))


def test_the_pyramid_is_a_small_part_of_the_terrain():
    heights = Terrain(np.zeros((1025, 1025))).heights
    assert build_pyramid(heights).nbytes < heights.nbytes / 30
