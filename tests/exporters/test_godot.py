import json
import re

import numpy as np

import scatter_studio as ss
from tests.exporters.worlds import Glb, in_order, matrices_of


def sections(path):
    """Each section's kind, its header's attributes and its properties, as text."""
    for block in re.split(r"^(?=\[)", path.read_text(), flags=re.MULTILINE)[1:]:
        header, _, body = block.partition("\n")
        properties = dict(re.findall(r"^([\w/]+) = (\{.*?^\}|[^\n]*)", body, re.MULTILINE | re.DOTALL))
        yield header[1:].split()[0], dict(re.findall(r'(\w+)="([^"]*)"', header)), properties


def values(call):
    return np.array(call.partition("(")[2].rstrip(")").split(","), float)


def test_the_buffers_hold_each_matrix_and_tint_relative_to_their_node(world, tmp_path):
    scene = list(sections(ss.export(world, tmp_path / "forest", format="godot")[0]))
    multimeshes = {header["id"]: body for kind, header, body in scene if kind == "sub_resource"}
    found, props = [], []
    for node in (body for _, header, body in scene if header.get("type") == "MultiMeshInstance3D"):
        multimesh = multimeshes.pop(node["multimesh"].split('"')[1])
        assert list(multimesh) == ["transform_format", "use_colors", "instance_count", "buffer"]
        rows = values(multimesh["buffer"]).reshape(int(multimesh["instance_count"]), 4, 4)
        assert np.abs(rows[:, [0, 2], 3]).max() <= 64
        assert values(node["transform"])[:9].tolist() == np.eye(3).ravel().tolist()
        rows[:, :3, 3] += values(node["transform"])[9:]
        found += list(rows)
        props += [json.loads(node["metadata/prop"])] * len(rows)
    found = np.array(found)
    p = in_order(world.placements, found[:, :3, 3])
    np.testing.assert_allclose(found[:, :3], matrices_of(p)[:, :3], atol=2e-5)
    np.testing.assert_allclose(found[:, 3], np.column_stack([p.tint, np.ones(len(p))]), atol=1e-7)
    assert props == p.prop.tolist()
    assert not multimeshes


def test_the_scene_refers_only_to_files_and_nodes_that_exist(world, tmp_path):
    main = ss.export(world, tmp_path / 'my "forest".tscn', terrain=True)[0]
    scene = list(sections(main))
    resources = {
        header["id"]: main.parent / header["path"] for kind, header, _ in scene if kind == "ext_resource"
    }
    assert all(path.is_file() and path.resolve().is_relative_to(tmp_path) for path in resources.values())
    assert set(re.findall(r'ExtResource\("(\w+)"\)', main.read_text())) == set(resources)
    (_, _, root), *children = [section for section in scene if section[0] == "node"]
    models = json.loads(re.sub(r'ExtResource\(("\w+")\)', r"\1", root["models"]))
    assert set(models) == set(world.placements.prop)
    paths = {"."}
    for _, header, _ in children:
        assert header["parent"] in paths
        assert not set(header["name"]) & set('.:@/"%')
        paths.add(f"{header['parent']}/{header['name']}".removeprefix("./"))
    assert len(paths) == len(children) + 1


def test_props_share_one_texture_file(world, tmp_path):
    written = ss.export(world, tmp_path / "forest.tscn")
    [texture] = [path for path in written if path.suffix == ".png"]
    images = [
        image for path in written if path.suffix == ".glb" for image in Glb(path).json.get("images", [])
    ]
    assert images == [{"uri": texture.name}] * 2


def test_only_small_props_are_hidden_in_the_distance(world, tmp_path):
    nodes = [
        body for _, _, body in sections(ss.export(world, tmp_path / "forest.tscn")[0]) if "multimesh" in body
    ]
    ranged = {json.loads(node["metadata/prop"]) for node in nodes if "visibility_range_end" in node}
    assert ranged == set(world.placements.prop[world.placements.category == "grass"])
