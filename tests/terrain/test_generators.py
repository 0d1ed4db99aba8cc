import hashlib
from pathlib import Path

import numpy as np
import pytest

from scatter_studio import ScatterError, Terrain
from scatter_studio.files import validate
from scatter_studio.terrain import BIOMES, TerrainSource

KINDS = ("island", "hills", "mountains")


def digest(terrain):
    return hashlib.sha256(terrain.heights.tobytes()).hexdigest()[:16]


def biome_map(terrain):
    return terrain.biome(*np.meshgrid(*(np.linspace(-0.499, 0.499, 200) * side for side in terrain.size)))


def test_the_demo_terrain_and_its_biomes_never_change():
    terrain = Terrain.demo()
    assert (terrain.heights.shape, terrain.size, terrain.water_level) == ((257, 257), (512, 512), 0)
    assert digest(terrain) == "85234aa81b1de78e"
    biomes = terrain.biome(*np.meshgrid(*[np.arange(-255.5, 256, 3)] * 2))
    assert hashlib.sha256(biomes.tobytes()).hexdigest()[:16] == "ee8b2e502ad0afa3"


@pytest.mark.parametrize(
    ("biome", "x", "z"),
    [
        ("snow", -25, -200),
        ("alpine", 52, -200),
        ("cliff", 152, 0),
        ("forest", 15, 60),
        ("water", -135, 72),
        ("meadow", 0, 140),
        ("beach", 45, 176),
        ("water", 0, 250),
    ],
)
def test_the_demo_terrain_has_a_home_for_every_preset(biome, x, z):
    assert BIOMES[Terrain.demo().biome(x, z)] == biome


def test_the_demo_terrain_takes_a_size_heights_and_water():
    terrain = TerrainSource(size=(1000, 800), height_range=(5, 300), water_level=20).open(Path())
    assert (terrain.size, terrain.height_range, terrain.water_level) == ((1000, 800), (5, 300), 20)
    assert Terrain.demo().height_range[0] < 0


@pytest.mark.parametrize(
    ("kind", "tile", "expected"),
    [
        ("island", False, "ccc9378a5110dcb3"),
        ("hills", True, "ac6f3349a8298325"),
        ("mountains", False, "3f02e972c6f807ed"),
    ],
)
def test_version_1_of_each_recipe_never_changes(kind, tile, expected):
    assert digest(Terrain.generate(kind, "misty valley", tile=tile)) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_a_tiling_terrain_meets_itself_without_a_step_or_a_crease(kind):
    heights = Terrain.generate(kind, 3, size=(900, 300), resolution=400, tile=True).heights
    for grid in (heights, heights.T):
        assert np.array_equal(grid[0], grid[-1])
        assert np.abs(grid[-2] - 2 * grid[0] + grid[1]).mean() < 2 * np.abs(np.diff(grid, 2, axis=0)).mean()


@pytest.mark.parametrize("size", [(1024, 256), (100, 3000)])
def test_an_island_of_any_shape_has_sea_all_round_and_land_to_plant(size):
    terrain = Terrain.generate("island", "ø", size=size)
    heights = terrain.heights
    assert max(heights[[0, -1]].max(), heights[:, [0, -1]].max()) < terrain.water_level == 0
    assert (heights > 0).mean() > 0.25


def test_mountains_have_every_dry_biome_at_any_altitude():
    terrain = Terrain.generate("mountains", "misty valley", size=(7000, 7000), height_range=(1900, 3300))
    assert terrain.height_range == (1900, 3300)
    assert {BIOMES[n] for n in np.unique(biome_map(terrain))} == set(BIOMES) - {"water", "beach"}


def test_the_resolution_does_not_change_the_land():
    coarse, fine = (Terrain.generate("mountains", "misty valley", resolution=n).heights for n in (257, 1025))
    assert np.abs(coarse - fine[::4, ::4]).max() < 2


def test_a_seed_is_any_text_however_it_is_composed():
    composed, decomposed, other = (
        digest(Terrain.generate("hills", seed, size=(800, 100)))
        for seed in ("caf\u00e9", "cafe\u0301", "cafe")
    )
    assert composed == decomposed != other


def test_the_stored_recipe_makes_the_same_terrain():
    terrain = Terrain.generate("island", "misty valley")
    stored = terrain.source.to_json()
    assert stored.keys() == {"generate", "seed", "version", "resolution", "size", "heightRange", "waterLevel"}
    assert digest(TerrainSource(**stored).open(Path())) == digest(terrain)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"generate": "desert"}, "'island', 'hills' or 'mountains'"),
        ({"generate": "hills", "resolution": 100_000}, "16385"),
        ({"generate": "hills", "version": 2}, "newer release"),
        ({"generate": "hills", "heightRange": [9, 1]}, "lower height first"),
        ({"generate": "hills", "file": "a.png"}, "Keep one"),
        ({"seed": 4}, '"seed" has no effect without "generate"'),
    ],
)
def test_a_bad_recipe_is_refused(recipe, message):
    with pytest.raises(ScatterError, match=message):
        validate(TerrainSource, recipe, "world")
