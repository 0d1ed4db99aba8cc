"""Importing each kind of heightmap and generating each kind of land, at 1k and 8k, with peak memory.

The memory figures leave out the pixels that OpenImageIO holds for a PNG or an EXR.
"""

from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile

from benchmarks.harness import Row, peak_bytes, seconds, show
from scatter_studio import Terrain
from scatter_studio.images import write_image
from scatter_studio.terrain import demo, warm_up

SIDES = (1025, 8193)
LARGEST_TEXT = 2049  # A larger ASCII grid takes minutes to write.


def heightmaps(folder, share):
    """Write heights from 0 to 1 as each kind of file, one at a time, and yield it with its options."""
    steps, metres = np.round(share * 65535).astype(np.uint16), share * 1000
    write_image(folder / "16-bit.png", steps)
    yield folder / "16-bit.png", {"height_range": (0, 1000)}
    write_image(folder / "8-bit.png", (steps >> 8).astype(np.uint8))
    yield folder / "8-bit.png", {"height_range": (0, 1000)}
    steps.astype("<u2").tofile(folder / "map.r16")
    yield folder / "map.r16", {"height_range": (0, 1000)}
    write_image(folder / "float.exr", metres)
    yield folder / "float.exr", {}
    tifffile.imwrite(folder / "tiled.tif", metres, tile=(256, 256), compression="zlib", predictor=True)
    yield folder / "tiled.tif", {}
    part = metres[:LARGEST_TEXT, :LARGEST_TEXT]
    header = f"ncols {len(part)}\nnrows {len(part)}\ncellsize 1"
    np.savetxt(folder / "grid.asc", part, "%.2f", header=header, comments="")
    yield folder / "grid.asc", {}


def measure(name, make):
    """Time and memory for a job that makes a terrain."""
    side = len(make().heights)
    return [
        Row(f"{name}, {side} square", 1e3 * seconds(make, runs=3, warm=False), "ms"),
        Row(f"{name}, {side} square: peak memory", peak_bytes(make) / 1e6, "MB"),
    ]


def run() -> list[Row]:
    warm_up()
    rows, seeds = [Row("demo terrain", 1e3 * seconds(demo.heights.__wrapped__), "ms")], count()

    def generate(kind, side):
        return Terrain.generate(kind, next(seeds), height_range=(0, 1), resolution=side)

    for side in SIDES:
        for kind in ("island", "hills", "mountains"):
            rows += measure(f"generate {kind}", partial(generate, kind, side))
        terrain = generate("mountains", side)
        with TemporaryDirectory() as folder:
            for path, options in heightmaps(Path(folder), terrain.heights):
                rows += measure(f"import {path.name}", partial(Terrain.load, path, **options))
                path.unlink()
        x, z = np.random.default_rng(0).uniform(-500, 500, (2, 1_000_000))
        for name, job in {
            "a million heights": partial(terrain.height, x, z),
            "shaded preview of 512 pixels": partial(terrain.shaded, 512),
            "biome colours of 2048 pixels": partial(terrain.colours, (2048, 2048)),
        }.items():
            rows.append(Row(f"{name}, {side} square", 1e3 * seconds(job, runs=3), "ms"))
    return rows


if __name__ == "__main__":
    show(run())
