"""The layers, history, preset and model panels, in the real window."""

import json
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from scatter_studio import Catalog, Preset, folders
from scatter_studio.editor.panels.layers import EYE, LOCK
from scatter_studio.editor.tools.erase import EraseTool
from scatter_studio.editor.tools.place import PlaceTool
from scatter_studio.files import FileModel
from scatter_studio.scatter import Pick
from tests.editor.driver import GROVE, install_grove, pause, wait_until


def add_layer(editor, name):
    layers = editor.panel("Layers")
    editor.push(layers.add)
    line = layers.list.findChild(QLineEdit)
    line.setText(name)
    QTest.keyClick(line, Qt.Key.Key_Return)
    wait_until(lambda: editor.window.bench.layer.value == name, 10)
    editor.viewport.setFocus()
    return layers


def test_a_new_layer_takes_the_strokes_and_can_be_hidden_and_locked(editor):
    layers = add_layer(editor, "Hedges")
    editor.click((0, 0))
    count = editor.session.count
    assert set(editor.session.placements.layer) == {"Hedges"}
    wait_until(lambda: editor.viewport.stats.drawn)
    editor.click_row(layers.list, layers.list.model().index(1, EYE))
    wait_until(lambda: editor.viewport.stats.drawn == 0)
    editor.click_row(layers.list, layers.list.model().index(1, LOCK))
    editor.click((30, 30))
    assert "locked" in editor.notice
    assert editor.session.count == count


def test_a_drag_of_the_density_slider_is_one_step_and_moves_nothing(editor):
    editor.drag((-40, 0), (40, 0))
    before = editor.session.placements
    editor.slide(editor.panel("Layers").density.slider, 0.9, 0.7, 0.4)
    after = editor.session.placements
    assert len(after) / len(before) == pytest.approx(0.4, abs=0.15)
    assert after.digest() == before[np.isin(before.id, after.id)].digest()
    editor.keys("Ctrl+Z")
    assert editor.session.digest() == before.digest()
    assert editor.window.layers.density.value() == 1


def test_a_budget_says_in_the_hud_what_it_retired(editor):
    editor.drag((-40, 0), (40, 0))
    count, layers = editor.session.count, editor.panel("Layers")
    editor.push(layers.limited)
    editor.type_into(layers.budget, "10")
    assert editor.session.count == 10
    assert f"Default: over budget, the oldest {count - 10} retired" in editor.window.hud.account.text()


def test_the_history_highlights_switches_off_changes_and_deletes(editor):
    editor.click((-40, 0), (20, 0))
    first, second = (editor.session.report_of(event.id).placed for event in editor.session.events)
    history = editor.panel("History")
    assert history.events.index(0).data() == "1  Paint Grove"
    editor.click_row(history.list, history.events.index(0))
    overlay = editor.viewport.renderer.overlay
    assert (len(overlay.selection), len(overlay.lines)) == (first, 1)

    for count in second, first + second:
        editor.click_row(history.list, history.events.index(0), x=12)
        assert editor.session.count == count
    editor.type_into(history.numbers["radius"], "25")
    editor.choose(history.preset, "Meadow")
    assert (editor.session.events[0].radius, editor.session.events[0].preset) == (25, "meadow")
    history.list.setFocus()
    editor.keys("Del")
    assert (len(editor.session.events), editor.session.count) == (1, second)
    assert editor.viewport.renderer.overlay.selection is None


def test_the_highlight_goes_with_the_history_tab(editor):
    editor.click((0, 0))
    history = editor.panel("History")
    editor.click_row(history.list, history.events.index(0))
    editor.panel("Layers")
    assert editor.viewport.renderer.overlay.selection is None


def test_scrubbing_shows_the_past_and_a_stroke_returns_to_the_end(editor):
    editor.click((-40, 0), (20, 0))
    history, digest = editor.panel("History"), editor.session.digest()
    wait_until(lambda: editor.viewport.stats.drawn)
    editor.slide(history.scrubber, 0)
    wait_until(lambda: editor.viewport.stats.drawn == 0)
    assert (history.position.text(), editor.session.digest()) == ("0 of 2", digest)
    editor.click((0, 50))
    assert history.position.text() == "3 of 3"


def test_a_click_in_the_palette_takes_the_preset_and_a_brush(editor):
    palette = editor.window.presets
    editor.keys("8")
    editor.click_row(palette, palette.model().index(list(editor.window.shelf.items).index("meadow"), 0))
    editor.click((0, 0))
    assert editor.session.events[0].preset == "meadow"


def test_the_inspector_has_a_row_for_every_field_and_can_switch_each_limit_on(editor):
    rows = editor.panel("Inspector").form.rows
    assert set(rows) == set(Pick.model_fields) - set(FileModel.model_fields)
    for name, row in rows.items():
        if row.switch and not row.switch.isChecked():
            row.switch.click()
            assert getattr(editor.window.shelf.preset.picks[0], name) is not None, (
                editor.window.inspector.problem.text()
            )


