import json

import numpy as np
import pytest

from scatter_studio.errors import ScatterError
from scatter_studio.files import read_model
from scatter_studio.folders import bundled
from scatter_studio.props import STARTER_CATEGORIES, Catalog
from scatter_studio.props.kit.mesh import UP, Mesh, area_normals, hull, sphere_points, unit
from scatter_studio.props.kit.paint import Palette, occluded, overgrown
from scatter_studio.props.kit.recipes import Kit, write_kit

ASSETS = bundled("assets")
KIT = read_model(Kit, ASSETS / "recipes.json")
IDS = [model.id for model in KIT.models]

# Height above the ground and longest level side, both in metres, and the most triangles.
LIMITS = {
    "pine": ((11, 16), (4, 8), 700),
    "tree": ((9, 13), (6, 11), 1100),
    "birch": ((9, 12), (3, 6), 1100),
    "snag": ((5, 10), (2, 6), 700),
    "bush": ((0.8, 1.8), (1.4, 2.8), 250),
    "fern": ((0.4, 1), (1, 2), 120),
    "grass": ((0.3, 0.7), (0.6, 1), 120),
    "flower": ((0.3, 0.8), (0.4, 0.9), 120),
    "reed": ((1.2, 2.2), (0.6, 1.3), 120),
    "boulder": ((1.2, 2.6), (2.5, 3.5), 250),
    "rock": ((0.3, 0.6), (0.7, 1), 120),
    "pebble": ((0.04, 0.15), (0.3, 0.7), 120),
    "driftwood": ((0.2, 1), (1.5, 3.5), 250),
    "log": ((0.5, 1.3), (3.5, 4.5), 250),
    "mushroom": ((0.15, 0.3), (0.2, 0.6), 120),
}


def category(name):
    return name.partition("-")[0]


def part_of(name):
    (part,) = Catalog.starter().prop(name).parts
    return part


def ball(radius=1.0):
    points = unit(sphere_points(30) + np.random.default_rng(0).normal(0, 0.05, (30, 3)))
    return Mesh.faceted(points[hull(points)] * radius, [1.0, 1.0, 1.0])


def volume(corners):
    return np.sum(area_normals(corners) * (corners[:, 0] - corners.mean(axis=(0, 1)))) / 6


def pieces(corners):
    """The triangles, in groups that touch."""
    points = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)[1].reshape(-1, 3)
    label = np.arange(points.max() + 1)
    while np.ptp(label[points], axis=1).any():
        np.minimum.at(label, points, label[points].min(axis=1, keepdims=True))
    return [corners[label[points[:, 0]] == piece] for piece in np.unique(label)]


def write_recipes(folder, *models):
    path = folder / "recipes.json"
    path.write_text(json.dumps({"palette": {"granite": ["#808080"]}, "models": models}))
    return path


def rock(name="rock-a", **changes):
    return {"id": name, "shapes": [{"shape": "stone", "colour": "granite", "size": [1, 0.5, 1], **changes}]}


def test_every_category_has_variants():
    categories = [entry.category for entry in Catalog.starter().entries]
    assert set(categories) == set(STARTER_CATEGORIES) == set(LIMITS)
    assert min(map(categories.count, categories)) >= 2


def test_the_folder_and_the_catalog_hold_just_the_recipes():
    entries = Catalog.starter().entries
    assert {entry.id: entry.weight for entry in entries} == {model.id: model.weight for model in KIT.models}
    assert {path.stem for path in ASSETS.glob("*.glb")} == set(IDS)


def test_the_kit_is_small():
    assert sum(path.stat().st_size for path in ASSETS.iterdir()) < 1_200_000


def test_a_mixed_forest_needs_few_draw_calls():
    forest = {"pine", "tree", "birch", "snag", "bush", "fern", "grass", "rock", "log", "mushroom"}
    assert sum(category(name) in forest for name in IDS) <= 22


@pytest.mark.parametrize("name", IDS)
def test_a_model_is_one_plain_part_within_its_budget(name):
    part = part_of(name)
    assert not Catalog.starter().prop(name).placeholder
    assert part.material.texture is None
    assert len(part.lods[0]) <= LIMITS[category(name)][2]


