import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import scatter_studio as ss
from scatter_studio.images import read_image, write_image
from tests.cli.conftest import PINES
from tests.exporters.worlds import contents, read_csv, write_model

VALLEY = "valley.scatter.json"


def edit(path, **changes):
    Path(path).write_text(json.dumps(json.loads(Path(VALLEY).read_text()) | changes))


def test_replay_gives_the_digest_and_the_exports_that_python_gives(cli, valley, tmp_path):
    run = cli("replay", VALLEY, "-o", "out/a.glb", "-o", "out/a.csv", "--json")
    [line] = run.lines
    assert (run.status, run.err) == (0, "")
    assert (line["digest"], line["instances"]) == (valley.digest(), len(valley.placements))
    assert line["candidates"] == line["placed"] + sum(line["rejected"].values()) > line["placed"]
    for name in ("a.glb", "a.csv"):
        ss.export(valley, tmp_path / "python" / name)
    assert contents(tmp_path / "out") == contents(tmp_path / "python")


def test_a_session_written_by_hand_needs_only_events(cli):
    Path("hand.json").write_text(
        '{"events": [{"tool": "paint", "preset": "meadow", "radius": 30, "path": [[0, 100]]}]}'
    )
    run = cli("replay", "hand.json", "-o", "{name}-{seed}.csv")
    assert run.status == 0
    assert f"{len(read_csv(Path('hand-0.csv'))):,} instances" in run.out


def test_verify_tells_a_match_from_a_difference_and_exports_only_a_match(cli, valley):
    edit("changed.scatter.json", seed="other")
    assert cli("replay", VALLEY, "--verify").status == 0
    run = cli("replay", VALLEY, "changed.scatter.json", "--verify", "--json", "-o", "{name}.csv")
    assert (run.status, [line["verified"] for line in run.lines]) == (1, [True, False])
    assert [path.name for path in Path().glob("*.csv")] == ["valley.csv"]


def test_a_changed_heightmap_is_a_warning_and_fails_verify(cli, valley):
    write_image(Path("land.png"), read_image(Path("land.png"))[::-1])
    run = cli("replay", VALLEY, "--json")
    assert (run.status, len(run.lines)) == (0, 1)
    assert run.err.startswith("warning:")
    assert "land.png" in run.err
    assert cli("replay", VALLEY, "--verify").status == 1


def test_verify_needs_a_saved_digest(cli):
    Path("hand.json").write_text('{"events": []}')
    run = cli("replay", "hand.json", "--verify")
    assert run.status == 2
    assert "no digest" in run.err


def test_each_seed_gets_its_own_world_and_a_safe_name(cli, valley):
    run = cli(
        "replay", VALLEY, "--seed", "../a b", "--seeds", "9..10", "-o", "out/{name}-{seed:03}.npz", "--json"
    )
    assert [line["seed"] for line in run.lines] == ["../a b", 9, 10]
    assert run.lines[1]["digest"] == ss.Session.load(VALLEY, seed=9).digest()
    assert set(contents(Path("out"))) == {"valley-_a_b.npz", "valley-009.npz", "valley-010.npz"}
    assert "[3/3]" in run.err


def test_results_do_not_depend_on_the_number_of_processes_and_a_bad_session_stops_no_other(cli, valley):
    Path("broken.scatter.json").write_text('{"events": [')
    results = []
    for jobs in (1, 2):
        run = cli(
            "replay",
            "broken.scatter.json",
            VALLEY,
            "--seeds",
            "1-2",
            "-o",
            "out/{name}{seed}.glb",
            "-j",
            jobs,
        )
        results.append((run, contents(Path("out"))))
        shutil.rmtree("out")
    assert results[0] == results[1]
    assert (run.status, set(results[0][1])) == (2, {"valley1.glb", "valley2.glb"})
    assert "broken.scatter.json, line 1" in run.err
    assert run.err.endswith("2 done, 2 failed.\n")


def test_another_heightmap_takes_the_place_and_scale_of_the_sessions(cli, valley):
    write_image(Path("flat.png"), np.full((9, 9), 32768, np.uint16))
    for more, height in (((), 15), (("--height-range", "-10,110"), 50)):
        assert cli("replay", VALLEY, "--terrain", "flat.png", *more, "-o", "out.npz").status == 0
        with np.load("out.npz") as data:
            assert np.abs(data["position"]).max(axis=0) == pytest.approx([60, height, 40], abs=1)


