"""Presets: what grows where. The docstrings here are the JSON Schema's and the manual's text."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from scatter_studio.errors import suggestion
from scatter_studio.files import (
    FileModel,
    FilePath,
    PathLike,
    atomic_write,
    fold,
    json_bytes,
    read_bytes,
    read_model,
    relative_path,
    validate,
)
from scatter_studio.scatter.quantities import (
    Altitude,
    Lean,
    Name,
    Names,
    Share,
    Slope,
    metres,
    one_or_many,
    rise_over_run,
)
from scatter_studio.terrain import BIOMES

MAX_DENSITY = 1000
MAX_PICKS = 100
MAX_DISTANCE = 1000
CHANNELS = ("red", "green", "blue", "alpha")


def _biome(name: str) -> str:
    if fold(name) not in BIOMES:
        raise ValueError(f'there is no biome "{name}". {suggestion(name, BIOMES)}')
    return fold(name)


def _channel(name: object) -> object:
    return next((full for full in CHANNELS if str(name).lower() in (full, full[0])), name)


def _range(value: object) -> object:
    return (value, value) if isinstance(value, int | float) else value


Distance = Annotated[float, Field(ge=0, le=MAX_DISTANCE)]
Size = Annotated[float, Field(ge=0.001, le=1000)]
Biome = Annotated[str, AfterValidator(_biome), Field(json_schema_extra={"enum": list(BIOMES)})]


class Pick(FileModel):
    """One thing that may grow, with its rules. Every limit is inclusive, and one that is left out is open."""

    category: Name
    """The kind of prop, looked up in the catalog without regard to case. The starter kit has pine, tree,
    birch, snag, bush, fern, grass, flower, reed, boulder, rock, pebble, driftwood, log and mushroom."""
    weight: float = Field(1, ge=0, le=1e9)
    """Its share of the candidates, among the picks whose rules pass at a place. 0 switches it off."""

    slope_min: Slope | None = None
    """The flattest ground it takes: rise over run up to 3 (0.3), or an angle ("35deg" or "35°")."""
    slope_max: Slope | None = None
    """The steepest ground it takes, written like slopeMin."""
    slope_fade: Slope | None = None
    """The width of a soft edge inside each slope limit, across which it thins out and shrinks."""
    alt_min: Altitude | None = None
    """The lowest ground it takes: world Y in metres (120), or a share ("60%") of the way from the water,
    or else the lowest point, to the summit."""
    alt_max: Altitude | None = None
    """The highest ground it takes, written like altMin."""
    alt_fade: Altitude | None = None
    """The width of a soft edge inside each altitude limit, as at a tree line: metres, or "10%"."""
    above_water_min: float | None = 0
    """The least height above the water, in metres. Negative wades in; null takes any depth. Always passes
    on a terrain without water."""
    above_water_max: float | None = None
    """The greatest height above the water, in metres. Never passes on a terrain without water."""

    biomes: Annotated[tuple[Biome, ...], BeforeValidator(one_or_many)] = ()
    """It takes only these biomes, which are the terrain's colours. Empty means all."""
    mask: FilePath | None = None
    """An image laid over the whole terrain, north up, relative to this file. A pixel's brightness is the
    chance that it takes there."""
    mask_channel: Annotated[Literal["red", "green", "blue", "alpha"], BeforeValidator(_channel)] = "red"
    """The mask's channel. In a grey image the three colours are the same."""
    mask_invert: bool = False
    """It takes the mask's dark parts instead."""
    clump_size: float | None = Field(None, ge=0.1, le=100_000)
    """Gathers it into patches about this many metres across, such as groves."""
    clump_coverage: Share = 0.5
    """The share of the ground that the patches cover."""
    clump_pattern: Name | None = None
    """Picks with the same pattern name and clumpSize share their patches, also across presets. By default
    each category has its own."""
    clump_invert: bool = False
    """It takes the gaps between the patches instead, such as clearings."""
    curvature_min: float | None = None
    """The least that the ground stands above its surroundings, in metres. Above 0 keeps it to ridges."""
    curvature_max: float | None = None
    """The most that the ground stands above its surroundings, in metres. Below 0 keeps it to hollows."""
    curvature_radius: float = Field(8, ge=0.1, le=10_000)
    """How many metres away those surroundings are."""
    sun_min: Share | None = None
    """The least direct sun it needs. The sun passes through the south (+Z): 0 is shade all day, open level
    ground has about 0.7, and an open slope that faces south up to 1."""
    sun_max: Share | None = None
    """The most direct sun it stands."""

    near: Names = ()
    """It grows only within nearDistance of a prop of one of these families, from this stroke or an
    earlier one. Picks may not name each other, or their own family."""
    near_distance: Distance = 5
    """Metres, on the ground plane."""
    away: Names = ()
    """It keeps awayDistance from every prop of these families, from this stroke or an earlier one."""
    away_distance: Distance = 5
    """Metres, on the ground plane."""
    min_spacing: Distance = 0
    """Metres to the next prop of its family. Of two props' values, the larger holds."""
    family: Name | None = None
    """Picks of one family keep their spacing from each other. By default it is the category."""
    footprint: Distance = 0
    """The radius of its base in metres. Later props stay off it, and earlier ones without a footprint are
    hidden under it. An upright prop sinks by footprint x slope, so that its downhill side meets the ground."""

    align_to_slope: bool | Share = False
    """true leans it with the ground, false keeps it upright, and a number from 0 to 1 blends the two."""
    scale: Annotated[
        tuple[Size, Size], BeforeValidator(_range, json_schema_input_type=tuple[Size, Size] | Size)
    ] = (1, 1)
    """The smallest and the largest uniform scale."""
    tilt: Lean = 0
    """The greatest random lean, in degrees."""
    sink: float = Field(0, ge=-1000, le=1000)
    """Metres into the ground."""
    tint: Share = 0
    """How much its colour varies, from 0 to 1."""

    @property
    def kin(self) -> str:
        """Its family, which is the category unless one is named."""
        return self.family or self.category

    @model_validator(mode="after")
    def _limits_are_in_order(self) -> Self:
        def altitude(value: float | str) -> float:
            return metres(value, 0, 1)

        comparable = isinstance(self.alt_min, str) == isinstance(self.alt_max, str)
        limits: list[tuple[str, Any, Any, Callable[[Any], float]]] = [
            ("slope", self.slope_min, self.slope_max, rise_over_run),
            ("alt", self.alt_min, self.alt_max if comparable else None, altitude),
            ("aboveWater", self.above_water_min, self.above_water_max, float),
            ("curvature", self.curvature_min, self.curvature_max, float),
            ("sun", self.sun_min, self.sun_max, float),
        ]
        for name, low, high, number in limits:
            if low is not None and high is not None and number(low) > number(high):
                raise ValueError(
                    f"{name}Min ({low}) is above {name}Max ({high}). Lower the one or raise the other"
                )
        if self.scale[0] > self.scale[1]:
            raise ValueError(f"scale {list(self.scale)} has its minimum above its maximum. Swap them")
        if self.alt_fade is not None and altitude(self.alt_fade) < 0:
            raise ValueError(f"altFade ({self.alt_fade}) is a width, and cannot be negative")
        return self


