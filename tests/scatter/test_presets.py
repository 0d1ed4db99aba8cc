"""Preset files, the built-in presets, and their explanations."""

import json

import jsonschema
import numpy as np
import pytest

import scatter_studio as ss
from scatter_studio.scatter import REASONS, PresetLibrary
from tests.worlds import WOODS, filled, ground_plane, land, preset, up_axes

BUILT_IN = ["alpine", "beach", "cliff-and-scree", "meadow", "mixed-forest", "old-growth", "wetland"]


@pytest.mark.parametrize(
    ("pick", "message"),
    [
        ({"slopeMax": 35}, r'picks\[0\].slopeMax: .*"35deg"'),
        ({"slopeMax": "steep"}, "rise over run"),
        ({"slopeMax": "120deg"}, "vertical"),
        ({"slopeMin": "40deg", "slopeMax": 0.2}, "slopeMin .* is above slopeMax"),
        ({"altMin": "60%", "altMax": "20%"}, "altMin .* is above altMax"),
        ({"aboveWaterMax": -1}, "aboveWaterMin"),
        ({"scale": [2, 1]}, "Swap"),
        ({"scale": [0, 1]}, "scale"),
        ({"minSpacing": -1}, "minSpacing: should be greater than or equal to 0"),
        ({"altMin": float("nan")}, "altMin"),
        ({"weight": float("inf")}, "weight"),
        ({"weight": 0}, "weight 0"),
        ({"minSpaceing": 1}, 'unknown key "minSpaceing". Did you mean "minSpacing"'),
        ({"biomes": ["forrest"]}, 'Did you mean "forest"'),
        ({"alignToSlope": 2}, "alignToSlope"),
        ({"category": "pines"}, 'no category "pines". Did you mean "pine"'),
        ({"mask": "nowhere.png"}, "nowhere.png"),
    ],
)
def test_a_bad_pick_is_named_and_changes_nothing(pick, message):
    session = ss.Session(terrain=land())
    with pytest.raises(ss.ScatterError, match=message):
        session.fill(preset(**pick))
    assert (session.events, session.presets, session.modified) == ((), {}, False)


