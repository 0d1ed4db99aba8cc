"""Starting and closing the editor, on good screens and on none."""

import json
import sys

import pytest

linux = pytest.mark.skipif(sys.platform != "linux", reason="X11 and Mesa")

RUN = """
    from scatter_studio import ScatterError, editor
    try:
        editor.run(None)
    except ScatterError as error:
        print(error)
"""


@linux
def test_no_display_is_an_error_and_not_an_abort(run_editor):
    done = run_editor(RUN, bare=True, DISPLAY=None, WAYLAND_DISPLAY=None, QT_QPA_PLATFORM="xcb")
    assert done.returncode == 0
    assert done.stdout.startswith("The editor needs a display")


@linux
def test_no_opengl_is_an_error_that_says_what_is_needed(run_editor):
    done = run_editor(RUN, bare=True, QT_QPA_PLATFORM="xcb", QT_XCB_GL_INTEGRATION="none")
    assert done.returncode == 0
    assert done.stdout.startswith("The editor needs OpenGL")


def test_the_window_opens_and_the_camera_moves_before_any_kernel_has_compiled(run_editor):
    script = """
        import gc, numba
        driver = Driver.blank()
        eye = driver.viewport.navigator.camera.eye
        wait_until(lambda: driver.viewport.frames)
        frames = driver.viewport.frames
        driver.drag(QPoint(200, 200), QPoint(300, 240), button=RIGHT)
        driver.drag(QPoint(200, 200), QPoint(300, 240))
        wait_until(lambda: driver.viewport.frames > frames)
        kernels = [kernel for kernel in gc.get_objects() if type(kernel) is numba.core.registry.CPUDispatcher]
        compiled = [kernel.__name__ for kernel in kernels if kernel.signatures]
        print((driver.viewport.navigator.camera.eye != eye).any(), bool(kernels), compiled)
    """
    assert run_editor(script).stdout.strip() == "True True []"


def test_it_opens_on_the_painted_demo_and_quits_cleanly(run_editor):
    script = """
        def quit_when_painted():
            for window in QApplication.topLevelWidgets():
                if isinstance(window, MainWindow) and window.viewport.stats.drawn and not window.document.worker.busy:
                    print(window.document.state.count, window.isWindowModified())
                    timer.stop()
                    window.close()
        timer = QTimer()
        timer.timeout.connect(quit_when_painted)
        timer.start(50)
        from scatter_studio import editor
        raise SystemExit(editor.run(None))
    """
    done = run_editor(script)
    count, modified = done.stdout.split()
    assert (done.returncode, modified) == (0, "False")
    assert int(count) > 1000
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("scale", [1.5, 2])
def test_high_dpi_screens_are_sharp_and_picked_where_the_ring_is_drawn(run_editor, scale):
    script = """
        driver = Driver.on_plain((800, 480))
        driver.keys("2")
        driver.window.bench.radius.value, driver.window.bench.hardness.value = 6, 1
        def picture():
            driver.rest()
            image = driver.viewport.surface.grabFramebuffer()
            return np.array(image.constBits(), int).reshape(image.height(), image.width(), 4)
        driver.hover(QPoint(-20, 300))
        before = picture()
        driver.hover((-25, 30))
        rows, columns = np.nonzero(np.abs(picture() - before).sum(axis=2) > 40)
        driver.keys("7")
        driver.click((-25, 30))
        centre = [float(columns.min() + columns.max()) / 2, float(rows.min() + rows.max()) / 2]
        placed = driver.session.placements.position[0, ::2].tolist()
        print([before.shape[1] / driver.viewport.width(), centre, [*driver.pixel((-25, 30)).toTuple()], placed])
    """
    ratio, ring, cursor, placed = json.loads(run_editor(script, QT_SCALE_FACTOR=str(scale)).stdout)
    assert ratio == pytest.approx(scale, abs=0.01)
    assert ring == pytest.approx([scale * part for part in cursor], abs=3)
    assert placed == pytest.approx([-25, 30], abs=0.7)
