"""The session file, and that no work is lost."""

import errno
import json
import os
import shutil
import subprocess
import sys

import jsonschema
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import scatter_studio as ss
from scatter_studio import folders
from scatter_studio.images import write_image
from scatter_studio.session import FileChanged, Journal, MissingHeightmap, SessionFile, demo_session
from tests.session.test_history import run
from tests.worlds import WOODS, land, preset, replayed

GOLDEN = folders.bundled("presets").parent / "tests" / "golden"


def heightmap(path, seed=0):
    write_image(path, np.random.default_rng(seed).integers(0, 9000, (17, 17, 1), np.uint16))


@pytest.fixture
def project(tmp_path):
    """A folder with a hand-written session, its heightmap, a catalog, a preset and a mask."""
    folder = tmp_path / "project"
    (folder / "props").mkdir(parents=True)
    heightmap(folder / "valley.png")
    write_image(folder / "mask.png", np.array([[[0], [255]]], np.uint8))
    shutil.copy(folders.bundled("assets") / "snag-a.glb", folder / "props" / "Pine_7.glb")
    ss.Preset.parse(preset(category="fern", mask=str(folder / "mask.png"))).save(
        folder / "presets" / "ferns.json"
    )
    session = {
        "seed": "misty valley",
        "terrain": {"file": "valley.png", "size": [100, 100], "heightRange": [0, 20], "waterLevel": 1},
        "catalog": "props",
        "events": [
            {"tool": "paint", "preset": WOODS, "radius": 12, "path": [[-40, 5], [30, 18]]},
            {"tool": "erase", "radius": 4, "path": [[0, 0], [0, 40]]},
            {"tool": "fill", "preset": "presets/ferns.json", "layer": "Ferns"},
        ],
    }
    (folder / "valley.scatter.json").write_text(json.dumps(session, indent=1))
    return folder


def opened(project, **substitutes):
    return ss.Session.load(project / "valley.scatter.json", **substitutes)


def test_a_hand_written_file_equals_the_same_calls(project):
    terrain = ss.Terrain.load(project / "valley.png", (100, 100), (0, 20), 1)
    session = ss.Session("misty valley", terrain, ss.Catalog.load(project / "props"))
    session.paint(WOODS, [(-40, 5), (30, 18)], 12)
    session.erase([(0, 0), (0, 40)], 4)
    session.fill(project / "presets" / "ferns.json", layer="Ferns")
    loaded = opened(project)
    assert (loaded.digest(), loaded.events, loaded.warnings) == (session.digest(), session.events, [])
    assert run(loaded.as_python()) == session.digest()


def test_a_file_needs_only_events(tmp_path):
    (tmp_path / "s.scatter.json").write_text('{"events": [{"tool": "fill", "preset": "beach"}]}')
    session = ss.Session()
    session.fill("beach")
    assert ss.Session.load(tmp_path / "s.scatter.json").digest() == session.digest()


def test_a_file_as_people_save_it_gives_the_same_world(project):
    text = (
        (project / "valley.scatter.json")
        .read_text()
        .replace("presets/", "presets\\\\")
        .replace("\n ]", ",\n ]")
    )
    (project / "OTHER.SCATTER.JSON").write_bytes(f"\ufeff/* Mine */\n{text}".replace("\n", "\r\n").encode())
    assert ss.Session.load(project / "OTHER.SCATTER.JSON").digest() == opened(project).digest()


def test_a_saved_file_is_stable_follows_its_schema_and_has_an_event_to_a_line(project):
    path = project / "valley.scatter.json"
    opened(project).save()
    first = path.read_text()
    opened(project).save()
    data = json.loads(first)
    assert path.read_text() == first
    assert [json.loads(line.rstrip(",")) for line in first.splitlines() if '"tool"' in line] == data["events"]
    assert (list(data["presets"]), data["version"], list(data["masks"])) == (
        ["woods", "ferns"],
        1,
        ["mask.png"],
    )
    for content in (data, *(json.loads(file.read_text("utf-8")) for file in GOLDEN.glob("*.json"))):
        jsonschema.validate(content, SessionFile.model_json_schema())


