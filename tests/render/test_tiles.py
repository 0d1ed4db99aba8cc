import numpy as np
import pytest

from scatter_studio import Terrain
from scatter_studio.render import Camera, tiles
from scatter_studio.render.camera import frustum_planes


def rough(rows, columns):
    noise = np.random.default_rng(2).normal(0, 0.15, (rows, columns)).cumsum(0).cumsum(1) / 8
    return Terrain(noise, size=(2.0 * (columns - 1), 3.0 * (rows - 1)))


def surface(terrain, tile):
    """(m, 3, 3) A tile's triangles, without its skirt."""
    vertices, triangles = tiles.build(terrain, tile)
    return vertices["position"][triangles[(vertices["kind"][triangles] == tiles.SURFACE).all(axis=1)]]


def all_tiles(levels, n):
    return [(n, *place) for place in np.ndindex(levels[n].low.shape)]


@pytest.mark.parametrize("shape", [(2, 2), (33, 65), (50, 107)])
def test_the_finest_tiles_are_the_triangles_that_props_stand_on(shape):
    terrain = rough(*shape)
    corners = np.concatenate([surface(terrain, tile) for tile in all_tiles(tiles.survey(terrain), 0)])
    middles = corners.mean(axis=1)
    assert len(corners) == 2 * (shape[0] - 1) * (shape[1] - 1)
    assert terrain.height(middles[:, 0], middles[:, 2]) == pytest.approx(middles[:, 1], abs=1e-4)
    assert (np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1] > 0).all()


def test_a_coarse_tile_stays_within_its_error():
    terrain, random = rough(150, 203), np.random.default_rng(0)
    levels = tiles.survey(terrain)
    for n in range(1, len(levels)):
        for tile in all_tiles(levels, n):
            corners = surface(terrain, tile)
            points = np.einsum("mc,mcx->mx", random.dirichlet((1, 1, 1), len(corners)), corners)
            miss = np.abs(terrain.height(points[:, 0], points[:, 2]) - points[:, 1])
            assert miss.max() <= levels[n].error[tile[1:]] + 1e-3


def test_no_triangle_touches_a_hole():
    heights = np.zeros((20, 20))
    heights[8, 9] = np.nan
    terrain = Terrain(heights)
    middles = surface(terrain, (0, 0, 0)).mean(axis=1)
    assert len(middles) == 2 * 19 * 19 - 6
    assert np.isfinite(terrain.height(middles[:, 0], middles[:, 2])).all()


def choose(terrain, built=(), most_new=10**6):
    camera = Camera((-500, 30, 700), (0, 0, 0))
    planes = frustum_planes(camera.matrix(1.6, 0.2, 1e5), camera.eye)
    return tiles.choose(terrain, tiles.survey(terrain), camera.eye, planes, 1 / 500, built, most_new)


def test_far_tiles_are_coarser_within_a_pixel_and_never_overlap():
    choice = choose(rough(513, 513))
    covered = np.zeros((16, 16), int)
    for n, row, column in choice.tiles:
        covered[row << n : (row + 1) << n, column << n : (column + 1) << n] += 1
    assert choice.complete
    assert choice.worst <= 1 / 500
    assert choice.tiles[0][0] < choice.tiles[-1][0]
    assert covered.max() == covered[8, 8] == 1


def test_detail_arrives_a_few_tiles_a_frame():
    terrain, built, frames = rough(513, 513), set(), 0
    while not (choice := choose(terrain, built, most_new=8)).complete:
        built.update(choice.tiles)
        frames += 1
        assert frames < 60
    assert frames > 1
    assert choice.tiles == choose(terrain).tiles
