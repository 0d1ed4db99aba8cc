"""The events that a world is made of. The docstrings here are the JSON Schema's text."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    PlainSerializer,
    RootModel,
    Tag,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import PydanticCustomError

from scatter_studio.errors import suggestion
from scatter_studio.files import FileModel, FilePath
from scatter_studio.scatter import Preset
from scatter_studio.scatter.presets import Distance, Size
from scatter_studio.scatter.quantities import Name, Names, Share
from scatter_studio.scatter.regions import simplified

DEFAULT_LAYER = "Default"
MAX_POINTS = 100_000
MAX_PINS = 100_000
_FAR = 1e6


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray) else value


def _millimetres(metres: float) -> float:
    return round(metres * 1000) / 1000


def _pressed(point: tuple[float, ...]) -> tuple[float, ...]:
    if len(point) == 3 and not 0 <= point[2] <= 1:
        raise ValueError(
            f"a point is [x, z] or [x, z, pressure], with pressure from 0 to 1, not {point[2]:g}"
        )
    return point


def _unit(rotation: tuple[float, ...]) -> tuple[float, ...]:
    x, y, z, w = rotation
    length = math.sqrt(x * x + y * y + z * z + w * w)
    if not 1e-6 < length < 1e6:
        raise ValueError("is not a rotation. No turn at all is [0, 0, 0, 1]")
    return rotation if abs(length - 1) < 1e-6 else tuple(part / length for part in rotation)


Coordinate = Annotated[float, Field(ge=-_FAR, le=_FAR)]
Rounded = Annotated[Coordinate, AfterValidator(_millimetres)]
Place = Annotated[tuple[Rounded, Rounded], BeforeValidator(_plain)]
Point = Annotated[tuple[Coordinate, ...], Field(min_length=2, max_length=3), AfterValidator(_pressed)]
Path = Annotated[
    tuple[Point, ...],
    Field(min_length=1, max_length=MAX_POINTS),
    BeforeValidator(_plain),
    AfterValidator(simplified),
]
Polygon = Annotated[tuple[Place, ...], Field(min_length=3, max_length=MAX_POINTS), BeforeValidator(_plain)]
Radius = Annotated[float, Field(gt=0, le=_FAR)]
Width = Annotated[float, Field(ge=0, le=_FAR)]
LayerName = Annotated[str, Field(min_length=1, max_length=200)]
PlacementId = Annotated[
    int,
    Field(ge=0, lt=1 << 64),
    PlainSerializer(str, when_used="json"),  # Most JSON readers would round so long a number.
    WithJsonSchema({"type": ["string", "integer"], "pattern": "^[0-9]{1,20}$"}),
]
PresetReference = Annotated[
    Annotated[FilePath, Tag("reference")] | Annotated[Preset, Tag("inline")],
    Discriminator(lambda value: "inline" if isinstance(value, dict | Preset) else "reference"),
]


class _Event(FileModel):
    id: int = Field(0, ge=0, lt=1 << 31)
    """Stays the same through edits of the history. Left out, it is numbered on loading."""
    enabled: bool = True
    """false keeps it in the history but leaves it out of the world."""

    def to_json(self) -> dict[str, Any]:
        data = super().to_json()
        return {"id": data.pop("id", 0), "tool": self.tool, **data}  # type: ignore[attr-defined]


class Scatter(_Event):
    """What the events that plant a preset share."""

    layer: LayerName = DEFAULT_LAYER
    preset: PresetReference
    """A key of the session's presets, a built-in or user preset's id, a path, or a whole preset."""
    variation: int = 0
    """Another number rolls other candidates."""


class Paint(Scatter):
    """A brush stroke."""

    tool: Literal["paint"] = "paint"
    radius: Radius
    """Metres."""
    strength: Share = 1
    """The share of the preset's density."""
    hardness: Share = 1
    """The share of the radius at full strength. From there it fades out."""
    path: Path
    """Points [x, z] in metres, or [x, z, pressure]."""


class Fill(Scatter):
    """Fills a polygon, or the whole terrain."""

    tool: Literal["fill"] = "fill"
    strength: Share = 1
    """The share of the preset's density."""
    polygon: Polygon | None = None
    """Corners [x, z] in metres."""


class Along(Scatter):
    """Plants at steps along a path, whatever the preset's density. Its other rules still hold."""

    tool: Literal["along"] = "along"
    spacing: float = Field(ge=0.01, le=_FAR)
    """Metres from one place to the next."""
    jitter: Share = 0
    """0 is evenly spaced; at 1 each place may lie anywhere in its step."""
    width: Width = 0
    """The width in metres of the band across which the places stray."""
    path: Path


class Grow(Scatter):
    """Spreads an organic patch from a point, around unsuitable ground."""

    tool: Literal["grow"] = "grow"
    radius: Radius
    """The farthest that it can spread, in metres."""
    strength: Share = 1
    at: Place


