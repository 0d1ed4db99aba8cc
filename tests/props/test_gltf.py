import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scatter_studio import Prop, ScatterError
from tests.props.models import (
    PIXELS,
    QUAD,
    QUAD_FACES,
    WEDGE,
    WEDGE_FACES,
    Gltf,
    area,
    ball,
    corners,
    image_bytes,
    single,
    textured,
    volume,
    with_draco,
    with_meshopt,
)

HALF = np.sqrt(0.5)


@pytest.fixture
def load(tmp_path):
    return lambda file: Prop.load(file.save(tmp_path / "model.glb"))


@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "A.GLB", "é ❤ #1.GlTf"])
def test_binary_and_text_files_load_as_they_are(tmp_path, name):
    prop = Prop.load(single().save(tmp_path / name))
    assert_array_equal(corners(prop), WEDGE[WEDGE_FACES])
    assert_array_equal(prop.bounds, [[0, 0, 0], [1, 2, 3]])


def test_a_byte_order_mark_is_ignored(tmp_path):
    path = single().save(tmp_path / "a.gltf")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    assert Prop.load(path).triangles == 4


@pytest.mark.parametrize(
    ("uri", "name"),
    [
        ("a%20b.bin", "a b.bin"),
        ("a b.bin", "a b.bin"),
        ("100%25.bin", "100%.bin"),
        ("a%20b.bin", "a%20b.bin"),
        ("data\\a.bin", "data/a.bin"),
        ("./DATA/A.BIN", "data/a.bin"),
        ("\u00e9.bin", "e\u0301.bin"),
        ("C:\\Users\\artist\\a.bin", "a.bin"),
    ],
)
def test_uris_find_their_file_however_they_are_spelled(tmp_path, uri, name):
    file = single()
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(file.binary)
    assert volume(Prop.load(file.save(tmp_path / "a.gltf", uri))) == pytest.approx(1)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3]), (4, [0, 1, 2, 0, 2, 3])])
@pytest.mark.parametrize("indexed", [True, False])
def test_strips_fans_and_lists_all_face_the_front(load, mode, order, indexed):
    prop = load(single(QUAD, np.uint8(order), mode=mode) if indexed else single(QUAD[order], None, mode=mode))
    assert (prop.triangles, area(prop)) == (2, 1)
    assert_array_equal(np.unique(prop.parts[0].normals, axis=0), [[0, 0, 1]])


@pytest.mark.parametrize("mode", [0, 1, 2, 3])
def test_points_and_lines_are_refused_for_having_no_triangles(load, mode):
    with pytest.raises(ScatterError, match=r"model\.glb: has no triangles"):
        load(single(mode=mode))


@pytest.mark.parametrize("stored", [True, False])
def test_sparse_values_replace_stored_ones_or_zeros(load, stored):
    file = Gltf()
    indices = {"bufferView": file.view(bytes([1, 2, 3])), "componentType": 5121}
    sparse = {"count": 3, "indices": indices, "values": {"bufferView": file.view(WEDGE[1:].tobytes())}}
    file.node(mesh=file.mesh(file.accessor(WEDGE * 9, stored, sparse=sparse)))
    assert_array_equal(corners(load(file)), WEDGE[WEDGE_FACES])


def test_interleaved_and_quantised_attributes_are_unpacked(load):
    rows = np.zeros(4, [("position", "<i2", 4), ("colour", "u1", 4)])
    rows["position"][:, :3], rows["colour"] = WEDGE * -8191.75, (255, 51, 0, 255)
    file = Gltf()
    fields = {"stored": False, "bufferView": file.view(rows.tobytes(), byteStride=12), "normalized": True}
    colours = file.accessor(rows["colour"], byteOffset=8, **fields)
    file.node(
        mesh=file.mesh(file.accessor(rows["position"][:, :3], **fields), COLOR_0=colours), scale=[-4] * 3
    )
    prop = load(file)
    assert_allclose(prop.bounds, [[0, 0, 0], [1, 2, 3]], atol=1e-3)
    assert_allclose(prop.parts[0].colours[0], [1, 0.2, 0, 1])


