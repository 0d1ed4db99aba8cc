"""The summary of a regrow: what was added and lost, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scatter_studio.arrays import I64, U64
from scatter_studio.scatter import REASONS, Placements
from scatter_studio.scatter.brush import Rejections
from scatter_studio.scatter.reasons import EXISTING, listing
from scatter_studio.session.events import AnyEvent
from scatter_studio.session.setup import Setup
from scatter_studio.session.world import World

_CAUSES = (*REASONS, "no ground", "density or filters")


@dataclass(frozen=True)
class Regrowth:
    kept: int
    added: dict[str, int]
    """By what had stopped them before."""
    lost: dict[str, int]
    """By what stops them now."""

    def __str__(self) -> str:
        added, lost = sum(self.added.values()), sum(self.lost.values())
        parts = [f"kept {self.kept:,}", f"added {added:,}", f"lost {lost:,}"]
        if added:
            parts[1] += f" (freed from {listing(self.added)})"
        if lost:
            parts[2] += f" (to {listing(self.lost)})"
        return ", ".join(parts)


@dataclass(frozen=True)
class Snapshot:
    """A session at one time."""

    setup: Setup
    events: Sequence[AnyEvent]
    placements: Placements


class _Ids:
    """Sorted ids to look others up in. They are hashes, so their low bits rule out most without a search."""

    def __init__(self, ids: U64) -> None:
        self._ids, self._low_bits = ids, np.uint64((16 << len(ids).bit_length()) - 1)
        self._present = np.zeros(self._low_bits + 1, np.bool_)
        self._present[ids & self._low_bits] = True

    def find(self, ids: U64) -> tuple[I64, I64]:
        """Which of some ids are here, and where."""
        likely = np.flatnonzero(self._present[ids & self._low_bits])
        at = np.searchsorted(self._ids, ids[likely]).clip(max=len(self._ids) - 1)
        found = self._ids[at] == ids[likely]
        return likely[found], at[found]


def compare(before: Snapshot, after: Snapshot) -> Regrowth:
    old, new = before.placements, after.placements
    changed = _Ids(np.setxor1d(old.id, new.id, assume_unique=True))
    added, lost = new[changed.find(new.id)[0]], old[changed.find(old.id)[0]]
    return Regrowth(len(new) - len(added), _causes(added, before), _causes(lost, after))


def _causes(missing: Placements, snapshot: Snapshot) -> dict[str, int]:
    """Why some props are not in a world, from a replay that watches for their candidates."""
    if not len(missing):
        return {}
    missing = missing[np.argsort(missing.id)]
    grounded = ~np.isnan(snapshot.setup.terrain.height(missing.position[:, 0], missing.position[:, 2]))
    causes, wanted = len(REASONS) + grounded.astype(np.uint8), _Ids(missing.id)

    def note(rejections: Rejections) -> None:
        which, at = wanted.find(rejections.id.view(np.uint64))
        reasons = rejections.reason[which]
        causes[at[reasons != EXISTING]] = reasons[reasons != EXISTING]

    world = World(snapshot.setup)
    world.on_rejections = note
    world.advance(snapshot.events)
    return {name: int(n) for name, n in zip(_CAUSES, np.bincount(causes), strict=False) if n}
