"""Writes a session's world for engines and pipelines. A format's code loads when it is first used."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.exporters.formats import FORMATS, Format, format_for
from scatter_studio.progress import Progress, silent

if TYPE_CHECKING:
    from scatter_studio.session import Session

__all__ = ["FORMATS", "Format", "check_target", "chosen_layers", "export", "format_for", "warm_up"]


def export(
    session: Session,
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    layers: Iterable[str] | None = None,
    terrain: bool = False,
    cell: float | None = None,
    progress: Progress = silent,
) -> list[Path]:
    """Write the world, and return the files written, the main one first.

    `format` is a key of `FORMATS`; by default the suffix decides. `layers` names those to take, by
    default all, hidden or not. `terrain` adds the ground, in the formats that can hold it. `cell` is
    the side in metres of the squares that glTF and Godot cull by.

    The same session gives the same bytes. If the export fails or is cancelled, no file has changed.
    """
    from scatter_studio.exporters.output import replacing
    from scatter_studio.exporters.world import World
    from scatter_studio.session import Session

    if not isinstance(session, Session):
        raise ScatterError(
            f"export: takes a Session first, not a {type(session).__name__}. To export a part of one, give layers."
        )
    path = Path(path)
    chosen = format_for(path, format)
    main = chosen.main_file(path)
    check_target(session, main)
    world = (
        World(session, chosen_layers(session, layers), cell, terrain)
        if chosen.has_layers
        else session.terrain
    )
    module, function = chosen.writer.split(".")
    write = getattr(import_module(f"{__name__}.{module}"), function)
    with replacing(main, named_by_user=main == path) as output:
        write(world, output, progress, *filter(None, [chosen.target]))
        progress(1.0)
    return [main, *(main.parent / name for name in output.companions)]


def check_target(session: Session, path: Path) -> None:
    """Refuse to write over anything but a file, or over one that the world is made from."""
    if "\0" in str(path) or (path.exists() and not path.is_file()):
        raise ScatterError(f"{path}: is a folder, a device or a pipe. Give the name of an ordinary file.")
    source = session.terrain.source
    inputs: list[str | Path | None] = [session.path, source.file if source else None, session.catalog.source]
    inputs += [entry.file for entry in session.catalog.entries]
    inputs += [mask for preset in session.presets.values() for mask in preset.masks]
    if path.exists() and any(file and Path(file).exists() and path.samefile(file) for file in inputs):
        raise ScatterError(f"{path}: is one of the files that this world is made from. Choose another name.")


def chosen_layers(session: Session, layers: Iterable[str] | None) -> set[str] | None:
    """The names, checked against the session's layers. None stands for all."""
    if layers is None:
        return None
    chosen = {layers} if isinstance(layers, str) else set(layers)
    known = [layer.name for layer in session.layers]
    for name in sorted(chosen.difference(known)):
        raise ScatterError(f'There is no layer "{name}". {suggestion(name, known)}')
    return chosen


def warm_up() -> None:
    """Compile the kernels, so that the first export does not wait for them."""
    from scatter_studio.exporters import ordering, text

    text.numbers([0.0])
    ordering.warm_up()
