"""The session file: `*.scatter.json`."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from scatter_studio.errors import ScatterError
from scatter_studio.files import (
    FileModel,
    FilePath,
    atomic_write,
    file_hash,
    json_bytes,
    relative_path,
    validate,
)
from scatter_studio.naming import title_of
from scatter_studio.props import CatalogFile
from scatter_studio.scatter import Preset
from scatter_studio.session.events import AnyEvent, Event, Scatter
from scatter_studio.session.setup import Layer, Setup
from scatter_studio.terrain import Terrain, TerrainSource

VERSION = 1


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


def parse(data: Any, name: str, text: str = "") -> SessionFile:
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise ScatterError(
            f"{name}: is in format version {version}, and this release reads up to {VERSION}. "
            "Update Scatter Studio to open it."
        )
    return validate(SessionFile, data, name, text)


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