@pytest.mark.parametrize(
    ("density", "side", "message"),
    [(5000, 128, "densityPerM2"), (900, 2000, "200,000,000 candidates"), (20, 2000, "50,000,000")],
)
def test_too_much_is_refused_before_it_is_allocated(density, side, message):
    session = ss.Session(terrain=land(side=side))
    with pytest.raises(ss.ScatterError, match=message):
        session.fill(preset(density))
    assert session.count == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '{\n"densityPerM2": 1,\n"picks": [\n{"category": "a"}, // [ {\n{"category": "b",\n"tilt": -1}]}',
            r"line 6: picks\[1\].tilt",
        ),
        ('{\n"densityPerM2": 1\n"picks": []}', "line 3: is not valid JSON"),
        ('{\n\n"densty": 1}', 'line 3: unknown key "densty"'),
        ('{"picks": [{"category": "a"}]}', "densityPerM2: is missing"),
        ('{"picks": [{"category": "a: b", "tilt": 1,\n"tilt": 2}]}', 'line 2: "tilt" is given twice'),
        ("[1]", "should be an object"),
        ("", "is empty"),
    ],
)
def test_an_error_in_a_file_gives_its_line(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(ss.ScatterError, match=r"bad\.json.*" + message):
        ss.Preset.load(tmp_path / "bad.json")


def test_a_file_as_people_save_it_gives_the_same_forest(tmp_path):
    text = json.dumps(WOODS, indent=2).replace("\n  ]", ",\n  ]").replace("pine", "Pine")
    (tmp_path / "woods.JSON").write_bytes(("\ufeff// Mine\n" + text).replace("\n", "\r\n").encode())
    assert filled(tmp_path / "woods.JSON")[1].digest() == filled(WOODS)[1].digest()


def test_saving_keeps_the_preset_and_its_masks_paths(tmp_path):
    original = ss.Preset.parse(
        preset(mask=str(tmp_path / "masks" / "m.png"), slopeMax="30°", altMin="5%"), "mine"
    )
    original.save(tmp_path / "presets" / "mine.json")
    assert (
        json.loads((tmp_path / "presets" / "mine.json").read_text())["picks"][0]["mask"] == "../masks/m.png"
    )
    assert ss.Preset.load(tmp_path / "presets" / "mine.json") == original


def test_the_users_presets_sit_beside_the_built_in_ones():
    library = PresetLibrary()
    ss.Preset.parse(WOODS).save(library.user_folder / "woods.json")
    assert list(library.paths()) == [*BUILT_IN, "woods"]
    assert filled("woods")[1].digest() == filled(WOODS)[1].digest()


def test_the_schema_describes_every_field_and_accepts_the_built_in_presets():
    schema = ss.Preset.model_json_schema()
    for fields in (schema["properties"], schema["$defs"]["Pick"]["properties"]):
        assert all(field["description"] for field in fields.values())
    for path in PresetLibrary().paths().values():
        jsonschema.validate(json.loads(path.read_text("utf-8")), schema)
    for wrong in ({"slopeMax": 35}, {"altMax": "high"}, {"colour": 1}, {"biomes": ["moon"]}, {"tint": 2}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(preset(**wrong), schema)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_pick_of_a_built_in_preset_has_a_home(name):
    assert all(pick.placed and not pick.blamed for pick in ss.Session().explain(name).picks)
    highland = ss.Terrain.generate("mountains", "high", (9000, 9000), (1900, 3300))
    assert ss.Session(terrain=highland).explain(name).report.placed > 100


def test_trees_keep_off_cliffs_rocks_lean_and_pebbles_stop_at_the_waterline():
    terrain = ss.Terrain.demo()
    forest, scree, beach = (filled(name, terrain)[1] for name in ("mixed-forest", "cliff-and-scree", "beach"))
    trees, rocks = (
        forest[np.isin(forest.category, ["pine", "tree", "birch"])],
        scree[scree.category == "boulder"],
    )
    assert terrain.slope(*ground_plane(trees).T).max() <= np.tan(np.radians(39))
    assert (up_axes(rocks) * terrain.normal(*ground_plane(rocks).T)).sum(axis=1).min() > np.cos(
        np.radians(15)
    )
    assert 0 <= beach.position[beach.category == "pebble", 1].min() < 0.05


@pytest.mark.parametrize(
    ("rule", "blamed"),
    [
        ({"altMin": 900}, "altitude"),
        ({"slopeMin": 2.9, "slopeMax": 2.9}, "slope"),
        ({"near": "log"}, "near"),
        ({}, None),
    ],
)
def test_a_pick_that_can_never_appear_is_blamed_on_its_rule(rule, blamed):
    picks = [{"category": "grass", "weight": 3}, {"category": "fern", **rule}]
    explanation = ss.Session(terrain=land()).explain({"densityPerM2": 1, "picks": picks})
    assert [(pick.weight_share, pick.blamed) for pick in explanation.picks] == [(0.75, None), (0.25, blamed)]


@pytest.mark.parametrize("name", ["mixed-forest", "alpine", "old-growth"])
def test_dead_trees_stay_rare(name):
    """A pick that outlasts the grass on steep ground gets every candidate there."""
    category = filled(name, ss.Terrain.demo())[1].category
    assert 0 < (category == "snag").sum() < 0.07 * np.isin(category, ["pine", "tree", "birch"]).sum()


def test_a_tilt_may_be_typed_with_its_unit_as_a_slope_is():
    assert ss.Preset.parse(preset(tilt="5deg")) == ss.Preset.parse(preset(tilt=5))


def test_an_explanation_agrees_with_a_fill():
    terrain = land(lambda x, z: x + 0 * z, water=-32)
    explanation = ss.Session(terrain=terrain).explain(preset(2, altMax=0))
    assert explanation.report == filled(preset(2, altMax=0), terrain)[0]
    assert explanation.picks[0].ground_share == explanation.suitable_share == pytest.approx(0.25, abs=0.01)
    assert explanation.density_achieved == pytest.approx(0.5, rel=0.03)


def test_suitability_maps_the_rule_that_blocks_each_place():
    session = ss.Session(terrain=land(lambda x, z: z + 0 * x, water=-32))
    share, reason = session.suitability(preset(altMax=32), (4, 3))
    assert share[:, 0].tolist() == [0, 1, 1, 0]
    assert [REASONS[reason[row, 2]] for row in (0, 3)] == ["water", "altitude"]