def test_the_inspector_edits_in_degrees_and_metres_and_saves_plain_json(editor):
    inspector = editor.panel("Inspector")
    rows = inspector.form.rows
    assert rows["slope_max"].field.number.value() == 30
    editor.type_into(rows["slope_max"].field.number, "22.5")
    editor.push(rows["alt_max"].switch)
    editor.push(rows["alt_max"].field.unit)
    editor.push(inspector.duplicate)
    editor.choose(rows["category"].field.choice, "birch")
    editor.choose(inspector.picks, "Pick 3")
    editor.push(inspector.remove)
    editor.push(inspector.save)
    summit = round(editor.session.altitude_range[1], 1)
    pick = {"slopeMax": "22.5deg", "altMax": summit, "minSpacing": 4}
    saved = json.loads((folders.user_data("presets") / "grove.json").read_text())
    assert saved == GROVE | {"picks": [{"category": "pine", **pick}, {"category": "birch", **pick}]}
    assert not inspector.save.isEnabled()


def test_a_minimum_above_its_maximum_is_explained_and_changes_nothing(editor):
    inspector = editor.panel("Inspector")
    row = inspector.form.rows["slope_min"]
    editor.push(row.switch)
    editor.type_into(row.field.number, "60")
    assert "slopeMin (60deg) is above slopeMax" in inspector.problem.text()
    assert (editor.window.shelf.preset.picks[0].slope_min, row.field.number.value()) == ("0deg", 0)


def test_a_preset_that_is_edited_back_has_nothing_to_save(editor):
    inspector = editor.panel("Inspector")
    editor.type_into(inspector.density, "0.5")
    editor.window.close()
    assert "grove" in editor.answer("Cancel")
    editor.type_into(inspector.density, "0.06")
    assert not editor.window.shelf.unsaved


def test_a_refused_edit_puts_its_field_back(editor):
    editor.click((0, 0))
    editor.document.edit("", lambda session: session.update_layer("Default", locked=True))
    history = editor.panel("History")
    editor.click_row(history.list, history.events.index(0))
    editor.slide(history.numbers["radius"].slider, 0.6, 0.7)
    assert "locked" in editor.notice
    assert history.numbers["radius"].value() == 16


def test_a_built_in_preset_is_saved_as_the_users_copy(editor):
    original = (folders.bundled("presets") / "meadow.json").read_bytes()
    editor.window.shelf.choose("meadow")
    inspector = editor.panel("Inspector")
    editor.type_into(inspector.density, "0.123")
    editor.push(inspector.save)
    assert Preset.load(folders.user_data("presets") / "meadow.json").density_per_m2 == 0.123
    assert (folders.bundled("presets") / "meadow.json").read_bytes() == original


def test_apply_to_painted_strokes_is_one_undo_step(editor):
    editor.click((-40, 0), (20, 0))
    before, inspector = editor.session.digest(), editor.panel("Inspector")
    assert not inspector.apply.isEnabled()
    editor.choose(inspector.form.rows["category"].field.choice, "birch")
    assert editor.session.digest() == before
    editor.push(inspector.apply)
    assert set(editor.session.placements.category) == {"birch", "rock"}
    assert editor.notice.startswith("Regrown: kept")
    assert not inspector.apply.isEnabled()
    editor.keys("Ctrl+Z")
    assert editor.session.digest() == before


def test_a_preset_file_reloads_and_an_error_keeps_the_last_good_version(editor):
    path, shelf = install_grove(), editor.window.shelf
    path.write_text(json.dumps(GROVE | {"densityPerM2": 0.5}))
    wait_until(lambda: shelf.preset.density_per_m2 == 0.5, 10)
    path.write_text('{"densityPerM2": 1,\n "picks": [\n  {"category": "pine", "slopeMax": 35}]}')
    wait_until(lambda: "line 3" in editor.notice, 10)
    assert shelf.preset.density_per_m2 == 0.5
    Preset.parse(GROVE).save(path.with_name("copse.json"))
    wait_until(lambda: "copse" in shelf.items, 10)


def test_a_dropped_model_is_listed_and_can_be_given_a_category_and_placed(editor, tmp_path):
    shutil.copy(Catalog.starter().variants("boulder")[0].file, tmp_path / "Old Statue.glb")
    editor.drop(tmp_path / "Old Statue.glb")
    panel = editor.window.models
    assert "No preset uses: old statue" in panel.note.text()
    row = panel.models.index(0)
    wait_until(lambda: "triangles" in row.data())
    prop = editor.session.catalog.prop("Old Statue")
    assert f"{prop.bounds[1, 1] - prop.bounds[0, 1]:.3g} ×" in row.data()
    assert f"m · {prop.triangles:,} triangles" in row.data()

    editor.click_row(panel.list, row)
    editor.choose(panel.category, "rock")
    editor.type_into(panel.scale, "2")
    assert [(entry.id, entry.scale) for entry in editor.session.catalog.variants("rock")] == [
        ("Old Statue", 2)
    ]
    assert not panel.note.isVisible()
    panel.list.doubleClicked.emit(panel.models.index(0))
    assert editor.window.toolbox[PlaceTool].model.value == "Old Statue"
    editor.push(panel.remove)
    assert not editor.session.catalog.own


