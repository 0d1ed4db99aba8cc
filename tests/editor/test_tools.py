"""The tools, driven by plain pointer events with no window."""

import math

import numpy as np
import pytest

from scatter_studio import Session
from scatter_studio.editor.tools.along import AlongTool
from scatter_studio.editor.tools.erase import EraseTool
from scatter_studio.editor.tools.fill import FillTool
from scatter_studio.editor.tools.grow import GrowTool
from scatter_studio.editor.tools.keep_out import KeepOutTool
from scatter_studio.editor.tools.outline import verges
from scatter_studio.editor.tools.paint import PaintTool
from scatter_studio.editor.tools.place import PlaceTool
from scatter_studio.editor.tools.select import Change, SelectTool
from tests.editor.driver import plain

SQUARE = [(-40, -40), (40, -40), (40, 40), (-40, 40)]


def forest(shop):
    shop.document.edit("", lambda session: session.fill("grove", SQUARE))
    return shop.session.placements


def test_a_drag_paints_what_python_would(shop):
    shop.drag((-30, 0), (0, 0), (30, 10))
    twin = Session(terrain=plain())
    twin.paint("grove", [(-30, 0), (0, 0), (30, 10)], radius=16, hardness=0.6)
    assert twin.count > 20
    assert shop.session.digest() == twin.digest()


def test_the_hover_preview_is_what_a_click_places(shop):
    tool = shop.use(PaintTool)
    shop.toolbox.move(shop.pointer((55, 0)))
    shop.document.worker.finish()
    overlay = tool.overlay()
    assert len(overlay.dots[0].positions) > 0
    assert not shop.session.events
    shop.click((55, 0))
    assert overlay.ghosts.digest() == shop.session.digest()
    assert shop.session.count > 0


def test_pen_pressure_is_recorded_and_thins_the_stroke(shop):
    shop.drag((-30, 0), (30, 0), pressure=0.3)
    light = shop.session.count
    assert {point[2] for point in shop.session.events[0].path} == {0.3}
    shop.drag((-30, 0), (30, 0))
    assert shop.session.count > 1.5 * light > 0


def test_a_stroke_may_begin_off_the_terrain(shop):
    shop.drag((0, -130))
    assert not shop.session.events
    shop.drag((0, -130), (0, -80), (0, -60))
    assert shop.session.events[0].path[0] == (0, -80)


def test_another_edit_ends_the_drag_without_a_trace(shop):
    shop.drag((0, 0), (20, 0), release=False)
    shop.document.edit("", lambda session: session.set_seed(5))
    shop.toolbox.release(shop.pointer((20, 0)))
    assert (shop.session.seed, shop.session.count, len(shop.session.events)) == (5, 0, 0)


def test_painting_on_a_locked_layer_is_refused_once(shop):
    shop.document.edit("", lambda session: session.update_layer("Default", locked=True))
    shop.drag((0, 0), (10, 0), (20, 0))
    assert shop.session.count == 0
    assert len(shop.refusals) == 1
    assert "locked" in shop.refusals[0]


def test_the_eraser_keeps_to_its_category(shop):
    before, tool = forest(shop), shop.use(EraseTool)
    tool.category.chosen, shop.bench.radius.value, shop.bench.hardness.value = "rock", 90, 1
    shop.click((0, 0))
    assert set(shop.session.placements.id) == set(before.id[before.category == "pine"])


def test_the_eraser_thins_by_its_amount(shop):
    before, tool = forest(shop), shop.use(EraseTool)
    tool.amount.value, shop.bench.radius.value, shop.bench.hardness.value = 0.3, 90, 1
    shop.click((0, 0))
    assert shop.session.count / len(before) == pytest.approx(0.7, abs=0.1)


def test_clicking_the_first_corner_closes_a_polygon(shop):
    tool = shop.use(FillTool)
    shop.click(*SQUARE[:3], (0, 70))
    shop.act(lambda tool: tool.delete())
    shop.click(SQUARE[3], SQUARE[0])
    assert list(shop.session.events[0].polygon) == SQUARE
    assert not tool.points


