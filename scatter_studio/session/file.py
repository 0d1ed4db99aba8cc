"""The session file: `*.scatter.json`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.files import (
    FileModel,
    FilePath,
    PathLike,
    atomic_write,
    file_hash,
    json_bytes,
    relative_path,
    validate,
)
from scatter_studio.props import Catalog, CatalogFile
from scatter_studio.scatter import Preset, PresetLibrary
from scatter_studio.session.events import DEFAULT_LAYER, AnyEvent, Event, Pin, Scatter, layers_of
from scatter_studio.session.setup import Layer, Setup
from scatter_studio.streams import Seed
from scatter_studio.terrain import Terrain, TerrainSource

VERSION = 1
SUFFIX = ".scatter.json"

type PresetLike = str | PathLike | Mapping[str, Any] | Preset


class MissingHeightmap(ScatterError):
    """Pass its new path as `terrain` to open the session."""

    def __init__(self, message: str, source: TerrainSource | None = None) -> None:
        super().__init__(message)
        self.source = source


class FileChanged(ScatterError):
    """Someone else has changed the file since it was loaded or saved."""


class SessionFile(FileModel):
    """A world, as the events that grow it. Written by hand, it needs only `events`."""

    version: Literal[1] = 1
    """The file format's version."""
    seed: Annotated[int, Field(strict=True)] | str = 0
    """Any whole number or text."""
    terrain: TerrainSource | None = None
    """Left out, the demo terrain."""
    altitude_range: tuple[float, float] | None = None
    """The heights that 0% and 100% mean in presets. Left out, from the water or lowest point to the summit."""
    catalog: (
        Annotated[
            Annotated[FilePath, Tag("path")] | Annotated[CatalogFile, Tag("inline")],
            Discriminator(lambda value: "inline" if isinstance(value, dict | CatalogFile) else "path"),
        ]
        | None
    ) = None
    """A folder of models, a catalog file, or a whole catalog. It lies over the starter kit."""
    layers: tuple[Layer, ...] = ()
    """A layer that only events name has the default settings."""
    presets: dict[str, Preset] = Field(default_factory=dict)
    """A copy of each preset used, by id. Later revisions are `id@2`, `id@3` and so on."""
    masks: dict[FilePath, str] = Field(default_factory=dict)
    """The SHA-256 of each mask when the session was saved."""
    events: tuple[Event, ...]
    """Applied in order."""
    digest: str | None = None
    """The hash of the placements when the session was saved."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        ids = [event.id for event in self.events if event.id]
        for what, names in (
            ("events have the id", ids),
            ("layers have the name", [layer.name for layer in self.layers]),
        ):
            seen: set[object] = set()
            for name in names:
                if name in seen:
                    raise ValueError(f"two {what} {name!r}. Change or remove one")
                seen.add(name)
        if self.altitude_range and self.altitude_range[0] > self.altitude_range[1]:
            raise ValueError("altitudeRange runs downwards. Put the lower height first")
        return self


@dataclass(frozen=True)
class Substitutes:
    """What to use in place of a file's own."""

    seed: Seed | None = None
    terrain: Terrain | PathLike | None = None
    catalog: Catalog | PathLike | None = None
    presets: Mapping[str, PresetLike] | None = None


