import os
import subprocess
import sys

import numpy as np
import pytest

from scatter_studio import ScatterError
from scatter_studio.render.offscreen import render_session

SIZE = 160, 100
SCRIPT = """
import numpy as np, scatter_studio as ss
from scatter_studio.render.offscreen import render_session
session = ss.Session(terrain=ss.Terrain(np.zeros((3, 3)), size=(99, 99)))
session.place("pine", (0, 0))
try:
    print(render_session(session, (0, 5, 20), (0, 5, 0), (32, 32), quality="low")[1][0].per_lod)
except ss.ScatterError as error:
    print(error)
"""


def test_the_same_world_gives_the_same_picture(plain, woods):
    plain.paint(woods, [(0, 0)], radius=40)
    first, _ = render_session(plain, size=SIZE)
    second, stats = render_session(plain, size=SIZE, quality="auto", frames=3)
    assert first.shape == (100, 160, 3)
    assert np.array_equal(first, second)
    assert len(stats) == 3


def test_the_default_view_finds_a_small_patch_in_a_large_world(plain, woods):
    plain.paint(woods, [(400, -380)], radius=25)
    assert sum(render_session(plain, size=SIZE)[1][0].per_lod[:3]) > 10


def test_frames_turn_the_view_through_a_circle(plain):
    plain.place("pine", (0, -60))
    _, stats = render_session(plain, (0, 5, 0), (0, 5, -1), SIZE, frames=4, quality="low")
    assert [frame.drawn for frame in stats] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    "arguments", [{"size": (0, 10)}, {"size": (10**5, 10)}, {"frames": 0}, {"eye": (1, 2)}]
)
def test_bad_arguments_are_refused(plain, arguments):
    with pytest.raises(ScatterError):
        render_session(plain, **{"size": SIZE, **arguments})


@pytest.mark.skipif(sys.platform != "linux", reason="these switches are Mesa's")
@pytest.mark.parametrize(
    ("switches", "said"),
    [
        ({"MESA_GL_VERSION_OVERRIDE": "2.1"}, "(0, 1, 0, 0)"),
        (
            {"MESA_GL_VERSION_OVERRIDE": "2.1", "MESA_EXTENSION_OVERRIDE": "-GL_ARB_instanced_arrays"},
            "without GL_ARB",
        ),
        ({"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}, "needs desktop OpenGL"),
    ],
)
def test_without_a_display_it_draws_or_says_what_is_needed(switches, said):
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    environment |= {"LIBGL_ALWAYS_SOFTWARE": "1", **switches}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)
    assert said in done.stdout, done.stderr


@pytest.mark.skipif(sys.platform == "linux" and "DISPLAY" not in os.environ, reason="Qt needs a display")
def test_the_context_of_macos_and_windows_comes_back_after_other_drawing():
    script = """import types
from PySide6.QtGui import QOpenGLContext
from scatter_studio import Session
from scatter_studio.render import offscreen
offscreen.sys = types.SimpleNamespace(platform="darwin")
first = offscreen.render_session(Session(), size=(48, 32))[0]
QOpenGLContext.currentContext().doneCurrent()
print(first.std() > 10, (offscreen.render_session(Session(), size=(48, 32))[0] == first).all())"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "True True\n"), done.stderr
