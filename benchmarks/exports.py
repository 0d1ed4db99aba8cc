"""Each export of a small, a 1M and a 10M world: its time, and the memory that it takes on top of the session's."""

import math
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import scatter_studio as ss
from benchmarks.harness import Row, peak_bytes, peer_terrain, seconds, show
from scatter_studio.exporters import FORMATS, warm_up
from scatter_studio.exporters.review_map import draw_map

SIZES = {"10k": 10_000, "1M": 1_000_000, "10M": 10_000_000}
TIMED = [name for name in FORMATS if not name.endswith(("-heightmap", "-density"))]

# Few rules and few rejections, so the replay that exports are measured against is as quick as any.
PRESET = {
    "name": "Export benchmark",
    "densityPerM2": 1.1,
    "picks": [
        {"category": "pine", "weight": 0.04, "minSpacing": 3, "scale": [0.7, 1.3], "tilt": 4, "tint": 0.3},
        {"category": "rock", "weight": 0.04, "minSpacing": 1, "alignToSlope": True, "scale": [0.5, 2]},
        {"category": "bush", "weight": 0.04, "minSpacing": 1, "tint": 0.3},
        {"category": "flower", "weight": 0.2, "tilt": 10, "tint": 0.2},
        {"category": "grass", "weight": 0.68, "alignToSlope": True, "scale": [0.7, 1.3], "tint": 0.3},
    ],
}


def saved_world(folder: Path, instances: int) -> Path:
    """A session file of a little over so many instances."""
    session = ss.Session(seed=11, terrain=peer_terrain(math.sqrt(instances)))
    session.fill(PRESET)
    session.save(folder / f"world-{instances}.scatter.json")
    return session.path


def rows(sizes=SIZES) -> Iterator[Row]:
    warm_up()
    for label, instances in sizes.items():
        runs = 1 if instances > 2_000_000 else 5
        with TemporaryDirectory() as scratch:
            path, out = saved_world(Path(scratch), instances), Path(scratch, "out")
            replay = seconds(partial(ss.Session.load, path), runs)
            yield Row(f"{label}: replay", replay * 1000, "ms")
            session = ss.Session.load(path)
            for name in TIMED:
                export = partial(ss.export, session, out / f"world{FORMATS[name].suffix}", format=name)
                megabytes = peak_bytes(export) / 1e6  # The warm-up too.
                taken = seconds(export, runs, warm=False)
                shutil.rmtree(out)
                yield Row(f"{label}: export {name}", taken * 1000, "ms")
                if label == "1M" and name in ("glb", "npz"):
                    yield Row(f"{label}: export {name}, against the replay", taken / replay, "x", at_most=2)
                yield Row(f"{label}: export {name}, peak memory", megabytes, "MB")
            yield Row(f"{label}: map", seconds(partial(draw_map, session, label), runs) * 1000, "ms")


def run() -> list[Row]:
    return list(rows())


if __name__ == "__main__":
    show(rows({label: SIZES[label] for label in sys.argv[1:] or SIZES}))