def test_another_catalog_changes_the_models_and_moves_nothing(cli, valley):
    Path("models").mkdir()
    write_model(Path("models/Pine_9.glb"), 0)
    run = cli("replay", VALLEY, "--catalog", "models", "-o", "out.csv", "--json")
    assert run.lines[0]["digest"] == valley.digest()
    assert {row["prop"] for row in read_csv(Path("out.csv"))} == {"Pine_9"}


@pytest.mark.parametrize(("file", "option"), [("pines.json", "pines.json"), ("b.json", "pines=b.json")])
def test_another_preset_takes_the_place_of_the_one_with_its_id(cli, valley, file, option):
    Path(file).write_text(json.dumps(PINES).replace('"pine"', '"birch"'))
    assert cli("replay", VALLEY, "--preset", option, "-o", "out.csv").status == 0
    rows = read_csv(Path("out.csv"))
    assert {row["category"] for row in rows} == {"birch"}
    assert len(rows) == valley.count


def test_a_built_in_preset_can_be_substituted_by_its_id(cli, valley):
    run = cli("replay", VALLEY, "--preset", "pines=meadow", "--json")
    assert run.lines[0]["digest"] == ss.Session.load(VALLEY, presets={"pines": "meadow"}).digest()


def test_a_tilde_that_the_shell_left_alone_is_the_home_folder(cli, valley, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "me"))
    Path("me").mkdir()
    Path("me/b.json").write_text(json.dumps(PINES))
    assert cli("replay", VALLEY, "--preset", "pines=~/b.json", "-o", "~/{name}.csv").status == 0
    assert Path("me/valley.csv").exists()
    assert not Path("~").exists()


def test_advice_about_another_heightmap_can_be_followed_on_the_command_line(cli, valley):
    assert "with --refit" in cli("replay", VALLEY, "--terrain", "land.png", "--height-range", "900,930").err
    np.save("whole.npy", np.zeros((9, 9), np.uint16))
    assert "Give --height-range" in cli("replay", VALLEY, "--terrain", "whole.npy").err
    write_image(Path("tile.png"), np.full((9, 9, 3), (128, 5, 0), np.uint8))
    assert 'in the session\'s "terrain"' in cli("replay", VALLEY, "--terrain", "tile.png").err


def test_each_output_may_have_its_own_format(cli, valley):
    assert (
        cli("replay", VALLEY, "-o", "a", "-f", "godot", "-o", "b", "-f", "unity", "--with-terrain").status
        == 0
    )
    assert Path("a/a_godot/ground/Terrain.glb").exists()
    assert Path("b/b_unity/heightmap.raw").exists()


def test_a_missing_model_is_a_warning_and_its_placements_are_kept(cli, valley):
    Path("catalog.json").write_text('{"props": [{"category": "pine", "file": "gone.glb"}]}')
    run = cli("replay", VALLEY, "--catalog", "catalog.json", "-o", "out.glb", "--json")
    assert (run.status, run.lines[0]["instances"]) == (0, valley.count)
    assert "gone.glb" in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--seeds 1..3 -o out.glb", "would be written for both"),
        ("--seed A --seed a -o {seed}.glb", "would be written for both"),
        ("-o out.csv -o ./out.csv", "named twice"),
        ("-o good.glb -o out.fbx", "does not say which format"),
        ("-o {sead}.glb", "means nothing here"),
        ("-o {name}.scatter.json", "name of a session"),
        ("-o a -f gdot", 'Did you mean "godot"'),
        ("-o a.glb -o b.csv -f glb-nodes", "b.csv: the name says csv"),
        ("--preset pines=alpin", 'Did you mean "alpine"'),
        ("-f godot", "once for each -o"),
        ("-o a.csv --layer Defalt", 'Did you mean "Default"'),
        ("-o land.png/a.csv", "cannot be written"),
        ("--seeds 5..1", "FIRST..LAST"),
        ("--seeds 1..999999999", "several runs"),
        ("--verify --seed 1", "nothing can be substituted"),
        ("--verify --terrain land.png", "nothing can be substituted"),
        ("--catalog nowhere", "does not exist"),
        ("--height-range 0,5", "describe --terrain"),
        ("--jobs -1", "--jobs"),
        ("--verfy", "--verify"),
    ],
)
def test_bad_input_is_refused_with_a_reason_before_anything_is_written(
    cli, valley, tmp_path, arguments, message
):
    before = contents(tmp_path)
    run = cli("replay", VALLEY, *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert contents(tmp_path) == before
