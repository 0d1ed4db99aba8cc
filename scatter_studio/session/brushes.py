"""The tools that paint and erase, and what they show before they act."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from scatter_studio.arrays import F32, U8
from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.files import FileModel, validate
from scatter_studio.scatter import Explanation, Preset, PresetLibrary, Report
from scatter_studio.scatter.explain import explain, suitability
from scatter_studio.scatter.ground import Ground
from scatter_studio.scatter.masks import Mask
from scatter_studio.scatter.regions import Points
from scatter_studio.session import live
from scatter_studio.session.core import Core
from scatter_studio.session.events import (
    DEFAULT_LAYER,
    AnyEvent,
    Erase,
    KeepOut,
    OneEvent,
    Paint,
    Pin,
    layers_of,
)
from scatter_studio.session.opening import PresetLike, find_preset
from scatter_studio.session.setup import Setup
from scatter_studio.session.view import View

_LABELS = {"along": "Scatter along path", "keepOut": "Keep-out", "pin": "Hand edit"}


class Brushes(Core):
    """Each tool is one undo step, and bad input changes nothing. Places are (x, z) in metres.

    A preset is an id, a path, a dict or a `Preset`. A layer that does not exist yet is made.
    """

    library: PresetLibrary
    """Where preset ids are looked up."""
    warnings: list[str]
    """What is not as expected, such as a heightmap that changed since the session was saved."""

    def paint(
        self,
        preset: PresetLike,
        path: Points,
        radius: float,
        strength: float = 1,
        hardness: float = 1,
        variation: int = 0,
        layer: str = DEFAULT_LAYER,
    ) -> Report:
        """A stroke along points (x, z) or (x, z, pressure). It fades from `hardness` x `radius` outwards."""
        shape = {"path": path, "radius": radius, "strength": strength, "hardness": hardness}
        return self.apply(
            {"tool": "paint", "preset": preset, "variation": variation, "layer": layer, **shape}
        )

    def fill(
        self,
        preset: PresetLike,
        polygon: Points | None = None,
        strength: float = 1,
        variation: int = 0,
        layer: str = DEFAULT_LAYER,
    ) -> Report:
        """Fill a polygon, or the whole terrain."""
        shape = {"polygon": polygon, "strength": strength}
        return self.apply({"tool": "fill", "preset": preset, "variation": variation, "layer": layer, **shape})

    def along(
        self,
        preset: PresetLike,
        path: Points,
        spacing: float,
        jitter: float = 0,
        width: float = 0,
        variation: int = 0,
        layer: str = DEFAULT_LAYER,
    ) -> Report:
        """A candidate every `spacing` metres of a path, loosened along it by `jitter` and across by `width`."""
        shape = {"path": path, "spacing": spacing, "jitter": jitter, "width": width}
        return self.apply(
            {"tool": "along", "preset": preset, "variation": variation, "layer": layer, **shape}
        )

    def grow(
        self,
        preset: PresetLike,
        at: Sequence[float],
        radius: float,
        strength: float = 1,
        variation: int = 0,
        layer: str = DEFAULT_LAYER,
    ) -> Report:
        """Spread an organic patch from a point, up to `radius` away and around unsuitable ground."""
        shape = {"at": at, "radius": radius, "strength": strength}
        return self.apply({"tool": "grow", "preset": preset, "variation": variation, "layer": layer, **shape})

    def erase(
        self,
        path: Points | None = None,
        radius: float | None = None,
        strength: float = 1,
        hardness: float = 1,
        categories: Iterable[str] | None = None,
        layer: str | None = None,
        polygon: Points | None = None,
        variation: int | None = None,
    ) -> Report:
        """Remove props along a path or in a polygon: all, or a share given by `strength`. Locked layers are spared."""
        shape = {
            "path": path,
            "polygon": polygon,
            "radius": radius,
            "strength": strength,
            "hardness": hardness,
        }
        return self.apply(
            {"tool": "erase", "categories": categories, "layer": layer, "variation": variation, **shape}
        )

    def keep_out(
        self,
        polygon: Points | None = None,
        path: Points | None = None,
        width: float = 0,
        softness: float = 0,
        layer: str | None = None,
    ) -> int:
        """Hide the painted props in a polygon or on a road, earlier and later ones alike. Returns the event's id."""
        shape = {"polygon": polygon, "path": path, "width": width, "softness": softness}
        self.apply({"tool": "keepOut", "layer": layer, **shape})
        return self._events[-1].id

    def apply(self, event: Mapping[str, Any] | AnyEvent, label: str = "") -> Report:
        """Add any event, given as it stands in a session file."""
        if not isinstance(event, Mapping | FileModel):
            raise ScatterError(f'event: should be a dict with a "tool", not {event!r:.60}.')
        setup, checked = self._new_event(event if isinstance(event, Mapping) else vars(event))
        self._commit(label or _LABELS.get(checked.tool, checked.tool.title()), setup, added=[checked])
        return self._world.reports[-1]

    def _new_event(self, data: Mapping[str, Any]) -> tuple[Setup, AnyEvent]:
        setup, event = self._checked({**data, "id": self._next_id})
        if isinstance(event, Erase) and (locked := [layer.name for layer in setup.layers if layer.locked]):
            event = event.model_copy(update={"spare": tuple(dict.fromkeys([*event.spare, *locked]))})
        if isinstance(event, Pin):
            self._need_models(prop.category for prop in event.props if prop.id is None)
        return setup, event

    def _checked(self, data: dict[str, Any], resolve_preset: bool = True) -> tuple[Setup, AnyEvent]:
        """An event from data, and the setup with its preset and its layer."""
        setup = self.setup
        if resolve_preset and "preset" in data:
            preset = self.find_preset(data["preset"])
            setup, data["preset"] = setup.with_masks(preset).with_revision(preset)
            self._mention_changed(setup.masks[path] for path in preset.masks)
        event = validate(OneEvent, data, str(data.get("tool", "event"))).root
        if isinstance(event, Erase | KeepOut) and event.layer:
            setup.layer(event.layer)
        if isinstance(event, Erase):
            event = event.varied(self._events) if event.needs_variation else event
            present = {kind.category for kind in self._world.store.kinds}
            self._need_models(category for category in event.categories or () if category not in present)
        self._need_unlocked(layers_of(event))
        return setup.with_layers(layers_of(event)), event

    def _mention_changed(self, masks: Iterable[Mask]) -> None:
        for mask in masks:
            warning = f"{mask.path} has changed. Apply its preset to the painted strokes to use it."
            if warning not in self.warnings and mask.is_outdated():
                self.warnings.append(warning)

    def find_preset(self, preset: PresetLike) -> Preset:
        """A preset as a new stroke would use it now."""
        found = find_preset(preset, Path(), self.library, self.presets)
        self._need_models(found.categories, f'preset "{found.id}": ')
        return found

    def _need_models(self, categories: Iterable[str], source: str = "") -> None:
        for category in categories:
            if not self.catalog.has(category):
                hint = suggestion(category, self.catalog.categories)
                raise ScatterError(f'{source}the catalog has no category "{category}". {hint}')

    def _need_unlocked(self, names: set[str]) -> None:
        for layer in self.layers:
            if layer.locked and layer.name in names:
                raise ScatterError(f'the layer "{layer.name}" is locked. Unlock it, or use another.')

    def draft(self, tool: Literal["paint", "erase"], *arguments: Any, **options: Any) -> live.Draft:
        """Start a drag. It takes the arguments of `paint` or `erase` by name, without the path."""
        data = {"tool": tool, **dict(zip(("preset", "radius"), arguments, strict=False)), **options}
        setup, event = self._new_event(data | {"path": [(0, 0)]})
        assert isinstance(event, Paint | Erase)
        if isinstance(event, Paint):  # Its file may change before the drag ends.
            data["preset"] = setup.presets[str(event.preset)]
        else:  # Its variation depends on its first point.
            event = event.model_copy(update={"variation": data.get("variation")})
        self.settled()
        return live.Draft(self, event, setup, lambda path: self.apply(data | {"path": path}))

    def preview(
        self,
        preset: PresetLike,
        at: Sequence[float],
        radius: float,
        strength: float = 1,
        hardness: float = 1,
        variation: int = 0,
        layer: str = DEFAULT_LAYER,
    ) -> live.Preview:
        """Exactly what `paint` would do at one point. Nothing changes."""
        shape = {"path": [at], "radius": radius, "strength": strength, "hardness": hardness}
        setup, event = self._new_event(
            {"tool": "paint", "preset": preset, "variation": variation, "layer": layer, **shape}
        )
        assert isinstance(event, Paint)
        world = self.settled()
        brush = world.brush(setup.presets[str(event.preset)], variation, layer, setup)
        return live.preview(world, self._view if self._view.world is world else View(world), event, brush)

    def suitability(self, preset: PresetLike, shape: tuple[int, int], variation: int = 0) -> tuple[F32, U8]:
        """Two maps over the terrain: the share of a preset's weight whose ground rules pass, and the reason
        where that is 0, as an index into `REASONS`. Elsewhere, and in holes, the index is past its end."""
        found = self.find_preset(preset)
        return suitability(
            Ground(found, variation, self.setup.with_masks(found).site), self.terrain.size, shape
        )

    def explain(self, preset: PresetLike) -> Explanation:
        """Simulate a fill of this session's bare terrain, and account for each pick."""
        found = self.find_preset(preset)
        store = self.settled().store
        present = set(store.runs["kind"][1:].tolist())
        families = {kind.family for kind, number in store.kinds.items() if number in present}
        return explain(found, self.setup.with_masks(found).site, families)
