"""CSV, JSON and `.npz`: every placement as plain data, in our own frame."""

import json
import zipfile
from collections.abc import Callable
from typing import IO

import numpy as np
from numpy.lib import format as npy

from scatter_studio.arrays import Array
from scatter_studio.exporters.blocks import blocks
from scatter_studio.exporters.frames import Frame
from scatter_studio.exporters.names import csv_field, distinct, file_name
from scatter_studio.exporters.output import Output
from scatter_studio.exporters.text import Column, Words, write_rows
from scatter_studio.exporters.world import Names, World
from scatter_studio.progress import Progress, portion

_HEADER = "id,layer,category,prop,x,y,z,qx,qy,qz,qw,scale,r,g,b\n"
_CSV_ROW = ",".join("%" * 15) + "\n"
_JSON_ROW = (
    '\n  {"id": "%", "layer": %, "category": %, "prop": %, '
    '"position": [%, %, %], "rotation": [%, %, %, %], "scale": %, "tint": [%, %, %]}'
)


def _columns(
    world: World, spell: Callable[[Names], list[str]], frame: Frame | None = None
) -> Callable[[slice], list[Column]]:
    layers, categories, props = map(spell, (world.layers, world.categories, world.props))

    def columns(rows: slice) -> list[Column]:
        position, rotation = world.position(rows), world.rotation(rows)
        return [
            world.id(rows),
            Words(world.layer(rows), layers),
            Words(world.category(rows), categories),
            Words(world.prop(rows), props),
            frame.positions(position) if frame else position,
            frame.rotations(rotation) if frame else rotation,
            world.scale(rows),
            world.tint(rows),
        ]

    return columns


def write_csv(world: World, output: Output, progress: Progress) -> None:
    output.text(_HEADER)
    columns = _columns(world, lambda names: [csv_field(name) for name in names.table])
    write_rows(output.stream, _CSV_ROW, world.rows, columns, progress=progress)


def write_engine_table(world: World, output: Output, frame: Frame, progress: Progress) -> None:
    """The CSV in an engine's frame. Names are as in the props' file names, so no field needs quotes."""
    output.text(_HEADER)
    columns = _columns(world, lambda names: distinct(names.table, file_name), frame)
    write_rows(output.stream, _CSV_ROW, world.rows, columns, progress=progress)


def write_json(world: World, output: Output, progress: Progress) -> None:
    """Ids are strings, as most JSON readers would round a 64-bit number."""
    about = {
        "version": 1,
        "frame": "right-handed, +Y up, metres, quaternions xyzw, linear tint",
        "count": len(world.rows),
        "layers": world.layers.table,
        "categories": world.categories.table,
        "props": world.props.table,
    }
    lines = "".join(f" {json.dumps(key)}: {json.dumps(value)},\n" for key, value in about.items())
    output.text(f'{{\n{lines} "instances": [')
    columns = _columns(world, lambda names: [json.dumps(name) for name in names.table])
    write_rows(output.stream, _JSON_ROW, world.rows, columns, ",", progress)
    output.text("\n ]\n}\n")


def write_npz(world: World, output: Output, progress: Progress) -> None:
    """The arrays of `Placements`, by the same names. `np.savez` would want each one whole, and copy it."""
    tables = {"layers": world.layers, "categories": world.categories, "props": world.props}
    columns: dict[str, Callable[[slice], Array]] = {
        "id": world.id,
        "position": world.position,
        "rotation": world.rotation,
        "scale": world.scale,
        "tint": world.tint,
        "layer_index": world.layer,
        "category_index": world.category,
        "prop_index": world.prop,
    }
    with zipfile.ZipFile(output.stream, "w") as archive:
        for n, (name, column) in enumerate(columns.items()):
            empty = column(slice(0))
            header = npy.header_data_from_array_1_0(empty) | {"shape": (len(world.rows), *empty.shape[1:])}
            with _member(archive, name) as member:
                npy.write_array_header_1_0(member, header)
                member.writelines(blocks(column, world.rows, portion(progress, n, len(columns))))
        for name, names in tables.items():
            with _member(archive, name) as member:
                np.save(member, np.array(names.table, str), allow_pickle=False)


def _member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    info = zipfile.ZipInfo(f"{name}.npy")  # Dated 1980, so that the bytes do not depend on the clock.
    info.create_system = 3  # Nor on the system.
    return archive.open(info, "w", force_zip64=True)