def test_editing_a_preset_changes_only_new_strokes_until_it_is_applied(tmp_path):
    file, session = tmp_path / "mine.json", ss.Session(terrain=land())
    for x, scale in ((-30, 1), (30, 2)):
        ss.Preset.parse(preset(scale=scale)).save(file)
        session.paint(file, [(x, 0)], 9)
    assert [event.preset for event in session.events] == ["mine", "mine@2"]
    ss.Preset.parse(preset(scale=3)).save(file)
    session = replayed(session, tmp_path)
    positions = session.placements.position
    assert set(session.placements.scale) == {1, 2}
    session.apply_preset(file)
    assert set(session.placements.scale) == {3}
    assert np.array_equal(session.placements.position, positions)
    session.undo()
    assert set(session.placements.scale) == {1, 2}


def test_a_folder_moves_and_save_as_keeps_its_references(project, tmp_path):
    session = opened(project)
    session.save()
    session.save(tmp_path / "elsewhere" / "deep" / "copy.scatter.json")
    assert ss.Session.load(session.path).digest() == session.digest()
    moved = opened(project.rename(tmp_path / "moved"))
    assert (moved.digest(), moved.warnings, moved.catalog.ids) == (session.digest(), [], session.catalog.ids)


def test_a_terrain_from_an_array_is_saved_beside_the_session(tmp_path):
    session = ss.Session(terrain=land(lambda x, z: np.where(x > 40, np.nan, np.sin(x) + z / 7), water=-3))
    session.fill(WOODS)
    session.save(tmp_path / "a" / "s.scatter.json")
    loaded = ss.Session.load((tmp_path / "a").rename(tmp_path / "b") / "s.scatter.json")
    assert (loaded.digest(), loaded.warnings) == (session.digest(), [])


@pytest.mark.parametrize("name", ["valley.png", "mask.png"])
def test_a_changed_image_is_reported(project, name):
    opened(project).save()
    heightmap(project / name, seed=1)
    session = opened(project)
    assert f"{name} has changed" in "".join(session.warnings)
    assert session.digest() != session.saved_digest


def test_a_mask_edited_while_painting_is_used_once_its_preset_is_applied(project):
    session, ferns = opened(project), project / "presets" / "ferns.json"
    before = session.digest()
    write_image(project / "mask.png", np.array([[[255], [0], [0]]], np.uint8))
    session.paint(ferns, [(0, 0)], 5)
    assert (session.digest(), "mask.png has changed" in session.warnings[0]) == (before, True)
    assert session.apply_preset(ferns).lost["mask"] > 1000
    assert replayed(session, project).digest() == session.digest()


def written(folder, *events, **more):
    (folder / "hand.scatter.json").write_text(json.dumps({"events": events, **more}))
    return ss.Session.load(folder / "hand.scatter.json")


def test_deleting_a_line_by_hand_leaves_distant_events_alone(tmp_path):
    thin = {"tool": "erase", "path": [[0, 130]], "radius": 20, "strength": 0.5}
    pin = {"tool": "pin", "props": [{"category": "tree", "x": 1, "z": 2, "rotation": [-0.0, 0, 0, 1]}]}
    events = [{"tool": "paint", "preset": preset(), "path": [[0, 130]], "radius": 20}, thin, thin, pin]
    short, long = written(tmp_path, *events), written(tmp_path, thin | {"path": [[200, 0]]}, *events)
    assert short.digest() == long.digest() == replayed(long, tmp_path).digest() == run(long.as_python())
    assert short.count / short.report.placed == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize(
    ("event", "warning"),
    [
        ({"tool": "erase", "path": [[0, 0]], "radius": 1, "layer": "default"}, 'Did you mean "Default"'),
        ({"tool": "erase", "path": [[0, 0]], "radius": 1, "categories": "gras"}, 'Did you mean "grass"'),
        ({"tool": "pin", "props": [{"category": "tree", "x": 999, "z": 0}]}, "no ground"),
        ({"tool": "pin", "props": [{"category": "tree", "x": 0, "z": 0, "model": "tre-b"}]}, "no tre-b"),
        ({"tool": "fill", "preset": preset(0.01, category="cactus")}, "placeholder"),
    ],
)
def test_a_likely_slip_in_a_file_gets_a_warning(tmp_path, event, warning):
    session = written(tmp_path, {"tool": "paint", "preset": "meadow", "path": [[0, 130]], "radius": 5}, event)
    assert warning in "".join(session.warnings)
    assert run(session.as_python()) == session.digest()


