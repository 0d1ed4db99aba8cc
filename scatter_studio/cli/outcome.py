"""How one world of a `replay` turned out. Plain data, which a worker sends back."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    seed: int | str
    instances: int
    placed: int
    rejected: dict[str, int]
    account: str
    """The brush's report, in words."""
    digest: str
    saved_digest: str | None
    """None unless it was to be verified."""
    written: tuple[Path, ...]
    warnings: tuple[str, ...]

    @property
    def differs(self) -> bool:
        return self.saved_digest not in (None, self.digest)


@dataclass(frozen=True)
class Failure:
    message: str
