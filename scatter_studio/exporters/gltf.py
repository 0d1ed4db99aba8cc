"""glTF: a world as instanced cells or as plain nodes, and single props for the engines' folders."""

from collections.abc import Sequence
from itertools import groupby
from typing import BinaryIO
from urllib.parse import quote

import numpy as np

from scatter_studio.exporters.blocks import blocks
from scatter_studio.exporters.gltf_document import FLOAT, Document, compact
from scatter_studio.exporters.meshes import Mesh, ground_meshes, prop_meshes, texture_file
from scatter_studio.exporters.names import distinct, file_name
from scatter_studio.exporters.output import Output
from scatter_studio.exporters.text import Column, Words, write_rows
from scatter_studio.exporters.world import World
from scatter_studio.progress import Progress, portion
from scatter_studio.props import Texture

_INSTANCING = "EXT_mesh_gpu_instancing"
_PLAIN_NODE = (
    ',{"name":"%.%","mesh":%,"translation":[%,%,%],"rotation":[%,%,%,%],"scale":[%,%,%],'
    '"extras":{"tint":[%,%,%]}}'
)


def write_instanced(world: World, output: Output, progress: Progress) -> None:
    """A node for each layer, and under it one for each prop in each cell, so that engines can cull them.

    The nodes stay at the origin, so the instances' transforms are the placements' own, bit for bit.
    """
    document, roots = _start(world, portion(progress, 0, 5))
    if world.rows:
        document.root |= {"extensionsUsed": [_INSTANCING], "extensionsRequired": [_INSTANCING]}
        # Tightly packed, as three.js hands `_COLOR_0` to the GPU as it is.
        attributes = {
            "TRANSLATION": (world.position, 3),
            "ROTATION": (world.rotation, 4),
            "SCALE": (world.scale_xyz, 3),
            "_COLOR_0": (world.tint, 3),
        }
        views = []
        for n, (name, (column, width)) in enumerate(attributes.items(), 1):
            pieces = blocks(column, world.rows, portion(progress, n, 5))
            views.append((name, width, document.view(4 * width * len(world.rows), pieces)))

        def accessor(view: int, width: int, rows: range) -> int:
            place = {"bufferView": view, "byteOffset": 4 * width * rows.start, "count": len(rows)}
            return document.add("accessors", place | {"componentType": FLOAT, "type": f"VEC{width}"})

        for layer, groups in groupby(world.groups(), lambda group: group.layer):
            children = []
            for _, prop, i, j, rows in groups:
                instances = {name: accessor(view, width, rows) for name, width, view in views}
                node = {"name": f"{world.props.table[prop]}_{i}_{j}", "mesh": prop}
                extensions = {"extensions": {_INSTANCING: {"attributes": instances}}}
                children.append(document.add("nodes", node | extensions))
            roots.append(document.add("nodes", {"name": world.layers.table[layer], "children": children}))
    _finish(document, roots, output)


def write_nodes(world: World, output: Output, progress: Progress) -> None:
    """A node for each layer, under it one for each prop, and under that one for each instance."""
    document, roots = _start(world, portion(progress, 0, 2))
    families = [list(run) for _, run in groupby(world.groups(), lambda group: (group.layer, group.prop))]
    first_family = len(roots) + len(world.layers.table)
    first_instance = first_family + len(families)
    for layer, name in enumerate(world.layers.table):
        children = [first_family + n for n, family in enumerate(families) if family[0].layer == layer]
        roots.append(document.add("nodes", {"name": name, "children": children}))
    names = [compact(name)[1:-1] for name in world.props.table]

    def instance(rows: slice) -> list[Column]:
        prop = world.prop(rows)
        transform = world.position(rows), world.rotation(rows), world.scale_xyz(rows)
        return [Words(prop, names), world.id(rows), prop, *transform, world.tint(rows)]

    def more_nodes(stream: BinaryIO) -> None:
        for family in families:
            stream.write(f',{{"name":"{names[family[0].prop]}","children":['.encode())
            children = range(first_instance + family[0].rows.start, first_instance + family[-1].rows.stop)
            write_rows(stream, "%", children, lambda part: [np.arange(part.start, part.stop)], ",")
            stream.write(b"]}")
        write_rows(stream, _PLAIN_NODE, world.rows, instance, progress=portion(progress, 1, 2))

    document.more_nodes = more_nodes
    _finish(document, roots, output)


def _start(world: World, progress: Progress) -> tuple[Document, list[int]]:
    """A document whose first meshes are the props, in order, and the nodes of the ground."""
    document = Document()
    ground = ground_meshes(world)
    for mesh in prop_meshes(world, progress):
        document.mesh(mesh)
    return document, [document.add("nodes", {"name": m.name, "mesh": document.mesh(m)}) for m in ground]


def _finish(document: Document, roots: list[int], output: Output) -> None:
    document.scene(roots)
    if output.main.suffix.lower() != ".gltf":
        document.write_glb(output.stream)
        return
    name = f"{output.stem}.bin"
    document.write_json(output.stream, quote(name))
    if document.size:
        with output.companion(name) as stream:
            document.write_buffer(stream)


def add_models(output: Output, folder: str, meshes: Sequence[Mesh]) -> list[str]:
    """Write each mesh as a `.glb` in `folder`, and beside them the textures that they share.

    Returns their paths from the main file's folder. Each stem is the prop's name in an engine's table.
    """

    def link(texture: Texture) -> str:
        output.add(f"{folder}/{texture_file(texture)}", texture.data)
        return texture_file(texture)

    paths = []
    for name, mesh in zip(distinct((mesh.name for mesh in meshes), file_name), meshes, strict=True):
        document = Document(link)
        # The node has a name of ours, as Godot acts on endings such as "_wheel" and "-noimp".
        node = {"name": "Model", "mesh": document.mesh(Mesh(name, mesh.surfaces))}
        document.scene([document.add("nodes", node)])
        paths.append(f"{folder}/{name}.glb")
        with output.companion(paths[-1]) as stream:
            document.write_glb(stream)
    return paths
