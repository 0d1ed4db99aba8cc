"""The viewport with a million props of `mixed-forest`: draw calls, memory, frame times and edits."""

import math
import statistics
import time
import tracemalloc

import numpy as np

from benchmarks.harness import Row, hills, show
from scatter_studio import Session, Terrain
from scatter_studio.render import Camera, Settings, warm_up
from scatter_studio.render.offscreen import Offscreen

PRESET, COUNT = "mixed-forest", 1_000_000
SIZE = 1280, 720


def terrain(side):
    """The rivals' hills, flattened, with one summit that puts them well below the tree line."""
    axis = np.linspace(0, side, 513)
    heights = 0.5 * hills(axis[None, :], axis[:, None])
    heights[0, 0], heights[0, 1] = 130, -20
    return Terrain(heights, size=(side, side))


def side_for(count):
    """The side of a terrain that the preset fills with a little over this many props."""
    sample = Session(terrain=terrain(1024))
    sample.fill(PRESET)
    return 1024 * math.sqrt(1.02 * count / sample.count)


def cameras(ground):
    """At eye level, from mid-range and overhead."""
    y, overview = float(ground.height(0, 0)), Camera()
    overview.frame(ground, SIZE[0] / SIZE[1])
    return {
        "eye level": Camera((0, y + 1.7, 0), (0, y + 1.7, -10)),
        "mid-range": Camera((0, y + 60, 130), (0, y, 0)),
        "overview": overview,
    }


def lap(screen, camera, frames):
    """The statistics of a turn about the target, or at eye level on the spot."""
    camera, stats = camera.copy(), []
    for _ in range(frames):
        camera.orbit(360 / frames, 0, camera.eye if camera.distance < 20 else None)
        stats.append(screen.draw(camera))
    return stats


def settled_frame_ms(session, camera, size=SIZE, quality="auto"):
    """The median frame on a second lap, once the first has let auto quality settle."""
    with Offscreen(size) as screen:
        screen.renderer.settings = Settings(quality)
        screen.renderer.sync(session, wait=True)
        lap(screen, camera, 16)
        return statistics.median(frame.frame_ms for frame in lap(screen, camera, 16))


def dab_ms(sessions, camera):
    """A dab, an erase and the undoing of both, each followed by its buffer updates, in each session in turn."""
    with Offscreen(SIZE) as first, Offscreen(SIZE) as second:
        worlds = list(zip((first, second), sessions, strict=True))
        for screen, session in worlds:
            screen.renderer.settings = Settings("high")
            screen.renderer.sync(session, wait=True)
            screen.draw(camera)

        def cycle(screen, session, n):
            at = [(20 * math.sin(n), -45 + 20 * math.cos(n))]
            for edit in (
                lambda: session.paint(PRESET, at, radius=12, variation=n + 1),
                lambda: session.erase(at, radius=6),
                session.undo,
                session.undo,
            ):
                edit()
                screen.renderer.sync(session, wait=True)
                screen.renderer.upload()

        def timed():
            times = np.zeros((120, 2))
            for n, which in np.ndindex(times.shape):
                start = time.perf_counter()
                cycle(*worlds[which], n % 60)
                times[n, which] = time.perf_counter() - start
            return np.median(times[60:], axis=0) * 1000

        return first.run(timed)


def filled_with_memory(ground):
    """A filled world, and the bytes that it and a viewport on it hold: (in arrays and objects, on the GPU)."""
    from scatter_studio.render.gl import Buffer

    def held():
        buffers = (item for item in screen.renderer._painter.device.objects if isinstance(item, Buffer))
        return np.array([tracemalloc.get_traced_memory()[0], sum(buffer.size for buffer in buffers)])

    camera, session = cameras(ground)["eye level"], Session(terrain=ground)
    with Offscreen(SIZE) as screen:
        screen.renderer.settings = Settings("high")
        session.paint(PRESET, [(0, 0)], radius=150)  # Loads the models, which a world of any size needs.
        screen.renderer.sync(session, wait=True)
        screen.draw(camera)
        session = Session(terrain=ground, catalog=session.catalog)
        screen.renderer.sync(session, wait=True)
        screen.draw(camera)
        tracemalloc.start()
        before = held()
        session.fill(PRESET)
        screen.renderer.sync(session, wait=True)
        screen.draw(camera)
        used = held() - before
        tracemalloc.stop()
    return session, used / session.count


def first_sync_ms(session):
    """How long a world takes to reach the viewport, and the longest call on the way."""
    warm_up()
    with Offscreen(SIZE) as screen:
        renderer, calls = screen.renderer, []
        while not calls or renderer.forest.loading:
            start = time.perf_counter()
            renderer.sync(session)
            screen.run(renderer.upload)
            calls.append((time.perf_counter() - start) * 1000)
        assert len(renderer.forest.store) == session.count
        return sum(calls), max(calls)


def run():
    ground = terrain(side_for(COUNT))
    large, (in_memory, on_gpu) = filled_with_memory(ground)
    small = Session(terrain=ground)
    reach = ground.size[0] / 2 * math.sqrt(10_000 / large.count)
    small.fill(PRESET, polygon=[(-reach, -reach), (reach, -reach), (reach, reach), (-reach, reach)])
    views = cameras(ground)
    total, longest = first_sync_ms(large)
    rows = [
        Row("Viewport: props in the large world", large.count, "props", at_least=COUNT),
        Row("Viewport: props in the small world", small.count, "props"),
        Row("Memory of session and viewport, with undo and spatial hash", in_memory, "B each"),
        Row("Memory with the GPU's buffers too", in_memory + on_gpu, "B each", at_most=128),
        Row("First sync of 1M, in all", total, "ms"),
        Row("First sync of 1M, the longest call", longest, "ms"),
    ]
    with Offscreen(SIZE) as screen:
        screen.renderer.settings = Settings("high")
        screen.renderer.sync(large, wait=True)
        calls = max(frame.draw_calls for camera in views.values() for frame in lap(screen, camera, 3))
        software = screen.renderer._painter.device.software
    rows.append(Row("Most draw calls in the colour pass at 1M", calls, "calls", at_most=51))
    for name, camera in views.items():
        if software:
            slow, quick = (settled_frame_ms(session, camera) for session in (large, small))
            rows.append(Row(f"Software frame at 1M, auto, 720p, {name}", slow, "ms"))
            rows.append(Row(f"Software frame at 1M against 10k, {name}", slow / quick, "x", at_most=3))
        else:
            rate = 1000 / settled_frame_ms(large, camera, (1920, 1080), "high")
            rows.append(Row(f"GPU frames at 1M, high, 1080p, {name}", rate, "a second", at_least=60))
    full, empty = dab_ms((large, Session(terrain=ground)), views["eye level"])
    return [
        *rows,
        Row("Dab, erase and both undos with buffer updates, empty world", empty, "ms"),
        Row("The same in the 1M world, against the empty one", full / empty, "x", at_most=1.5),
    ]


if __name__ == "__main__":
    show(run())
