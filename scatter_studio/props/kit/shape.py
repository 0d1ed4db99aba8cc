"""What every shape in a recipe has in common."""

from abc import abstractmethod
from typing import Annotated

from numpy.random import Generator
from pydantic import Field

from scatter_studio.files import FileModel
from scatter_studio.props.kit.mesh import Mesh
from scatter_studio.props.kit.paint import Palette

Metres = Annotated[float, Field(gt=0, le=100)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=100)]


class Shape(FileModel):
    """One ingredient of a model. It stands on its own origin and reaches a little below it."""

    colour: str
    """The name of its main ramp in the palette."""
    at: tuple[float, float, float] = (0, 0, 0)
    """Where it stands in the model."""

    @abstractmethod
    def build(self, rng: Generator, palette: Palette) -> Mesh:
        """The shape's triangles, drawing on `rng` alone for variety."""