def test_bounds_come_from_the_vertices_in_use(load):
    file = Gltf()
    stray = np.vstack([WEDGE, np.float32([[99, np.nan, 99]])])
    file.node(mesh=file.mesh(file.accessor(stray, min=[-9] * 3, max=[9] * 3)))
    assert_array_equal(load(file).bounds, [[0, 0, 0], [1, 2, 3]])


def test_nested_transforms_apply_from_the_leaf_up(load):
    file = Gltf()
    child = file.node(False, mesh=file.mesh(), matrix=[2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1])
    file.node(children=[child], rotation=[0, HALF, 0, HALF], translation=[0, 5, 0])
    assert_allclose(load(file).bounds, [[0, 5, -12], [3, 7, -10]], atol=1e-5)


def test_a_mirrored_node_still_faces_outward(load):
    file = Gltf()
    file.node(mesh=file.mesh(NORMAL=np.tile(np.float32([1, 1, 0]), (4, 1))), scale=[-2, 1, 1])
    prop = load(file)
    assert volume(prop) == pytest.approx(2)
    assert_allclose(prop.parts[0].normals[0], np.array([-1, 2, 0]) / np.sqrt(5), atol=1e-6)


def test_only_unusable_normals_are_replaced(load):
    normals = np.float32([[0, 2, 0], [0, 0, 0], [np.nan, 0, 0], [1, 0, 0]])
    part = load(single(QUAD, QUAD_FACES, NORMAL=normals)).parts[0]
    assert_array_equal(part.normals, [[0, 1, 0], [0, 0, 1], [0, 0, 1], [1, 0, 0]])


def test_instances_are_expanded_inside_their_node(load):
    file = Gltf()
    given = {"TRANSLATION": np.float32([[0, 0, 0], [5, 0, 0]]), "SCALE": np.float32([[1, 1, 1], [1, -1, 1]])}
    attributes = {name: file.accessor(values) for name, values in given.items()}
    file.node(
        mesh=file.mesh(), scale=[2, 1, 1], extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    )
    prop = load(file)
    assert_array_equal(prop.bounds, [[0, -2, 0], [12, 2, 3]])
    assert volume(prop) == pytest.approx(4)


@pytest.mark.parametrize(("second_joint", "lowest"), [([0, 1, 0], [0, 1, 0]), ([7, 7, 7], [4, 0, 0])])
def test_a_skin_keeps_the_pose_that_it_was_bound_in(load, second_joint, lowest):
    file = Gltf()
    joints = [file.node(translation=[0, 1, 0]), file.node(translation=second_joint)]
    skin = file.add(
        "skins", {"joints": joints, "inverseBindMatrices": file.accessor(np.float32([np.eye(4)] * 2))}
    )
    file.node(mesh=file.mesh(), skin=skin, translation=[4, 0, 0])
    prop = load(file)
    assert_array_equal(prop.bounds[0], lowest)
    assert volume(prop) == pytest.approx(1)


def test_hidden_nodes_colliders_and_other_scenes_are_left_out(load):
    file = Gltf()
    mesh = file.mesh()
    child = file.node(False, mesh=mesh)
    file.node(mesh=mesh, children=[child], extensions={"KHR_node_visibility": {"visible": False}})
    file.node(mesh=mesh, name="UCX_Rock_01")
    file.node(mesh=mesh, name="Rock-colonly")
    file.node(mesh=mesh, name="Rock")
    file.json["scenes"].insert(0, {"nodes": [file.node(False, mesh=mesh, scale=[9, 9, 9])]})
    file.json["scene"] = 1
    assert_array_equal(corners(load(file)), WEDGE[WEDGE_FACES])


def test_a_child_that_the_scene_lists_too_is_drawn_once(load):
    file = single()
    file.node(children=[0], translation=[1, 0, 0])
    assert_array_equal(corners(load(file)), WEDGE[WEDGE_FACES] + (1, 0, 0))


