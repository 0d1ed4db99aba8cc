"""A real window on a small world, and the same tools without one."""

import os
import subprocess
import sys
import textwrap

import pytest

from scatter_studio.editor.app import application
from tests.editor.driver import Driver, Workshop


@pytest.fixture(scope="session", autouse=True)
def themed(request):
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        pytest.skip("the editor's tests need a display: run scripts/test")
    request.getfixturevalue("qapp")
    return application()


@pytest.fixture
def shop():
    shop = Workshop()
    yield shop
    shop.close()


@pytest.fixture
def editor(qtbot):
    driver = Driver.on_plain()
    yield driver
    driver.close()


@pytest.fixture
def run_editor(pytestconfig):
    """Run some lines in a fresh process, which has a `Driver` and a themed application unless `bare`."""

    def run(script, bare=False, **environment):
        start = "from tests.editor.driver import *\nfrom scatter_studio.editor.app import *\napp = application()\n"
        code = f"import os\n{'' if bare else start}{textwrap.dedent(script)}"
        return subprocess.run(
            [sys.executable, "-c", code],
            env={name: value for name, value in (os.environ | environment).items() if value is not None},
            cwd=pytestconfig.rootpath,
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run
