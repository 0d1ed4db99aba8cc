"""Time Geometry Nodes' Poisson-disk "Distribute Points on Faces" on a hilly grid.

blender -b --factory-startup -P blender_scatter.py -- --size 1024 --density 1 --spacing 1.5
"""

import argparse
import json
import math
import os
import statistics
import sys
import time

import bpy

VERTS = 257
MAX_SLOPE = math.radians(30)


def hills(x, y):
    """Same formula as common.mjs."""
    return 40 + 30 * math.sin(x / 70) * math.cos(y / 90) + 10 * math.sin(x / 23 + 1) * math.sin(y / 19)


def make_terrain(size):
    axis = [size * i / (VERTS - 1) for i in range(VERTS)]
    corners = (j * VERTS + i for j in range(VERTS - 1) for i in range(VERTS - 1))
    mesh = bpy.data.meshes.new("terrain")
    mesh.from_pydata(
        [(x, y, hills(x, y)) for y in axis for x in axis],
        [],
        [(n, n + 1, n + VERTS + 1, n + VERTS) for n in corners],
    )
    terrain = bpy.data.objects.new("terrain", mesh)
    bpy.context.scene.collection.objects.link(terrain)
    return terrain


def add_scatter(terrain, density):
    """Attach the node tree; return its distribute node and the slope test's threshold."""
    tree = bpy.data.node_groups.new("scatter", "GeometryNodeTree")
    tree.inputs.new("NodeSocketGeometry", "Geometry")
    tree.outputs.new("NodeSocketGeometry", "Geometry")
    source, normal, split, flat, distribute, sink = map(
        tree.nodes.new,
        (
            "NodeGroupInput",
            "GeometryNodeInputNormal",
            "ShaderNodeSeparateXYZ",
            "ShaderNodeMath",
            "GeometryNodeDistributePointsOnFaces",
            "NodeGroupOutput",
        ),
    )
    flat.operation = "GREATER_THAN"
    distribute.distribute_method = "POISSON"
    distribute.inputs["Density Max"].default_value = density
    tree.links.new(source.outputs[0], distribute.inputs["Mesh"])
    tree.links.new(normal.outputs[0], split.inputs[0])
    tree.links.new(split.outputs["Z"], flat.inputs[0])
    tree.links.new(flat.outputs[0], distribute.inputs["Selection"])
    tree.links.new(distribute.outputs["Points"], sink.inputs[0])
    terrain.modifiers.new("scatter", "NODES").node_group = tree
    return distribute, flat.inputs[1]


def evaluate(terrain):
    """Re-evaluate the modifier; return (wall seconds, CPU seconds, points)."""
    terrain.update_tag(refresh={"DATA"})
    cpu, wall = time.process_time(), time.perf_counter()
    graph = bpy.context.evaluated_depsgraph_get()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    points = sum(len(i.object.data.points) for i in graph.object_instances if i.object.type == "POINTCLOUD")
    return wall, cpu, points


def measure(terrain):
    evaluate(terrain)
    walls, cpus, points = zip(*(evaluate(terrain) for _ in range(5)), strict=True)
    return statistics.median(walls), statistics.median(cpus), points[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=1024, help="side in metres")
    parser.add_argument("--density", type=float, default=1, help="candidates per m2 of surface")
    parser.add_argument("--spacing", type=float, default=1.5, help="minimum distance in metres")
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])

    bpy.ops.wm.read_factory_settings(use_empty=True)
    terrain = make_terrain(args.size)
    distribute, min_normal_z = add_scatter(terrain, args.density)

    # With both filters open, the output is the candidate set itself.
    distribute.inputs["Distance Min"].default_value = 0
    min_normal_z.default_value = -2
    unfiltered_wall, _, candidates = measure(terrain)

    distribute.inputs["Distance Min"].default_value = args.spacing
    min_normal_z.default_value = math.cos(MAX_SLOPE)
    wall, cpu, kept = measure(terrain)

    print(
        json.dumps(
            {
                "tool": f"Blender {bpy.app.version_string}",
                **vars(args),
                "candidates": candidates,
                "kept": kept,
                "wall_s": round(wall, 4),
                "cpu_s": round(cpu, 4),
                "candidates_per_s": round(candidates / wall),
                "kept_per_s": round(kept / wall),
                "unfiltered_wall_s": round(unfiltered_wall, 4),
                "load": round(os.getloadavg()[0], 2),
            }
        ),
        flush=True,
    )
    os._exit(0)  # Keep the JSON last: Blender would print "Blender quit" after it.


main()
