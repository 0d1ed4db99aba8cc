"""Undo, history edits, regrowing, and what shows during a drag."""

import contextlib
import io
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import scatter_studio as ss
from scatter_studio.scatter import REASONS
from scatter_studio.session import demo_session, world
from tests.worlds import WOODS, Mirror, ground_plane, ids, land, preset, replayed

PRESETS = [
    WOODS,
    preset(0.3),
    preset(0.02, "Stones", category="boulder", footprint=3),
    preset(0.3, near="tree"),
]
TERRAINS = [ss.Terrain.generate("hills", seed, (96, 96), (0, 9), 2, 33) for seed in (1, 2)]
places = st.tuples(st.integers(-50, 50), st.integers(-50, 50))
paths, polygons = st.lists(places, min_size=1, max_size=3), st.lists(places, min_size=3, max_size=4)
presets, layers = st.sampled_from(PRESETS), st.sampled_from(["Default", "B"])
radii, shares, numbers = st.integers(4, 40), st.sampled_from([1, 0.5]), st.integers(0, 10**6)


def run(script):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(script, {})
    return output.getvalue().strip()


class Editing(RuleBasedStateMachine):
    """Whatever is done, the session equals a fresh replay, and a viewport that follows it shows the same."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.adopt(ss.Session(terrain=TERRAINS[0]))
        self.session.fill(WOODS)

    def adopt(self, session):
        self.session, self.mirror = session, Mirror(session)

    def teardown(self):
        assert run(self.session.as_python()) == self.session.digest()
        self.folder.cleanup()

    def attempt(self, edit):
        """An edit is one undo step, or else is refused and changes nothing."""
        session = self.session
        before, revision = (session.digest(), session.events, session.layers), session.revision
        with contextlib.suppress(ss.ScatterError):
            edit(session)
        after = session.digest()
        if session.revision != revision:
            assert session.undo()
        assert (session.digest(), session.events, session.layers) == before
        assert session.revision == revision or session.redo()
        assert session.digest() == after

    def some_ids(self, n):
        return self.session.placements.id[n % 50 :: 97][:4]

    def event(self, n):
        return self.session.events[n % len(self.session.events)].id

    @rule(what=presets, path=paths, radius=radii, hardness=shares, layer=layers, variation=st.integers(0, 1))
    def paint(self, what, path, radius, hardness, layer, variation):
        self.attempt(lambda s: s.paint(what, path, radius, 1, hardness, variation, layer))

    @rule(what=presets, polygon=polygons, radius=radii, tool=st.integers(0, 2))
    def scatter(self, what, polygon, radius, tool):
        tools = [
            lambda s: s.fill(what, polygon),
            lambda s: s.along(what, polygon, 2, 0.5, 3),
            lambda s: s.grow(what, polygon[0], radius),
        ]
        self.attempt(tools[tool])

    @rule(path=paths, radius=radii, strength=shares, categories=st.sampled_from([None, ["boulder", "pine"]]))
    def erase(self, path, radius, strength, categories):
        self.attempt(lambda s: s.erase(path, radius, strength, categories=categories))

    @rule(points=polygons, road=st.booleans(), layer=st.none() | layers)
    def keep_out(self, points, road, layer):
        self.attempt(
            lambda s: s.keep_out(**{"path" if road else "polygon": points}, width=6, softness=3, layer=layer)
        )

    @rule(at=places, n=numbers, tool=st.integers(0, 2), layer=layers)
    def by_hand(self, at, n, tool, layer):
        tools = [
            lambda s: s.place("boulder", at, layer=layer),
            lambda s: s.edit(self.some_ids(n), move=np.divide(at, 9), turn=n),
            lambda s: s.delete(self.some_ids(n)),
        ]
        self.attempt(tools[tool])

    @precondition(lambda self: self.session.events)
    @rule(n=numbers, radius=radii, tool=st.integers(0, 3))
    def rewrite(self, n, radius, tool):
        tools = [
            lambda s: s.update_event(self.event(n), enabled=n % 3 == 0),
            lambda s: s.update_event(self.event(n), radius=radius),
            lambda s: s.remove_event(self.event(n)),
            lambda s: s.reroll(self.event(n)),
        ]
        self.attempt(tools[tool])

    @rule(
        layer=layers,
        fields=st.sampled_from(
            [{"density": 0.4}, {"density": 1}, {"budget": 300}, {"budget": None}, {"name": "C"}]
            + [{flag: value} for flag in ("hidden", "locked") for value in (True, False)]
        ),
    )
    def change_layer(self, layer, fields):
        self.attempt(lambda s: s.update_layer(layer, **fields))

    @rule(tool=st.integers(0, 3), n=numbers)
    def regrow(self, tool, n):
        tools = [
            lambda s: s.set_seed(n),
            lambda s: s.set_terrain(TERRAINS[n % 2], refit=n % 3 == 0),
            lambda s: s.apply_preset(WOODS | {"densityPerM2": 0.1 + n % 3 / 10}),
            lambda s: s.remove_layer("B"),
        ]
        self.attempt(tools[tool])

    @rule(steps=st.integers(-4, 4))
    def travel(self, steps):
        for _ in range(abs(steps)):
            self.session.undo() if steps < 0 else self.session.redo()

    @rule(path=paths, erase=st.booleans(), commit=st.booleans(), n=numbers)
    def look(self, path, erase, commit, n):
        with contextlib.suppress(ss.ScatterError):
            self.session.scrub(n % 5)
            self.mirror.sync()
            self.session.preview(PRESETS[2], path[0], 20)
            draft = (
                self.session.draft("erase", radius=9)
                if erase
                else self.session.draft("paint", PRESETS[n % 3], 9)
            )
            for point in path:
                draft.extend(point)
                self.mirror.sync()
            draft.commit() if commit else draft.cancel()
        self.session.scrub(None)

    @rule()
    def reopen(self):
        self.adopt(replayed(self.session, Path(self.folder.name)))

    @invariant()
    def equals_a_replay(self):
        fresh, placements = replayed(self.session, Path(self.folder.name)), self.session.placements
        assert (fresh.digest(), fresh.report, fresh.count) == (
            self.session.digest(),
            self.session.report,
            len(placements),
        )
        assert np.array_equal(fresh.placements.id, placements.id)
        assert len(ids(placements)) == len(placements)
        hidden = [layer.name for layer in self.session.layers if layer.hidden]
        assert self.mirror.sync() == Mirror.rows(placements[~np.isin(placements.layer, hidden)])


@pytest.mark.parametrize("spare_dead", [world._SPARE_DEAD, 0])  # With 0, undo often lies beyond the cache.
def test_any_editing_equals_a_fresh_replay(monkeypatch, spare_dead):
    monkeypatch.setattr(world, "_SPARE_DEAD", spare_dead)
    run_state_machine_as_test(Editing, settings=settings(max_examples=8, stateful_step_count=30))


def test_modified_follows_undo_and_saving(tmp_path):
    session = ss.Session(terrain=land())
    states = [session.modified]
    for step in (
        lambda: session.fill(WOODS),
        session.undo,
        session.redo,
        lambda: replayed(session, tmp_path),
        session.undo,
    ):
        step()
        states.append(session.modified)
    assert states == [False, True, False, True, False, True]
    assert (session.undo(), session.undo_label, session.redo_label) == (False, None, "Fill")


def test_a_sliders_drag_is_one_undo_step():
    session = ss.Session(terrain=land())
    session.paint(WOODS, [(0, 0)], 10)
    before = session.digest()
    for radius in (12, 14, 16):
        with session.merged("radius"):
            session.update_event(1, radius=radius)
    session.undo()
    assert (session.digest(), session.undo_label) == (before, "Paint")


def test_painting_and_erasing_for_ever_takes_bounded_memory(monkeypatch):
    monkeypatch.setattr(world, "_SPARE_DEAD", 20_000)
    session = ss.Session(terrain=land())
    for _ in range(12):
        session.fill(preset())
        session.erase([(0, 0)], 200)
    assert len(session.settled().store.records) <= 3 * 128**2
    counts = [session.count for _ in range(24) if session.undo()]
    assert counts == [128**2, 0] * 12


@pytest.mark.parametrize(
    "edit", [lambda s: s.fill(preset(12)), lambda s: s.set_seed(9), lambda s: s.remove_event(1)]
)
def test_cancelling_restores_the_state(edit):
    def cancel(done):
        if done > 0.4:
            raise ss.Cancelled

    session = demo_session()
    mirror, before = Mirror(session), (session.digest(), session.events, session.seed, dict(session.presets))
    shown, session.progress = mirror.sync(), cancel
    with pytest.raises(ss.Cancelled):
        edit(session)
    assert (session.digest(), session.events, session.seed, session.presets, mirror.sync()) == (
        *before,
        shown,
    )
    assert not session.undo()


def test_the_forest_follows_the_terrain_and_stays_where_that_is_unchanged():
    session = ss.Session(terrain=land(water=-1))
    session.fill(WOODS)
    hero, before = session.place("tree", (50, 0)), session.placements
    summary = session.set_terrain(land(lambda x, z: np.where(x > 30, -5.0, 0 * z), water=-1))
    after = session.placements
    assert after[after.position[:, 0] < 0].digest() == before[before.position[:, 0] < 0].digest()
    assert session.find([hero]).position[0].tolist() == [50, -5, 0]
    assert (summary.kept, sum(summary.lost.values())) == (
        len(ids(after) & ids(before)),
        len(ids(before) - ids(after)),
    )
    assert max(summary.lost, key=summary.lost.get) == "water"
    assert "freed from water" in str(session.set_terrain(land(water=-1)))
    assert session.digest() == before.digest()


def test_percentages_keep_their_range_until_refitted():
    session = ss.Session(terrain=land(lambda x, z: x + 64 + 0 * z))
    session.fill(preset(altMax="50%"))
    taller = land(lambda x, z: 2 * (x + 64) + 0 * z)
    for refit, top in ((False, 64), (True, 128)):
        session.set_terrain(taller, refit)
        assert session.placements.position[:, 1].max() == pytest.approx(top, abs=0.2)


def test_a_cancelled_scrub_returns_to_the_present():
    def cancel(done):
        raise ss.Cancelled

    session = ss.Session(terrain=land())
    for variation in range(4):
        session.fill(WOODS, variation=variation)
    mirror = Mirror(session)
    present = mirror.sync()
    session.scrub(0)
    session.progress = cancel
    with pytest.raises(ss.Cancelled):
        session.scrub(3)
    assert (session.scrubbed, mirror.sync()) == (None, present)


def test_scrubbing_shows_the_past_without_changing_the_world():
    session, past = ss.Session(terrain=land()), []
    mirror = Mirror(session)
    for edit in (
        lambda: session.fill(WOODS),
        lambda: session.erase([(0, 0)], 30),
        lambda: session.keep_out(path=[(40, 0)], width=30),
    ):
        past.append(mirror.sync())
        edit()
    past.append(mirror.sync())
    digest = session.digest()
    for count in (1, 2, 0, 3, 2):
        session.scrub(count)
        assert (mirror.sync(), session.digest()) == (past[count], digest)


def test_what_shows_during_a_drag_is_next_to_what_release_commits():
    session = ss.Session()
    session.paint("mixed-forest", [(0, 0)], 30, variation=1)
    mirror, before = Mirror(session), session.digest()
    draft = session.draft("paint", preset="mixed-forest", radius=18, hardness=0.6)
    for x in range(-200, 100, 4):
        draft.extend((x, 30 * np.sin(x / 40) - 20))
        shown = {row[0] for row in mirror.sync()}
    assert not session.events[1:]
    report = draft.commit()
    assert len(shown ^ ids(session.placements)) <= 0.002 * report.placed
    assert report.placed > 2000
    session.undo()
    assert session.digest() == before


def test_saving_during_a_drag_saves_no_provisional_prop(tmp_path):
    session = ss.Session(terrain=land())
    draft = session.draft("paint", preset=WOODS, radius=9)
    draft.extend((0, 0), (20, 0))
    assert session.count > 0
    assert replayed(session, tmp_path).saved_digest == ss.Session().digest()
    draft.extend((40, 0))
    assert session.count == draft.commit().placed


def test_a_preview_is_exactly_what_a_click_places():
    session = demo_session()
    watcher, before = session.watch(), session.placements
    watcher.take()
    preview = session.preview("mixed-forest", (-20, 95), 25, hardness=0.5)
    assert (len(watcher.take()), session.modified) == (0, False)
    report = session.paint("mixed-forest", [(-20, 95)], 25, hardness=0.5)
    after = session.placements
    assert (preview.report, preview.placements.digest()) == (
        report,
        after[~np.isin(after.id, before.id)].digest(),
    )
    assert {
        REASONS[n]: count for n, count in enumerate(np.bincount(preview.rejected_reason)) if count
    } == report.rejected
    assert np.linalg.norm(preview.rejected_position[:, ::2] - (-20, 95), axis=1).max() <= 25
    assert len(preview.placements) < report.placed  # The road hides some.


def test_an_edit_reports_only_the_chunks_that_it_touched():
    session = ss.Session(terrain=land(side=512))
    session.fill(preset(0.2))
    watcher = session.watch()
    watcher.take()
    session.paint(preset(), [(48, -16)], 5)
    assert watcher.take().tolist() == [[1, -1]]
    assert ground_plane(session.chunks([[1, -1]])[0]).min(axis=0) == pytest.approx((32, -32), abs=1)
