"""What the user chooses about the picture, and what a frame reports back."""

from dataclasses import dataclass
from typing import Literal, get_args

from scatter_studio.errors import ScatterError, suggestion

type QualityName = Literal["auto", "low", "medium", "high"]

QUALITIES: tuple[QualityName, ...] = get_args(QualityName.__value__)
DEFAULT_HOUR = 16.0


@dataclass(frozen=True)
class Settings:
    """Neither setting affects placement."""

    quality: QualityName = "auto"
    hour: float = DEFAULT_HOUR
    """The time of day, from 0 to 24. The sun rises in the east at 6 and sets at 19."""

    def __post_init__(self) -> None:
        if self.quality not in QUALITIES:
            raise ScatterError(f'There is no quality "{self.quality}". {suggestion(self.quality, QUALITIES)}')
        if not 0 <= self.hour <= 24:
            raise ScatterError(f"The hour should be from 0 to 24, not {self.hour}.")


@dataclass(frozen=True)
class FrameStats:
    """The picture of the world that is on show. Only `uploaded_bytes` is of the latest call to `draw`."""

    per_lod: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Instances sent as LOD0, LOD1, LOD2 and impostors."""
    draw_calls: int = 0
    """In the colour pass: props, terrain, water and sky. A picture built over several frames counts as if whole."""
    triangles: int = 0
    """An impostor counts as two."""
    cull_ms: float = 0.0
    frame_ms: float = 0.0
    """Until the GPU had finished; the sum of the slices, for a picture built over several frames."""
    uploaded_bytes: int = 0
    quality: str = ""
    """The level in use: "low", "medium", "high", or under auto one between or below them."""

    @property
    def drawn(self) -> int:
        return sum(self.per_lod)
