"""Erasing, paths, growth, keep-outs, layers and hand edits."""

import numpy as np
import pytest

import scatter_studio as ss
from tests.worlds import WOODS, by_id, distances, ground_plane, ids, land, preset, replayed

SQUARE = [(-20, -20), (20, -20), (20, 20), (-20, 20)]


@pytest.fixture
def lawn():
    session = ss.Session(terrain=land(lambda x, z: 0.2 * x + 0 * z))
    session.fill(preset())
    return session


@pytest.fixture
def woods():
    session = ss.Session(5)
    session.paint(WOODS, [(0, 20), (30, 40)], 25)
    return session


def test_erasing_goes_by_ground_plane_distance_and_leaves_no_memory(lawn):
    before = lawn.placements
    report = lawn.erase([(5, 5)], 20)
    assert ids(lawn.placements) == ids(before[np.linalg.norm(ground_plane(before) - 5, axis=1) > 20])
    assert lawn.fill(preset()).placed == report.removed > 1000
    assert lawn.digest() == before.digest()


def test_erase_by_category_or_layer(woods):
    woods.paint(preset(category="flower"), [(0, 20)], 10, layer="Flowers")
    woods.erase([(0, 0)], 500, categories=["Pine", "rock"])
    assert set(woods.placements.category) == {"birch", "grass", "flower"}
    woods.erase([(0, 0)], 500, layer="Default")
    assert set(woods.placements.layer) == {"Flowers"}


def test_thinning_takes_its_share_each_time(lawn):
    full = lawn.count
    for share in (0.7, 0.49):
        lawn.erase([(0, 0)], 500, strength=0.3)
        assert lawn.count / full == pytest.approx(share, abs=0.02)


def test_an_events_own_props_can_be_listed(woods):
    report = woods.paint(preset(category="boulder", minSpacing=4), [(-60, 0)], 20)
    assert woods.placements_of(2).category.tolist() == ["boulder"] * report.placed


def test_a_fill_keeps_to_its_polygon():
    session = ss.Session(terrain=land())
    session.fill(preset(4), [(-40, -40), (40, -40), (40, 0), (0, 0), (0, 40), (-40, 40)])
    x, z = ground_plane(session.placements).T
    assert not ((x > 0) & (z > 0)).any()
    assert max(np.abs(x).max(), np.abs(z).max()) <= 40
    assert len(x) == pytest.approx(4 * 4800, rel=0.02)


def test_an_avenue_is_evenly_spaced_around_corners():
    session = ss.Session(terrain=land())
    path = [(-40, -10), (0, -10), (0, 20)]
    session.along(preset(0, category="tree"), path, 10)
    expected = [(x, -10) for x in range(-40, 1, 10)] + [(0, z) for z in (0, 10, 20)]
    assert sorted(map(tuple, ground_plane(session.placements).tolist())) == expected
    assert session.along(preset(0, category="tree"), path, 10).rejected == {"existing": 8}


def test_an_avenue_may_stand_at_its_trees_own_spacing():
    assert not ss.Session(terrain=land()).along(preset(minSpacing=0.6), [(-50, -37), (60, 45)], 0.6).rejected


def test_erasing_an_edited_prop_leaves_no_memory_either(lawn):
    before = lawn.digest()
    lawn.edit(lawn.select(SQUARE), scale=2)
    lawn.erase([(0, 0)], 40)
    lawn.fill(preset())
    assert lawn.digest() == before


def test_a_hedge_strays_within_its_width_and_keeps_its_rules():
    session = ss.Session(terrain=land(lambda x, z: x + 0 * z, water=0))
    report = session.along(preset(category="bush"), [(-60, 3), (60, 3)], 0.5, jitter=1, width=4)
    x, z = ground_plane(session.placements).T
    assert (x.min() >= 0, report.candidates) == (True, 241)
    assert (z.min(), z.max()) == pytest.approx((1, 5), abs=0.2)


def test_a_patch_is_organic_and_flows_around_unsuitable_ground():
    def reach(height):
        session = ss.Session(terrain=land(height, samples=129))
        session.grow(preset(3, slopeMax=0.5, altMax=1), (0, 0), 60)
        return ground_plane(session.placements).T

    x, z = reach(lambda x, z: 0 * x + 0 * z)
    sector = (np.arctan2(z, x) % (2 * np.pi) * 12 / (2 * np.pi)).astype(int)
    radii = [np.hypot(x, z)[sector == n].max() for n in range(12)]
    assert 1.25 * min(radii) < max(radii) <= 60
    assert reach(lambda x, z: 9.0 * (np.abs(x - 6) < 2) + 0 * z)[0].max() < 6
    x, z = reach(lambda x, z: 9.0 * ((np.abs(x - 6) < 2) & (np.abs(z) < 3)))
    assert ((x > 9) & (np.abs(z) < 3)).any()