def test_two_corners_make_no_polygon(shop):
    tool = shop.use(FillTool)
    shop.click(*SQUARE[:2])
    shop.act(lambda tool: tool.confirm())
    assert (len(tool.points), len(shop.session.events)) == (2, 0)


def test_one_drag_draws_a_whole_path(shop):
    shop.use(AlongTool).spacing.value = 10
    shop.drag(*[(x, 0) for x in range(-40, 41, 10)])
    x, _, z = shop.session.placements.position.T
    assert np.abs(z).max() < 0.01
    assert np.diff(np.sort(x)) == pytest.approx(10, abs=0.01)


def test_a_patch_grows_from_the_click(shop):
    shop.use(GrowTool).reach.value = 30
    shop.click((-20, 10))
    x, _, z = shop.session.placements.position.T
    assert len(x) > 5
    assert np.hypot(x + 20, z - 10).max() <= 31


def test_a_keep_out_can_be_reshaped_widened_and_removed(shop):
    whole, tool = forest(shop).digest(), shop.use(KeepOutTool)
    shop.click((-50, 0), (50, 0))
    shop.act(lambda tool: tool.confirm())
    assert np.abs(shop.session.placements.position[:, 2]).min() >= 4
    shop.drag((50, 0), (50, 30))
    shop.drag((0, 15), (0, -20))
    assert list(shop.session.events[-1].path) == [(-50, 0), (0, -20), (50, 30)]
    shop.toolbox.press(shop.pointer((0, -20)), double=True)
    shop.toolbox.release(shop.pointer((0, -20)))
    assert list(shop.session.events[-1].path) == [(-50, 0), (50, 30)]
    shop.act(lambda tool: tool.resize(2))
    assert shop.session.events[-1].width == 16
    shop.toolbox.escape()
    assert tool.chosen is None
    shop.click((0, 15))
    shop.act(lambda tool: tool.delete())
    assert shop.session.digest() == whole


def test_a_placed_prop_stands_as_its_ghost_did(shop):
    tool = shop.use(PlaceTool)
    tool.category.chosen, tool.scale.value = "birch", 1.5
    shop.drag((10, 10), (30, 10), release=False)
    ghost = tool.overlay().ghosts
    shop.toolbox.release(shop.pointer((30, 10)))
    placed = shop.session.placements
    assert (placed.prop[0], placed.scale[0], tool.yaw.value) == (ghost.prop[0], 1.5, 90)
    assert placed.position == pytest.approx(ghost.position, abs=0.05)
    assert placed.rotation == pytest.approx(ghost.rotation, abs=1e-4)


def test_a_click_on_a_crown_selects_that_tree_and_not_what_is_behind_it(shop):
    shop.document.edit("", lambda session: session.place("pine", (0, 0), scale=2))
    near = shop.session.placements
    crown = near.position[0] + (0, shop.session.catalog.prop(near.prop[0]).bounds[1, 1], 0)
    pointer = shop.sight.pointer(tuple(shop.sight.camera.project(crown, shop.sight.size)))
    shop.document.edit("", lambda session: session.place("rock", pointer.at))
    tool = shop.use(SelectTool)
    shop.toolbox.press(pointer)
    shop.toolbox.release(pointer)
    shop.document.worker.finish()
    assert list(tool.selection.id) == list(near.id)
    shop.click((-60, 60))
    assert tool.selection is None


def test_shift_adds_to_the_selection_and_ctrl_takes_away(shop):
    props, tool = forest(shop), shop.use(SelectTool)
    tool.shape.chosen = "lasso"
    x, _, z = props.position.T
    shop.drag((-50, -50), (0, -50), (0, 50), (-50, 50))
    assert set(tool.selection.id) == set(props.id[x < 0])
    shop.drag((-50, -50), (50, -50), (50, 0), (-50, 0), shift=True)
    assert set(tool.selection.id) == set(props.id[(x < 0) | (z < 0)])
    shop.drag((-50, -50), (0, -50), (0, 50), (-50, 50), ctrl=True)
    assert set(tool.selection.id) == set(props.id[(x > 0) & (z < 0)])


