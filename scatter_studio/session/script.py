"""A session as a Python script."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from pprint import pformat
from typing import Any

from scatter_studio.errors import ScatterError
from scatter_studio.props import Entry
from scatter_studio.session import file
from scatter_studio.session.events import DEFAULT_LAYER, AnyEvent, Delete, Pin, Scatter
from scatter_studio.session.opening import unknown_categories
from scatter_studio.session.setup import Setup


def as_python(setup: Setup, events: Sequence[AnyEvent], path: Path | None) -> str:
    """Users' text appears only as string literals. Events that are switched off are left out."""
    events = [event for event in events if event.enabled]
    used = {str(event.preset) for event in events if isinstance(event, Scatter)}
    presets = [
        f"    {key!r}: ss.Preset.parse(\n        {_literal(preset.to_json(), 8)},\n        id={preset.id!r},\n    ),"
        for key, preset in setup.presets.items()
        if key in used
    ]
    options = [f"seed={setup.seed!r}", "terrain=terrain", *_catalog(setup, events)]
    if setup.altitude_range != setup.terrain.altitude_range:
        options.append(f"altitude_range={setup.altitude_range!r}")
    terrain = _terrain(setup, path)
    lines = [
        *(["import pathlib", ""] if "pathlib.Path()" in terrain else []),
        "import scatter_studio as ss",
        "",
        f"terrain = {terrain}",
        *(["presets = {", *presets, "}"] if presets else []),
        f"session = ss.Session({', '.join(options)})",
        *(f"session.add_layer({layer.name!r})" for layer in setup.layers if layer.name != DEFAULT_LAYER),
        *map(_call, events),
        *_layer_settings(setup),
        "print(session.digest())",
    ]
    return "\n".join(lines) + "\n"


def _literal(data: object, indent: int) -> str:
    return pformat(data, width=110 - indent, sort_dicts=False, compact=True).replace(
        "\n", "\n" + " " * indent
    )


def _arguments(data: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in data.items())


def _terrain(setup: Setup, path: Path | None) -> str:
    if setup.terrain.source is None and path is None:
        raise ScatterError(
            "the terrain was made from an array, which a script cannot name. Save the session first."
        )
    source = setup.terrain.source or file.saved_heights(setup.terrain, path or Path())
    options = source.model_dump(
        by_alias=False, exclude_defaults=True, exclude={"hash", "version", "description"}
    )
    if source.file:
        return f"ss.Terrain.load({options.pop('file')!r}, {_arguments(options)})"
    if source.generate and not (source.flip_x or source.flip_z):
        return f"ss.Terrain.generate({options.pop('generate')!r}, {_arguments(options)})"
    return (
        f"ss.Terrain.from_source(ss.TerrainSource({_arguments(options)}), pathlib.Path())"
        if options
        else "ss.Terrain.demo()"
    )


def _catalog(setup: Setup, events: Sequence[AnyEvent]) -> list[str]:
    catalog = setup.catalog
    # A new event with an unknown category is refused, so those get entries that load as placeholders.
    unknown = [
        Entry(id=name, category=name, file=f"{name}.missing") for name in unknown_categories(setup, events)
    ]
    if catalog.source and catalog.own and not unknown:
        return [f"catalog={str(catalog.source)!r}"]
    entries = (entry.model_dump(by_alias=False, exclude_defaults=True) for entry in (*catalog.own, *unknown))
    listed = "".join(f"\n    ss.Entry({_arguments(entry)})," for entry in entries)
    return [f"catalog=ss.Catalog([{listed}\n])"] if listed else []


def _call(event: AnyEvent) -> str:
    data = event.model_dump(mode="json", exclude_defaults=True, exclude={"id", "description"})
    if isinstance(event, Pin | Delete) or "spare" in data:
        return f"session.apply({ {'tool': event.tool, **data}!r})"
    preset = f"presets[{data.pop('preset')!r}]{', ' * bool(data)}" if isinstance(event, Scatter) else ""
    return f"session.{event.tool.replace('keepOut', 'keep_out')}({preset}{_arguments(data)})"


def _layer_settings(setup: Setup) -> Iterator[str]:
    for layer in setup.layers:
        if settings := layer.model_dump(exclude_defaults=True, exclude={"name"}):
            yield f"session.update_layer({layer.name!r}, {_arguments(settings)})"
