"""Paint a forest with a road through it, then save it and export it for the web and for Godot.

python examples/forest_from_python.py [FOLDER]
"""

import sys
from pathlib import Path

import scatter_studio as ss

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out")

session = ss.Session(seed="misty valley")
print(session.paint("mixed-forest", path=[(-90, 10), (0, 40), (80, 20)], radius=35, hardness=0.5))

session.add_layer("Flowers")
print(session.paint("meadow", path=[(0, 90)], radius=25, layer="Flowers"))

# A keep-out also holds for strokes painted later.
session.keep_out(path=[(-10, -20), (5, 50), (0, 130)], width=6)

session.save(folder / "forest.scatter.json", overwrite=True)
ss.export(session, folder / "forest.glb", terrain=True)
ss.export(session, folder / "forest", format="godot", layers=["Default"])
print(f"{len(session.placements):,} props, digest {session.digest()}")
