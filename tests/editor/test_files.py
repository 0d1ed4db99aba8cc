"""Terrains, saving, recovery, exports and errors, in the real window."""

import json
import os
import shutil
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from scatter_studio import Session, Terrain, folders
from scatter_studio.images import write_image
from scatter_studio.session import Journal
from tests.editor.driver import Driver, wait_until


def heightmap(path, step=0):
    """65 x 33 samples that rise to the east, with a step in the middle."""
    pixels = np.tile(np.arange(65) * 100 + step * (np.arange(65) > 40), (33, 1))
    write_image(path, pixels.astype(np.uint16)[..., None])
    return path


def saved(editor, path):
    editor.click((0, 0))
    editor.keys("Ctrl+S")
    editor.pick_file(path)
    return path


def test_the_import_dialog_previews_and_then_regrows_the_strokes(editor, tmp_path):
    editor.click((0, 0))
    editor.drop(heightmap(tmp_path / "ramp.png"))
    dialog = editor.dialog()
    dialog.worker.finish()
    assert "65 × 33 samples" in dialog.figures.text()
    assert dialog.picture.pixmap().width() == 2 * dialog.picture.pixmap().height()
    dialog.wide.box.setValue(200)
    dialog.high.box.setValue(100)
    editor.push(dialog.wet)
    dialog.water.box.setValue(2)
    editor.answer("Import")
    terrain = editor.session.terrain
    assert (terrain.size, terrain.source.height_range, terrain.water_level) == ((200, 100), (0, 100), 2)
    assert len(editor.session.events) == 1
    assert "kept" in editor.notice


@pytest.mark.parametrize("declined", [False, True])
def test_heights_typed_far_from_the_old_ones_refit_the_presets_unless_declined(editor, tmp_path, declined):
    editor.click((0, 0))
    before = editor.session.altitude_range
    editor.drop(heightmap(tmp_path / "ramp.png"))
    dialog = editor.dialog()
    dialog.worker.finish()
    dialog.high.box.setValue(3300)
    dialog.worker.finish()
    if declined:
        editor.push(dialog.refit)
    dialog.low.box.setValue(1900)
    editor.answer("Import")
    assert editor.session.altitude_range == (before if declined else editor.session.terrain.altitude_range)


def test_a_width_typed_before_there_is_a_preview_keeps_the_maps_shape(editor, tmp_path):
    write_image(tmp_path / "tile.png", np.tile(np.uint8([128, 40, 0]), (9, 17, 1)))
    editor.drop(tmp_path / "tile.png")
    dialog = editor.dialog()
    dialog.worker.finish()
    dialog.wide.box.setValue(300)
    editor.choose(dialog.encoding, "Terrarium")
    editor.answer("Import")
    assert editor.session.terrain.size == (300, 150)


def test_a_colour_picture_asks_for_its_encoding(editor, tmp_path):
    write_image(tmp_path / "tile.png", np.tile(np.uint8([128, 40, 0]), (9, 9, 1)))
    editor.drop(tmp_path / "tile.png")
    dialog = editor.dialog()
    dialog.worker.finish()
    assert "terrarium" in dialog.problem.text()
    assert not dialog.use.isEnabled()
    editor.choose(dialog.encoding, "Terrarium")
    editor.answer("Import")
    assert editor.session.terrain.height_range == (40, 40)


def test_a_raw_file_that_is_not_square_takes_its_size(editor, tmp_path):
    np.arange(12 * 7, dtype="<u2").tofile(tmp_path / "field.r16")
    editor.drop(tmp_path / "field.r16")
    dialog = editor.dialog()
    for field, samples in zip(dialog.samples, (12, 7), strict=True):
        field.box.setValue(samples)
    editor.answer("Import")
    assert editor.session.terrain.heights.shape == (7, 12)


def test_a_terrain_from_a_seed_is_the_one_python_makes(editor):
    editor.keys("Ctrl+G")
    dialog = editor.dialog()
    editor.choose(dialog.kind, "Hills")
    dialog.seed.setText("misty valley")
    editor.answer("Generate")
    assert (editor.session.terrain.heights == Terrain.generate("hills", "misty valley").heights).all()


def test_the_forest_follows_a_heightmap_that_changes_on_disk(editor, tmp_path):
    path = heightmap(tmp_path / "ramp.png")
    editor.document.edit("", lambda session: session.set_terrain(Terrain.load(path, (200, 100), (0, 100))))
    editor.document.edit("", lambda session: session.fill("grove"))
    count = editor.session.count
    heightmap(path, step=30_000)
    notice = wait_until(lambda: editor.notice, 20)
    assert notice.startswith("The heightmap changed on disk")
    assert "slope" in notice
    assert editor.session.count < count


