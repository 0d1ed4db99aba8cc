"""Make a terrain with numpy, fill it from a preset written in place, and export both for Unreal.

python examples/terrain_from_an_array.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np

import scatter_studio as ss

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")

z, x = np.mgrid[-1:1:253j, -1:1:253j]
crater = 60 * np.exp(-8 * (np.hypot(x, z) - 0.45) ** 2) + 3 * np.sin(9 * x) * np.cos(7 * z)
session = ss.Session(seed=7, terrain=ss.Terrain(crater, size=(504, 504), water_level=20))

preset = {
    "name": "Crater",
    "densityPerM2": 0.02,
    "picks": [
        {"category": "pine", "weight": 4, "slopeMax": "24deg", "minSpacing": 5, "scale": [0.7, 1.3]},
        {"category": "boulder", "slopeMin": "20deg", "minSpacing": 4, "alignToSlope": True},
        {"category": "reed", "weight": 8, "aboveWaterMin": -0.3, "aboveWaterMax": 1},
    ],
}
print(session.fill(preset))

for path in ss.export(session, folder / "crater", format="unreal", terrain=True):
    print(path)