def parse(data: Any, name: str, text: str = "") -> SessionFile:
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise ScatterError(
            f"{name}: is in format version {version}, and this release reads up to {VERSION}. "
            "Update Scatter Studio to open it."
        )
    return validate(SessionFile, data, name, text)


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
    file: SessionFile, path: Path, library: PresetLibrary, substitutes: Substitutes
) -> tuple[Setup, list[AnyEvent], list[str]]:
    """Open all that a file refers to. Returns its setup, its events, and warnings."""
    folder, warnings = path.parent, list[str]()
    terrain = _terrain(file, path, substitutes.terrain, warnings)
    setup = Setup(
        file.seed if substitutes.seed is None else substitutes.seed,
        terrain,
        file.altitude_range or terrain.altitude_range,
        Catalog.starter(),
        layers=file.layers,
        presets={key: preset.located(folder, key) for key, preset in file.presets.items()},
    )
    if substitutes.catalog is not None:
        setup = replace(setup, catalog=open_catalog(substitutes.catalog))
    elif isinstance(file.catalog, CatalogFile):
        setup = replace(setup, catalog=Catalog.from_file(file.catalog, folder))
    elif file.catalog:
        try:
            setup = replace(setup, catalog=Catalog.load(folder / file.catalog))
        except ScatterError as error:
            if file.digest is None:
                raise ScatterError(f"{path}: catalog: {error}") from error
            setup = replace(
                setup, catalog=Catalog(source=(folder / file.catalog).resolve())
            )  # Saving keeps the path.
            warnings.append(f"{path}: its catalog cannot be read, so starter models stand in. {error}")

    events: list[AnyEvent] = []
    keys: dict[str | Preset, str] = {key: key for key in setup.presets}
    ids = count(max((event.id for event in file.events), default=0) + 1)
    for n, event in enumerate(file.events):
        update: dict[str, Any] = {} if event.id else {"id": next(ids)}
        if isinstance(event, Scatter):
            if event.preset not in keys:
                try:
                    preset = find_preset(event.preset, folder, library, {})
                except ScatterError as error:
                    raise ScatterError(f"{path}: events[{n}].preset: {error}") from error
                setup, keys[event.preset] = setup.with_revision(preset)
            if keys[event.preset] != event.preset:
                update["preset"] = keys[event.preset]
        events.append(event.model_copy(update=update) if update else event)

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
                f"{path}: the mask {mask} has changed since the session was saved. The props have regrown."
            )

    categories = {category for preset in setup.presets.values() for category in preset.categories}
    categories |= {prop.category for event in events if isinstance(event, Pin) for prop in event.props}
    if unknown := sorted(category for category in categories if not setup.catalog.has(category)):
        warnings.append(f"{path}: the catalog has no {', '.join(unknown)}. Placeholders stand in for them.")
    named = {layer for event in events for layer in layers_of(event)}
    return setup.with_layers(named if named or file.layers else {DEFAULT_LAYER}), events, warnings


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
            f"{path}: the heightmap {Path(source.file or '').name} has changed since the session was saved. "
            "The props have regrown on the new ground."
        )
    return terrain


def describe(setup: Setup, path: Path, used: set[str] | None = None) -> dict[str, Any]:
    """A setup as the data of a file at `path`, with only the `used` presets if those are given.

    A terrain that was made from an array is written beside that path.
    """
    folder = path.parent
    source = setup.terrain.source or saved_heights(setup.terrain, path)
    terrain = source.to_json()
    if source.file:
        terrain["file"] = relative_path(Path(source.file), folder)
    elif not source.generate:
        terrain["version"] = source.version or 1
    data: dict[str, Any] = {"version": VERSION, "seed": setup.seed, "terrain": terrain}
    data["altitudeRange"] = list(setup.altitude_range)
    if setup.catalog.source:
        data["catalog"] = relative_path(setup.catalog.source, folder)
    elif setup.catalog.own:
        data["catalog"] = setup.catalog.to_file(folder).to_json()
    data["layers"] = [layer.to_json() for layer in setup.layers]
    presets = {key: preset for key, preset in setup.presets.items() if used is None or key in used}
    data["presets"] = {key: preset.relative_to(folder).to_json() for key, preset in presets.items()}
    if masks := [setup.masks[mask] for preset in presets.values() for mask in preset.masks]:
        data["masks"] = {relative_path(Path(mask.path), folder): mask.hash for mask in masks}
    return data


def saved_heights(terrain: Terrain, path: Path) -> TerrainSource:
    # Named by content, so that a save that fails half-way leaves the old session's terrain alone.
    content = hashlib.sha256(repr(terrain.heights.shape).encode())
    content.update(terrain.heights)
    file = path.with_name(f"{title_of(path)}.{content.hexdigest()[:12]}.npy").absolute()
    if not file.is_file():
        with atomic_write(file) as stream:
            np.save(stream, terrain.heights)
    return TerrainSource(
        file=str(file), size=terrain.size, water_level=terrain.water_level, hash=file_hash(file)
    )


def title_of(path: Path) -> str:
    """A session file's name without its suffixes."""
    return path.name[: -len(SUFFIX)] if path.name.lower().endswith(SUFFIX) else path.stem


def encode(
    setup: Setup, events: Sequence[AnyEvent], digest: str, path: Path, extras: Mapping[str, str]
) -> bytes:
    """The file's bytes: each event, layer and pick on a line of its own, so that it diffs well."""
    used = {str(event.preset) for event in events if isinstance(event, Scatter)}
    data = {
        **extras,
        **describe(setup, path, used),
        "events": [event.to_json() for event in events],
        "digest": digest,
    }
    return json_bytes(data)
