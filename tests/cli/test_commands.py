import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer

import scatter_studio as ss
from scatter_studio.cli import pictures
from scatter_studio.cli.commands import app
from scatter_studio.exporters import FORMATS
from scatter_studio.images import read_image
from tests.exporters.worlds import Glb

DOCS = Path(__file__).parents[2] / "docs"
VALLEY = "valley.scatter.json"
DRAWING = {"PySide6", "vispy", "OpenGL"}


def process(*arguments, folder=None, python=(), **environment):
    """The real program, with no display."""
    env = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and "QT_QPA" not in key}
    command = [sys.executable, *python, "-m", "scatter_studio", *arguments]
    return subprocess.run(command, cwd=folder, env=env | environment, capture_output=True, text=True)


def imports(*arguments, folder=None):
    done = process(*arguments, folder=folder, python=("-X", "importtime"))
    assert done.returncode == 0, done.stderr[-1000:]
    return set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))


def test_help_imports_nothing_heavy():
    found = imports("replay", "--help")
    assert "typer" in found
    assert not found & {"numba", "numpy", "pydantic", *DRAWING}


@pytest.mark.parametrize("command", [("replay", "-o", "a.usda", "--with-terrain"), ("map", "-o", "a.png")])
def test_batch_work_imports_neither_qt_nor_opengl(valley, tmp_path, command):
    found = imports(*command, VALLEY, folder=tmp_path)
    assert "numba" in found
    assert not found & DRAWING


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("repaly x.json", 'Did you mean "replay"?'),
        ("gone.scatter.json", "gone.scatter.json: there is no such session"),
        ("replay gone.json", "gone.json: cannot be read"),
        ("schema presets", 'Did you mean "preset"?'),
        ("export valley.scatter.json -o a.glb", "replay SESSION -o OUT"),
        ("valley.scatter.json -o a.glb", 'put the command "replay" before it'),
        ("replay land.png", "is not a session"),
        ("replay valley", 'Did you mean "valley.scatter.json"?'),
        ("map . -o a.png", "is a folder"),
        ("check land.png", "--terrain"),
        ("check oak.fbx", "converts FBX"),
        ("check .", "*.json"),
        ("check meadow --session land.png", "is not a session"),
        ("map valley.scatter.json -o a.txt", "End it in .png"),
        ("map valley.scatter.json -o land.png", "made from"),
        ("render valley.scatter.json", "--output"),
        ("render valley.scatter.json -o a.png --eye 1,2", "X,Y,Z"),
        ("render valley.scatter.json -o a.png --eye 1,nan,2", "X,Y,Z"),
        ("render valley.scatter.json -o a.png --eye 1,2,3 --target 1,2,3", "same point"),
        ("render valley.scatter.json -o a.png --size 0x5", "from 1 to"),
        ("render valley.scatter.json -o a.png --frames 0", "--frames"),
        ("render valley.scatter.json -o a.png --quality hihg", 'Did you mean "high"?'),
    ],
)
def test_bad_input_gets_a_short_message_and_status_2(cli, valley, arguments, message):
    run = cli(*arguments.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_name_cannot_steer_the_terminal(cli):
    assert "\\x1b[2J[red].json" in cli("replay", "\x1b[2J[red].json").err


def test_without_qt_the_editor_says_how_to_get_it(tmp_path):
    (tmp_path / "PySide6.py").write_text("raise ModuleNotFoundError(\"No module named 'PySide6'\")")
    done = process(PYTHONPATH=str(tmp_path))
    assert done.returncode == 2
    assert "scripts/studio" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_editor_says_so(valley, tmp_path):
    done = process(VALLEY, folder=tmp_path)
    assert done.returncode == 2
    assert "needs a display" in done.stderr


def test_the_map_has_the_terrains_shape_and_a_legend_beside_it(cli, valley):
    assert cli("map", VALLEY, "-o", "map.png", "--size", 900).status == 0
    rows, columns, _ = read_image(Path("map.png")).shape
    assert rows == 600
    assert 1000 < columns < 1300


def test_render_takes_negative_coordinates_and_reports_its_frames(valley, tmp_path):
    view = (
        "--eye",
        "-5,20,-4",
        "--target=-30,5,-20",
        "--size",
        "160x90",
        "--frames",
        "3",
        "--quality",
        "low",
    )
    done = process("render", VALLEY, "-o", "view.png", *view, "--json", folder=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    figures = json.loads(done.stdout)
    assert all(figures[key] > 0 for key in ("drawn", "drawCalls", "triangles", "frameMs"))
    assert figures["cullMs"] >= 0
    pixels = read_image(tmp_path / "view.png")
    assert pixels.shape == (90, 160, 3)
    assert np.std(pixels) > 10


def test_demo_writes_a_session_its_glb_and_a_picture_without_a_display(tmp_path):
    done = process("demo", "out", folder=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    session = ss.Session.load(tmp_path / "out/demo.scatter.json")
    assert session.digest() == session.saved_digest
    assert (
        sum(len(arrays["SCALE"]) for _, arrays in Glb(tmp_path / "out/demo.glb").instanced()) == session.count
    )
    assert read_image(tmp_path / "out/demo.png").shape == (720, 1280, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="it hides Mesa from the EGL loader")
def test_without_opengl_demo_draws_the_map_and_render_says_why_not(tmp_path):
    no_driver = {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    done = process("demo", ".", folder=tmp_path, **no_driver)
    assert done.returncode == 0
    assert "the picture is the map" in done.stderr
    assert read_image(tmp_path / "demo.png").shape[0] == 1200
    done = process("render", "demo.scatter.json", "-o", "view.png", folder=tmp_path, **no_driver)
    assert done.returncode == 2
    assert "OpenGL" in done.stderr
    assert "Traceback" not in done.stderr


def test_demo_sets_aside_a_world_that_someone_has_painted_in_its_place(cli, valley, monkeypatch):
    monkeypatch.setattr(pictures, "_demo_picture", lambda session: np.zeros((2, 2, 3), np.uint8))
    Path(VALLEY).rename("demo.scatter.json")
    assert "demo-2.scatter.json" in cli("demo", ".").err
    assert cli("demo", ".").err == ""
    [kept] = Path().glob("demo-*")
    assert ss.Session.load(kept).digest() == valley.digest()


def test_the_manual_names_every_option_and_format():
    commands = typer.main.get_group(app).commands.values()
    options = {name for command in commands for each in command.params for name in each.opts if "-" in name}
    assert options <= set(re.findall(r"-[-\w]+", (DOCS / "command-line.md").read_text()))
    assert set(FORMATS) <= set(re.findall(r"`([-\w]+)`", (DOCS / "exporting.md").read_text()))
