"""The brush against Cinevva's and Blender's, and how its cost grows."""

import json
import math
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import scatter_studio as ss
from benchmarks.harness import PEERS, Row, peak_bytes, peer, peer_terrain, seconds, show
from scatter_studio.images import write_image

STEEP = math.tan(math.pi / 6)
# The six picks of peers/scatter.mjs: weight, slope limits and altitude limits.
BANDS = [
    (4, 0, 0.45, 5, 60),
    (3, 0, 0.5, 30, 100),
    (3, 0, STEEP, -10, 100),
    (2, 0, 0.3, -10, 45),
    (2, 0.3, STEEP, -10, 100),
    (2, 0, 0.35, -10, 70),
]
CATEGORIES = ["tree", "pine", "bush", "fern", "rock", "boulder"]


def rival_job(**rules):
    keys = ("weight", "slopeMin", "slopeMax", "altMin", "altMax")
    picks = [
        {"category": category, "family": "all", "minSpacing": 1.5, "scale": [0.8, 1.2], **rules}
        | dict(zip(keys, band, strict=True))
        for category, band in zip(CATEGORIES, BANDS, strict=True)
    ]
    return {"name": "rival", "densityPerM2": 1, "picks": picks}


def every_rule(folder):
    """The same job with every rule on every pick, but for near and away, which the later picks have."""
    mask = folder / "mask.png"
    write_image(mask, np.random.default_rng(1).integers(200, 256, (512, 512, 1), np.uint8))
    preset = rival_job(
        slopeFade=0.05, altFade=5, biomes=["meadow", "forest", "alpine", "scree"], mask=str(mask),
        clumpSize=40, clumpCoverage=0.85, curvatureMin=-1, curvatureMax=1, sunMin=0.3,
        footprint=0.2, alignToSlope=0.5, tilt=4, tint=0.3,
    )  # fmt: skip
    for pick in preset["picks"][2:4]:
        pick |= {"family": "under", "near": "all", "nearDistance": 4}
    for pick in preset["picks"][4:]:
        pick |= {"family": "stone", "away": "under", "awayDistance": 1}
    return preset


def fill_rate(preset, terrain):
    """Candidates a second, from a new session to the fill's report."""
    candidates = ss.Session(1, terrain).fill(preset).candidates
    return candidates / seconds(lambda: ss.Session(1, terrain).fill(preset))


def against_rivals():
    terrain = peer_terrain()
    theirs = peer("scatter.mjs", 1024)["tileOrder"]["candidatesPerS"]
    ours = fill_rate(rival_job(), terrain)
    with tempfile.TemporaryDirectory() as folder:
        ruled = fill_rate(every_rule(Path(folder)), terrain)
    yield Row("fill 1024 m: scatter.mjs", theirs / 1e6, "M/s")
    yield Row("fill 1024 m: Session.fill", ours / 1e6, "M/s")
    yield Row("fill 1024 m: against scatter.mjs", ours / theirs, "x", at_least=3)
    yield Row(
        "fill 1024 m with every rule on: against scatter.mjs with none", ruled / theirs, "x", at_least=1
    )
    if shutil.which("blender"):
        script = ["-b", "--factory-startup", "-P", PEERS / "blender_scatter.py", "--", "--size", "1024"]
        output = subprocess.run(["blender", *script], check=True, capture_output=True, text=True).stdout
        blender = json.loads(output.splitlines()[-1])["candidates_per_s"]
        yield Row("fill 1024 m: Blender Geometry Nodes", blender / 1e6, "M/s")
        yield Row("fill 1024 m: against Blender", ours / blender, "x", at_least=2)


def other_fills():
    mixed = [("pine", 30), ("tree", 8), ("bush", 2), ("fern", 0.5), ("grass", 0.1)]
    spacings = {"densityPerM2": 30, "picks": [{"category": name, "minSpacing": gap} for name, gap in mixed]}
    grass = {"densityPerM2": 50, "picks": [{"category": "grass", "minSpacing": 0.1, "alignToSlope": True}]}
    small, island = (
        ss.Terrain.generate("hills", "meadow", (256, 256)),
        ss.Terrain.generate("island", "skerry"),
    )
    yield Row("fill: dense grass, 50 to a square metre", fill_rate(grass, small) / 1e6, "M/s")
    yield Row("fill: spacings from 0.1 m to 30 m in one preset", fill_rate(spacings, small) / 1e6, "M/s")
    for name in ("mixed-forest", "meadow", "old-growth"):
        yield Row(f"fill: {name} on a 1 km island", fill_rate(name, island) / 1e6, "M/s")


def scaling():
    figures = []
    for side in (2200, 2200 * math.sqrt(10)):
        terrain = peer_terrain(side, lambda x, z: 40 + 20 * np.sin(x / 170) * np.cos(z / 190))

        def fill(terrain=terrain):
            return ss.Session(2, terrain).fill(rival_job()).placed

        name = f"fill of {fill() / 1e6:.1f}M placements"
        figures.append((seconds(fill, 3, warm=False), peak_bytes(fill)))
        yield Row(name, figures[-1][0], "s")
        yield Row(f"{name}: peak memory", figures[-1][1] / 1e6, "MB")
    yield Row("fill, ten times the area: time", figures[1][0] / figures[0][0], "x", at_most=12)
    yield Row("fill, ten times the area: memory", figures[1][1] / figures[0][1], "x", at_most=12)


def first_stroke():
    """Choosing a preset in the editor previews it under the cursor; the strokes that follow are timed."""
    firsts, laters = [], []
    for seed in range(15):
        session, times = ss.Session(seed), []
        session.preview("mixed-forest", (0, 0), 12)
        for _ in range(6):
            start = time.perf_counter()
            session.paint("mixed-forest", [(10, 30)], 12)
            times.append(time.perf_counter() - start)
            session.undo()
        firsts.append(times[0])
        laters += times[1:]
    yield Row("one dab of radius 12 m through Session.paint", np.median(laters) * 1e3, "ms")
    yield Row(
        "the first stroke with a preset, against later ones",
        np.median(firsts) / np.median(laters),
        "x",
        at_most=1.1,
    )


def run():
    return [*against_rivals(), *other_fills(), *scaling(), *first_stroke()]


if __name__ == "__main__":
    show(run())
