"""The painted world that the editor opens on, and the work that readies the kernels."""

import numpy as np

from scatter_studio import folders
from scatter_studio.progress import Progress, silent
from scatter_studio.scatter import Pick, Preset, PresetLibrary
from scatter_studio.scatter.explain import suitability
from scatter_studio.scatter.ground import Ground
from scatter_studio.scatter.masks import Mask
from scatter_studio.session.session import Session


def demo_session(progress: Progress = silent) -> Session:
    """A new, untitled copy of the demo world, painted with the built-in presets and not the user's copies."""
    built_in = PresetLibrary()
    built_in.folders = (built_in.built_in_folder,)
    session = Session.load(
        folders.bundled("assets") / "demo.scatter.json", library=built_in, progress=progress
    )
    session.library = PresetLibrary()
    session.path = session.file_hash = None
    return session


def warm_up() -> None:
    """Compile the kernels of every tool and rule, so that no click waits for one. Any thread may call it."""
    rules = {"slopeFade": 0.1, "biomes": "forest", "clumpSize": 9, "curvatureMin": -9, "sunMin": 0}
    plain = {"densityPerM2": 0.1, "picks": [{"category": "pine", "footprint": 1}]}
    session = Session()
    watcher = session.watch()
    for _ in range(2):
        session.paint(plain, [(0, 0), (9, 0)], 20)
    session.chunks(watcher.take())
    session.erase([(0, 0)], 5)
    session.undo()
    session.preview(plain, (0, 0), 30)
    session.paint({"densityPerM2": 0.1, "picks": [{"category": "fern", **rules}]}, [(0, 0)], 5)
    session.keep_out(path=[(0, 0)], width=2)
    session.edit([session.place("pine", (0, 0))], turn=1)
    session.along(plain, [(0, 0), (9, 0)], 3)
    session.grow(plain, (0, 0), 9)
    session.remove_event(2)
    session.digest()
    mask = Mask("", "", np.zeros((1, 1, 1), np.uint8))
    masked = Preset(density_per_m2=1, picks=(Pick(category="fern", mask="mask"),))
    suitability(
        Ground(masked, 0, session.setup.site._replace(masks={"mask": mask})), session.terrain.size, (1, 1)
    )
