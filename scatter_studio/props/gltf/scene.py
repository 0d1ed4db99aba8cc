"""Walks a glTF file's default scene, and bakes its node transforms into the meshes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

import numpy as np

from scatter_studio.arrays import F64, Array
from scatter_studio.props import limits
from scatter_studio.props.geometry import rotation_matrices, unit
from scatter_studio.props.gltf import schema
from scatter_studio.props.gltf.container import Container
from scatter_studio.props.gltf.materials import Materials
from scatter_studio.props.gltf.primitives import read_primitive, triangle_count
from scatter_studio.props.sources import Sources
from scatter_studio.props.surfaces import EVERY_LEVEL, Surface, is_collider, levels_in


@dataclass(frozen=True)
class _Visit:
    index: int
    node: schema.Node
    world: F64
    visible: bool
    levels: range | None


def read_gltf(sources: Sources, data: bytes) -> list[Surface]:
    """The visible surfaces of the default scene, in the scene's frame."""
    file = Container(sources, data)
    document = file.document
    visits = list(_walk(file))
    # Nodes that draw the same mesh in the same way are decoded once and copied together.
    draws: dict[tuple[int, range], list[_Visit]] = {}
    triangles = 0
    for visit in visits:
        if visit.visible and (index := visit.node.mesh) is not None:
            mesh = file.item(document.meshes, index, "meshes")
            levels = visit.levels or levels_in(mesh.name) or EVERY_LEVEL
            draws.setdefault((index, levels), []).append(visit)
    for (index, _), nodes in draws.items():
        copies = sum(_copy_count(file, visit.node) for visit in nodes)
        triangles += copies * sum(triangle_count(file, each) for each in document.meshes[index].primitives)
    limits.within(triangles, limits.MAX_TRIANGLES, "triangles", sources.model)

    materials, surfaces, triangles = Materials(file), [], 0
    worlds = {visit.index: visit.world for visit in visits}
    for (index, levels), nodes in draws.items():
        primitives = [
            (n, each)
            for n, each in enumerate(document.meshes[index].primitives)
            if triangle_count(file, each)
        ]
        if not primitives:
            continue
        matrices = np.concatenate([_frame(file, visit, worlds) @ _instances(file, visit) for visit in nodes])
        for n, primitive in primitives:
            surface = read_primitive(file, materials, primitive, f"meshes[{index}].primitives[{n}]")
            # Draco may hold more than its accessors claim.
            triangles += len(surface.triangles) * len(matrices)
            limits.within(triangles, limits.MAX_TRIANGLES, "triangles", sources.model)
            surfaces.append(replace(surface.copies(matrices), levels=levels))
    return surfaces


