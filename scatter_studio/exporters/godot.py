"""Godot 4: a `.tscn` of MultiMeshes, one for each prop in each cell, and the props as `.glb` files.

A scene cannot refer to a mesh inside an imported `.glb`, so a small script hands each MultiMesh its own.
"""

from importlib.resources import files
from math import sqrt

import numpy as np

from scatter_studio.exporters import frames
from scatter_studio.exporters.gltf import add_models
from scatter_studio.exporters.meshes import ground_meshes, prop_meshes
from scatter_studio.exporters.names import distinct, file_name, quoted
from scatter_studio.exporters.output import Output
from scatter_studio.exporters.text import Column, write_rows
from scatter_studio.exporters.world import Group, World
from scatter_studio.progress import Progress, portion

SMALL = 2.0
"""Cells of a prop smaller than this many metres are hidden in the distance..."""
SEEN_FROM = 200.0
"""...beyond this many times its size, where it is a few pixels high."""

_INSTANCE = ", ".join("%" * 15) + ", 1"  # The matrix, then the tint as RGBA.


def write(world: World, output: Output, progress: Progress) -> None:
    folder = f"{output.stem}_godot"
    ground, props = ground_meshes(world), prop_meshes(world, portion(progress, 0, 2))
    scenes = add_models(output, folder, props) + add_models(output, f"{folder}/ground", ground)
    output.add(f"{folder}/scatter.gd", files(__package__).joinpath("scripts/scatter.gd").read_bytes())
    groups = list(world.groups())

    # Paths are relative to the scene, so that the folder works anywhere in a project.
    output.text(f"[gd_scene load_steps={len(scenes) + len(groups) + 2} format=3]\n\n")
    output.text(f'[ext_resource type="Script" path="{folder}/scatter.gd" id="script"]\n')
    for n, path in enumerate(scenes):
        output.text(f'[ext_resource type="PackedScene" path="{path}" id="model_{n}"]\n')
    largest_scale = np.zeros(len(props))
    for n, group in enumerate(groups):
        _multimesh(world, output, n, group)
        scales = world.scale(slice(group.rows.start, group.rows.stop))
        largest_scale[group.prop] = max(largest_scale[group.prop], scales.max())
        portion(progress, 1, 2)(group.rows.stop / len(world.rows))

    models = ",\n".join(f'{quoted(mesh.name)}: ExtResource("model_{n}")' for n, mesh in enumerate(props))
    output.text(f'\n[node name="{output.stem}" type="Node3D"]\nscript = ExtResource("script")\n')
    output.text(f"models = {{\n{models}\n}}\n")
    for n, mesh in enumerate(ground, len(props)):
        output.text(f'\n[node name="{mesh.name}" parent="." instance=ExtResource("model_{n}")]\n')
    layers = distinct(world.layers.table, file_name, taken=[mesh.name for mesh in ground])
    for layer in layers:
        output.text(f'\n[node name="{layer}" type="Node3D" parent="."]\n')
    names = distinct(world.props.table, file_name)
    sizes = largest_scale * [np.ptp(mesh.bounds, axis=0).max() for mesh in props]
    for n, group in enumerate(groups):
        x, _, z = _centre(world, group)
        lines = [
            f'[node name="{names[group.prop]}_{group.i}_{group.j}" type="MultiMeshInstance3D" '
            f'parent="{layers[group.layer]}"]',
            f"transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {x}, 0, {z})",
            f'multimesh = SubResource("cell_{n}")',
            f"metadata/prop = {quoted(world.props.table[group.prop])}",
        ]
        if sizes[group.prop] < SMALL:  # Godot measures to the middle of the cell.
            lines.append(f"visibility_range_end = {sizes[group.prop] * SEEN_FROM + world.cell / sqrt(2):.1f}")
        output.text("\n" + "\n".join(lines) + "\n")


def _centre(world: World, group: Group) -> tuple[float, float, float]:
    return (group.i + 0.5) * world.cell, 0.0, (group.j + 0.5) * world.cell


def _multimesh(world: World, output: Output, n: int, group: Group) -> None:
    def instance(rows: slice) -> list[Column]:
        local = (world.position(rows) - _centre(world, group)).astype(np.float32)
        return [frames.matrix_rows(local, world.rotation(rows), world.scale(rows)), world.tint(rows)]

    # The order matters: setting the count allocates the buffer, by the flags set so far.
    output.text(
        f'\n[sub_resource type="MultiMesh" id="cell_{n}"]\ntransform_format = 1\nuse_colors = true\n'
        f"instance_count = {len(group.rows)}\nbuffer = PackedFloat32Array("
    )
    write_rows(output.stream, _INSTANCE, group.rows, instance, ", ")
    output.text(")\n")
