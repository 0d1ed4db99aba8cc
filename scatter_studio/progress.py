"""How long work reports its progress, and how it is stopped."""

from collections.abc import Callable

type Progress = Callable[[float], object]
"""Called now and then with the share done, from 0 to 1. It may raise `Cancelled`."""


def silent(done: float) -> None:
    """The progress callback that ignores it."""


def portion(progress: Progress, index: int, total: int) -> Progress:
    """The callback for part `index` of `total` equal parts of some work."""
    return lambda done: progress((index + done) / total)