def test_changing_one_starter_model_keeps_its_variants(editor):
    panel, pines = editor.panel("Models"), [entry.id for entry in Catalog.starter().variants("pine")]
    editor.click_row(
        panel.list, panel.models.index([entry.id for entry in panel.models.entries].index(pines[0]))
    )
    editor.type_into(panel.weight, "5")
    assert {entry.id: entry.weight for entry in editor.session.catalog.variants("pine")}.keys() == set(pines)
    assert editor.session.catalog.variants("pine")[0].weight == 5


@pytest.mark.parametrize(("name", "advice"), [("tree.fbx", "Blender converts"), ("tree.glb", "tree.glb")])
def test_a_dropped_file_that_is_no_model_is_refused(editor, tmp_path, name, advice):
    (tmp_path / name).write_text("not a model")
    editor.drop(tmp_path / name)
    assert advice in editor.notice
    assert not editor.session.modified


def test_names_are_never_read_as_markup_or_mnemonics(editor, tmp_path):
    name = "<b>R&D</b>"
    add_layer(editor, name)
    editor.window.shelf.add(name)
    editor.click((0, 0))
    editor.window.preferences.remember(tmp_path / "R&D.scatter.json")
    editor.window.menus.recent.aboutToShow.emit()
    pause(0.01)
    assert editor.window.menus.recent.actions()[0].text().startswith("R&&D")
    assert name in QTextDocumentFragment.fromHtml(editor.window.presets.currentItem().toolTip()).toPlainText()
    labels = [
        widget for widget in QApplication.allWidgets() if isinstance(widget, QLabel) and name in widget.text()
    ]
    assert labels
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)


def test_hiding_or_locking_a_layer_does_not_send_the_strokes_there(editor):
    layers = add_layer(editor, "Hedges")
    for part in EYE, LOCK:
        editor.click_row(layers.list, layers.list.model().index(0, part))
    assert (editor.session.layers[0].hidden, editor.session.layers[0].locked) == (True, True)
    editor.click((0, 0))
    assert set(editor.session.placements.layer) == {"Hedges"}


def test_the_tools_keep_to_a_layer_through_its_renaming(editor):
    add_layer(editor, "Hedges")
    options = editor.window.bench.layer, editor.window.toolbox[EraseTool].layer
    options[1].chosen = "Hedges"
    editor.keys("Ctrl+Z")
    assert [option.value for option in options] == ["Layer 2"] * 2
    editor.keys("Ctrl+Y")
    assert [option.value for option in options] == ["Hedges"] * 2


def test_a_strokes_account_goes_when_the_history_changes(editor):
    editor.click((0, 0))
    history, account = editor.panel("History"), editor.window.hud.account
    editor.click_row(history.list, history.events.index(0))
    assert account.text().startswith("placed")
    editor.push(history.remove)
    assert not account.isVisible()


def test_a_long_account_wraps_inside_the_viewport(editor):
    account = editor.window.hud.account
    editor.window.bench.reported.emit("placed 1 of 2: slope 1")
    one_line = account.height()
    assert one_line < 2 * account.fontMetrics().height() + 12
    editor.window.bench.reported.emit("placed 1 of 2: " + "slope 1,000, " * 12)
    assert editor.viewport.rect().contains(account.geometry())
    assert account.height() > one_line


def test_a_reloaded_preset_says_so_in_place_of_its_error(editor):
    path, shelf = install_grove(), editor.window.shelf
    editor.type_into(editor.panel("Inspector").density, "0.2")
    path.write_text("{")
    shelf.reload()
    path.write_text(json.dumps(GROVE | {"densityPerM2": 0.5}))
    shelf.reload()
    assert editor.notice == "Reloaded grove.json, in place of your unsaved edits."


def test_edits_to_a_preset_outlive_its_file(editor):
    editor.type_into(editor.panel("Inspector").density, "0.2")
    (folders.user_data("presets") / "grove.json").unlink()
    editor.window.shelf.reload()
    editor.push(editor.window.inspector.save)
    assert Preset.load(folders.user_data("presets") / "grove.json").density_per_m2 == 0.2


def test_a_new_preset_may_have_a_name_without_letters(editor):
    editor.window.shelf.add("???")
    assert (editor.window.shelf.current, editor.window.shelf.preset.title) == ("preset", "???")
