import json
from urllib.parse import unquote

import numpy as np
import pytest

import scatter_studio as ss
from tests.exporters.worlds import AWKWARD_LAYER, Glb, by_id, in_order, lopsided_terrain


def test_instances_keep_their_transforms_and_tints_bit_for_bit(world, tmp_path):
    glb = Glb(ss.export(world, tmp_path / "world.glb")[0])
    assert glb.json["extensionsRequired"] == ["EXT_mesh_gpu_instancing"]
    nodes = list(glb.instanced())
    found = {name: np.concatenate([arrays[name] for _, arrays in nodes]) for name in nodes[0][1]}
    p = in_order(world.placements, found["TRANSLATION"])
    assert np.array_equal(found["TRANSLATION"], p.position)
    assert np.array_equal(found["ROTATION"], p.rotation)
    assert np.array_equal(found["SCALE"], np.stack([p.scale] * 3, axis=1))
    assert np.array_equal(found["_COLOR_0"], p.tint)
    assert [prop for prop, arrays in nodes for _ in arrays["SCALE"]] == p.prop.tolist()


@pytest.mark.parametrize("cell", [None, 20])
def test_each_node_lies_in_one_cell(world, tmp_path, cell):
    nodes = list(Glb(ss.export(world, tmp_path / "world.glb", cell=cell)[0]).instanced())
    cells = [np.unique(arrays["TRANSLATION"][:, ::2] // (cell or 128), axis=0) for _, arrays in nodes]
    assert {len(each) for each in cells} == {1}
    assert len({(prop, *each[0]) for (prop, _), each in zip(nodes, cells, strict=True)}) == len(nodes)


@pytest.mark.parametrize("cell", [0, -5, 0.01, float("nan"), float("inf")])
def test_a_senseless_cell_is_refused(world, tmp_path, cell):
    with pytest.raises(ss.ScatterError, match="cell"):
        ss.export(world, tmp_path / "world.glb", cell=cell)


def test_each_mesh_and_texture_is_stored_once(world, tmp_path):
    gltf = Glb(ss.export(world, tmp_path / "world.glb")[0]).json
    assert [mesh["name"] for mesh in gltf["meshes"]] == sorted(set(world.placements.prop))
    assert len(gltf["images"]) == len(gltf["textures"]) == 1
    [leaves] = [material for material in gltf["materials"] if material["name"] == "Leaves"]
    assert (leaves["alphaMode"], leaves["doubleSided"]) == ("MASK", True)


def test_plain_nodes_need_no_extension_and_form_one_tree(world, tmp_path):
    gltf = Glb(ss.export(world, tmp_path / "world.glb", format="glb-nodes", terrain=True)[0]).json
    assert "extensionsUsed" not in gltf
    nodes, roots = gltf["nodes"], gltf["scenes"][0]["nodes"]
    assert sorted([*roots, *(n for node in nodes for n in node.get("children", []))]) == list(
        range(len(nodes))
    )
    assert [nodes[n]["name"] for n in roots] == ["Terrain", "Water", AWKWARD_LAYER, "Default"]
    leaves = [node for node in nodes if "translation" in node]
    p = by_id(world.placements, [node["name"].rpartition(".")[2] for node in leaves])
    assert np.array_equal(np.array([node["rotation"] for node in leaves], np.float32), p.rotation)
    assert [gltf["meshes"][node["mesh"]]["name"] for node in leaves] == p.prop.tolist()


def test_a_gltf_has_the_same_data_beside_it(world, tmp_path):
    main, binary = ss.export(world, tmp_path / "my wörld.gltf")
    assert tmp_path / unquote(json.loads(main.read_text())["buffers"][0]["uri"]) == binary
    assert binary.read_bytes() == Glb(ss.export(world, tmp_path / "world.glb")[0]).binary


def test_the_ground_has_the_triangles_that_props_stand_on_and_keeps_its_holes(tmp_path):
    heights = lopsided_terrain().heights.copy()
    heights[10, 20] = np.nan
    terrain = ss.Terrain(heights, size=(320, 100))
    glb = Glb(ss.export(ss.Session(terrain=terrain), tmp_path / "ground.glb", terrain=True)[0])
    [[primitive]] = [mesh["primitives"] for mesh in glb.json["meshes"]]
    corners = glb.array(primitive["attributes"]["POSITION"])[glb.array(primitive["indices"]).reshape(-1, 3)]
    assert len(corners) == 2 * 40 * 64 - 6
    x, y, z = corners.mean(axis=1).T
    np.testing.assert_allclose(terrain.height(x, z), y, atol=1e-4)
    assert (np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1] > 0).all()