@pytest.mark.parametrize("name", IDS)
def test_a_model_is_true_to_scale_and_rooted_below_its_origin(name):
    (lowest, tallest), (narrowest, widest), _ = LIMITS[category(name)]
    low, high = Catalog.starter().prop(name).bounds
    width = (high - low)[[0, 2]].max()
    assert lowest <= high[1] <= tallest
    assert narrowest <= width <= widest
    assert -0.7 < low[1] < 0
    assert np.abs(low + high)[[0, 2]].max() / 2 < 0.25 * width


@pytest.mark.parametrize("model", KIT.models, ids=IDS)
def test_a_file_matches_its_recipe(model):
    mesh, part = model.build(Palette(KIT.palette)), part_of(model.id)
    triangles = part.lods[0]
    np.testing.assert_allclose(part.positions[triangles], mesh.corners, atol=1e-3)
    np.testing.assert_allclose(part.normals[triangles], mesh.normals, atol=1e-3)
    # A ray of the baked light that grazes an edge may fall on either side of it.
    np.testing.assert_allclose(part.colours[triangles, :3], mesh.colours.clip(0, 1), atol=0.03)
    assert part.material.double_sided == model.double_sided


@pytest.mark.parametrize("name", IDS)
def test_normals_point_out_of_the_front_or_at_the_sky(name):
    part = part_of(name)
    normals = unit(part.normals[part.lods[0]].sum(axis=1))
    fronts = unit(area_normals(part.positions[part.lods[0]]))
    assert np.all((np.sum(normals * fronts, axis=1) > 0) | (normals[:, 1] > 0.6))


@pytest.mark.parametrize("name", [model.id for model in KIT.models if not model.double_sided])
def test_solids_are_wound_outwards(name):
    part = part_of(name)
    corners = part.positions[part.lods[0]]
    assert min(volume(piece) for piece in pieces(corners)) > -1e-5 * np.ptp(corners) ** 3


@pytest.mark.parametrize(
    "name", [name for name in IDS if category(name) in ("pine", "tree", "birch", "snag")]
)
@pytest.mark.parametrize("lod", [1, 2])
def test_a_distant_tree_keeps_its_height_and_its_trunk(name, lod):
    part = part_of(name)
    heights = part.positions[part.lods[lod], 1]
    assert heights.max() > 0.8 * part.positions[:, 1].max()
    assert np.any((heights.min(axis=1) < 0.6) & (heights.max(axis=1) > 0.6))


def test_a_two_faced_blade_is_lit_alike_from_both_sides():
    blade = (
        Mesh.faceted(np.array([[[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]]), [0.0, 1, 0]).softened(UP, 1).two_faced()
    )
    front, back = area_normals(blade.corners)
    np.testing.assert_allclose(front, -back)
    np.testing.assert_allclose(blade.normals, np.broadcast_to(UP, (2, 3, 3)))


def test_moss_ends_on_its_contour_and_keeps_the_shape():
    stone = ball()
    mossy = overgrown(stone, stone.corners[..., 1] - 0.3, np.zeros_like(stone.colours))
    green, heights = mossy.colours[..., 0] == 0, mossy.corners[..., 1]
    assert heights[green].min() == pytest.approx(0.3)
    assert heights[~green].max() == pytest.approx(0.3)
    assert volume(mossy.corners) == pytest.approx(volume(stone.corners))


def test_baked_light_darkens_only_what_is_sheltered():
    under, over = ball(0.5), ball(2).placed(3 * UP)
    colours = occluded(Mesh.joined([under, over]), 0.5).colours
    assert colours[: len(under.corners)].min() < 0.8
    assert colours[len(under.corners) :][over.corners[..., 1] > 4].min() > 0.98


def test_recipes_become_a_catalog_beside_them(tmp_path):
    write_kit(write_recipes(tmp_path, rock("rock-flat")))
    low, high = Catalog.load(tmp_path / "catalog.json").prop("rock-flat").bounds
    np.testing.assert_allclose([high[0] - low[0], high[1]], [1, 0.5], atol=1e-3)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (rock("rock-b", colour="granit"), r'recipes.json: rock-b: .*Did you mean "granite"'),
        (rock("rock-b", bevell=0), r'Did you mean "bevel"'),
        (rock("rock-a"), r'two models have the id "rock-a"'),
    ],
)
def test_a_bad_recipe_is_named_and_nothing_is_written(tmp_path, second, message):
    with pytest.raises(ScatterError, match=message):
        write_kit(write_recipes(tmp_path, rock(), second))
    assert [path.name for path in tmp_path.iterdir()] == ["recipes.json"]
