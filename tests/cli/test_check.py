import json
from pathlib import Path

import jsonschema
import pytest

from scatter_studio import folders
from tests.cli.conftest import PINES
from tests.exporters.worlds import write_model


def preset(*picks):
    Path("mine.json").write_text(json.dumps(PINES | {"picks": picks}, indent=1))
    return "mine.json"


def test_a_preset_gets_its_shares_mix_density_and_rejections(cli, valley):
    file = preset({"category": "pine", "weight": 3, "minSpacing": 4}, {"category": "rock", "altMin": "50%"})
    run = cli("check", file, "--session", "valley.scatter.json", "--json")
    [found] = run.lines
    pine, rock = found["picks"]
    assert (run.status, found["ok"], found["kind"]) == (0, True, "preset")
    assert (pine["weightShare"], rock["weightShare"]) == (0.75, 0.25)
    assert 0 < rock["groundShare"] < 0.5 < pine["groundShare"]
    assert pine["placed"] + rock["placed"] == found["placed"]
    assert found["densityAchieved"] == pytest.approx(found["placed"] / (120 * 80))
    assert found["densityAsked"] == 0.05
    assert found["rejected"]["spacing"] > 0
    words = cli("check", file, "--session", "valley.scatter.json").out
    assert all(text in words for text in ("75.0%", "0.05", f"spacing {found['rejected']['spacing']}"))


@pytest.mark.parametrize(
    ("pick", "blame"),
    [
        ({"category": "rock", "altMin": 5000}, "altitude (altMin 5000"),
        ({"category": "fern", "near": "palm"}, "near"),
        ({"category": "bolder"}, 'Did you mean "boulder"'),
    ],
)
def test_a_pick_that_can_never_appear_is_named_with_the_rule_to_blame(cli, pick, blame):
    run = cli("check", preset({"category": "pine"}, pick))
    [problem] = [line for line in run.out.splitlines() if "PROBLEM" in line]
    assert run.status == 1
    assert f"picks[1] {pick['category']}" in problem
    assert blame in problem


def test_a_misspelt_family_is_a_warning(cli):
    pine = {"category": "pine", "family": "Canopy"}
    run = cli("check", preset(pine, {"category": "rock", "away": ["pines", "canopy", "Birch"]}))
    assert (run.status, run.err.count("warning:")) == (0, 1)
    assert 'away names "pines"' in run.err
    assert 'Did you mean "pine"?' in run.err


def test_an_invalid_file_gives_its_line_and_the_rest_are_still_checked(cli, valley):
    run = cli("check", preset({"category": "pine", "wieght": 2}), "valley.scatter.json", "--json")
    assert (run.status, [line["ok"] for line in run.lines]) == (2, [False, True])
    assert "mine.json, line 7" in run.err
    assert 'Did you mean "weight"' in run.err


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"piks": []}', '"picks"?'), ('{"evnts": []}', '"events"?'), ("[1]", "not a preset"), ("", "is empty")],
)
def test_a_file_of_no_clear_kind_is_bad_input(cli, text, message):
    Path("what.json").write_text(text)
    run = cli("check", "what.json")
    assert run.status == 2
    assert message in run.err


def test_a_built_in_preset_is_found_by_its_id(cli):
    assert cli("check", "beach").status == 0
    assert 'Did you mean "beach"' in cli("check", "beech").err


def test_a_catalog_has_its_models_loaded_and_a_broken_one_fails(cli):
    Path("models").mkdir()
    write_model(Path("models/Cactus_1.glb"), 0)
    run = cli("check", "models")
    assert run.status == 0
    assert "no built-in preset uses: cactus" in run.out
    Path("models/Rock_1.glb").write_bytes(b"glTF")
    run = cli("check", "models", "--json")
    assert (run.status, [model["id"] for model in run.lines[0]["models"]]) == (1, ["Cactus_1"])
    assert "Rock_1.glb" in run.lines[0]["problems"][0]


def test_a_session_is_compared_with_its_digest(cli, valley):
    path = Path("valley.scatter.json")
    assert f"digest {valley.digest()}, as saved" in cli("check", path).out
    path.write_text(path.read_text().replace("misty", "sunny"))
    assert cli("check", path).status == 1


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        ("preset", folders.bundled("presets") / "mixed-forest.json"),
        ("catalog", folders.bundled("assets") / "catalog.json"),
        ("session", Path("valley.scatter.json")),
    ],
)
def test_a_schema_accepts_a_real_file_and_refuses_an_unknown_key(cli, valley, kind, file):
    schema, data = json.loads(cli("schema", kind).out), json.loads(file.read_text())
    jsonschema.validate(data, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data | {"colour": 1}, schema)
