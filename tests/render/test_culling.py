import numpy as np
import pytest

from scatter_studio.render import Camera
from scatter_studio.render.buckets import MESH_CALLS, plan_bands
from scatter_studio.render.camera import frustum_planes
from scatter_studio.render.culling import TREE, View, fill_buckets, impostor_runs
from scatter_studio.render.forest import BANDS, Forest
from scatter_studio.render.quality import BY_NAME, HIGH
from scatter_studio.render.records import IMPOSTOR, OCTAVE

FOCAL = 600.0


def view_of(camera):
    return View(camera.eye.copy(), frustum_planes(camera.matrix(1.6, 0.2, 5000), camera.eye), BANDS)


def following(session):
    forest = Forest()
    forest.follow(session, np.inf)
    return forest


def positions(records):
    return np.column_stack([records[axis] for axis in "xyz"])


def rows_sorted(points):
    return points[np.lexsort(points.T)]


def members(store):
    return [store.buckets.of(bucket).copy() for bucket in range(len(store.buckets.table))]


def check(store, session, view):
    """The store holds the session's props, and each one in view is drawn exactly once."""
    live = np.flatnonzero(store.records["grade"])
    records = store.records[live]
    assert np.array_equal(rows_sorted(positions(records)), rows_sorted(session.placements.position))
    assert len(store) == len(live)
    times = np.zeros(len(store.records), int)
    for bucket, held in enumerate(members(store)):
        np.add.at(times, held, 1)
        assert np.array_equal(store.buckets.members[store.slots[held]], held)
        assert (
            store.buckets.for_level[store.records["model"][held], store.records["level"][held]] == bucket
        ).all()
    assert times.sum() == np.count_nonzero(store.slots[live] >= 0)
    runs = impostor_runs(store, view.eye, view.planes, 0.0)
    for first, count in zip(runs.first, runs.count, strict=True):
        run = store.records[first : first + count]
        times[first : first + count] += (run["level"] >= IMPOSTOR) & (run["grade"] > 0)
    in_view = (positions(records) @ view.planes[:, :3].T + view.planes[:, 3] >= 0).all(axis=1)
    assert times.max(initial=0) <= 1
    assert (times[live[in_view]] == 1).all()
    assert times.sum() == times[live].sum()


def test_thousands_of_lod_moves_erases_and_undos_lose_and_duplicate_nothing(plain, woods):
    random, forest, moves = np.random.default_rng(5), following(plain), 0
    view = view_of(Camera())
    for step in range(400):
        place, action = random.uniform(-90, 90, 2), random.random()
        if action < 0.2:
            plain.paint(woods, [place], radius=random.uniform(5, 50), variation=step)
        elif action < 0.35:
            plain.erase([place], radius=random.uniform(5, 40))
        elif action < 0.5:
            (plain.undo if action < 0.46 else plain.redo)()
        else:
            view = view_of(Camera((place[0], random.uniform(2, 40), place[1]), random.uniform(-50, 50, 3)))
            before = forest.store.records["level"].copy()
            forest.choose_meshes(view, HIGH, FOCAL, 255, now=step * 0.1)
            moves += np.count_nonzero(before != forest.store.records["level"])
        if step % 50 == 49:
            forest.store.reserve(len(forest.store.records))  # Every record moves.
        forest.follow(plain, np.inf)
        if step > 10:
            check(forest.store, plain, view)
    assert moves > 10_000


def lone_pine(session):
    """A forest of one pine at the origin, scaled to the size that the bands are given for."""
    session.place("pine", (0, 0), model="pine-a")
    size = 2 ** (following(session).models.shapes["size"][0] / OCTAVE)
    session.undo()
    session.place("pine", (0, 0), model="pine-a", scale=TREE / size)
    return following(session)


def level_from(forest, distance, now):
    forest.choose_meshes(view_of(Camera((0, 0, distance), (0, 0, 0))), HIGH, FOCAL, 255, now)
    return min(int(forest.store.records["level"][0]), IMPOSTOR)


def test_bands_lie_at_30_and_90_metres_with_4_of_hysteresis(plain):
    forest = lone_pine(plain)
    walk = [
        (29, 0),
        (33, 0),
        (35, 1),
        (27, 1),
        (25, 0),
        (92, 1),
        (96, 2),
        (88, 2),
        (84, 1),
        (300, 3),
        (100, 2),
    ]
    assert [(far, level_from(forest, far, now)) for now, (far, _) in enumerate(walk)] == walk