@pytest.mark.parametrize("absent", [["scenes"], ["scenes", "nodes"]])
def test_a_file_without_a_scene_gives_its_meshes(load, absent):
    file = single()
    for key in absent:
        del file.json[key]
    assert load(file).triangles == 4


def test_a_long_chain_of_nodes_loads(load):
    file = Gltf()
    index = file.node(False, mesh=file.mesh())
    for _ in range(2000):
        index = file.node(False, children=[index], translation=[1, 0, 0])
    file.node(children=[index])
    assert load(file).bounds[0, 0] == 2000


def test_primitives_with_one_material_are_one_part(load):
    file = Gltf()
    bark, leaf = file.material(name="bark"), file.material(name="leaf")
    for material in (bark, leaf, bark):
        file.node(mesh=file.mesh(material=material))
    assert [(part.material.name, len(part.lods[0])) for part in load(file).parts] == [
        ("bark", 8),
        ("leaf", 4),
    ]


def test_draco_gives_quantised_uvs_and_colours(load):
    prop = load(with_draco())
    part = prop.parts[0]
    assert volume(prop) == pytest.approx(1, 1e-4)
    tip = part.positions[:, 2].argmax()
    assert_allclose(part.uvs[tip], [0.2, 0.2])
    assert_allclose(part.colours[tip], [0.2, 0.2, 0.2, 1])


@pytest.mark.parametrize(
    ("extension", "mode"), [("EXT_meshopt_compression", "TRIANGLES"), ("KHR_meshopt_compression", "INDICES")]
)
def test_meshopt_is_decoded_with_its_filters(load, extension, mode):
    prop = load(with_meshopt(extension, mode))
    assert volume(prop) == pytest.approx(1)
    assert_allclose(prop.parts[0].normals[0], [0.6, 0, 0.8], atol=0.01)
    assert_allclose(prop.parts[0].colours[0], [1, 0.2, 0.2, 1])


@pytest.mark.parametrize("format", ["PNG", "WEBP"])
def test_textures_keep_straight_alpha_and_export_as_png(load, format):
    texture = load(textured(image_bytes(format=format))).parts[0].material.texture
    assert_array_equal(texture.pixels, PIXELS)
    assert (texture.mime, texture.data[1:4]) == ("image/png", b"PNG")


@pytest.mark.parametrize(
    ("pixels", "rgba"),
    [
        (np.uint8([[9]]), [9, 9, 9, 255]),
        (np.uint8([[[9, 7]]]), [9, 9, 9, 7]),
        (np.uint16([[2570]]), [10, 10, 10, 255]),
    ],
)
def test_grey_and_deep_textures_become_rgba(load, pixels, rgba):
    assert load(textured(image_bytes(pixels))).parts[0].material.texture.pixels.tolist() == [[rgba]]


