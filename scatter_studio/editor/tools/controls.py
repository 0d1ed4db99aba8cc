"""A tool's options as plain objects. The options bar shows them; the tool reads their values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scatter_studio.editor.quantity import Quantity


@dataclass(eq=False)
class Number:
    title: str
    quantity: Quantity
    value: float
    tip: str
    slider: bool = True
    edited: Callable[[int], object] | None = None
    """Called after the user changed it, with a number that is the same throughout one drag."""

    def step(self, factor: float) -> None:
        """Multiply it, by at least the smallest change that shows."""
        least = 10.0**-self.quantity.decimals / self.quantity.factor
        change = self.value * (factor - 1)
        self.value = self.quantity.clamp(
            self.value + (max(change, least) if factor > 1 else min(change, -least))
        )


@dataclass(eq=False)
class Option[T]:
    title: str
    offers: Callable[[], Sequence[tuple[str, T]]]
    """Each choice's title and value. It follows the document, and is never empty."""
    tip: str
    chosen: T
    edited: Callable[[], object] | None = None
    width: int = 9
    """In characters."""

    @property
    def value(self) -> T:
        """What was chosen if that is still on offer, and else the first choice."""
        values = [value for _, value in self.offers()]
        return self.chosen if self.chosen in values else values[0]


@dataclass(eq=False)
class Action:
    title: str
    run: Callable[[], object]
    tip: str
    enabled: Callable[[], bool] = lambda: True
