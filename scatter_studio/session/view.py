"""What the viewport sees of a session, and which chunks it must read again."""

from weakref import WeakSet

import numpy as np

from scatter_studio.arrays import I32, I64
from scatter_studio.scatter import Placements
from scatter_studio.scatter.gather import Labels, gather
from scatter_studio.scatter.store import NO_CHUNKS
from scatter_studio.session.world import ChunkSet, World


class Watcher:
    """Collects the chunks that change, for one observer."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.pending = ChunkSet(view.world.store.occupied())

    def take(self) -> I32:
        """(k, 2) The chunks that have changed since the last call; at first, all that hold props."""
        self._view.update()
        return self.pending.take()


class View:
    """One world, without its hidden layers."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._watchers: WeakSet[Watcher] = WeakSet()
        self._looks = self._looks_of(world)
        self._labels: Labels | None = None

    @staticmethod
    def _looks_of(world: World) -> tuple[object, frozenset[str]]:
        return world.setup.catalog, frozenset(layer.name for layer in world.setup.layers if layer.hidden)

    def watch(self) -> Watcher:
        watcher = Watcher(self)
        self._watchers.add(watcher)
        return watcher

    def show(self, world: World) -> None:
        """Show another world, or the same one after a change of its setup."""
        looks = self._looks_of(world)
        if world is not self.world or looks != self._looks:
            if self._watchers:
                self.update()
                self._tell(np.concatenate([self.world.store.occupied(), world.store.occupied()]))
            self.world, self._looks, self._labels = world, looks, None

    def update(self) -> None:
        """Bring the filters up to date, and tell the watchers what changed."""
        self.world.refresh()
        if self.world.changed:
            self._tell(self.world.changed.take())

    def _tell(self, chunks: I32) -> None:
        for watcher in self._watchers:
            watcher.pending.add(chunks)

    def chunks(self, keys: I32, first_run: int = 0) -> tuple[Placements, I64]:
        world = self.world
        world.refresh()
        if self._labels is None or len(self._labels.by_kind) != len(world.store.kinds):
            kinds = [kind for kind in world.store.kinds if kind.layer not in self._looks[1]]
            self._labels = Labels(world.store, kinds, world.setup.catalog)
        keys = np.array(keys, np.int32, order="C").reshape(-1, 2) if len(keys) else NO_CHUNKS
        return gather(world.store, keys, self._labels, first_run)
