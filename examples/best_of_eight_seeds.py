"""Try eight seeds, keep the world with the most trees in sight of a lookout, and export it as arrays.

python examples/best_of_eight_seeds.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np

import scatter_studio as ss

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")


def grow(seed):
    session = ss.Session(seed=seed)
    session.fill("mixed-forest", polygon=[(-80, -20), (80, -20), (80, 90), (-80, 90)])
    return session


def trees_in_sight(session):
    eye = np.array([0, session.terrain.height(0, 120) + 12, 120])
    p = session.placements
    crowns = p.position[np.isin(p.category, ["pine", "tree", "birch"])] + (0, 5, 0)
    ground = session.terrain.raycast(eye, crowns - eye)
    return int(np.sum(ground > np.linalg.norm(crowns - eye, axis=1)))


best = max(map(grow, range(8)), key=trees_in_sight)
print(f"seed {best.seed} has {trees_in_sight(best)} trees in sight")

[path] = ss.export(best, folder / "best.npz")
with np.load(path) as data:
    for category, count in zip(data["categories"], np.bincount(data["category_index"]), strict=True):
        print(f"{category:>10} {count:>6,}")
