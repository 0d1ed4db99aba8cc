"""Each rule about the ground, by its measured effect."""

import numpy as np
import pytest

import scatter_studio as ss
from scatter_studio.images import write_image
from scatter_studio.terrain import BIOMES
from tests.worlds import filled, ground_plane, ids, land, preset


def ramp(**options):
    """Rises from 0 m in the west to 64 m in the east."""
    return land(lambda x, z: (x + 64) / 2 + 0 * z, **options)


def bowl():
    return land(lambda x, z: (x * x + z * z) / 100)


@pytest.mark.parametrize(("low", "high"), [(0.3, 1), ("16.7deg", "45°")])
def test_slope_limits(low, high):
    terrain = bowl()
    report, placements = filled(preset(slopeMin=low, slopeMax=high), terrain)
    slope = terrain.slope(*ground_plane(placements).T)
    assert 0.3 <= slope.min() < 0.33
    assert 0.97 < slope.max() <= 1
    assert list(report.rejected) == ["slope"]


def test_limits_are_inclusive():
    assert not filled(preset(slopeMin="45deg", slopeMax="45deg"), land(lambda x, z: x + 0 * z))[0].rejected
    assert not filled(preset(slopeMin=0, slopeMax=0, altMin=0, altMax=0), land(water=0))[0].rejected


@pytest.mark.parametrize(
    ("limits", "water", "expected"),
    [((10, 20), None, (10, 20)), (("25%", "50%"), None, (16, 32)), (("25%", "50%"), 24, (34, 44))],
)
def test_altitude_limits_in_metres_and_percent(limits, water, expected):
    y = filled(preset(altMin=limits[0], altMax=limits[1]), ramp(water=water))[1].position[:, 1]
    assert (y.min(), y.max()) == pytest.approx(expected, abs=0.05)


def test_water_limits():
    assert filled(preset(), ramp(water=20))[1].position[:, 1].min() == pytest.approx(20, abs=0.05)
    y = filled(preset(aboveWaterMin=-2, aboveWaterMax=3), ramp(water=20))[1].position[:, 1]
    assert (y.min(), y.max()) == pytest.approx((18, 23), abs=0.05)


def test_without_water_the_minimum_always_passes_and_a_maximum_never():
    assert not filled(preset(aboveWaterMin=500))[0].rejected
    report = filled(preset(aboveWaterMax=500))[0]
    assert report.rejected == {"water": report.candidates}


def test_the_rule_that_drops_the_last_pick_is_the_reason():
    picks = [{"category": "rock", "altMin": 900}, {"category": "tree", "slopeMax": 0.1}]
    assert set(filled({"densityPerM2": 1, "picks": picks}, ramp(water=20))[0].rejected) == {
        "water",
        "altitude",
    }


def test_weights_share_out_the_candidates_among_the_picks_that_pass():
    weights = {"tree": 3, "rock": 1, "fern": 0}
    picks = [{"category": name, "weight": weight} for name, weight in weights.items()]
    placements = filled(
        {"densityPerM2": 2, "picks": [*picks, {"category": "log", "weight": 4, "altMin": 32}]}, ramp()
    )[1]
    low, high = (
        placements.category[side] for side in (placements.position[:, 1] < 32, placements.position[:, 1] > 32)
    )
    assert [(low == name).mean() for name in weights] == pytest.approx([0.75, 0.25, 0], abs=0.02)
    assert (high == "log").mean() == pytest.approx(0.5, abs=0.02)


def test_a_soft_altitude_edge_thins_and_shrinks():
    report, placements = filled(preset(4, altMax=40, altFade=20), ramp())
    y = placements.position[:, 1]
    counts = np.histogram(y, 8, (0, 40))[0] / (4 * 128 * 10)
    assert counts[:4] == pytest.approx(1, abs=0.03)
    assert counts[4:] == pytest.approx([0.945, 0.68, 0.32, 0.055], abs=0.03)
    assert (placements.scale[y < 19.9] == 1).all()
    assert placements.scale[y > 37].max() < 0.6
    assert report.rejected["altitudeEdge"] > 0


def test_a_soft_slope_edge_thins_and_shrinks():
    terrain = bowl()
    hard, soft = (
        filled(preset(3, slopeMax="40deg", **fade), terrain) for fade in ({}, {"slopeFade": "15deg"})
    )
    angle = np.degrees(np.arctan(terrain.slope(*ground_plane(hard[1]).T)))
    kept = np.isin(hard[1].id, soft[1].id)
    assert kept[angle < 25].all()
    assert kept[(angle > 31) & (angle < 34)].mean() == pytest.approx(0.5, abs=0.12)
    assert kept[angle > 38].mean() < 0.06
    assert soft[0].rejected["slopeEdge"] == (~kept).sum()
    assert soft[1].scale.min() < 0.65


