"""Opening all that a session file refers to: its terrain, catalog, presets and masks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.files import PathLike, validate
from scatter_studio.props import Catalog, CatalogFile
from scatter_studio.scatter import Preset, PresetLibrary
from scatter_studio.session.events import DEFAULT_LAYER, AnyEvent, Erase, Pin, Scatter, layers_of
from scatter_studio.session.file import SessionFile
from scatter_studio.session.setup import Setup
from scatter_studio.streams import Seed
from scatter_studio.terrain import Terrain, TerrainSource

type PresetLike = str | PathLike | Mapping[str, Any] | Preset


class MissingHeightmap(ScatterError):
    """Pass its new path as `terrain` to open the session."""

    def __init__(self, message: str, source: TerrainSource | None = None) -> None:
        super().__init__(message)
        self.source = source


@dataclass(frozen=True)
class Substitutes:
    """What to use in place of a file's own."""

    seed: Seed | None = None
    terrain: Terrain | PathLike | None = None
    catalog: Catalog | PathLike | None = None
    presets: Mapping[str, PresetLike] | None = None
    refit: bool = False
    """Take the altitude range from the terrain."""


def find_preset(
    preset: PresetLike, folder: Path, library: PresetLibrary, known: Mapping[str, Preset]
) -> Preset:
    """A preset from an id, a path or data. An id means its file as it is now, or else its latest `known` revision."""
    if isinstance(preset, Preset):
        return (
            preset.located(folder) if any(not Path(mask).is_absolute() for mask in preset.masks) else preset
        )
    if isinstance(preset, Mapping):
        return validate(Preset, dict(preset), "preset").located(folder)
    if not isinstance(preset, str) and not hasattr(preset, "__fspath__"):
        raise ScatterError(f"preset: should be an id, a path, a dict or a Preset, not {preset!r:.60}.")
    if not isinstance(preset, str) or preset.lower().endswith(".json") or "/" in preset or "\\" in preset:
        return Preset.load(folder / str(preset).replace("\\", "/"))
    if path := library.find(preset):
        return Preset.load(path)
    revisions = [revision for key, revision in known.items() if preset in (key, revision.id)]
    if not revisions:
        raise ScatterError(f'there is no preset "{preset}". {suggestion(preset, {*library.paths(), *known})}')
    return revisions[-1]


def open_catalog(catalog: Catalog | PathLike | None) -> Catalog:
    return (
        catalog
        if isinstance(catalog, Catalog)
        else Catalog.starter()
        if catalog is None
        else Catalog.load(catalog)
    )


def resolve(
    file: SessionFile, path: Path, library: PresetLibrary, substitutes: Substitutes, was_saved: bool
) -> tuple[Setup, list[AnyEvent], list[str]]:
    """A file's setup, its events, and warnings. A world that `was_saved` opens even without its catalog."""
    folder, warnings = path.parent, list[str]()
    terrain = _terrain(file, path, substitutes.terrain, warnings)
    try:
        catalog = _catalog(file, folder, substitutes.catalog)
    except ScatterError as error:
        if not (was_saved and isinstance(file.catalog, str) and substitutes.catalog is None):
            raise ScatterError(f"{path}: catalog: {error}") from error
        catalog = Catalog(source=(folder / file.catalog).resolve())  # Saving keeps the reference.
        warnings.append(f"its catalog cannot be read, so starter models stand in. {error}")
    setup = Setup(
        file.seed if substitutes.seed is None else substitutes.seed,
        terrain,
        file.altitude_range if file.altitude_range and not substitutes.refit else terrain.altitude_range,
        catalog,
        layers=file.layers,
        presets={key: preset.located(folder, key) for key, preset in file.presets.items()},
    )
    setup, events = _events(file, path, library, setup)
    for name, substitute in (substitutes.presets or {}).items():
        used = {preset.id for preset in setup.presets.values()}
        if name not in used:
            raise ScatterError(f'{path}: uses no preset "{name}" to substitute. {suggestion(name, used)}')
        new = find_preset(substitute, Path(), library, {}).located(Path(), name)
        setup = replace(
            setup, presets={key: new if old.id == name else old for key, old in setup.presets.items()}
        )
    for key, preset in setup.presets.items():
        try:
            setup = setup.with_masks(preset)
        except ScatterError as error:
            raise ScatterError(f'{path}: a mask of preset "{key}": {error}') from error
    for mask, saved in file.masks.items():
        now = setup.masks.get((folder / mask).resolve().as_posix())
        if now and now.hash != saved:
            warnings.append(
                f"the mask {mask} has changed since the session was saved. The props have regrown."
            )
    warnings += _doubts(setup, events)
    named = {layer for event in events for layer in layers_of(event)}
    setup = setup.with_layers(named if named or file.layers else {DEFAULT_LAYER})
    return setup, events, [f"{path}: {warning}" for warning in warnings]


