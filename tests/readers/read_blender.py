"""Prints what Blender's own importer makes of a .glb. It runs inside Blender."""

import json
import sys

import bpy
import numpy

if bpy.app.version < (3, 5):  # Its importer uses a name that Debian 12's numpy has dropped.
    numpy.bool = bool

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=sys.argv[-1])
bpy.context.view_layer.update()


def middle(mesh):
    return numpy.mean([mesh.vertices[loop.vertex_index].co for loop in mesh.loops], axis=0).tolist()


middles = {mesh.name: middle(mesh) for mesh in bpy.data.meshes}
objects = [
    {"matrix": [list(row) for row in each.matrix_world], "middle": middles[each.data.name]}
    for each in bpy.data.objects
    if each.type == "MESH"
]
images = [list(image.size) for image in bpy.data.images]
print("\nFOUND", json.dumps({"objects": objects, "meshes": len(middles), "images": images}))
