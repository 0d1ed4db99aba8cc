"""What the brush promises: the same forest every time, revealed rather than rolled, and accounted for."""

import copy
import dataclasses
import json

import numba
import numpy as np
import pytest

import scatter_studio as ss
from scatter_studio import folders, streams
from scatter_studio.scatter import brush, regions
from tests.worlds import WOODS, by_id, filled, ground_plane, ids, land, preset, up_axes

LINE = [(-90, -30), (70, 60)]


def painted(what=WOODS, path=LINE, seed="fell", **options):
    session = ss.Session(seed)
    session.paint(what, path, **{"radius": 15, **options})
    return session


def test_streams_are_mulberry32():
    def sequential(state):
        while True:
            state = (state + 0x6D2B79F5) % 2**32
            t = (state ^ state >> 15) * (state | 1) % 2**32
            t ^= (t + (t ^ t >> 7) * (t | 61)) % 2**32
            yield t ^ t >> 14

    direct = numba.njit(lambda state, k: streams.draw(state, k))
    assert all(
        direct(0xDEADBEEF, k) == value for k, value in zip(range(500), sequential(0xDEADBEEF), strict=False)
    )


@pytest.mark.parametrize("hardness", [1, 0.3])
def test_a_straight_stroke_is_the_same_as_2_or_2000_points(hardness):
    dense = np.linspace(*LINE, 2000)
    assert painted(path=dense, hardness=hardness).digest() == painted(hardness=hardness).digest()


def test_the_direction_of_a_stroke_changes_nothing():
    assert painted(path=LINE[::-1]).digest() == painted().digest()


@pytest.mark.parametrize("spacing", [4, 45])  # The larger reaches past a tile.
def test_threads_and_batches_change_nothing(monkeypatch, spacing):
    woods = copy.deepcopy(WOODS)
    woods["picks"][0]["minSpacing"] = spacing
    digests = set()
    for threads, batch in [(1, 10**9), (1, 32_768), (2, 32_768), (5, 2000)]:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        monkeypatch.setattr(brush, "_BATCH", batch)
        digests.add(filled(woods, ss.Terrain.demo())[1].digest())
    assert len(digests) == 1


def test_repeating_a_stroke_adds_nothing():
    session = painted("mixed-forest")
    before, first = session.digest(), session.report
    again = session.paint("mixed-forest", LINE, 15)
    assert (again.placed, again.rejected["existing"], again.candidates) == (0, first.placed, first.candidates)
    assert session.digest() == before


def test_more_strength_or_density_only_adds_candidates():
    weak, strong = (ids(painted(preset(), strength=strength).placements) for strength in (0.3, 0.8))
    assert weak < strong < ids(painted(preset()).placements) < ids(painted(preset(2.5)).placements)


def test_half_the_strength_is_half_the_density():
    assert painted(preset(2), strength=0.5).digest() == painted(preset(1)).digest()


@pytest.mark.parametrize("density", [0.004, 0.3, 7])
def test_the_density_is_as_asked(density):
    side = 64 if density > 1 else 1024
    assert filled(preset(density), land(side=side))[0].candidates == pytest.approx(
        density * side**2, rel=0.04
    )


def test_a_soft_brush_fades_from_its_core_to_its_radius():
    reach = np.linalg.norm(
        ground_plane(painted(preset(8), [(0, 30)], radius=20, hardness=0.5).placements) - (0, 30), axis=1
    )
    rings = np.histogram(reach, np.arange(0, 22.5, 2.5))[0] / np.diff(np.pi * np.arange(0, 22.5, 2.5) ** 2)
    assert reach.max() <= 20
    assert rings[1:4] == pytest.approx(8, rel=0.15)
    assert (np.diff(rings[4:]) < 0).all()
    assert rings[-1] < 0.8