class Preset(FileModel):
    """What a brush paints. Each candidate place drops the picks whose rules fail there, draws one of the
    rest by weight, and is planted if its neighbours leave room."""

    name: str = Field("", max_length=200)
    """What the editor shows."""
    density_per_m2: float = Field(ge=0, le=MAX_DENSITY, alias="densityPerM2")
    """Candidates to a square metre at full strength. Rules and spacing plant fewer. A forest has about 0.05
    for its trees alone, and grass 1 to 5."""
    picks: tuple[Pick, ...] = Field(min_length=1, max_length=MAX_PICKS)
    """The things that may grow."""

    _id: str = PrivateAttr("")

    @model_validator(mode="after")
    def _can_be_tried(self) -> Self:
        if not any(pick.weight for pick in self.picks):
            raise ValueError("every pick has weight 0. Give at least one a weight")
        self.tiers()
        return self

    @property
    def id(self) -> str:
        """Its file's stem, else the slug of its name, else its categories. It fixes where the candidates lie."""
        return self._id or slug(self.name) or "-".join(sorted({pick.category for pick in self.picks}))

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def categories(self) -> tuple[str, ...]:
        """Those that it can place, each once."""
        return tuple(dict.fromkeys(pick.category for pick in self.picks if pick.weight))

    @property
    def masks(self) -> tuple[str, ...]:
        """The paths of its masks, each once."""
        return tuple(dict.fromkeys(pick.mask for pick in self.picks if pick.mask and pick.weight))

    def same_as(self, other: Preset) -> bool:
        """Whether a saved copy of the one would equal the other's."""
        return vars(self) | {"json_schema": None} == vars(other) | {"json_schema": None}

    def tiers(self) -> list[int]:
        """Each pick's turn, from 0: the largest first, but always after the families that it names."""
        waiting = dict(enumerate(self.picks))
        tiers = [0] * len(waiting)
        for tier in range(len(tiers)):
            unsettled = {pick.kin for pick in waiting.values()}
            ready = {
                n: (pick.footprint, pick.min_spacing)
                for n, pick in waiting.items()
                if unsettled.isdisjoint(pick.near + pick.away)
            }
            if waiting and not ready:
                waits = (
                    f"{pick.kin} waits for {' and '.join(sorted(unsettled.intersection(pick.near + pick.away)))}"
                    for pick in waiting.values()
                )
                raise ValueError(
                    f"near and away form a cycle ({'; '.join(dict.fromkeys(waits))}). Remove one of them; "
                    "within a family, use minSpacing or clumpSize"
                )
            for n in [n for n, size in ready.items() if size == max(ready.values())]:
                tiers[n] = tier
                del waiting[n]
        return tiers

    @staticmethod
    def load(path: PathLike) -> Preset:
        """Read a preset file as it is now."""
        path = Path(path).absolute()
        return _load(path, read_bytes(path))

    @staticmethod
    def parse(data: object, id: str = "") -> Preset:
        """Validate a preset given as plain data. Its masks are relative to the working folder."""
        return validate(Preset, data, f'preset "{id}"' if id else "preset").located(Path(), id)

    def located(self, folder: Path, id: str = "") -> Preset:
        """A copy with its masks looked up from `folder`, and with the given id if there is one."""
        preset = self._with_masks(lambda mask: (folder / mask).resolve().as_posix())
        preset._id = re.sub(r"@\d+$", "", unicodedata.normalize("NFC", id)) or self.id
        return preset

    def relative_to(self, folder: Path) -> Preset:
        """A copy for a file in `folder`."""
        return self._with_masks(lambda mask: relative_path(Path(mask), folder))

    def _with_masks(self, change: Callable[[str], str]) -> Preset:
        picks = (
            pick.model_copy(update={"mask": change(pick.mask)}) if pick.mask else pick for pick in self.picks
        )
        return self.model_copy(update={"picks": tuple(picks)})

    def save(self, path: PathLike) -> None:
        """Write it as plain JSON, a pick to a line."""
        path = Path(path)
        data = self.relative_to(path.parent).to_json()
        if self.json_schema:
            data = {"$schema": self.json_schema} | data
        with atomic_write(path) as stream:
            stream.write(json_bytes(data))


def slug(name: str) -> str:
    """ "Cliff and Scree" gives "cliff-and-scree"."""
    return "-".join(re.findall(r"[^\W_]+", fold(name)))


@lru_cache(maxsize=256)
def _load(path: Path, content: bytes) -> Preset:
    """Every stroke reads its preset again, but parses it only if the content has changed."""
    return read_model(Preset, path).located(path.parent, path.stem)
