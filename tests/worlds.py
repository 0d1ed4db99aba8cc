"""Small terrains, presets and measures that the brush's and the session's tests share."""

import numpy as np

import scatter_studio as ss

WOODS = {
    "name": "Woods",
    "densityPerM2": 0.4,
    "picks": [
        {"category": "pine", "weight": 2, "slopeMax": 0.6, "minSpacing": 4, "family": "tree", "footprint": 0.5,
         "scale": [0.8, 1.2], "tilt": 3, "tint": 0.3},
        {"category": "birch", "altMax": "40%", "slopeMax": 0.5, "minSpacing": 3, "family": "tree", "footprint": 0.4},
        {"category": "rock", "slopeMin": 0.1, "minSpacing": 2, "footprint": 0.8, "alignToSlope": True},
        {"category": "grass", "weight": 4, "slopeMax": "35deg", "minSpacing": 0.5},
    ],
}  # fmt: skip


def preset(density=1, name="Test", **pick):
    """A preset with one pick, by default grass without rules."""
    return {"name": name, "densityPerM2": density, "picks": [{"category": "grass", **pick}]}


def land(height=lambda x, z: 0 * x + 0 * z, side=128, water=None, samples=65):
    axis = np.linspace(-side / 2, side / 2, samples)
    return ss.Terrain(height(*np.meshgrid(axis, axis)), size=(side, side), water_level=water)


def filled(what, terrain=None, seed=0):
    session = ss.Session(seed, terrain or land())
    return session.fill(what), session.placements


def ground_plane(placements):
    return placements.position[:, ::2].astype(np.float64)


def distances(first, second):
    """(n, m) Metres on the ground plane, by brute force."""
    return np.linalg.norm(ground_plane(first)[:, None] - ground_plane(second)[None], axis=2)


def ids(placements):
    return set(placements.id.tolist())


def by_id(placements):
    return placements[np.argsort(placements.id)]


def up_axes(placements):
    x, y, z, w = placements.rotation.astype(np.float64).T
    return np.column_stack([2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)])


def replayed(session, folder):
    session.save(folder / "replayed.scatter.json")
    return ss.Session.load(folder / "replayed.scatter.json")


class Mirror:
    """What a viewport holds if it reads only the chunks that it is told have changed."""

    def __init__(self, session):
        self.session, self.watcher, self.chunks = session, session.watch(), {}

    def sync(self):
        keys = self.watcher.take()
        placements, offsets = self.session.chunks(keys)
        for key, start, stop in zip(keys.tolist(), offsets, offsets[1:], strict=False):
            self.chunks[tuple(key)] = self.rows(placements[start:stop])
        return sorted(row for rows in self.chunks.values() for row in rows)

    @staticmethod
    def rows(placements):
        columns = (placements.id, placements.position, placements.scale, placements.prop, placements.layer)
        return sorted(zip(*(column.tolist() for column in columns), strict=True))
