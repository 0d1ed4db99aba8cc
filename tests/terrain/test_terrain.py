import numpy as np
import pytest

from scatter_studio import ScatterError, Terrain
from scatter_studio.terrain import BIOME_COLOURS, BIOMES

NAN = np.nan


def test_row_0_is_north_and_the_outer_samples_lie_on_the_edges():
    terrain = Terrain([[1, 2, 3], [4, 5, 6]], size=(40, 10))
    assert terrain.height([-20, 0, 20, -20, 20], [-5, -5, -5, 5, 5]).tolist() == [1, 2, 3, 4, 6]


def test_a_cell_is_split_from_north_east_to_south_west():
    terrain = Terrain([[0, 0], [0, 8]], size=(4, 4))
    assert (terrain.height(0, 0), terrain.height(1, 1)) == (0, 4)
    assert (terrain.slope(-1, -1), terrain.slope(1, 1)) == (0, np.sqrt(8))
    assert terrain.normal(1, 1) == pytest.approx(np.array([-2, 1, -2]) / 3)


def test_scalars_give_scalars_and_arrays_broadcast():
    terrain = Terrain(np.zeros((3, 3)))
    assert isinstance(terrain.height(0, 0), float)
    assert terrain.slope(np.zeros((4, 1)), np.zeros(5, np.float32)).shape == (4, 5)
    assert terrain.normal([], []).shape == (0, 3)


def test_there_is_no_ground_off_the_edge_or_on_a_triangle_with_a_hole():
    terrain = Terrain([[NAN, 1], [1, 3]], size=(2, 2))
    x, z = [-0.5, 1.001, NAN, np.inf], [-0.5, 0, 0, 0]
    assert np.isnan([terrain.height(x, z), terrain.slope(x, z)]).all()
    assert terrain.biome(x, z).tolist() == [-1] * 4
    assert terrain.height(0.5, 0.5) == 2
    assert terrain.height_range == (1, 3)


def test_masked_samples_are_holes():
    assert Terrain(np.ma.masked_equal([[-9999, 1], [2, 3]], -9999)).height_range == (1, 3)


def test_a_terrain_cannot_be_changed():
    heights = np.zeros((2, 2), np.float32)
    terrain = Terrain(heights)
    heights += 1
    assert not terrain.heights.any()
    assert not terrain.heights.flags.writeable
    with pytest.raises(AttributeError):
        terrain.water_level = 1


@pytest.mark.parametrize(
    ("water", "expected"), [(None, (10, 50)), (0, (10, 50)), (20, (20, 50)), (60, (50, 50))]
)
def test_altitudes_run_from_the_water_or_the_lowest_point(water, expected):
    assert Terrain([[10, 20], [30, 50]], water_level=water).altitude_range == expected


@pytest.mark.parametrize(
    ("heights", "options", "message"),
    [
        ([1, 2, 3], {}, "rows, columns"),
        ([[1, 2]], {}, "2 to 16,385"),
        (np.broadcast_to(0.0, (10**6, 10**6)), {}, "2 to 16,385"),
        ([[1, 2], [3]], {}, "numbers"),
        ([[NAN, NAN], [NAN, NAN]], {}, "every sample is a hole"),
        ([[0, 0], [np.inf, 0]], {}, "row 1, column 0"),
        (np.zeros((2, 2)), {"size": (0, 5)}, r"size\[0\]"),
        (np.zeros((2, 2)), {"size": (5, 1e6)}, "262144"),
        (np.zeros((2, 2)), {"water_level": NAN}, "finite"),
    ],
)
def test_bad_arrays_are_refused(heights, options, message):
    with pytest.raises(ScatterError, match=message):
        Terrain(heights, **options)


@pytest.mark.parametrize(
    ("y", "slope", "biome"),
    [
        (-1, 0, "water"),
        (1, 0.1, "beach"),
        (20, 0.1, "meadow"),
        (20, 0.4, "forest"),
        (100, 0, "forest"),
        (100, 1, "scree"),
        (100, 2, "cliff"),
        (140, 0.3, "alpine"),
        (190, 0.3, "snow"),
    ],
)
@pytest.mark.parametrize("sea", [0, 1900])
def test_biomes_follow_the_altitude_range_not_the_metres(y, slope, biome, sea):
    terrain = Terrain(np.array([[-slope, slope]] * 2) + y + sea, size=(2, 2), water_level=sea)
    assert BIOMES[terrain.biome(0, 0, (sea, sea + 200))] == biome


def test_a_dry_terrain_has_no_beach_and_a_flat_one_is_meadow():
    assert (Terrain(np.full((4, 4), 1900)).colours() == BIOME_COLOURS[BIOMES.index("meadow")]).all()


def test_ground_beside_a_hole_keeps_its_colour():
    heights = np.zeros((5, 5))
    heights[2, 2] = NAN
    meadow = (Terrain(heights).colours() == BIOME_COLOURS[BIOMES.index("meadow")]).all(axis=2)
    assert meadow[~np.isnan(heights)].all()


def test_a_shaded_map_is_true_to_shape_and_shows_water():
    picture = Terrain([[-5, 5], [-5, 5]], size=(300, 100), water_level=0).shaded(60)
    assert picture.shape == (20, 60, 3)
    assert (picture[10, 0].argmax(), picture[10, -1].argmax()) == (2, 1)


def test_a_wall_casts_a_shadow_away_from_the_sun():
    heights = np.zeros((3, 21))
    heights[:, 10] = 5.5
    lit = Terrain(heights).sunlit((1, 1, 0))
    assert np.flatnonzero(lit[1] == 0).tolist() == [5, 6, 7, 8, 9]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 2048}, "width, depth"),
        ({"size": (9, 9, 9)}, "width, depth"),
        ({"height_range": 200}, "low, high"),
    ],
)
def test_a_pair_of_the_wrong_length_says_what_its_numbers_are(options, message):
    with pytest.raises(ScatterError, match=message):
        Terrain.generate("hills", **options)