def test_an_altitude_range_that_does_not_fit_is_reported_and_can_be_refitted(tmp_path):
    session = written(
        tmp_path, {"tool": "fill", "preset": preset(0.01, altMin="10%")}, altitudeRange=[2000, 3000]
    )
    refitted = ss.Session.load(session.path, refit=True)
    assert (session.count, "Refit" in session.warnings[0]) == (0, True)
    assert (refitted.count > 500, refitted.warnings) == (True, [])


def test_a_linked_catalog_is_saved_by_its_link(project, tmp_path):
    (project / "props").symlink_to((project / "props").rename(tmp_path / "shared"))
    opened(project).save()
    assert json.loads((project / "valley.scatter.json").read_text())["catalog"] == "props"


def test_a_missing_heightmap_can_be_relocated(project):
    digest = opened(project).digest()
    (project / "valley.png").rename(project / "renamed.png")
    with pytest.raises(MissingHeightmap, match=r"valley\.png is missing"):
        opened(project)
    assert opened(project, terrain=project / "renamed.png").digest() == digest


def test_a_saved_world_outlives_its_catalog(project):
    shutil.copy(project / "props" / "Pine_7.glb", project / "props" / "Cactus.glb")
    session = opened(project)
    session.paint(preset(category="cactus"), [(0, 0)], 9)
    session.save()
    shutil.rmtree(project / "props")
    reopened = opened(project)
    reopened.save()
    assert (reopened.digest(), len(reopened.warnings)) == (session.digest(), 2)
    assert reopened.catalog.prop(
        reopened.placements.prop[reopened.placements.category == "cactus"][0]
    ).placeholder
    assert json.loads(reopened.path.read_text())["catalog"] == "props"
    journal = Journal(reopened)
    reopened.erase([(0, 0)], 3)
    journal._held.release()
    assert Journal.orphans()[0].restore().digest() == reopened.digest() == run(reopened.as_python())


def test_a_preset_can_be_substituted(project):
    session = opened(project, presets={"ferns": preset(category="reed")})
    assert ("reed" in session.placements.category, "fern" in session.placements.category) == (True, False)
    with pytest.raises(ss.ScatterError, match='Did you mean "ferns"'):
        opened(project, presets={"fern": "meadow"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 2, "trees": []}', "format version 2.*Update"),
        ("{}", "events: is missing"),
        (
            '{"events": [\n{"tool": "fill", "preset": "beach"},\n{"tool": "erase", "radius": -1, "path": [[0, 0]]}]}',
            r"line 3: events\[1\].radius",
        ),
        ('{"events": [{"preset": "beach"}]}', 'has no "tool"'),
        ('{"events": [{"tool": "fill", "preset": "baech"}]}', r'events\[0\].preset: .*Did you mean "beach"'),
        (
            '{"events": [{"tool": "fill", "preset": {"densityPerM2": 999, "picks": [{"category": "grass"}]}}]}',
            r"events\[0\]: .*limit",
        ),
        (
            '{"events": [{"id": 4, "tool": "fill", "preset": "beach"}, {"id": 4, "tool": "fill", "preset": "beach"}]}',
            "id 4",
        ),
        ('{"catalog": "nowhere", "events": []}', "catalog: .*nowhere"),
        ('{"seed": 1.5, "events": []}', "seed"),
    ],
)
def test_a_bad_file_is_refused_untouched(tmp_path, text, message):
    (tmp_path / "bad.scatter.json").write_text(text)
    with pytest.raises(ss.ScatterError, match=r"bad\.scatter\.json.*" + message):
        ss.Session.load(tmp_path / "bad.scatter.json")
    assert (tmp_path / "bad.scatter.json").read_text() == text


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_a_damaged_file_raises_only_scatter_error(tmp_path, data):
    shutil.copytree(GOLDEN, tmp_path, dirs_exist_ok=True)
    text = (GOLDEN / "every-tool.scatter.json").read_bytes()
    if data.draw(st.booleans()):
        start = data.draw(st.integers(0, len(text)))
        text = (
            text[:start]
            + data.draw(st.binary(max_size=2))
            + text[start + data.draw(st.sampled_from([1, 9, 10**6])) :]
        )
    else:
        holder = content = json.loads(text)
        while True:
            key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
            if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 5))):
                break
            holder = holder[key]
        holder[key] = data.draw(
            st.sampled_from([None, -1, 0, 1e300, 10**30, float("nan"), "", "x\0", [], {}, [[]], True])
        )
        text = json.dumps(content).encode()
    (tmp_path / "damaged.scatter.json").write_bytes(text)
    try:
        assert np.isfinite(ss.Session.load(tmp_path / "damaged.scatter.json").placements.position).all()
    except ss.ScatterError as error:
        assert "damaged.scatter.json" in str(error)