def test_pressure_drives_strength_and_survives_simplifying():
    path = [(x, 0, 1 - abs(x) / 50) for x in range(-50, 51)]
    session = ss.Session(terrain=land())
    session.paint(preset(6), path, 3)
    x = np.abs(session.placements.position[:, 0])
    assert session.events[0].path == ((-50, 0, 0), (0, 0), (50, 0, 0))
    assert (x < 10).sum() > 4 * (x > 40).sum() > 0


@pytest.mark.parametrize("hardness", [1, 0.4])
def test_coverage_is_the_greatest_of_all_the_dabs_along_a_pressed_stroke(hardness):
    path = np.array([(-30, -4, 0.1), (0, 0, 0.9), (1, 20, 0.3)])
    x, z = np.random.default_rng(0).uniform(0, 32, (2, 2000)).astype(np.float32)
    coverage = regions.coverage(
        regions.stroke(path, 15, hardness), np.zeros((1, 2), np.int32), np.array([0, 2000]), x, z
    )
    dabs = np.concatenate([np.linspace(path[0], path[1], 2000), np.linspace(path[1], path[2], 2000)])
    t = ((15 - np.hypot(x - dabs[:, :1], z - dabs[:, 1:2])) / (15 * (1 - hardness) + 1e-9)).clip(0, 1)
    assert coverage == pytest.approx((dabs[:, 2:] * t * t * (3 - 2 * t)).max(axis=0), abs=0.003)


def test_unnamed_presets_do_not_share_their_candidates():
    session = ss.Session(terrain=land())
    reports = [
        session.fill({"densityPerM2": 0.1, "picks": [{"category": name}]}) for name in ("pine", "rock")
    ]
    assert not reports[1].rejected


def test_deleting_a_stroke_leaves_distant_ones_alone():
    session = painted(path=[(-150, -40)])
    session.paint(WOODS, LINE, 15)
    session.remove_event(1)
    assert session.digest() == painted().digest()


def test_seed_variation_and_preset_id_each_reroll():
    others = [painted(), painted(seed="other"), painted(variation=1), painted(WOODS | {"name": "Other"})]
    assert len(set.union(*(ids(other.placements) for other in others))) == sum(
        other.count for other in others
    )


def test_a_text_seed_is_the_same_however_its_accents_are_encoded():
    assert painted(seed="for\u00eat").digest() == painted(seed="fore\u0302t").digest()


@pytest.mark.parametrize(
    ("change", "column"), [({"scale": [2, 3]}, "scale"), ({"tilt": 25}, "rotation"), ({"tint": 0.9}, "tint")]
)
def test_each_aspect_has_its_own_stream(change, column):
    changed = WOODS | {"picks": [pick | change for pick in WOODS["picks"]]}
    before, after = by_id(painted().placements), by_id(painted(changed).placements)
    for name in ("id", "position", "rotation", "scale", "tint", "category", "prop"):
        assert np.array_equal(getattr(before, name), getattr(after, name)) == (name != column), name


def test_a_rejection_shifts_nothing():
    looks = {"scale": [0.5, 2], "tilt": 9, "tint": 1}
    few, every = (by_id(painted(preset(**looks, **rules)).placements) for rules in ({"slopeMax": 0.2}, {}))
    assert 0 < len(few) < len(every)
    assert every[np.isin(every.id, few.id)].digest() == few.digest()


def test_another_catalog_moves_nothing(tmp_path):
    model = (folders.bundled("assets") / "snag-a.glb").read_bytes()
    (tmp_path / "Pine_9.glb").write_bytes(model)
    session = painted()
    before = session.digest()
    session.set_catalog(tmp_path)
    assert session.digest() == before
    assert len(set(session.placements.prop[session.placements.category == "pine"])) == 1


def test_every_candidate_is_accounted_for():
    anything = preset(WOODS["densityPerM2"], "Woods", aboveWaterMin=None)
    report, placements = filled(WOODS, ss.Terrain.demo())
    assert report.placed + sum(report.rejected.values()) == len(filled(anything, ss.Terrain.demo())[1])
    assert report.placed == len(placements) == len(ids(placements))
    assert set(report.rejected) == {"water", "spacing"}