def test_lods_are_chosen_at_most_four_times_a_second(plain):
    forest = lone_pine(plain)
    assert [level_from(forest, far, now) for far, now in ((10, 0), (60, 0.1), (61, 0.24))] == [0, 0, 0]
    assert forest.choice_owed
    assert level_from(forest, 61, 0.25) == 1
    assert not forest.choice_owed


@pytest.mark.parametrize("edge", BANDS)
def test_a_camera_rocking_across_a_bands_edge_moves_nothing(plain, edge):
    forest = lone_pine(plain)
    first = level_from(forest, edge - 0.5, 0)
    list(forest.store.buckets.take_changes())
    assert {level_from(forest, edge + 2.5 * (-1) ** n, n) for n in range(1, 12)} == {first}
    assert not list(forest.store.buckets.take_changes())


def test_an_edit_leaves_its_neighbours_at_their_lod(plain):
    forest = lone_pine(plain)
    assert [level_from(forest, 20, 0), level_from(forest, 33, 1)] == [0, 0]
    plain.place("grass", (1, 1))
    forest.follow(plain, np.inf)
    assert len(forest.store.buckets.of(0)) == 1


def test_grass_vanishes_long_before_trees(plain, woods):
    plain.paint(woods, [(0, 0)], radius=60)
    forest = following(plain)
    store, sizes = forest.store, np.exp2(forest.models.shapes["size"] / OCTAVE)

    def left(distance):
        view = view_of(Camera((0, distance, 1), (0, 0, 0)))
        runs, _ = forest.choose_impostors(view.eye, view.planes, HIGH, FOCAL)
        shown = np.concatenate(
            [store.records[a : a + n] for a, n in zip(runs.first, runs.count, strict=True)]
        )
        size = sizes[shown["model"][shown["grade"] > 0]]
        return np.count_nonzero(size > 6), np.count_nonzero(size < 1.5)

    (trees, grass), (far_trees, far_grass) = left(120), left(1100)
    assert far_trees == trees > 50
    assert far_grass < 0.5 * grass


def test_a_dense_world_keeps_to_its_budgets(plain):
    plain.paint({"name": "Thicket", "densityPerM2": 2, "picks": [{"category": "bush"}]}, [(0, 0)], radius=150)
    forest, low = following(plain), BY_NAME["low"]
    view = view_of(Camera((0, 3, 100), (0, 0, 0)))
    forest.choose_meshes(view, low, FOCAL, 255, 0)
    assert 0 < forest.triangles() <= low.triangles
    assert 0 < forest.choose_impostors(view.eye, view.planes, low, FOCAL)[0].instances <= low.impostors


def test_a_mesh_whose_shadow_falls_into_view_is_kept(plain):
    plain.place("pine", (-26, 0))
    store, view = following(plain).store, view_of(Camera((0, 2, 10), (0, 0, 0)))
    fill_buckets(store, view, True)
    assert store.buckets.table["count"].sum() == 0
    fill_buckets(store, View(view.eye, view.planes, BANDS, shadow=(2.0, -1.0, 0.0)), True)
    assert store.buckets.table["count"].sum() == 1


def test_small_plain_props_give_up_bands_to_meet_the_call_budget():
    triangles = np.array([(900, 450, 130)] * 10 + [(120, 60, 20)] * 12 + [(6000, 3000, 900)] * 2)
    sizes = [12.0] * 10 + [0.8] * 14
    lods = plan_bands(triangles, np.ones_like(triangles), sizes, np.ones(24, bool))
    assert sum(len(set(row)) for row in lods.tolist()) <= MESH_CALLS
    assert (lods[22:] == (0, 1, 2)).all()
    assert (lods[:10, 2] == 2).all()
    assert (lods <= (0, 1, 2)).all()


def test_a_large_change_is_taken_in_over_several_calls(plain, woods):
    plain.fill(woods)
    forest = following(plain)
    plain.undo()
    forest.follow(plain, 0.0)
    assert forest.loading
    assert len(forest.store) > 0
    while forest.loading:
        forest.follow(plain, 0.0)
    assert len(forest.store) == 0