def test_locked_and_hidden_layers_cannot_be_selected(shop):
    forest(shop)
    tool = shop.use(SelectTool)
    for barred in {"locked": True}, {"locked": False, "hidden": True}:
        shop.document.edit("", lambda session, barred=barred: session.update_layer("Default", **barred))
        shop.drag((-50, -50), (50, 50))
        assert tool.selection is None


@pytest.mark.parametrize("change", [Change(move=(7, -3)), Change(turn=40), Change(scale=1.5)])
def test_the_ghosts_of_a_drag_are_where_the_props_end_up(shop, change):
    forest(shop)
    tool = shop.use(SelectTool)
    shop.drag((-15, -15), (15, 15))
    ghosts = change.shown_on(tool.selection, shop.session.terrain)
    shop.act(lambda tool: tool.apply(change))
    after = tool.selection[np.argsort(tool.selection.id)]
    ghosts = ghosts[np.argsort(ghosts.id)]
    assert after.pinned.all()
    assert after.position == pytest.approx(ghosts.position, abs=0.01)
    assert np.abs(np.vecdot(after.rotation, ghosts.rotation)) == pytest.approx(1, abs=1e-4)
    assert after.scale == pytest.approx(ghosts.scale)


def test_the_handles_turn_and_scale(shop):
    shop.document.edit("", lambda session: session.place("boulder", (0, 0)))
    tool = shop.use(SelectTool)
    shop.drag((-10, -10), (10, 10))
    tool.overlay()
    turn, scale = tool.handle_points()
    shop.drag(scale, scale * 2)
    shop.drag(turn, (0, -turn[0]))
    after = shop.session.placements
    assert after.scale[0] == pytest.approx(2)
    assert math.degrees(2 * math.atan2(*after.rotation[0, [1, 3]])) == pytest.approx(90)


def test_a_roads_outline_keeps_its_distance_from_the_middle():
    outline = verges([(0, 0), (0, 0), (10, 0), (20, 0)], 3)
    gaps = np.hypot(outline[:, 0] - outline[:, 0].clip(0, 20), outline[:, 1])
    assert gaps == pytest.approx(3)
    assert (outline[:, 0].min(), outline[:, 0].max()) == pytest.approx((-3, 23))


def double_click(shop, point):
    shop.click(point)
    shop.toolbox.press(shop.pointer(point), double=True)
    shop.toolbox.release(shop.pointer(point))
    shop.document.worker.finish()


def test_a_double_click_that_finishes_or_chooses_a_road_drops_none_of_its_points(shop):
    tool, road = shop.use(KeepOutTool), [(-50, 0), (0, 20), (50, 0)]
    shop.click(*road)
    double_click(shop, road[-1])
    assert list(tool.chosen.path) == road
    shop.toolbox.escape()
    double_click(shop, road[1])
    assert list(tool.chosen.path) == road


def test_a_double_click_grows_one_patch(shop):
    shop.use(GrowTool)
    double_click(shop, (0, 0))
    shop.click((30, 30))
    assert len(shop.session.events) == 2


@pytest.mark.parametrize("kind", [FillTool, AlongTool, KeepOutTool])
def test_an_outline_that_is_refused_need_not_be_drawn_again(shop, kind):
    shop.document.edit("", lambda session: session.update_layer("Default", locked=True))
    shop.toolbox[KeepOutTool].layer.chosen = "Default"
    tool = shop.use(kind)
    shop.click(*SQUARE)
    shop.act(lambda tool: tool.confirm())
    assert (len(shop.refusals), len(tool.points)) == (1, 4)
    shop.document.edit("", lambda session: session.update_layer("Default", locked=False))
    shop.act(lambda tool: tool.confirm())
    assert (len(shop.session.events), tool.points) == (1, [])


def test_selecting_in_the_past_returns_to_the_props_that_it_takes(shop):
    forest(shop)
    shop.document.read(lambda session: session.scrub(0))
    tool = shop.use(SelectTool)
    shop.drag((-15, -15), (15, 15))
    assert tool.selection is not None
    assert shop.document.state.scrubbed is None
