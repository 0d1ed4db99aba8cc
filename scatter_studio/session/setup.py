"""All of a session that is not an event."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from pydantic import Field

from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.files import FileModel
from scatter_studio.props import Catalog
from scatter_studio.scatter import Preset
from scatter_studio.scatter.ground import Site
from scatter_studio.scatter.masks import Mask
from scatter_studio.scatter.quantities import Share
from scatter_studio.session.events import DEFAULT_LAYER, LayerName
from scatter_studio.streams import Seed
from scatter_studio.terrain import Terrain


class Layer(FileModel):
    """A group of events. Its density and budget hide props without moving the rest."""

    name: LayerName
    hidden: bool = False
    """Leaves it out of the viewport, but not out of the world or its exports."""
    locked: bool = False
    """Refuses edits, and keeps the eraser off it."""
    density: Share = 1
    """The share of its painted props that show."""
    budget: int | None = Field(None, ge=0)
    """The most props that it shows. The oldest retire first."""


@dataclass(frozen=True, eq=False)
class Setup:
    seed: Seed
    terrain: Terrain
    altitude_range: tuple[float, float]
    """What 0% and 100% mean in presets."""
    catalog: Catalog
    layers: tuple[Layer, ...] = (Layer(name=DEFAULT_LAYER),)
    presets: Mapping[str, Preset] = field(default_factory=dict)
    """Each revision that events have used: `id`, `id@2` and so on."""
    masks: Mapping[str, Mask] = field(default_factory=dict)

    @property
    def site(self) -> Site:
        return Site(self.seed, self.terrain, self.altitude_range, self.masks)

    def grows_like(self, other: Setup) -> bool:
        """Whether an event that both can hold places the same props in both."""
        return self is other or (
            self.terrain is other.terrain
            and (str(self.seed), self.altitude_range) == (str(other.seed), other.altitude_range)
            and all(other.masks.get(path, mask) is mask for path, mask in self.masks.items())
        )

    def layer(self, name: str) -> Layer:
        for layer in self.layers:
            if layer.name == name:
                return layer
        raise ScatterError(
            f'there is no layer "{name}". {suggestion(name, (layer.name for layer in self.layers))}'
        )

    def with_layers(self, names: set[str]) -> Setup:
        """With a new layer for each name that has none."""
        new = sorted(names.difference(layer.name for layer in self.layers))
        return replace(self, layers=(*self.layers, *(Layer(name=name) for name in new))) if new else self

    def with_masks(self, preset: Preset, afresh: bool = False) -> Setup:
        """With a preset's masks. One that is in use stays as it was read, unless `afresh`."""
        masks = {path: Mask.load(path) for path in preset.masks if afresh or path not in self.masks}
        new = {
            path: mask
            for path, mask in masks.items()
            if path not in self.masks or self.masks[path].hash != mask.hash
        }
        return replace(self, masks={**self.masks, **new}) if new else self

    def with_revision(self, preset: Preset) -> tuple[Setup, str]:
        """With a preset as a revision of its id, unless it is one already; and that revision's key."""
        for key, known in reversed(list(self.presets.items())):
            if known is preset or (known.id == preset.id and known.same_as(preset)):
                return self, key
        keys = (f"{preset.id}@{n}" if n > 1 else preset.id for n in count(1))
        key = next(key for key in keys if key not in self.presets)
        return replace(self, presets={**self.presets, key: preset}), key
