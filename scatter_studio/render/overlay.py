"""What the editor draws over the world. Colours are sRGB with alpha, from 0 to 1; widths are logical pixels.

These are compared by identity: keep an object for as long as it holds, and it is uploaded once.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from scatter_studio.arrays import U8

if TYPE_CHECKING:
    from scatter_studio.scatter import Placements

type Colour = tuple[float, float, float, float]

WHITE: Colour = (1.0, 1.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Ring:
    """The brush, draped over the ground, with a fainter ring where its fade begins."""

    x: float
    z: float
    radius: float
    hardness: float = 1.0
    colour: Colour = WHITE


@dataclass(frozen=True, eq=False)
class Line:
    """A line through (n, 2) points x, z, draped over the ground."""

    points: ArrayLike
    colour: Colour = WHITE
    width: float = 2.0
    closed: bool = False


@dataclass(frozen=True, eq=False)
class Dots:
    """Round marks at (n, 3) positions, with one colour (4,) or one each (n, 4)."""

    positions: ArrayLike
    colours: ArrayLike = WHITE
    size: float = 6.0


@dataclass(frozen=True, eq=False)
class Overlay:
    """All but `ground_image` go over the last picture of the world, so changing them costs little."""

    ring: Ring | None = None
    lines: tuple[Line, ...] = ()
    dots: tuple[Dots, ...] = ()
    ghosts: Placements | None = None
    """Props that are not there yet, drawn translucent."""
    selection: Placements | None = None
    """Props to highlight."""
    ground_image: U8 | None = None
    """(rows, columns, 4) sRGB and alpha laid over the terrain from edge to edge, row 0 in the north."""
