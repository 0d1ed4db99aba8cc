"""How a number is shown and adjusted."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Quantity:
    """A number's range and unit. The bounds are in the model's units; what is shown is `factor` times that."""

    low: float
    high: float
    unit: str = ""
    decimals: int = 2
    factor: float = 1.0
    curve: float = 1.0
    """Above 1, a slider gives more of its travel to small values."""
    typed_low: float | None = None
    typed_high: float | None = None
    """Typing may go further than the slider does."""

    @property
    def limits(self) -> tuple[float, float]:
        return (
            self.low if self.typed_low is None else self.typed_low,
            self.high if self.typed_high is None else self.typed_high,
        )

    def clamp(self, value: float) -> float:
        """The nearest value that the field can show."""
        low, high = self.limits
        return round(min(max(value, low), high) * self.factor, self.decimals) / self.factor

    def at(self, travel: float) -> float:
        """The value at a share of the slider's travel."""
        return self.clamp(self.low + (self.high - self.low) * math.pow(travel, self.curve))

    def travel(self, value: float) -> float:
        """The share of the slider's travel at a value."""
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.0
        return math.pow(min(max(share, 0.0), 1.0), 1 / self.curve)


SHARE = Quantity(0, 1, "%", 0, factor=100)
STRENGTH = Quantity(0.01, 1, "%", 0, factor=100)
RADIUS = Quantity(0.2, 200, " m", 1, curve=3, typed_high=2000)
SPACING = Quantity(0.1, 40, " m", 1, curve=2, typed_high=1000)
WIDTH = Quantity(0, 60, " m", 1, curve=2, typed_high=2000)
SCALE = Quantity(0.1, 4, "×", 2, curve=2, typed_low=0.01, typed_high=100)
VARIATION = Quantity(0, 9999, decimals=0)
ALTITUDE = Quantity(-100_000, 100_000, " m", 1)
SIDE = Quantity(1, 262_144, " m", 1)
