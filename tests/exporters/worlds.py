"""A small world with nothing symmetric about it, and plain ways to read exports back."""

import csv
import json
import struct

import numpy as np
import trimesh
from PIL import Image
from trimesh.transformations import quaternion_matrix, rotation_matrix, translation_matrix

import scatter_studio as ss

AWKWARD_LAYER = '=Sum("a", [b])\n/../é'
AWKWARD_PROP = '../1 "odd", @rock\\%'
AWKWARD_CATEGORY = "-石;stone"

TREES = {
    "name": "Leaning trees",
    "densityPerM2": 0.01,
    "picks": [
        {"category": "tree", "scale": [0.5, 2.5], "tilt": 25, "tint": 0.6, "minSpacing": 3},
        {"category": "grass", "scale": [0.8, 1.2], "tint": 0.3, "alignToSlope": True, "weight": 0.5},
    ],
}
STONES = {
    "name": "Stones",
    "densityPerM2": 0.01,
    "picks": [{"category": AWKWARD_CATEGORY, "scale": [0.3, 1.7], "alignToSlope": True, "tilt": 60}],
}


def lopsided_terrain(water_level=3.0):
    z, x = np.mgrid[0:1:41j, 0:1:65j]
    return ss.Terrain(
        30 * x * x + 9 * z + 4 * np.sin(9 * x + 5 * z), size=(320, 100), water_level=water_level
    )


def write_model(path, lean):
    """Two parts, one textured and cut out and one with vertex colours, both under node transforms."""
    pixels = np.random.default_rng(1).integers(0, 256, (8, 16, 4), np.uint8)
    crown, trunk = trimesh.creation.icosphere(1), trimesh.creation.box((0.3, 2, 0.5))
    leaves = trimesh.visual.material.PBRMaterial(
        "Leaves", baseColorTexture=Image.fromarray(pixels), alphaMode="MASK", doubleSided=True
    )
    crown.visual = trimesh.visual.TextureVisuals(crown.vertices[:, :2] * 0.4 + [0.5, 0.45], leaves)
    trunk.visual.vertex_colors = [120, 70, 30, 255]
    scene = trimesh.Scene()
    scene.add_geometry(trunk, transform=translation_matrix((0.2, 1, 0)) @ rotation_matrix(lean, (0, 0, 1)))
    scene.add_geometry(crown, transform=translation_matrix((0.9, 2.5, -0.4)) @ np.diag([1, 1.4, 0.7, 1]))
    scene.export(path)


def lopsided_world(folder):
    """Two layers of tilted, scaled and tinted props. Two of the models share a texture."""
    write_model(folder / "tree.glb", 0.3)
    write_model(folder / "stone.glb", -1.1)
    props = [
        {"id": "Tree_1", "category": "tree", "file": "tree.glb", "scale": 1.5},
        {"id": AWKWARD_PROP, "category": AWKWARD_CATEGORY, "file": "stone.glb"},
    ]
    (folder / "catalog.json").write_text(json.dumps({"props": props}))
    session = ss.Session("lopsided", lopsided_terrain(), ss.Catalog.load(folder / "catalog.json"))
    session.fill(TREES)
    session.add_layer(AWKWARD_LAYER)
    session.paint(STONES, [(-120, -30), (140, 20)], radius=25, layer=AWKWARD_LAYER)
    return session


def matrices(position, rotation, scale):
    """(n, 4, 4), by trimesh's arithmetic and not the exporters'."""
    out = quaternion_matrix(np.asarray(rotation, float)[:, [3, 0, 1, 2]]).reshape(-1, 4, 4)
    out[:, :3, :3] *= np.asarray(scale, float).reshape(len(out), 1, -1)
    out[:, :3, 3] = position
    return out


def matrices_of(placements):
    return matrices(placements.position, placements.rotation, placements.scale)


def in_order(placements, positions):
    """The placements in the order of these positions, which must be theirs, each once."""
    positions = np.asarray(positions, float)
    assert len(positions) == len(placements) > 0
    rows = [np.abs(placements.position - position).sum(axis=1).argmin() for position in positions]
    assert len(set(rows)) == len(placements)
    return placements[np.array(rows)]


def by_id(placements, ids):
    """The placements in the order of these ids, which must be theirs, each once."""
    ids = np.array([int(each) for each in ids], np.uint64)
    assert sorted(ids) == sorted(placements.id)
    order = np.argsort(placements.id)
    return placements[order[np.searchsorted(placements.id[order], ids)]]


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def floats(rows, *names):
    return np.array([[float(row[name]) for name in names] for row in rows], np.float32)


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        magic, version, total, size, kind = struct.unpack_from("<4sIII4s", data)
        assert (magic, version, total, kind) == (b"glTF", 2, len(data), b"JSON")
        self.json, self.binary = json.loads(data[20 : 20 + size]), data[28 + size :]

    def array(self, index):
        accessor = self.json["accessors"][index]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        dtype = {5126: "<f4", 5123: "<u2", 5125: "<u4"}[accessor["componentType"]]
        offset = self.json["bufferViews"][accessor["bufferView"]]["byteOffset"] + accessor.get(
            "byteOffset", 0
        )
        return np.frombuffer(self.binary, dtype, accessor["count"] * width, offset).reshape(-1, width)

    def instanced(self):
        """Each instanced node's mesh name, and its arrays by attribute."""
        for node in self.json.get("nodes", []):
            if "extensions" in node:
                attributes = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
                arrays = {name: self.array(index) for name, index in attributes.items()}
                yield self.json["meshes"][node["mesh"]]["name"], arrays


def contents(folder):
    """Every file under a folder, hidden ones too."""
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