def test_a_session_opened_over_a_changed_heightmap_says_so_once(editor, tmp_path):
    Session(terrain=Terrain.load(heightmap(tmp_path / "ramp.png"), (200, 100), (0, 100))).save(
        tmp_path / "a.json"
    )
    heightmap(tmp_path / "ramp.png", step=50)
    editor.drop(tmp_path / "a.json")
    assert "ramp.png has changed" in editor.notice
    editor.keys("Esc")
    editor.click((0, 0))
    assert not editor.notice


def test_a_missing_heightmap_can_be_located(editor, tmp_path):
    session = Session(terrain=Terrain.load(heightmap(tmp_path / "ramp.png"), (200, 100), (0, 100)))
    session.fill("grove")
    session.save(tmp_path / "moved.scatter.json")
    (tmp_path / "ramp.png").rename(tmp_path / "found.png")
    editor.drop(tmp_path / "moved.scatter.json")
    assert "ramp.png" in editor.answer("Locate it…")
    editor.pick_file(tmp_path / "found.png")
    assert editor.session.digest() == session.digest()
    assert editor.window.isWindowModified()


def test_a_bad_session_is_explained_and_the_open_one_stays(editor, tmp_path):
    (tmp_path / "bad.scatter.json").write_text('{"events": [{"tool": "paynt"}]}')
    before = editor.session
    editor.drop(tmp_path / "bad.scatter.json")
    assert 'Did you mean "paint"' in editor.answer("OK")
    assert editor.session is before


def test_unsaved_work_is_asked_about_before_new_and_quit(editor, tmp_path):
    editor.click((0, 0))
    digest = editor.session.digest()
    editor.keys("Ctrl+N")
    editor.answer("Cancel")
    editor.window.close()
    editor.answer("Save")
    editor.answer("Cancel")
    assert editor.window.isVisible()
    editor.keys("Ctrl+N")
    editor.answer("Save")
    editor.pick_file(tmp_path / "kept.scatter.json")
    assert not editor.session.events
    assert Session.load(tmp_path / "kept.scatter.json").digest() == digest
    assert editor.window.preferences.recent == [tmp_path / "kept.scatter.json"]


def test_a_file_changed_by_someone_else_is_not_overwritten_unasked(editor, tmp_path):
    path = saved(editor, tmp_path / "shared.scatter.json")
    path.write_text('{"events": []}')
    editor.click((30, 0))
    editor.keys("Ctrl+S")
    assert "changed by another program" in editor.answer("Cancel")
    assert path.read_text() == '{"events": []}'
    editor.keys("Ctrl+S")
    editor.answer("Overwrite it")
    assert len(json.loads(path.read_text())["events"]) == 2


def test_a_full_disk_is_explained_and_the_work_stays_unsaved(editor, tmp_path, monkeypatch):
    path = saved(editor, tmp_path / "full.scatter.json")
    before = path.read_bytes()
    editor.click((30, 0))

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    editor.keys("Ctrl+S")
    assert "No space left" in editor.answer("Cancel")
    assert (path.read_bytes(), editor.window.isWindowModified()) == (before, True)


def test_long_work_shows_progress_and_cancel_restores_the_world(editor):
    editor.click((0, 0), (30, 0))
    digest, go_on = editor.session.digest(), threading.Event()

    def slow(session):
        session.progress(0.25)
        go_on.wait(30)
        session.set_seed("never")

    editor.document.edit("Regrowing", slow)
    status = editor.window.status
    wait_until(status.progress.isVisible, 10)
    assert (status.task.text(), status.bar.value()) == ("Regrowing…", 250)
    frames = editor.viewport.frames
    editor.window.run("top")
    wait_until(lambda: editor.viewport.frames > frames, 10)
    status.cancel.click()
    go_on.set()
    assert editor.notice.startswith("Cancelled")
    assert (editor.session.digest(), status.progress.isVisible()) == (digest, False)


def test_a_stroke_made_during_long_work_is_not_lost(editor):
    go_on = threading.Event()
    editor.document.read(lambda session: go_on.wait(30))
    editor.press((-20, 0))
    editor.hover((20, 0))
    editor.release((20, 0))
    go_on.set()
    assert len(editor.session.events[0].path) == 2


