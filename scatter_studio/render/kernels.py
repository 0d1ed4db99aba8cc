"""Compiles every kernel that drawing calls, once, and off the thread that draws."""

import numpy as np

from scatter_studio import session, terrain
from scatter_studio.props.jobs import Job
from scatter_studio.render.culling import empty_buckets, impostor_runs
from scatter_studio.render.models import Models
from scatter_studio.render.store import Store


def _compile() -> None:
    terrain.warm_up()
    session.warm_up()  # Reading a chunk runs its filters.
    keys, store = np.zeros((1, 2), np.int32), Store()
    placements, offsets = session.Session(terrain=terrain.Terrain(np.zeros((2, 2)))).chunks(keys)
    store.replace(keys, Models().pack(placements)[0], offsets)
    empty_buckets(store)
    impostor_runs(store, np.zeros(3), np.zeros((6, 4)), 0.0)


_job = Job(_compile)


def warm_up() -> None:
    """Compile the kernels or load them from the cache, joining that work if it has begun."""
    _job.result()


def compiled() -> bool:
    """Whether the kernels are ready. If not, they are started in the background."""
    if _job.start().done():
        warm_up()
        return True
    return False
