"""Spacing, footprints, near and away, checked by brute force."""

import numba
import numpy as np
import pytest

import scatter_studio as ss
from scatter_studio.scatter import lattice
from scatter_studio.streams import stream_key
from tests.worlds import WOODS, distances, filled, ground_plane, ids, land, preset

MIXED = {
    "name": "Mixed",
    "densityPerM2": 0.5,
    "picks": [
        {"category": "tree", "minSpacing": 30, "footprint": 2},
        {"category": "bush", "minSpacing": 1, "family": "tree"},
        {"category": "boulder", "minSpacing": 6, "footprint": 1.5},
        {"category": "flower", "minSpacing": 0.1, "weight": 3},
    ],
}


def test_spacing_holds_across_strokes_families_and_layers():
    session = ss.Session(3, land())
    session.paint(WOODS, [(-40, -40), (10, 0)], 18)
    session.paint(MIXED, [(-50, 30), (40, -30)], 22, layer="Other")
    session.paint(WOODS, [(0, 10)], 30, variation=4)
    placements = session.placements
    picks = {pick["category"]: pick for pick in WOODS["picks"] + MIXED["picks"]}
    own = [picks[category] for category in placements.category]
    spacing, footprint = (np.array([pick.get(key, 0) for pick in own]) for key in ("minSpacing", "footprint"))
    family = np.array([pick.get("family", pick["category"]) for pick in own])
    apart = distances(placements, placements)
    np.fill_diagonal(apart, np.inf)
    assert len(set(placements.category)) >= 7
    assert (apart >= np.maximum.outer(spacing, spacing) * np.equal.outer(family, family)).all()
    assert (apart >= np.add.outer(footprint, footprint)).all()


def test_the_order_of_trial_is_tier_then_round_then_tile_colour_then_rank():
    """A plain greedy pass over the same candidates, in the documented order, places the same props."""
    picks = [{"category": "bush", "minSpacing": 2.5}, {"category": "tree", "minSpacing": 5, "footprint": 1}]
    bare = {"densityPerM2": 0.3, "picks": [{"category": pick["category"]} for pick in picks]}
    every = filled(bare)[1]
    points, is_tree = ground_plane(every), every.category == "tree"
    i, j = np.floor(points / 32).astype(int).T
    index_of = numba.njit(lambda key, id: lattice.index_of(key, id))
    key = stream_key(0, "bush-tree", 0, "id")
    number = np.array([index_of(key, id) for id in every.id.view(np.int64)]) % 2**31
    second = number >= 0.55 * 32**2 / (np.where(is_tree, 5, 2.5) ** 2 * 0.5)
    colour = i % 2 + 2 * (j % 2)
    kept = []
    for n in np.lexsort((number, np.where(second, -colour, colour), second, ~is_tree)):
        apart, trees = np.linalg.norm(points[kept] - points[n], axis=1), is_tree[kept]
        if (apart >= (5 if is_tree[n] else np.where(trees, 1, 2.5))).all():
            kept.append(n)
    assert ids(filled(bare | {"picks": picks})[1]) == ids(every[np.array(kept)])


def test_grass_never_blocks_a_tree():
    trees = preset(0.1, "Trees", category="tree", minSpacing=4, footprint=1)
    session = ss.Session(terrain=land())
    session.fill(preset(3, minSpacing=0.3))
    assert session.fill(trees) == filled(trees)[0]


@pytest.mark.parametrize("order", [1, -1])
def test_no_grass_under_a_boulder_whichever_came_first(order):
    session = ss.Session(terrain=land(side=96))
    for what in [preset(1.5), preset(0.01, "Stones", category="boulder", footprint=2.5)][::order]:
        session.fill(what)
    placements = session.placements
    apart = distances(
        placements[placements.category == "grass"], placements[placements.category == "boulder"]
    )
    assert 2.5 <= apart.min() < 2.6


def test_erasing_a_boulder_gives_back_the_grass_that_it_hid():
    session = ss.Session(terrain=land())
    session.fill(preset())
    before = session.digest()
    session.fill(preset(0.01, "Stones", category="boulder", footprint=3))
    session.erase([(0, 0)], 200, categories=["boulder"])
    assert session.digest() == before


@pytest.mark.parametrize("rule", ["near", "away"])
def test_near_and_away_work_within_one_stroke(rule):
    fern = {"category": "fern", "weight": 200, "minSpacing": 0.01, rule: "oak", f"{rule}Distance": 4}
    # Were it not for the rule, the fern's larger spacing would put it first.
    report, placements = filled({"densityPerM2": 0.6, "picks": [fern, {"category": "tree", "family": "Oak"}]})
    nearest = distances(
        placements[placements.category == "fern"], placements[placements.category == "tree"]
    ).min(axis=1)
    assert report.rejected[rule] > 500
    assert len(nearest) > 500
    assert (3.95 < nearest.max() <= 4) if rule == "near" else (4 <= nearest.min() < 4.05)


def test_near_sees_earlier_strokes_and_hand_placed_props():
    session = ss.Session(terrain=land())
    mushrooms = preset(2, category="mushroom", near=["log"], nearDistance=3)
    assert session.fill(mushrooms).placed == 0
    session.place("log", (31, -1))
    assert session.fill(mushrooms).placed > 30
    assert np.linalg.norm(ground_plane(session.placements) - (31, -1), axis=1).max() <= 3


def test_a_cycle_of_neighbours_is_refused():
    picks = [{"category": "fern", "near": "tree"}, {"category": "tree", "away": "fern"}]
    with pytest.raises(ss.ScatterError, match=r"cycle.*fern waits for tree"):
        filled({"densityPerM2": 1, "picks": picks})


@pytest.mark.parametrize(("density", "spacing", "side"), [(1, 1.5, 1024), (0.15, 5, 3072)])
def test_a_dense_wood_shows_no_rows(density, spacing, side):
    """Each metre across the tiles and their cells has the same share of the props."""
    points = ground_plane(filled(preset(density, minSpacing=spacing), land(side=side))[1])
    strips = np.bincount(np.floor(points % 64).astype(int).ravel())
    assert np.abs(strips / strips.mean() - 1).max() < 0.12