def test_an_unexpected_error_shows_a_dialog_and_keeps_the_work(editor, monkeypatch, capsys):
    editor.click((0, 0))
    digest = editor.session.digest()
    monkeypatch.setattr(sys, "excepthook", editor.window.crashes.report)
    monkeypatch.setattr(Session, "set_seed", lambda session, seed: 1 / 0)
    editor.window.menus.actions["reroll"].trigger()
    wait_until(QApplication.activeModalWidget, 10)
    assert "ZeroDivisionError" in editor.answer("Carry on")
    assert "Traceback" in capsys.readouterr().err
    assert editor.session.digest() == digest
    editor.click((30, 0))
    assert len(editor.session.events) == 2


def test_the_export_dialog_writes_the_chosen_layers(editor, tmp_path):
    editor.document.edit("", lambda session: session.paint("grove", [(40, 40)], 10, layer="Extra"))
    editor.click((0, 0))
    editor.keys("Ctrl+E")
    dialog = editor.dialog()
    editor.choose(dialog.format, "CSV")
    dialog.folder.setText(str(tmp_path))
    dialog.layers.item(1).setCheckState(Qt.CheckState.Unchecked)
    editor.answer("Export")
    rows = (tmp_path / "Untitled.csv").read_text().splitlines()
    assert len(rows) - 1 == editor.session.layer_counts()["Default"] < editor.session.count
    editor.click((-30, 0))
    editor.keys("Ctrl+Shift+E")
    assert len((tmp_path / "Untitled.csv").read_text().splitlines()) > len(rows)
    editor.keys("Ctrl+E")
    editor.answer("Export")
    assert "already exists" in editor.answer("Cancel")


def test_copy_as_python_gives_the_same_world(editor, tmp_path):
    saved(editor, tmp_path / "script.scatter.json")
    editor.keys("Ctrl+O")
    editor.pick_file(tmp_path / "script.scatter.json")
    editor.drag((-30, 30), (30, 40))
    editor.keys("Ctrl+Shift+C")
    names = {}
    exec(QApplication.clipboard().text(), names)
    assert names["session"].digest() == editor.session.digest()


def test_the_layout_and_the_view_settings_are_remembered(qtbot):
    first = Driver.blank()
    first.window.docks.all["Models"].close()
    first.choose(first.window.view_controls.quality, "Medium")
    first.keys("H")
    first.close()
    second = Driver.blank()
    window = second.window
    remembered = (
        window.docks.all["Models"].isHidden(),
        window.viewport.renderer.settings.quality,
        window.hud.shows_figures,
    )
    second.close()
    assert remembered == (True, "medium", False)


def test_work_is_offered_back_after_a_kill(qtbot, run_editor):
    script = """
        driver = Driver.on_plain()
        driver.drag((-30, 0), (30, 0))
        print(driver.session.digest(), flush=True)
        driver.press((0, 40))
        os.kill(os.getpid(), 9)
    """
    digest = run_editor(script).stdout.strip()
    (orphan,) = folders.user_data("recovery").iterdir()
    for name in "second", "third":
        shutil.copytree(orphan, orphan.with_name(name))
    editor = Driver.blank()
    editor.window.files.launch(None)
    said = [editor.answer(answer) for answer in ("Later", "Discard", "Recover")]
    outcome = editor.session.digest(), editor.window.isWindowModified()
    editor.close()
    assert all('"Untitled"' in text for text in said)
    assert outcome == (digest, True)
    assert len(Journal.orphans()) == 1


def test_a_real_heightmap_and_pack_paint_and_replay(editor, corpus, tmp_path):
    editor.drop(corpus / "heightmaps" / "aizuwakamatsu_regular.png")
    editor.answer("Import")
    editor.drop(corpus / "props" / "quaternius_megakit")
    path = saved(editor, tmp_path / "aizu.scatter.json")
    replayed = Session.load(path)
    assert replayed.digest() == editor.session.digest()
    assert set(replayed.placements.prop) == {"Pine_1", "Rock_Medium_1"}
    assert json.loads(path.read_text())["catalog"].endswith("quaternius_megakit")


def test_the_demo_world_opens_whatever_the_users_copies_of_its_presets_hold(editor):
    folders.user_data("presets").joinpath("meadow.json").write_text("{")
    editor.window.run("demo")
    assert editor.session.count > 10_000
    assert editor.session.library.find("meadow").parent == folders.user_data("presets")
