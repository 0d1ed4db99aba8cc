"""Editing through Python: long sessions, and edits in a world of a million props."""

import tempfile
import time
from pathlib import Path

import numpy as np

import scatter_studio as ss
from benchmarks.harness import Row, peak_bytes, seconds, show


def terrain():
    return ss.Terrain.generate("hills", "long barrow", (1600, 1600))


def scribble(session, strokes):
    """Short strokes of several presets all over the terrain, with an erase after every fourth."""
    random = np.random.default_rng(strokes)
    for n in range(strokes):
        path = random.uniform(-750, 750, 2) + random.normal(0, 4, (6, 2)).cumsum(axis=0)
        if n % 5 == 4:
            session.erase(path, 6)
        else:
            session.paint(("mixed-forest", "meadow", "old-growth")[n % 3], path, 8, hardness=0.6)
    return session


def long_sessions(folder):
    ground, figures = terrain(), {}
    scribble(ss.Session(1, ground), 20)
    for strokes in (500, 5000):
        path, start = folder / f"{strokes}.scatter.json", time.perf_counter()
        session = scribble(ss.Session(1, ground), strokes)
        figures["paint", strokes] = time.perf_counter() - start
        figures["save", strokes] = seconds(lambda: session.save(path), 1, warm=False)  # noqa: B023
        figures["open", strokes] = seconds(lambda: ss.Session.load(path, terrain=ground).count, 3, warm=False)  # noqa: B023
    for name in ("paint", "save", "open"):
        yield Row(f"5,000 strokes, {session.count / 1e6:.1f}M props: {name}", figures[name, 5000], "s")
        yield Row(
            f"5,000 strokes against 500: {name}", figures[name, 5000] / figures[name, 500], "x", at_most=12
        )
    yield Row(
        "5,000 strokes: undo and redo the last", seconds(lambda: (session.undo(), session.redo())) * 1e3, "ms"
    )


def a_million(folder):
    ground, path = terrain(), folder / "million.scatter.json"
    session = ss.Session(3, ground)
    for z in range(-750, 751, 100):
        session.paint("mixed-forest", [(-800, z), (800, z)], 60)
    session.paint("meadow", [(-500, 0), (500, 0)], 100)
    session.save(path)
    name = f"{session.count / 1e6:.1f}M props"
    radii = iter(range(61, 999))

    def replay():
        return ss.Session.load(path, terrain=ground).count

    def timed(label, edit):
        def job():
            edit()
            return session.count

        return Row(f"{name}: {label}", seconds(job, 7) * 1e3, "ms")

    def change_first_stroke():
        session.update_event(1, radius=60 - next(radii) / 1e3)
        return session.count

    pairs = [[seconds(job, 1, warm=False) for job in (replay, change_first_stroke)] for _ in range(9)]
    whole, early = np.median(pairs, axis=0)
    yield Row(f"{name}: replay", whole * 1e3, "ms")
    yield Row(f"{name}: replay, peak memory", peak_bytes(replay) / 1e6, "MB")
    yield Row(f"{name}: changing the first stroke, against a replay", early / whole, "x", at_most=1)
    yield timed("read `placements`", lambda: session.placements)
    yield timed("digest", lambda: session.placements.digest())
    yield timed("preview a click", lambda: session.preview("mixed-forest", (5, 5), 12, variation=1))
    yield timed("suitability map, 512 x 512", lambda: session.suitability("mixed-forest", (512, 512)))
    yield timed("explain a preset", lambda: session.explain("mixed-forest"))
    yield timed("grow a patch of 60 m", lambda: session.grow("meadow", (0, 300), 60, variation=next(radii)))
    yield timed(
        "an avenue of 1 km",
        lambda: session.along("old-growth", [(-500, 9), (500, 9)], 8, variation=next(radii)),
    )
    yield timed(
        "add a road of 1 km", lambda: session.keep_out(path=[(-500, next(radii)), (500, 400)], width=6)
    )
    chosen = session.select([(0, -300), (50, -300), (50, -250), (0, -250)])
    yield timed(f"move {len(chosen):,} props", lambda: session.edit(chosen, move=(0.1, 0)))
    yield timed("a layer's density", lambda: session.update_layer("Default", density=1 - next(radii) / 1e3))
    yield timed("a layer's budget", lambda: session.update_layer("Default", budget=500_000 + next(radii)))
    session.update_layer("Default", density=1, budget=None)
    other = ss.Terrain(ground.heights * 1.05, ground.size)
    yield Row(
        f"{name}: regrow on new ground, with its summary",
        seconds(lambda: session.set_terrain(other), 1, False) * 1e3,
        "ms",
    )


def run():
    with tempfile.TemporaryDirectory() as folder:
        return [*long_sessions(Path(folder)), *a_million(Path(folder))]


if __name__ == "__main__":
    show(run())
