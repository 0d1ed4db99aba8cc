"""The ladder of quality levels, and the governor that climbs it by the measured frame time."""

import math
import statistics
from collections import deque
from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    """Sizes in pixels are those of the picture as it is drawn, before it is scaled to the window."""

    name: str
    limit_ms: float
    """Auto leaves this level when frames take longer. The lower the level, the more patient."""
    resolution: float
    """A share of the window's width and height."""
    samples: int
    """For anti-aliasing."""
    bands: float
    """Multiplies the distances of the LOD bands."""
    impostor_pixels: float
    """A prop larger than this stays a mesh, unless the triangles run out."""
    terrain_pixels: float
    """How far a coarse piece of terrain may lie from the true ground."""
    triangles: int
    """Bands draw in when the props in view have more triangles than this."""
    impostors: int
    """Thinning starts sooner when there are more impostors in view than this."""
    wide_shadows: int
    """The side of the shadow map that covers the view, or 0."""
    near_shadows: int
    """The side of the sharp shadow map around the camera, or 0."""

    @property
    def fine_ground(self) -> bool:
        """Whether the ground has its finest detail, which a picture at low resolution would lose anyway."""
        return self.resolution > 0.7


# The low levels are for software renderers, which pay by the pixel: there a large impostor is dearer than a mesh.
LADDER = (
    Quality("high", 22, 1.0, 4, 1.0, 64, 1.0, 8_000_000, 1_000_000, 2048, 2048),
    Quality("medium", 28, 1.0, 4, 0.7, 64, 1.0, 2_000_000, 300_000, 2048, 0),
    Quality("medium-", 36, 1.0, 0, 0.5, 56, 1.5, 600_000, 120_000, 1024, 0),
    Quality("low", 50, 0.75, 0, 0.35, 40, 2.0, 250_000, 50_000, 1024, 0),
    Quality("low-", 70, 0.6, 0, 0.25, 32, 3.0, 130_000, 22_000, 0, 0),
    Quality("lower", 95, 0.48, 0, 0.2, 30, 3.5, 80_000, 14_000, 0, 0),
    Quality("lowest", math.inf, 0.36, 0, 0.15, 28, 3.5, 50_000, 9_000, 0, 0),
)
BY_NAME = {quality.name: quality for quality in LADDER}
HIGH = LADDER[0]

_STEP = 1.7  # About how many times dearer each level is than the one below.


class Governor:
    """Falls quickly and climbs slowly, and is slower still to retry a level that proved too dear."""

    def __init__(self, start: Quality) -> None:
        self._rung = LADDER.index(start)
        self._times: deque[float] = deque(maxlen=240)
        self._patience = [8] * len(LADDER)

    @property
    def quality(self) -> Quality:
        return LADDER[self._rung]

    def record(self, frame_ms: float) -> None:
        """Take in the time of a frame drawn at `quality`."""
        times, rung = self._times, self._rung
        times.append(frame_ms)
        recent = list(times)
        slow = min(recent[-3:]) / self.quality.limit_ms  # One hitch is no reason to change.
        if slow > 1 and len(recent) >= (2 if slow > _STEP else 3):
            self._patience[rung] = min(self._patience[rung] * 2, 240)
            self._rung = min(rung + math.ceil(math.log(slow, _STEP * _STEP)), len(LADDER) - 1)
        elif rung and len(recent) >= (frames := self._patience[rung - 1]):
            if statistics.median(recent[-frames:]) * _STEP < LADDER[rung - 1].limit_ms:
                self._rung -= 1
        if self._rung != rung:
            times.clear()