def _walk(file: Container) -> Iterator[_Visit]:
    """Every node in the scene, depth first; then, as invisible, the others, which may still be joints."""
    document = file.document
    nodes = document.nodes or [schema.Node(mesh=index) for index in range(len(document.meshes))]
    below = {index: [*node.children, *node.coarser] for index, node in enumerate(nodes)}
    try:
        order = list(TopologicalSorter(below).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        problem = f"is its own ancestor, in the cycle {' -> '.join(map(str, cycle[:12]))}"
        raise file.sources.error(f"nodes[{cycle[0]}]", problem, "Remove one of those links.") from None
    parentless = sorted(below.keys() - {child for children in below.values() for child in children})
    listed = file.item(document.scenes, document.scene, "scenes").nodes if document.scenes else parentless
    # Some exporters list every node in the scene, children too.
    reached, roots = set[int](), dict.fromkeys(listed)
    for index in reversed(order):
        if index in roots or index in reached:
            reached.update(below.get(index, ()))
    # A node with several parents is drawn under each, so these can double at every step.
    sizes: dict[int, int] = {}
    for index in order:
        sizes[index] = min(1 + sum(sizes[child] for child in below.get(index, ())), limits.MAX_NODES + 1)
    total = sum(sizes.get(index, 0) for index in roots if index not in reached)
    limits.within(total, limits.MAX_NODES, "or more nodes", file.sources.model)
    stack: list[tuple[int, F64, bool, range | None, bool]] = [
        *((index, np.eye(4), False, None, False) for index in parentless if index not in roots),
        *((index, np.eye(4), True, None, False) for index in reversed(roots) if index not in reached),
    ]
    seen = set[int]()
    while stack:
        index, parent, visible, levels, fixed = stack.pop()
        if not visible and index in seen:
            continue
        seen.add(index)
        node = file.item(nodes, index, "nodes")
        for level, other in enumerate(node.coarser, 1):
            until = EVERY_LEVEL.stop if level == len(node.coarser) else level + 1
            stack.append((other, parent, visible and node.visible, range(level, until), True))
        if not fixed:
            levels, fixed = (range(1), True) if node.coarser else (levels_in(node.name) or levels, False)
        world = parent @ _local(node)
        visible = visible and node.visible
        yield _Visit(index, node, world, visible and not is_collider(node.name), levels)
        stack += [(child, world, visible, levels, fixed) for child in reversed(node.children)]


def _local(node: schema.Node) -> F64:
    if node.matrix:
        return np.array(node.matrix).reshape(4, 4).T
    return np.asarray(
        _compose(*(np.array([part], float) for part in (node.translation, node.rotation, node.scale)))[0]
    )


def _compose(translations: Array, rotations: Array, scales: Array) -> F64:
    """(k, 4, 4) matrices from (k, 3) translations, (k, 4) quaternions and (k, 3) scales."""
    matrices = np.zeros((len(rotations), 4, 4))
    matrices[:, :3, :3] = rotation_matrices(unit(rotations)) * scales[:, None, :]
    matrices[:, :3, 3] = translations
    matrices[:, 3, 3] = 1
    return matrices


def _copy_count(file: Container, node: schema.Node) -> int:
    return max((file.accessor(index).count for index in node.instances.values()), default=1)


def _instances(file: Container, visit: _Visit) -> F64:
    """(k, 4, 4): where EXT_mesh_gpu_instancing puts a node's copies, in the node's frame."""
    given, count = visit.node.instances, _copy_count(file, visit.node)
    if not given:
        return np.eye(4)[None]
    parts = []
    for name, default in [("TRANSLATION", (0, 0, 0)), ("ROTATION", (0, 0, 0, 1)), ("SCALE", (1, 1, 1))]:
        parts.append(file.read(given[name], len(default)) if name in given else np.tile(default, (count, 1)))
        if len(parts[-1]) != count:
            raise file.sources.error(f"nodes[{visit.index}]", "its instance attributes differ in length")
    return _compose(*parts)


def _frame(file: Container, visit: _Visit, worlds: dict[int, F64]) -> F64:
    """Where a node's mesh goes. A skinned mesh stays in the rest pose that it was bound in."""
    if (index := visit.node.skin) is None:
        return visit.world
    skin = file.item(file.document.skins, index, "skins")
    if not worlds.keys() >= set(skin.joints):
        raise file.sources.error(f"skins[{index}]", "has a joint that is not a node")
    joints = np.array([worlds[joint] for joint in skin.joints])
    if skin.inverse_bind_matrices is not None:
        inverse = file.read(skin.inverse_bind_matrices, 16)[: len(joints)]
        if len(inverse) < len(joints):
            raise file.sources.error(f"skins[{index}]", "has fewer bind matrices than joints")
        joints = joints @ inverse.reshape(-1, 4, 4).mT
    # A skeleton at rest moves its mesh as one, and that is where viewers show it. A posed one is left
    # out, unless its bind matrices also hold the scale of quantised positions.
    at_rest = np.allclose(joints, joints[0], atol=1e-3 * np.abs(joints[0, :3]).max())
    positions = [
        each.attributes.get("POSITION") for each in file.document.meshes[visit.node.mesh or 0].primitives
    ]
    quantised = any(file.accessor(each).component_type != 5126 for each in positions if each is not None)
    return np.asarray(joints[0]) if at_rest or quantised else visit.world