@pytest.mark.parametrize("coverage", [0, 0.1, 0.5, 0.8, 1])
def test_clumps_cover_their_share(coverage):
    report = filled(preset(0.1, clumpSize=10, clumpCoverage=coverage), land(side=1024))[0]
    assert report.placed / report.candidates == pytest.approx(coverage, abs=0.025)
    assert report.rejected.get("clump", 0) == report.candidates - report.placed


@pytest.mark.parametrize("size", [8, 40])
def test_clumps_have_their_size(size):
    points = ground_plane(filled(preset(1, clumpSize=size), land(side=640))[1])
    grid = np.histogram2d(*points.T, 160)[0]  # 4 m cells.
    alike = [
        np.corrcoef(grid[:-step].ravel(), grid[step:].ravel())[0, 1]
        for step in (max(size // 16, 1), size // 2)
    ]
    assert alike[0] > 0.35
    assert abs(alike[1]) < 0.12


def test_an_inverted_clump_takes_the_gaps_of_its_pattern():
    woods = {"clumpSize": 25, "clumpPattern": "woods"}
    trees, same, gaps = (
        filled(preset(**woods, **more))[1] for more in ({}, {"category": "fern"}, {"clumpInvert": True})
    )
    assert ids(trees) == ids(same)
    assert ids(trees).isdisjoint(ids(gaps))
    assert ids(trees) | ids(gaps) == ids(filled(preset())[1])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [1, 0, 0, 0]),
        ({"maskChannel": "G"}, [0, 0.5, 0, 0]),
        ({"maskChannel": "alpha"}, [1, 1, 0, 1]),
        ({"maskInvert": True}, [0, 1, 1, 1]),
    ],
)
def test_a_mask_lies_north_up_and_its_brightness_is_a_chance(tmp_path, options, expected):
    image = np.zeros((64, 128, 4), np.uint8)
    image[:32, :64, 0], image[:32, 64:, 1], image[:, :, 3], image[32:, :64, 3] = 255, 128, 255, 0
    write_image(tmp_path / "mask.png", image)
    report, placements = filled(preset(2, mask=str(tmp_path / "mask.png"), **options))
    x, z = ground_plane(placements).T
    assert np.bincount((x > 0) + 2 * (z > 0), minlength=4) / (2 * 64 * 64) == pytest.approx(
        expected, abs=0.025
    )
    assert list(report.rejected) == ["mask"]


def test_real_masks_load(corpus):
    for name, channel in [
        ("land_mask.png", "red"),
        ("urho3d_TerrainWeights.dds", "blue"),
        ("bevy_mesh_terrain_splat.png", "alpha"),
    ]:
        report = filled(preset(mask=str(corpus / "heightmaps" / "masks" / name), maskChannel=channel))[0]
        assert 0.05 < report.placed / report.candidates < 0.98, name


def test_a_missing_channel_is_named(tmp_path):
    write_image(tmp_path / "grey.png", np.zeros((4, 4, 1), np.uint8))
    with pytest.raises(ss.ScatterError, match=r"grey\.png: has no alpha"):
        filled(preset(mask=str(tmp_path / "grey.png"), maskChannel="alpha"))


def test_biomes_by_name():
    terrain = ss.Terrain.demo()
    report, placements = filled(preset(0.1, biomes=["Beach", "scree"]), terrain)
    assert {BIOMES[biome] for biome in terrain.biome(*ground_plane(placements).T)} == {"beach", "scree"}
    assert report.rejected["biome"] > report.placed


@pytest.mark.parametrize(("rule", "sign"), [({"curvatureMin": 0.5}, 1), ({"curvatureMax": -0.5}, -1)])
def test_curvature_finds_ridges_and_hollows(rule, sign):
    # On a wave of 32 m, the ground stands half its height above the mean of the points 8 m around.
    report, placements = filled(
        preset(**rule), land(lambda x, z: 2 * np.cos(x * np.pi / 16) + 0 * z, samples=257)
    )
    assert (sign * placements.position[:, 1]).min() == pytest.approx(1, abs=0.03)
    assert list(report.rejected) == ["curvature"]


def test_sun_favours_south_slopes():
    ridge = land(lambda x, z: -0.6 * np.abs(z) + 0 * x)
    (report, sunny), (_, shady) = (
        filled(preset(**rule), ridge) for rule in ({"sunMin": 0.7}, {"sunMax": 0.5})
    )
    assert sunny.position[:, 2].min() >= 0 >= shady.position[:, 2].max()
    assert min(len(sunny), len(shady)) > 8000
    assert list(report.rejected) == ["sun"]


def test_sun_knows_the_shadow_of_a_wall():
    wall = land(lambda x, z: np.where((z > 20) & (z < 30), 30.0, 0 * x))  # Its shadow is 30 m long all day.
    x, y, z = filled(preset(sunMax=0.1, slopeMax=0), wall)[1].position.T
    assert (y == 0).all()
    assert z.min() > -16
    assert ((np.abs(x) < 10) & (z > 0) & (z < 15)).sum() == pytest.approx(300, rel=0.15)