def test_a_texture_that_only_an_extension_gives_is_read_or_named(load):
    file = textured(image_bytes(format="WEBP"))
    file.json["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    assert load(file).parts[0].material.texture.pixels.shape == (2, 2, 4)
    file.json["textures"] = [{"extensions": {"KHR_texture_basisu": {"source": 0}}}]
    with pytest.raises(ScatterError, match="KHR_texture_basisu"):
        load(file)


def test_props_share_a_texture_by_its_content(tmp_path):
    (tmp_path / "leaf.png").write_bytes(image_bytes())
    first, second = (
        Prop.load(textured("leaf.png").save(tmp_path / "a.glb")),
        Prop.load(textured().save(tmp_path / "b.glb")),
    )
    assert first.parts[0].material.texture is second.parts[0].material.texture


@pytest.mark.parametrize(
    ("use", "uv"),
    [
        ({"texCoord": 1}, [0.5, 0.5]),
        ({"extensions": {"KHR_texture_transform": {"texCoord": 1}}}, [0.5, 0.5]),
        (
            {
                "extensions": {
                    "KHR_texture_transform": {"scale": [2, 3], "rotation": np.pi / 2, "offset": [1, 0]}
                }
            },
            [4, -2],
        ),
    ],
)
def test_uvs_come_from_the_textures_set_and_transform(load, use, uv):
    part = load(textured(use=use)).parts[0]
    assert_allclose(part.uvs[part.lods[0][0, 1]], uv, atol=1e-6)


def test_a_material_keeps_its_colour_cut_out_sides_and_wrap(load):
    file = textured(colour=[0.5, 2, 0.25, 1], alphaMode="MASK", alphaCutoff=0.2, doubleSided=True)
    file.json["textures"][0]["sampler"] = file.add("samplers", {"wrapS": 33071, "wrapT": 33648})
    material = load(file).parts[0].material
    assert material.colour == (0.5, 1, 0.25, 1)
    assert (material.alpha_cutoff, material.double_sided, material.wrap) == (0.2, True, ("clamp", "mirror"))


def test_specular_glossiness_gives_its_diffuse_colour_and_texture(load):
    file = textured()
    diffuse = {"diffuseFactor": [0.5, 1, 1, 1], "diffuseTexture": {"index": 0}}
    file.json["materials"] = [{"extensions": {"KHR_materials_pbrSpecularGlossiness": diffuse}}]
    file.json["extensionsRequired"] = ["KHR_materials_pbrSpecularGlossiness"]
    material = load(file).parts[0].material
    assert material.colour[0] == 0.5
    assert_array_equal(material.texture.pixels, PIXELS)


@pytest.mark.parametrize("alpha", [1, 0.2])
def test_blended_foliage_is_cut_out_and_never_vanishes(load, alpha):
    material = load(textured(colour=[1, 1, 1, alpha], alphaMode="BLEND")).parts[0].material
    assert material.blend
    assert 0 < material.alpha_cutoff < alpha


def sized(file, triangles, **fields):
    return file.mesh(WEDGE, WEDGE_FACES[:triangles], **fields)


@pytest.mark.parametrize(
    "pattern", ["Oak_LOD{}", "oak_lod{}", "Oak.Lod{}.001", "OakLOD{}", "LOD_{}", "Oak_LOD0{}_Bark_0"]
)
@pytest.mark.parametrize("named", ["node", "mesh", "parent"])
def test_an_artists_lods_become_the_props_lods(load, pattern, named):
    file = Gltf()
    for level in (2, 0, 3, 1):
        names = {named: pattern.format(level)}
        child = file.node(
            False, mesh=sized(file, 4 - level, name=names.get("mesh", "")), name=names.get("node", "")
        )
        file.node(children=[child], name=names.get("parent", ""), scale=[1 + level] * 3)
    prop = load(file)
    assert [[len(lod) for lod in part.lods] for part in prop.parts] == [[4, 3, 2]]
    assert_array_equal(prop.bounds[1], [1, 2, 3])


def test_a_trunk_and_its_leaves_are_parts_and_not_lods(load):
    file = Gltf()
    for name in ("Lodgepole_1", "Exploded2"):
        file.node(mesh=file.mesh(material=file.material()), name=name)
    assert [len(part.lods[0]) for part in load(file).parts] == [4, 4]


def test_a_part_may_be_in_one_lod_or_in_all(load):
    file = Gltf()
    for name in ("Tree_LOD0", "Tree_LOD1", "Billboard_LOD2", "Stump"):
        file.node(mesh=file.mesh(material=file.material()), name=name)
    counts = [[len(lod) for lod in part.lods] for part in load(file).parts]
    assert counts == [[4, 0, 0], [0, 4, 0], [0, 0, 4], [4, 4, 4]]


def test_msft_lod_gives_lods_and_a_missing_last_one_is_baked(load):
    file = Gltf()
    coarse = file.node(False, mesh=file.mesh(*ball(12)[:2]))
    file.node(mesh=file.mesh(*ball(24)[:2]), extensions={"MSFT_lod": {"ids": [coarse]}})
    prop = load(file)
    assert (prop.triangles_at(0), prop.triangles_at(1)) == (2304, 576)
    assert 0 < prop.triangles_at(2) <= 0.6 * 576
