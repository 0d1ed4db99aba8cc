"""What the renderer uploads, keeps and redraws."""

import numpy as np
import pytest

from scatter_studio import Session, Terrain
from scatter_studio.render import Camera, Overlay, Ring, Settings, renderer
from scatter_studio.render.records import RECORD

INSIDE = (0, 2, 40), (0, 4, 0)


@pytest.fixture
def world(plain, woods):
    plain.paint(woods, [(0, 0)], radius=150)
    return plain


def test_a_still_camera_uploads_nothing_and_wants_no_frame(screen, picture, world, clock):
    first = picture(world, Camera(*INSIDE))
    clock.now += 10
    screen.renderer.sync(world)
    assert not screen.renderer.pending
    assert screen.draw(Camera(*INSIDE)).uploaded_bytes == 0
    assert np.array_equal(screen.pixels(), first)


def test_an_edit_uploads_only_what_it_touched(screen, picture, plain, woods):
    plain.fill(woods)
    screen.renderer.settings = Settings("low")
    picture(plain, Camera(*INSIDE))
    assert plain.erase([(5, 20)], radius=8).removed
    screen.renderer.sync(plain)
    assert screen.renderer.stale
    assert 0 < screen.draw(Camera(*INSIDE)).uploaded_bytes < 0.02 * plain.count * RECORD.itemsize


def test_the_gpu_holds_what_the_store_does_after_many_edits(screen, picture, world, woods, clock):
    from scatter_studio.render.gl import GL

    def contents(buffer, count):
        buffer.bind()
        return np.frombuffer(GL.glGetBufferSubData(GL.GL_ARRAY_BUFFER, 0, count * RECORD.itemsize), RECORD)

    random, fields = np.random.default_rng(4), ["x", "z", "scale", "model"]
    screen.renderer.settings = Settings("low")
    for step in range(40):
        x, z = random.uniform(-60, 60, 2)
        world.paint(woods, [(x, z)], radius=30, variation=step)
        world.erase([(z, x)], radius=20)
        if step % 3 == 0:
            world.undo()
        clock.now += 0.1
        picture(world, Camera((x, 3, z), (0, 0, 0)))
        forest, props = screen.renderer.forest, screen.renderer._painter.props
        for batch in props.batches(forest):
            held = forest.store.records[forest.store.buckets.of(3 * batch.model + batch.lod)]
            found = screen.run(lambda batch=batch: contents(batch.instances, batch.count))
            assert np.array_equal(found[fields], held[fields])
    records = forest.store.records
    used = np.flatnonzero(records["grade"])[-1] + 1
    found = screen.run(lambda: contents(props._mirror, used))
    assert np.array_equal(found[[*fields, "grade"]], records[:used][[*fields, "grade"]])
    assert np.array_equal(found["level"] < 3, records["level"][:used] < 3)


def test_lods_share_one_upload_of_their_vertices(screen, picture, plain, clock):
    plain.place("pine", (0, 0))
    seen = []
    for far in 12, 65, 125:
        clock.now += 1
        screen.renderer.sync(plain, wait=True)
        stats = screen.draw(Camera((0, 5, far), (0, 5, 0)))
        seen.append((stats.per_lod, stats.uploaded_bytes < 500))
    assert seen == [((1, 0, 0, 0), False), ((0, 1, 0, 0), True), ((0, 0, 1, 0), True)]


def test_the_whole_starter_kit_draws_in_51_calls(screen, picture, plain):
    picks = [{"category": category} for category in plain.catalog.categories]
    plain.paint({"name": "All", "densityPerM2": 0.05, "picks": picks}, [(0, 0)], radius=200)
    picture(plain, Camera(*INSIDE))
    stats = screen.draw(Camera(*INSIDE))
    assert len(screen.renderer.forest.models.ready) > 30
    assert 20 < stats.draw_calls <= 51
    assert min(stats.per_lod) > 0


def test_gpu_objects_do_not_pile_up(screen, picture, woods):
    counts = []
    for _ in range(3):
        session = Session(terrain=Terrain(np.zeros((9, 9)), size=(200, 200)))
        session.set_catalog(session.catalog.with_entries(()))
        session.paint(woods, [(0, 0)], radius=40)
        screen.renderer.overlay = Overlay(Ring(0, 0, 5), selection=session.placements)
        picture(session, Camera(*INSIDE))
        counts.append(screen.renderer.gpu_objects)
    assert counts[0] == counts[2]
    device = screen.renderer._painter.device
    screen.run(screen.renderer.close)
    assert not device.objects


def test_auto_draws_the_high_picture_once_the_camera_rests(screen, picture, world, clock):
    high = picture(world, Camera(*INSIDE))
    screen.renderer.settings = Settings("auto")
    screen.draw(Camera(*INSIDE))
    if not screen.renderer._painter.device.software:
        pytest.skip("a GPU starts at high quality")
    rough = screen.pixels().astype(int)
    assert screen.renderer.pending
    assert not screen.renderer.stale
    clock.now += 1
    while screen.renderer.stale:
        stats = screen.draw(Camera(*INSIDE))
    assert stats.quality == "high"
    assert not screen.renderer.pending
    assert np.abs(screen.pixels() - high).mean() < 0.5 < np.abs(rough - high).mean()


def test_sky_and_ground_draw_before_the_kernels_are_ready(screen, world, monkeypatch):
    monkeypatch.setattr(renderer, "compiled", lambda: False)
    for name in "chunks", "watch":
        monkeypatch.setattr(world, name, None)
    monkeypatch.delattr(Terrain, "height")
    screen.draw(Camera(*INSIDE))
    sky = screen.pixels()[0, 0].astype(int)
    screen.renderer.overlay = Overlay(Ring(0, 0, 5))
    screen.renderer.sync(world)
    stats = screen.draw(Camera(*INSIDE))
    red, green, blue = screen.pixels()[-1, 0]
    assert sky[2] > sky[0] + 30
    assert green > max(red, blue)
    assert stats.drawn == 0
    assert screen.renderer.pending
