"""Culling and LOD choice at a million instances, beside InstancedMesh2 on the walk in peers/cull.mjs.

Both sides get the same count, hills, prop size, cameras and far planes, choose LODs afresh on every frame, and
upload nothing. Ours is timed twice: with the rival's three bands, and with the fourth that the viewport adds.
Thinning is off, and our bands follow each instance's scale (0.8 to 1.2).
Past the mesh bands we cull whole chunks, so we find a few more visible than the rival.
"""

import numpy as np

from benchmarks.harness import Row, hills, peer, seconds, show
from scatter_studio.render.camera import Camera, frustum_planes
from scatter_studio.render.culling import TREE, View, fill_buckets, impostor_runs
from scatter_studio.render.forest import BANDS
from scatter_studio.render.records import SHAPE, pack, shape_of
from scatter_studio.render.store import Store
from scatter_studio.scatter.placements import Placements

COUNT, SIZE, TILES, FRAMES = 1_000_000, 1024, 32, 60
DIAMETER = 4.0


def make_store():
    random = np.random.default_rng(1)
    tile = np.arange(COUNT) * TILES**2 // COUNT
    x, z = ((index + random.random(COUNT)) * SIZE / TILES for index in (tile % TILES, tile // TILES))
    half_turn, zero = np.pi * random.random(COUNT), np.zeros(COUNT, np.int32)
    placements = Placements(
        id=np.arange(COUNT, dtype=np.uint64),
        position=np.column_stack([x, hills(x, z) + 2, z]),
        rotation=np.column_stack([zero, np.sin(half_turn), zero, np.cos(half_turn)]),
        scale=0.8 + 0.4 * random.random(COUNT),
        tint=np.ones((COUNT, 3)),
        pinned=zero.astype(bool),
        **dict.fromkeys(("event", "category_index", "prop_index", "layer_index"), zero),
        **dict.fromkeys(("categories", "props", "layers"), ("ball",)),
    )
    store = Store()
    store.set_shapes(np.array([shape_of(DIAMETER, DIAMETER / 2)], SHAPE))
    store.buckets.assign(np.array([[0, 1, 2]], np.int32))
    rows = np.arange(TILES**2)
    keys = np.column_stack([rows % TILES, rows // TILES]).astype(np.int32)
    store.replace(keys, pack(placements, zero, store.shapes), np.searchsorted(tile, np.arange(TILES**2 + 1)))
    return store


def walk(store, far, bands):
    """One lap of a 250 m circle at eye height, looking ahead. Returns the mean instances at each level."""
    bands = tuple(band * TREE / DIAMETER for band in bands)  # So that these are the bands of this prop.
    totals = np.zeros(4)
    for angle in 2 * np.pi * np.arange(FRAMES) / FRAMES:
        x, z = SIZE / 2 + 250 * np.cos(angle), SIZE / 2 + 250 * np.sin(angle)
        y = hills(x, z) + 1.7
        camera = Camera((x, y, z), (x - np.sin(angle), y, z + np.cos(angle)), fov=60)
        planes = frustum_planes(camera.matrix(16 / 9, 0.1, far), camera.eye)
        fill_buckets(store, View(camera.eye, planes, bands), choose_again=True)
        totals += *store.buckets.table["count"], impostor_runs(store, camera.eye, planes, 0.0).instances
    return totals / FRAMES


def run():
    rival = peer("--expose-gc", "cull.mjs", COUNT, "bvh", "tiled")
    store, rows = make_store(), []
    for far in 1500, 300:
        theirs, name = rival[f"far{far}"], f"Cull 1M, far plane {far} m"
        three, four = (
            seconds(lambda far=far, bands=bands: walk(store, far, bands)) * 1000 / FRAMES
            for bands in ((30.0, 90.0, 90.0), BANDS)
        )
        visible = walk(store, far, (30.0, 90.0, 90.0))
        rows += [
            Row(f"{name}: InstancedMesh2", theirs["wallMs"], "ms"),
            Row(f"{name}: ours", three, "ms"),
            Row(f"{name}: speed against InstancedMesh2", theirs["wallMs"] / three, "x", at_least=4),
            Row(f"{name}: the same with our fourth band", theirs["wallMs"] / four, "x", at_least=4),
            Row(f"{name}: visible to InstancedMesh2", sum(theirs["visiblePerLod"]), "props"),
            Row(f"{name}: visible to us", visible.sum(), "props"),
            Row(f"{name}: within 90 m for InstancedMesh2", sum(theirs["visiblePerLod"][:2]), "props"),
            Row(f"{name}: within 90 m for us", visible[:3].sum(), "props"),
        ]
    return [*rows, Row("Memory of InstancedMesh2 with its BVH", rival["bytesPerInstance"], "B each")]


if __name__ == "__main__":
    show(run())
