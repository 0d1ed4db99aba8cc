"""The summary of a regrow: what was added and lost, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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


def compare(before: Snapshot, after: Snapshot) -> Regrowth:
    old, new = before.placements, after.placements
    added, lost = (
        new[~np.isin(new.id, old.id, assume_unique=True)],
        old[~np.isin(old.id, new.id, assume_unique=True)],
    )
    return Regrowth(len(new) - len(added), _causes(added, before), _causes(lost, after))


def _causes(missing: Placements, snapshot: Snapshot) -> dict[str, int]:
    """Why some props are not in a world, from a replay that watches for their candidates."""
    if not len(missing):
        return {}
    missing = missing[np.argsort(missing.id)]
    grounded = ~np.isnan(snapshot.setup.terrain.height(missing.position[:, 0], missing.position[:, 2]))
    causes = len(REASONS) + grounded.astype(np.uint8)

    def note(rejections: Rejections) -> None:
        ids = rejections.id.view(np.uint64)
        at = np.searchsorted(missing.id, ids).clip(max=len(missing) - 1)
        found = (missing.id[at] == ids) & (rejections.reason != EXISTING)
        causes[at[found]] = rejections.reason[found]

    world = World(snapshot.setup)
    world.on_rejections = note
    world.advance(snapshot.events)
    return {name: int(n) for name, n in zip(_CAUSES, np.bincount(causes), strict=False) if n}