def test_a_keep_out_clears_earlier_and_later_strokes_and_gives_them_back(woods):
    plain = ss.Session(5)
    plain.paint(WOODS, [(0, 20), (30, 40)], 25)
    area = woods.keep_out(polygon=SQUARE)
    for session in (woods, plain):
        session.paint(WOODS, [(0, 0)], 30, variation=1)
    assert ids(woods.placements) == ids(
        plain.placements[np.abs(ground_plane(plain.placements)).max(axis=1) > 20]
    )
    woods.update_event(area, polygon=[(x + 300, z) for x, z in SQUARE])
    assert woods.digest() == plain.digest()
    woods.undo()
    woods.remove_event(area)
    assert woods.digest() == plain.digest()


def test_a_road_has_a_width_and_a_soft_edge(lawn):
    lawn.keep_out(path=[(-99, 0), (99, 0)], width=8, softness=12)
    shares = np.histogram(np.abs(lawn.placements.position[:, 2]), 5, (0, 20))[0] / (8 * 128)
    assert shares == pytest.approx([0, 0.09, 0.5, 0.91, 1], abs=0.06)
    assert shares[0] == 0


def test_a_layers_density_thins_it_without_moving_the_rest(lawn):
    lawn.fill(preset(0.1, "Other", category="fern"), layer="Ferns")
    kept = [lawn.placements]
    for density in (0.6, 0.3):
        lawn.update_layer("Default", density=density)
        kept.append(lawn.placements)
        assert lawn.layer_counts() == pytest.approx(
            {"Default": density * 128**2, "Ferns": 0.1 * 128**2}, rel=0.04
        )
    assert ids(kept[2]) < ids(kept[1])
    assert kept[0][np.isin(kept[0].id, kept[2].id)].digest() == kept[2].digest()


def test_a_budget_retires_the_oldest_first():
    session = ss.Session(terrain=land())
    counts = [session.paint(preset(), [(x, 0)], 10).placed for x in (-40, 0, 40)]
    session.update_layer("Default", budget=counts[2] + 100)
    assert np.bincount(session.placements.event).tolist() == [0, 0, 100, counts[2]]
    assert session.retired == {"Default": counts[0] + counts[1] - 100}
    session.erase([(40, 0)], 11)
    assert np.bincount(session.placements.event)[2] == counts[1]
    session.update_layer("Default", budget=None)
    assert (session.count, session.retired) == (counts[0] + counts[1], {})


def test_hiding_a_layer_affects_only_the_viewport(woods):
    before = woods.digest()
    woods.update_layer("Default", hidden=True)
    assert (woods.digest(), len(woods.chunks(woods.watch().take())[0]), len(woods.select(SQUARE))) == (
        before,
        0,
        0,
    )


def test_a_locked_layer_refuses_edits_and_is_spared_by_the_eraser(woods, tmp_path):
    before = woods.placements
    woods.update_layer("Default", locked=True)
    edits = [
        lambda: woods.paint(WOODS, [(0, 0)], 5),
        lambda: woods.delete(before.id[:1]),
        lambda: woods.edit(before.id[:1], turn=5),
        lambda: woods.remove_event(1),
        lambda: woods.update_event(1, radius=2),
    ]
    for edit in edits:
        with pytest.raises(ss.ScatterError, match="locked"):
            edit()
    woods.erase([(0, 0)], 500)
    woods.update_layer("Default", locked=False, name="Renamed")
    assert replayed(woods, tmp_path).digest() == before.digest()
    assert set(woods.placements.layer) == {"Renamed"}


def test_removing_a_layer_takes_its_events(woods):
    before = woods.digest()
    woods.paint(preset(), [(-60, 0)], 9, layer="Extra")
    woods.place("tree", (-60, 0), layer="Extra")
    woods.remove_layer("Extra")
    assert (woods.digest(), len(woods.events), [layer.name for layer in woods.layers]) == (
        before,
        1,
        ["Default"],
    )


def test_a_placed_prop_blocks_later_ones_and_passes_filters():
    session = ss.Session(terrain=land())
    hero = session.place("tree", (3, 4), model="tree-b", yaw=90, scale=2)
    session.fill(WOODS)
    found, placements = session.find([hero]), session.placements
    assert (found.prop[0], found.scale[0], found.position[0].tolist()) == ("tree-b", 2, [3, 0, 4])
    assert found.rotation[0] == pytest.approx([0, 0.5**0.5, 0, 0.5**0.5])
    assert distances(found, placements[placements.category == "pine"]).min() >= 4
    session.keep_out(polygon=SQUARE)
    session.update_layer("Default", density=0)
    assert ids(session.placements) == {hero}


