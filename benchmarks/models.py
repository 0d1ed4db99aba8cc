"""Loading models, baking their LODs, and choosing a model for each instance.

Set SCATTER_STUDIO_CORPUS to add a real, textured pack.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

from benchmarks.harness import Row, peak_bytes, seconds, show
from scatter_studio import Catalog, Prop, props
from scatter_studio.props.loading import read_parts
from scatter_studio.props.sources import Sources
from tests.props.models import tree


@contextmanager
def empty_cache() -> Iterator[None]:
    with TemporaryDirectory() as folder, mock.patch.dict(os.environ, SCATTER_STUDIO_CACHE=folder):
        yield


def loading(name: str, files: list[Path]) -> list[Row]:
    def load():
        return [Prop.load(file) for file in files]

    def first_load():
        with empty_cache():
            return load()

    def read():
        return [read_parts(Sources(file)) for file in files]

    with empty_cache():
        cached = seconds(load, runs=3)
    return [
        Row(f"{name}: read", 1e3 * seconds(read, runs=3, warm=False), "ms"),
        Row(f"{name}: read and bake", 1e3 * seconds(first_load, runs=3, warm=False), "ms"),
        Row(f"{name}: read, with the bake cached", 1e3 * cached, "ms"),
        Row(f"{name}: peak memory", peak_bytes(first_load) / 1e6, "MB"),
    ]


def longest_stall(folder: Path) -> float:
    """The most seconds that a thread like the window's is kept waiting while a folder loads behind it."""
    with empty_cache():
        catalog = Catalog.load(folder)
        waiting = [catalog.request(entry.id) for entry in catalog.own]
        longest = 0.0
        while not all(future.done() for future in waiting):
            start = time.perf_counter()
            time.sleep(0.001)
            longest = max(longest, time.perf_counter() - start)
    return longest


def choosing() -> list[Row]:
    catalog, random = Catalog.starter(), np.random.default_rng(0)
    ids = random.integers(0, 2**64, 1_000_000, np.uint64)
    index = random.integers(0, len(catalog.categories), len(ids), np.int32)
    few = 1e3 * seconds(lambda: [catalog.choose(catalog.categories, index[:1], ids[:1]) for _ in range(1000)])
    return [
        Row(
            "Choose models for 1M instances",
            1e3 * seconds(lambda: catalog.choose(catalog.categories, index, ids)),
            "ms",
        ),
        Row("Choose a model for one instance", few, "us", at_most=20),
    ]


def run() -> list[Row]:
    props.warm_up()
    rows = choosing() + loading("Starter kit", [Path(entry.file) for entry in Catalog.starter().entries])
    with TemporaryDirectory() as folder:
        rows += loading(
            "A tree of 200k triangles", [tree(cards=20_000, rings=200).save(Path(folder, "tree.glb"))]
        )
        rows.append(
            Row(
                "A tree of 200k triangles: longest stall of another thread",
                1e3 * longest_stall(Path(folder)),
                "ms",
            )
        )
    if corpus := os.environ.get("SCATTER_STUDIO_CORPUS"):
        pack = Path(corpus, "props/quaternius_megakit")
        rows += loading("MegaKit, 11 models", sorted(pack.glob("*.gltf")))
        rows.append(
            Row("MegaKit, 11 models: longest stall of another thread", 1e3 * longest_stall(pack), "ms")
        )
    return rows


if __name__ == "__main__":
    show(run())
