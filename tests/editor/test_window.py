"""Each tool in the real window, by mouse and keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QInputDevice, QPointingDevice, QTabletEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from scatter_studio import Session
from scatter_studio.editor.commands import COMMANDS
from scatter_studio.editor.tools.paint import PaintTool
from scatter_studio.editor.tools.select import SelectTool
from scatter_studio.editor.tools.toolbox import TOOLS
from tests.editor.driver import ALT, LEFT, MIDDLE, PLAIN, RIGHT, SHIFT, pause, wait_until

SQUARE = [(-40, -40), (40, -40), (40, 40), (-40, 40)]


def test_paint_erase_undo_save_and_reopen(editor, tmp_path):
    editor.drag((-40, 0), (0, 5), (40, 0))
    painted, count = editor.session.digest(), editor.session.count
    assert count > 30
    assert editor.window.hud.account.text().startswith(f"placed {count} of ")
    assert editor.window.isWindowModified()

    editor.drag((0, -20), (0, 20), held=SHIFT)
    erased = editor.session.digest()
    assert 0 < editor.session.count < count
    editor.keys("Ctrl+Z")
    assert editor.session.digest() == painted
    editor.keys("Ctrl+Shift+Z")
    assert editor.session.digest() == erased

    editor.keys("Ctrl+S")
    editor.pick_file(tmp_path / "valley")
    path = tmp_path / "valley.scatter.json"
    assert not editor.window.isWindowModified()
    editor.keys("Ctrl+N")
    assert editor.session.count == 0
    editor.keys("Ctrl+O")
    editor.pick_file(path)
    assert editor.session.digest() == Session.load(path).digest() == erased
    assert editor.window.windowTitle().startswith("valley")


def test_six_window_sizes_give_one_digest(editor):
    digests, sizes = set(), set()
    for size in (900, 600), (1024, 768), (1280, 720), (1366, 768), (1111, 901), (1600, 640):
        editor.window.resize(*size)
        pause(0.02)
        sizes.add(editor.viewport.size().toTuple())
        editor.exact_drag([(-30, -10), (-10, 5), (12, 8), (30, -12)])
        assert editor.session.count > 20
        digests.add(editor.session.digest())
        editor.keys("Ctrl+Z")
    assert (len(sizes), len(digests)) == (6, 1)


def test_props_show_during_the_drag_and_escape_takes_them_back(editor):
    editor.press((-20, 0))
    editor.hover((20, 0))
    wait_until(lambda: editor.viewport.stats.drawn > 10)
    editor.keys("Esc")
    editor.hover((30, 0))
    editor.release((30, 0))
    wait_until(lambda: editor.viewport.stats.drawn == 0)
    assert not editor.session.events


def test_each_tool_by_mouse_and_keyboard(editor):
    editor.keys("3")
    editor.click(*SQUARE[:3])
    editor.double_click(SQUARE[3])
    filled = editor.session.count
    editor.keys("2")
    editor.choose(editor.option("Only"), "rock")
    editor.drag((-30, -30), (30, -30))
    assert 0 < editor.session.count < filled
    editor.keys("4")
    editor.click((-50, 55), (50, 55))
    editor.keys("Return", "5")
    editor.click((-70, -20))
    editor.keys("6")
    editor.click((-60, 0), (0, 8), (55, 0))
    editor.keys("Return")
    editor.type_into(editor.option("Width"), "14")
    editor.keys("7")
    editor.choose(editor.option("Category"), "birch")
    editor.click((0, 8))

    events = editor.session.events
    assert [event.tool for event in events] == ["fill", "erase", "along", "grow", "keepOut", "pin"]
    assert np.array(events[0].polygon) == pytest.approx(np.array(SQUARE), abs=0.6)
    assert (events[1].categories, events[4].width, events[5].props[0].category) == (("rock",), 14, "birch")
    assert all(editor.session.report_of(event.id).placed for event in events[2:4])


def test_select_move_turn_scale_swap_and_delete(editor):
    editor.keys("7")
    editor.click((0, 0), (40, 40))
    editor.keys("8")
    editor.drag((-15, -15), (15, 15))
    tool = editor.window.toolbox[SelectTool]
    assert len(tool.selection) == 1
    editor.drag((1, 1), (-19, 11))
    editor.keys("]", ",", "PgUp")
    editor.choose(editor.option("Model"), "boulder")
    moved = editor.session.find(tool.selection.id)
    x, y, z = moved.position[0]
    assert (x, z) == pytest.approx((-20, 10), abs=1)
    assert y - editor.session.terrain.height(x, z) == pytest.approx(0.1, abs=0.04)
    assert (moved.scale[0], moved.rotation[0, 1]) == pytest.approx((1.1, np.sin(np.radians(7.5))), abs=1e-3)
    assert moved.prop[0].startswith("boulder")
    editor.keys("Del")
    assert editor.session.count == 1


def test_rerolling_a_stroke_and_the_world(editor):
    editor.click((0, 0))
    digests = [editor.session.digest()]
    for chord in "R", "Ctrl+Shift+R":
        editor.keys(chord)
        digests.append(editor.session.digest())
    editor.keys("Ctrl+Z", "Ctrl+Z")
    assert len(set(digests)) == 3
    assert editor.session.digest() == digests[0]


def test_a_pens_pressure_reaches_the_session(editor):
    pen = QPointingDevice(
        "pen",
        7,
        QInputDevice.DeviceType.Stylus,
        QPointingDevice.PointerType.Pen,
        QInputDevice.Capability.Pressure,
        1,
        1,
    )
    steps = (
        (QEvent.Type.TabletPress, -20, 0.2),
        (QEvent.Type.TabletMove, 20, 0.9),
        (QEvent.Type.TabletRelease, 20, 0),
    )
    for kind, x, pressure in steps:
        at, buttons = editor.pixel((x, 0)), LEFT if pressure else Qt.MouseButton.NoButton
        QApplication.sendEvent(
            editor.viewport, QTabletEvent(kind, pen, at, at, pressure, 0, 0, 0, 0, 0, PLAIN, LEFT, buttons)
        )
    assert list(editor.session.events[0].path) == [(-20, 0, 0.2), (20, 0, 0.9)]


@pytest.mark.parametrize(
    ("button", "held", "turns"),
    [(RIGHT, PLAIN, True), (LEFT, ALT, True), (MIDDLE, PLAIN, False), (RIGHT, SHIFT, False)],
)
def test_orbit_and_pan_keep_hold_of_the_ground(editor, button, held, turns):
    start, forward = editor.pixel((20, 10)).toPoint(), editor.viewport.navigator.camera.axes[2]
    end = start + QPoint(60, 25)
    editor.drag(start, end, button=button, held=held)
    assert (editor.pixel((20, 10)).toPoint() - (start if turns else end)).manhattanLength() <= 2
    assert np.allclose(editor.viewport.navigator.camera.axes[2], forward) != turns
    assert not editor.session.events


def test_the_wheel_zooms_to_the_cursor(editor):
    at, height = editor.pixel((30, -20)), editor.viewport.navigator.camera.eye[1]
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(editor.viewport, wheel)
    assert editor.viewport.navigator.camera.eye[1] < 0.6 * height
    assert (editor.pixel((30, -20)) - at).manhattanLength() < 0.1


def test_held_keys_fly_until_they_are_let_go(editor):
    camera = editor.viewport.navigator.camera
    QTest.keyPress(editor.window.windowHandle(), Qt.Key.Key_D)
    wait_until(lambda: camera.eye[0] > 5)
    QTest.keyRelease(editor.window.windowHandle(), Qt.Key.Key_D)
    stopped = camera.eye.copy()
    pause(0.05)
    assert (camera.eye == stopped).all()
    assert stopped[1:] == pytest.approx((170, 90))


def test_typing_in_a_field_sets_off_no_shortcut(editor):
    editor.keys("]")
    assert editor.option("Radius").value() == pytest.approx(19.2)
    editor.option("Radius").box.setFocus()
    pause(0.01)
    editor.keys("2", "5", ",", "5", "Return")
    assert editor.window.bench.radius.value == 25.5
    seed, eye = editor.panel("World").seed, editor.viewport.navigator.camera.eye.copy()
    seed.setFocus()
    seed.clear()
    editor.hover((0, 0))
    editor.keys(*"WARV3", "Backspace", "Return")
    assert editor.session.seed == "warv"
    assert isinstance(editor.window.toolbox.tool, PaintTool)
    assert (editor.viewport.navigator.camera.eye == eye).all()
    assert not editor.window.suitability.shown


def test_escape_gives_up_what_was_typed(editor):
    editor.option("Radius").box.setFocus()
    pause(0.01)
    editor.keys("9", "9", "Esc", "2")
    assert (editor.window.bench.radius.value, editor.window.toolbox.tool.name) == (16, "erase")


def test_no_two_commands_share_a_key_and_none_takes_a_flight_key():
    keys = [key for command in COMMANDS.values() for key in command.keys]
    assert len(keys) == len(set(keys))
    assert not {key.removeprefix("Shift+") for key in keys} & {
        *"WASDQE",
        "Space",
        "Up",
        "Down",
        "Left",
        "Right",
    }


def test_tooltips_and_the_sheet_show_every_shortcut(editor):
    editor.keys("F1")
    sheet = {label.text() for label in editor.dialog().findChildren(QLabel)}
    for command in COMMANDS.values():
        if command.keys:
            assert {command.title, command.key_names[0]} <= sheet
            assert f"({command.key_names[0]})" in editor.window.menus.actions[command.id].toolTip()


def test_everything_fits_a_small_laptop(editor):
    window = editor.window
    window.resize(1366, 700)
    window.docks.reset()
    for kind in TOOLS:
        window.toolbox.use(kind)
        pause(0.01)
        assert window.options.holder.sizeHint().width() <= 1366
        assert window.status.hint.fontMetrics().horizontalAdvance(window.status.hint.text()) < 900
    for title in window.docks.all:
        editor.panel(title)
    assert window.size().toTuple() == (1366, 700)
    assert editor.viewport.width() > 950


def test_the_status_bar_describes_the_ground(editor):
    editor.hover((72, 0))
    text = editor.window.status.ground.text()
    assert f"height {editor.session.terrain.height(*editor.window.toolbox.tool.pointer.at):.1f} m" in text
    assert "slope 44°" in text
    assert text.endswith("scree")


def test_suitability_shows_where_the_preset_takes_and_what_blocks_it(editor):
    editor.keys("V")
    image = editor.viewport.renderer.overlay.ground_image
    (red, green, *_), (bank_red, bank_green, *_) = image[256, 256], image[256, 440]
    assert green > red
    assert bank_red > bank_green
    shown = [label.text() for label in editor.window.hud.legend.findChildren(QLabel) if label.isVisible()]
    assert {"Grove", "takes here", "slope"} <= set(shown)
    assert "water" not in shown
    editor.keys("V")
    assert editor.viewport.renderer.overlay.ground_image is None


def test_the_time_of_day_changes_the_picture_and_not_the_world(editor):
    editor.click((0, 0))
    digest, controls = editor.session.digest(), editor.window.view_controls
    editor.rest()
    before = editor.viewport.surface.grabFramebuffer()
    editor.slide(controls.hour, 0.1)
    editor.rest()
    assert editor.viewport.surface.grabFramebuffer() != before
    editor.choose(controls.quality, "Medium")
    wait_until(lambda: editor.viewport.stats.quality == "medium")
    assert editor.session.digest() == digest


def test_an_idle_editor_draws_nothing(editor):
    editor.drag((-20, 0), (20, 0))
    editor.rest()
    pause(0.5)
    frames = editor.viewport.frames
    pause(0.9)
    assert editor.viewport.frames == frames > 0


def test_the_viewport_is_opaque(editor):
    editor.rest()
    middle = editor.viewport.rect().center()
    composed = editor.window.grab().toImage().pixelColor(editor.viewport.mapTo(editor.window, middle))
    assert composed == editor.viewport.surface.grabFramebuffer().pixelColor(middle)


def test_undo_takes_back_the_points_of_an_outline_before_any_edit(editor):
    editor.keys("3")
    editor.click((-40, -40))
    editor.keys("Ctrl+Z")
    assert not editor.window.toolbox.tool.points
    editor.keys("1")
    editor.click((0, 0))
    editor.keys("3")
    editor.click((-40, -40), (40, -40))
    editor.keys("Ctrl+Z")
    assert (len(editor.window.toolbox.tool.points), len(editor.session.events)) == (1, 1)
    editor.keys("Ctrl+Z", "Ctrl+Z")
    assert not editor.session.events
