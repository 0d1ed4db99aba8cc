"""Why a candidate was not placed, and the account of a whole event."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from scatter_studio.arrays import Array

REASONS = (
    "existing",
    "water",
    "slope",
    "altitude",
    "slopeEdge",
    "altitudeEdge",
    "biome",
    "mask",
    "clump",
    "curvature",
    "sun",
    "near",
    "away",
    "spacing",
)
"""In the order of testing. Arrays of reasons hold indices into it."""

EXISTING, WATER, SLOPE, ALTITUDE, SLOPE_EDGE, ALTITUDE_EDGE, BIOME, MASK, CLUMP, CURVATURE, SUN = range(11)
NEAR, AWAY, SPACING = range(11, 14)
PASSED = 14
"""Above every reason, so that the greatest verdict among the picks is the candidate's."""
NOWHERE = 15
"""Off the terrain or in a hole: not a candidate at all."""
VERDICTS = 16


@dataclass(frozen=True)
class Report:
    """What an event did. Always `candidates == placed + sum(rejected.values())`."""

    placed: int = 0
    rejected: dict[str, int] = field(default_factory=dict)
    """Candidates by the reason that stopped them, without the reasons that stopped none."""
    removed: int = 0
    """Props that were erased or deleted."""

    @property
    def candidates(self) -> int:
        return self.placed + sum(self.rejected.values())

    @staticmethod
    def of(tally: Array) -> Report:
        """From the number of candidates with each verdict."""
        counts = tally.tolist()
        return Report(counts[PASSED], {name: n for name, n in zip(REASONS, counts, strict=False) if n})

    @staticmethod
    def total(reports: Iterable[Report]) -> Report:
        placed, removed, rejected = 0, 0, Counter[str]()
        for report in reports:
            placed += report.placed
            removed += report.removed
            rejected.update(report.rejected)
        return Report(placed, {name: rejected[name] for name in REASONS if rejected[name]}, removed)

    def __str__(self) -> str:
        if self.removed and not self.candidates:
            return f"removed {self.removed:,}"
        placed = f"placed {self.placed:,} of {self.candidates:,}"
        return f"{placed}: {listing(self.rejected)}" if self.rejected else placed


def listing(counts: dict[str, int]) -> str:
    """Such as "slope 81, spacing 39", the commonest first."""
    return ", ".join(f"{name} {n:,}" for name, n in Counter(counts).most_common())