def _catalog(file: SessionFile, folder: Path, substitute: Catalog | PathLike | None) -> Catalog:
    if substitute is not None or file.catalog is None:
        return open_catalog(substitute)
    if isinstance(file.catalog, CatalogFile):
        return Catalog.from_file(file.catalog, folder)
    return Catalog.load(folder / file.catalog)


def _events(
    file: SessionFile, path: Path, library: PresetLibrary, setup: Setup
) -> tuple[Setup, list[AnyEvent]]:
    """The events with all that was left out filled in, and the setup with their presets."""
    events: list[AnyEvent] = []
    keys: dict[str | Preset, str] = {key: key for key in setup.presets}
    ids = count(max((event.id for event in file.events), default=0) + 1)
    for n, event in enumerate(file.events):
        update: dict[str, Any] = {} if event.id else {"id": next(ids)}
        if isinstance(event, Erase) and event.needs_variation:
            event = event.varied(events)
        if isinstance(event, Scatter):
            if event.preset not in keys:
                try:
                    preset = find_preset(event.preset, path.parent, library, {})
                except ScatterError as error:
                    raise ScatterError(f"{path}: events[{n}].preset: {error}") from error
                setup, keys[event.preset] = setup.with_revision(preset)
            if keys[event.preset] != event.preset:
                update["preset"] = keys[event.preset]
        events.append(event.model_copy(update=update) if update else event)
    return setup, events


def unknown_categories(setup: Setup, events: Sequence[AnyEvent]) -> list[str]:
    """Those that a world names and its catalog lacks."""
    named = {category for preset in setup.presets.values() for category in preset.categories}
    named |= {prop.category for event in events if isinstance(event, Pin) for prop in event.props}
    named |= {category for event in events if isinstance(event, Erase) for category in event.categories or ()}
    return sorted(category for category in named if not setup.catalog.has(category))


def _doubts(setup: Setup, events: Sequence[AnyEvent]) -> Iterator[str]:
    """What is allowed in a file, but is more likely a slip or a lost file than meant."""
    catalog, (low, high), (ground_low, ground_high) = (
        setup.catalog,
        setup.altitude_range,
        setup.terrain.altitude_range,
    )
    if not setup.terrain.is_covered_by(setup.altitude_range):
        yield (
            f"presets take 0% and 100% to be {low:g} and {high:g} m, but the terrain runs from {ground_low:g} to "
            f"{ground_high:g} m, so much of it may stay bare. Refit the altitude range."
        )
    for category in unknown_categories(setup, events):
        hint = suggestion(category, catalog.categories)
        yield f'the catalog has no category "{category}", so it shows as a placeholder. {hint}'
    layers = {layer.name for layer in setup.layers}
    layers |= {layer for event in events if isinstance(event, Scatter | Pin) for layer in layers_of(event)}
    for layer in sorted(
        {event.layer for event in events if event.layer and not isinstance(event, Pin)} - layers
    ):
        yield f'an event acts on the layer "{layer}", which has no props. {suggestion(layer, layers)}'
    pins = [prop for event in events if isinstance(event, Pin) and event.enabled for prop in event.props]
    if models := {prop.model for prop in pins if prop.model and catalog.has(prop.category)}.difference(
        catalog.ids
    ):
        yield f"the catalog has no {', '.join(sorted(models))}, so hand-placed props take others of their category."
    x, z = np.array([(prop.x, prop.z) for prop in pins], np.float32).reshape(-1, 2).T
    if pins and (lost := np.isnan(setup.terrain.height(x, z)).sum()):
        yield f"there is no ground under {lost:,} of the props placed by hand, so they are left out."


def _terrain(
    file: SessionFile, path: Path, substitute: Terrain | PathLike | None, warnings: list[str]
) -> Terrain:
    if isinstance(substitute, Terrain):
        return substitute
    source = file.terrain or TerrainSource()
    if substitute is not None:  # The same settings, on another file.
        kept = source.to_json() if source.file else {"size": source.size, "heightRange": source.height_range}
        kept |= {"file": Path(substitute).absolute(), "waterLevel": source.water_level}
        source = validate(TerrainSource, kept, str(substitute))
    elif source.file and not (path.parent / source.file).is_file():
        raise MissingHeightmap(
            f"{path}: its heightmap {path.parent / source.file} is missing. "
            'Put it back, or correct "file" under "terrain".',
            source,
        )
    try:
        terrain = source.open(path.parent)
    except ScatterError as error:
        raise ScatterError(f"{path}: terrain: {error}") from error
    if source.hash and source.hash != terrain.file_hash:
        warnings.append(
            f"the heightmap {Path(source.file or '').name} has changed since the session was saved. "
            "The props have regrown on the new ground."
        )
    return terrain