def test_holes_and_places_off_the_terrain_have_no_candidates():
    session = ss.Session(terrain=land(lambda x, z: np.where(x > 0, np.nan, 0 * z), side=100))
    report = session.paint(preset(), [(0, 0)], 500)
    assert report.candidates == report.placed == pytest.approx(5000, rel=0.03)
    assert session.placements.position[:, 0].max() <= 0
    assert np.abs(session.placements.position).max() <= 50
    assert session.paint(WOODS, [(900, 0)], 5).candidates == 0


def test_nothing_floats():
    terrain = ss.Terrain.demo()
    x, y, z = filled(preset(0.2), terrain)[1].position.T
    assert np.array_equal(y, terrain.height(x, z).astype(np.float32))


@pytest.mark.parametrize("align", [False, 0.5, True])
def test_a_prop_leans_with_the_slope_or_else_sinks_into_it(align):
    terrain = land(lambda x, z: 0.3 * x - 0.4 * z)
    placements = filled(preset(0.02, footprint=2, sink=0.1, alignToSlope=align), terrain)[1]
    x, y, z = placements.position.T
    up = align * terrain.normal(x, z) + (1 - align) * np.array([0, 1, 0])
    assert up_axes(placements) == pytest.approx(up / np.linalg.norm(up, axis=1, keepdims=True), abs=1e-5)
    assert terrain.height(x, z) - y == pytest.approx(0.1 + 2 * 0.5 * (1 - align), abs=1e-4)
    assert np.linalg.norm(placements.rotation, axis=1) == pytest.approx(1, abs=1e-6)


def test_yaw_tilt_and_scale_spread_over_their_ranges():
    placements = filled(preset(tilt=20, scale=[0.5, 1.5], tint=1))[1]
    up = up_axes(placements)
    lean = np.degrees(np.arccos(up[:, 1].clip(max=1)))
    yaw = 2 * np.arctan2(placements.rotation[:, 1], placements.rotation[:, 3])
    spreads = [
        (lean, 0, 20),
        (yaw, -np.pi, np.pi),
        (np.arctan2(up[:, 0], up[:, 2]), -np.pi, np.pi),
        (placements.scale, 0.5, 1.5),
    ]
    for values, low, high in spreads:
        assert np.histogram(values, 8, (low, high))[0] == pytest.approx(len(values) / 8, rel=0.1)
    assert 0 < placements.tint.min() < 0.5 < placements.tint.max() <= 1


def test_far_from_the_origin_each_prop_is_in_its_chunk():
    session = ss.Session(terrain=land(side=250_000))
    session.paint(preset(40), [(124_000, -124_000)], 40)
    keys = session.watch().take()
    placements, offsets = session.chunks(keys)
    assert np.array_equal(np.floor(ground_plane(placements) / 32), np.repeat(keys, np.diff(offsets), axis=0))
    assert session.paint(preset(40), [(124_000, -124_000)], 40).placed == 0


@pytest.mark.parametrize("name", ["id", "category_index", "position", "rotation", "scale", "tint"])
def test_the_digest_notices_one_bit_of_any_column_but_not_the_order(name):
    placements = painted().placements
    assert placements[::-1].digest() == placements.digest() != placements[1:].digest()
    for part in range(getattr(placements, name)[0].size):
        column = getattr(placements, name).copy()
        column.reshape(-1)[part : part + 1].view(np.uint8)[0] ^= 1
        assert dataclasses.replace(placements, **{name: column}).digest() != placements.digest()


def test_version_1_worlds_keep_their_digests():
    """These files are never edited: a failure here means that users' saved worlds have changed."""
    files = sorted((folders.bundled("presets").parent / "tests" / "golden").glob("*.scatter.json"))
    assert files
    for file in files:
        session = ss.Session.load(file)
        assert (session.digest(), session.warnings) == (json.loads(file.read_text("utf-8"))["digest"], []), (
            file.name
        )