def test_a_file_changed_by_someone_else_is_not_overwritten_unasked(project):
    mine, theirs = opened(project), opened(project)
    theirs.erase([(0, 0)], 30)
    theirs.save()
    with pytest.raises(FileChanged):
        mine.save()
    assert opened(project).digest() == theirs.digest()
    mine.save(overwrite=True)
    assert opened(project).digest() == mine.digest()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failed_save_leaves_the_old_file_whole_and_says_why(project, monkeypatch, code):
    def fail(descriptor):
        raise OSError(code, os.strerror(code))

    session = opened(project)
    session.erase([(0, 0)], 30)
    before = {path: path.read_bytes() for path in project.glob("*.*")}
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(ss.ScatterError, match=os.strerror(code)):
        session.save()
    assert {path: path.read_bytes() for path in project.glob("*.*")} == before
    assert session.modified


def test_users_text_stays_text_in_a_script():
    name = "x'\")\nraise SystemExit #\\"
    session = ss.Session(name)
    session.paint(WOODS | {"name": name, "description": name}, [(0, 0)], 9, layer=name)
    session.update_layer(name, density=0.5)
    assert run(session.as_python()) == session.digest()


KILLED = """
import os, signal, numpy as np, scatter_studio as ss
from scatter_studio.session import Journal
session = ss.Session("untitled", ss.Terrain(np.arange(81).reshape(9, 9) / 9, size=(80, 80)))
journal = Journal(session)
grass = {"densityPerM2": 1, "picks": [{"category": "grass"}]}
for x in range(4):
    session.paint(grass, [(9 * x, 0)], 6, layer=f"L{x}")
session.undo()
session.update_event(1, radius=12)
print(session.digest(), flush=True)
session.draft("paint", preset=grass, radius=9).extend((0, 20))
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_after_kill_9_everything_up_to_the_last_finished_stroke_comes_back(tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED], capture_output=True, text=True)
    with next(folders.user_data("recovery").glob("*/journal.jsonl")).open("a") as journal:
        journal.write('{"start": 3, "remo')
    (recovery,) = Journal.orphans()
    session = recovery.restore()
    assert (recovery.title, recovery.events, session.modified) == ("Untitled", 3, True)
    recovery.discard()
    assert replayed(session, tmp_path).digest() == killed.stdout.strip()
    assert Journal.orphans() == []


def test_a_living_or_saved_session_is_no_orphan(tmp_path):
    session = demo_session()
    journal = Journal(session)
    session.erase([(0, 0)], 9)
    assert (len(list(folders.user_data("recovery").iterdir())), Journal.orphans()) == (1, [])
    session.save(tmp_path / "s.scatter.json")
    assert not list(folders.user_data("recovery").iterdir())
    journal.close()


def test_a_journal_that_cannot_be_written_says_so_and_catches_up():
    session = ss.Session(terrain=land())
    journal = Journal(session)
    folders.user_data("recovery").write_text("in the way")
    session.fill(WOODS)
    assert "not being recorded" in journal.problem
    folders.user_data("recovery").unlink()
    session.erase([(0, 0)], 9)
    journal._held.release()
    assert (journal.problem, Journal.orphans()[0].restore().digest()) == ("", session.digest())
