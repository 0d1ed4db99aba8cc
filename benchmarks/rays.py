"""`Terrain.raycast` beside three-mesh-bvh, on the same terrains and the same kinds of ray."""

import numpy as np

from benchmarks.harness import Row, hills, peer, peer_terrain, seconds, show
from scatter_studio import Terrain
from scatter_studio.terrain.raymarch import build_pyramid

RAYS = 20_000
VIEWS = {"orbit": ((30, 150), (15, 75)), "grazing": ((1.7, 10), (0, 5))}
"""Metres above the ground, and degrees below the horizon."""


def rugged(x, z):
    """The rival's low hills, knife-edge ridges and 40 m cliff."""
    crest = np.maximum(0, 1 - 4 * np.abs(np.sin((x + 0.4 * z) / 50)))
    return 0.4 * hills(x, z) + 18 * crest + 40 * (x > 0.7 * 1024)


def rays_that_hit(terrain, above, pitches):
    """Rays made as the rival's script makes them."""
    random, count = np.random.default_rng(7), 4 * RAYS
    x, z = (random.uniform(-side / 2, side / 2, count) for side in terrain.size)
    yaw, pitch = random.uniform(0, 2 * np.pi, count), np.radians(random.uniform(*pitches, count))
    origins = np.column_stack([x, terrain.height(x, z) + random.uniform(*above, count), z])
    directions = np.column_stack([np.cos(yaw) * np.cos(pitch), -np.sin(pitch), np.sin(yaw) * np.cos(pitch)])
    chosen = np.flatnonzero(np.isfinite(terrain.raycast(origins, directions)))[:RAYS]
    return origins[chosen], directions[chosen]


def microseconds_per_ray(terrain, view):
    origins, directions = rays_that_hit(terrain, *VIEWS[view])
    return 1e6 * seconds(lambda: terrain.raycast(origins, directions)) / len(origins)


def run() -> list[Row]:
    rival, rows = peer("pick.mjs"), []
    for name, height_at in (("hills", hills), ("rugged", rugged)):
        terrain = peer_terrain(height_at=height_at)
        for view in VIEWS:
            ours, theirs = microseconds_per_ray(terrain, view), rival[name][view]["bvhUs"][0]
            rows += [
                Row(f"ray, {name}, {view}", ours, "us"),
                Row(f"ray, {name}, {view}: three-mesh-bvh", theirs, "us"),
                Row(f"ray, {name}, {view}: speed against three-mesh-bvh", theirs / ours, "x", at_least=5),
            ]
    origin, direction = np.array([0.0, 150.0, 0.0]), np.array([0.6, -0.5, 0.3])
    one_call = seconds(lambda: [terrain.raycast(origin, direction) for _ in range(1000)]) * 1e3
    rows.append(Row("one ray to a call, from Python", one_call, "us"))

    large = Terrain.generate("mountains", "rays", size=(8192, 8192), resolution=8193)
    rows += [Row(f"ray, 8k mountains, {view}", microseconds_per_ray(large, view), "us") for view in VIEWS]
    rows.append(Row("8k pyramid, build", 1e3 * seconds(lambda: build_pyramid(large.heights)), "ms"))
    rows.append(Row("8k pyramid, size", large.pyramid.nbytes / 1e6, "MB"))
    return rows


if __name__ == "__main__":
    show(run())