def test_an_edit_moves_turns_scales_and_swaps(woods):
    chosen = woods.select([(0, 20), (15, 20), (15, 35), (0, 35)])
    before, count = by_id(woods.find(chosen)), woods.count
    woods.edit(chosen, move=(-100, -30), turn=360, scale=1.5)
    after = by_id(woods.find(chosen))

    def clearance(props):
        return props.position[:, 1] - woods.terrain.height(*ground_plane(props).T)

    assert (woods.count, after.pinned.all(), after.prop.tolist()) == (count, True, before.prop.tolist())
    assert ground_plane(after) == pytest.approx(ground_plane(before) - (100, 30), abs=1e-4)
    assert clearance(after) == pytest.approx(clearance(before), abs=1e-4)
    assert after.scale == pytest.approx(before.scale * 1.5)
    assert np.array_equal(after.rotation, before.rotation)
    assert np.array_equal(after.tint, before.tint)
    woods.edit(chosen[:1], model="boulder-a")
    assert woods.find(chosen[:1]).category.tolist() == ["boulder"]


def test_hand_edits_outlive_repainting_and_regrowing(woods, tmp_path):
    moved, deleted = woods.placements.id[woods.placements.category == "pine"][:2]
    woods.edit([moved], move=(-120, 0))
    woods.delete([deleted])
    pinned = woods.find([moved]).digest()
    for regrow in (
        lambda: woods.paint(WOODS, [(0, 20), (30, 40)], 25),
        lambda: woods.update_event(1, enabled=False),
        lambda: woods.set_seed("another"),
    ):
        regrow()
        listed = replayed(woods, tmp_path).placements.id.tolist()
        assert (listed.count(moved), listed.count(deleted), woods.find([moved]).digest()) == (1, 0, pinned)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s.paint(WOODS, [(0, 0)], -1), "paint: radius: should be greater than 0"),
        (lambda s: s.paint(WOODS, [(0, float("nan"))], 1), r"path\[0\]\[1\]"),
        (lambda s: s.paint(WOODS, [], 1), "path"),
        (lambda s: s.paint(WOODS, (1, 2), 1), "path"),
        (lambda s: s.paint(WOODS, [(1, 20, 3)], 1), "pressure"),
        (lambda s: s.paint(WOODS, [(0, 0)], 1, strength=50), "strength"),
        (lambda s: s.paint("mixed-forrest", [(0, 0)], 1), 'Did you mean "mixed-forest"'),
        (lambda s: s.paint(None, [(0, 0)], 1), "preset"),
        (lambda s: s.fill(WOODS, [(0, 0), (1, 1)]), "polygon"),
        (lambda s: s.erase([(0, 0)]), "radius"),
        (lambda s: s.erase([(0, 0)], 3, layer="Defualt"), 'Did you mean "Default"'),
        (lambda s: s.erase([(0, 0)], 3, categories=["pien"]), 'Did you mean "pine"'),
        (lambda s: s.keep_out(path=[(0, 0)]), "width"),
        (lambda s: s.along(WOODS, [(-9e5, 0), (9e5, 0)], 0.01), "limit"),
        (lambda s: s.place("pine", (900, 0)), "no ground"),
        (lambda s: s.place("pine", (0, 0), model="rock-a"), "no model"),
        (lambda s: s.edit([1], turn=3), "no prop has the id 1"),
        (lambda s: s.edit(s.placements.id[:1], move=(900, 0)), "no ground"),
        (lambda s: s.delete([-1]), "ids"),
        (lambda s: s.update_event(9, radius=1), "no event 9"),
        (lambda s: s.update_event(1, radus=1), 'Did you mean "radius"'),
        (lambda s: s.add_layer("Default"), "already"),
        (lambda s: s.set_seed(1.5), "seed"),
        (lambda s: s.set_terrain("valley.png"), "Terrain.load"),
        (lambda s: s.keep_out(SQUARE, layer="Tress"), "no layer"),
        (lambda s: s.place(None, (0, 0)), "category"),
        (lambda s: s.apply("paint"), "dict"),
        (lambda s: s.keep_out([(0, 0), (9, 9)], width=8), "polygon: has 2 items, and should have at least 3"),
        (lambda s: s.fill("meadow", zip((0, 9), (0, 9), strict=True)), "polygon: has 2 items"),
        (lambda s: s.paint("meadow", [iter(range(4))], 5), "has too many items, and should have at most 3"),
        (lambda s: s.paint("meadow", (0, 0), 5), r"path\[0\]: should be a list"),
        (lambda s: s.apply({"tool": "pain"}), 'Did you mean "paint"'),
    ],
)
def test_bad_input_is_named_and_changes_nothing(woods, edit, message):
    before = (woods.digest(), woods.events, woods.revision)
    with pytest.raises(ss.ScatterError, match=message):
        edit(woods)
    assert (woods.digest(), woods.events, woods.revision) == before