class _Area(_Event):
    layer: LayerName | None = None
    """The one layer that it acts on. Left out, it acts on all."""
    path: Path | None = None
    polygon: Polygon | None = None

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.path is None) == (self.polygon is None):
            raise ValueError('needs either a "path" or a "polygon"')
        return self


class Erase(_Area):
    """Removes props along a path or in a polygon, by their distance on the ground plane."""

    tool: Literal["erase"] = "erase"
    radius: Radius | None = None
    """Metres from the path."""
    strength: Share = 1
    """The share of the props that go: below 1 it thins."""
    hardness: Share = 1
    categories: Names | None = None
    """Only these. Left out, all."""
    spare: tuple[LayerName, ...] = ()
    """Layers to leave alone: those that were locked."""
    variation: int | None = None
    """Which props a thinning or a soft edge takes. Left out, it is one more than that of any earlier erase from
    the same point, so that thinning again takes more."""

    @property
    def anchor(self) -> tuple[float, ...]:
        """Its first point, which seeds it: unlike its id, that does not change when other events are removed."""
        return (self.path or self.polygon or ((),))[0][:2]

    @property
    def needs_variation(self) -> bool:
        by_pressure = any(len(point) > 2 for point in self.path or ())
        return self.variation is None and (self.strength < 1 or self.hardness < 1 or by_pressure)

    def varied(self, earlier: Iterable[AnyEvent]) -> Erase:
        """With a variation, if it has none."""
        if self.variation is not None:
            return self
        taken = (e.variation or 0 for e in earlier if isinstance(e, Erase) and e.anchor == self.anchor)
        return self.model_copy(update={"variation": max(taken, default=0) + 1})

    @model_validator(mode="after")
    def _has_radius(self) -> Self:
        if self.path and self.radius is None:
            raise ValueError('a "path" needs a "radius" in metres')
        return self


class KeepOut(_Area):
    """Hides the painted props of earlier and later events in a polygon or along a road."""

    tool: Literal["keepOut"] = "keepOut"
    width: Width = 0
    """A road's full width in metres, or twice the margin around a polygon."""
    softness: Width = 0
    """Metres beyond that, over which the props come back."""

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.path and not self.width + self.softness:
            raise ValueError('a "path" needs a "width" in metres')
        return self


class PinnedProp(FileModel):
    """The whole record of a prop that was placed or edited by hand."""

    id: PlacementId | None = None
    """The placement that it replaces. Left out, it is a new prop."""
    category: Name
    model: str | None = None
    """An id in the catalog. Left out, or if the catalog has no such model, one of the category's."""
    x: Coordinate
    z: Coordinate
    offset: Coordinate = 0
    """Metres above the ground."""
    rotation: Annotated[tuple[float, float, float, float], AfterValidator(_unit)] = (0, 0, 0, 1)
    """A quaternion, xyzw."""
    scale: Size = 1
    tint: tuple[Share, Share, Share] = (1, 1, 1)
    family: Name | None = None
    min_spacing: Distance = 0
    """With family and footprint, as in a preset: how it blocks later props."""
    footprint: Distance = 0
    layer: LayerName | None = None
    """Left out, the event's."""


class Pin(_Event):
    """Places props by hand, or replaces painted ones with edited copies. They outlive any regrow."""

    tool: Literal["pin"] = "pin"
    layer: LayerName = DEFAULT_LAYER
    props: tuple[PinnedProp, ...] = Field(min_length=1, max_length=MAX_PINS)


class Delete(_Event):
    """Deletes props by hand. Painting again does not bring them back."""

    tool: Literal["delete"] = "delete"
    layer: LayerName | None = None
    """The layer that they were on, if they shared one."""
    ids: Annotated[tuple[PlacementId, ...], Field(min_length=1), BeforeValidator(_plain)]


type AnyEvent = Paint | Fill | Along | Grow | Erase | KeepOut | Pin | Delete
TOOLS = ("paint", "fill", "along", "grow", "erase", "keepOut", "pin", "delete")


def _known_tool(data: object) -> object:
    if isinstance(data, dict) and data.get("tool") not in TOOLS:
        tool = str(data.get("tool", ""))
        problem = f'unknown tool "{tool}"' if "tool" in data else 'has no "tool"'
        raise PydanticCustomError(
            "tool", "{problem}. {hint}", {"problem": problem, "hint": suggestion(tool, TOOLS)}
        )
    return data


Event = Annotated[
    Paint | Fill | Along | Grow | Erase | KeepOut | Pin | Delete,
    Field(discriminator="tool"),
    BeforeValidator(_known_tool),
]


class OneEvent(RootModel[Event], defer_build=True):
    """Validates an event on its own."""


def layers_of(event: AnyEvent) -> set[str]:
    """The layers that an event names as its own."""
    if isinstance(event, Pin):
        return {prop.layer or event.layer for prop in event.props}
    return {event.layer} if event.layer else set()
