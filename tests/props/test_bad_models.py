import copy
import select
import socket
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scatter_studio import Catalog, Prop, ScatterError
from tests.props.models import (
    WEDGE,
    WEDGE_FACES,
    Gltf,
    image_bytes,
    single,
    textured,
    with_draco,
    with_meshopt,
)


def refusal(file, path):
    with pytest.raises(ScatterError) as error:
        Prop.load(file.save(path))
    assert path.name in str(error.value)
    return str(error.value)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.glb", b"", "is empty"),
        ("a.glb", b"glTF\2\0\0\0", "cut short"),
        ("a.glb", b"glTF\1\0\0\0" + bytes(20), "glTF version 1"),
        ("a.glb", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.gltf", b'{\n"asset": {\n', "line 3"),
        ("a.gltf", b"[]", "should be an object"),
        ("a.gltf", b"[" * 100_000, "not glTF"),
        ("a.fbx", b"Kaydara", "Blender converts FBX"),
    ],
    ids=range(8),
)
def test_what_is_not_a_model_is_refused_with_the_reason(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ScatterError, match=f"{name}.*{message}"):
        Prop.load(tmp_path / name)


def test_a_required_extension_that_we_lack_is_named(tmp_path):
    file = single()
    file.json["extensionsRequired"] = ["KHR_mesh_quantization", "ACME_fur"]
    assert "needs ACME_fur" in refusal(file, tmp_path / "a.glb")


@pytest.mark.parametrize("with_scene", [True, False])
def test_a_node_cycle_is_named(tmp_path, with_scene):
    file = Gltf()
    file.node(mesh=file.mesh(), children=[1])
    file.node(False, children=[0])
    if not with_scene:
        del file.json["scenes"]
    assert "cycle 0 -> 1 -> 0" in refusal(file, tmp_path / "a.glb")


def test_bad_vertices_and_indices_are_refused(tmp_path):
    assert "NaN" in refusal(single(WEDGE * np.float32([1, np.nan, 1])), tmp_path / "a.glb")
    assert "meshes[0].primitives[0]: has indices" in refusal(
        single(WEDGE, WEDGE_FACES + 1), tmp_path / "a.glb"
    )
    assert "NORMAL does not match" in refusal(single(NORMAL=WEDGE[:3]), tmp_path / "a.glb")


def many_triangles():
    file = Gltf()
    file.node(mesh=file.mesh(file.accessor(WEDGE, stored=False, count=3 * 10**9), None))
    return file


def many_vertices():
    file = Gltf()
    file.node(mesh=file.mesh(file.accessor(WEDGE, stored=False, count=10**9)))
    return file


def many_instances():
    file = Gltf()
    attributes = {"SCALE": file.accessor(WEDGE, stored=False, count=10**6)}
    file.node(mesh=file.mesh(), extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    return file


def many_draco_points():
    file = with_draco()
    file.binary = file.binary[:12] + b"\xff\xff\xff\x7f" + file.binary[16:]
    return file


def many_bytes():
    file = with_meshopt()
    file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = 10**10
    return file


@pytest.mark.parametrize(
    "build", [many_triangles, many_vertices, many_instances, many_draco_points, many_bytes]
)
def test_a_model_beyond_a_limit_is_refused_before_allocating(tmp_path, build):
    file = build()
    Prop.load(single().save(tmp_path / "imports.glb"))
    tracemalloc.start()
    try:
        assert "the limit for a prop is" in refusal(file, tmp_path / "a.glb")
        assert tracemalloc.get_traced_memory()[1] < 2e6
    finally:
        tracemalloc.stop()


def test_nodes_that_double_at_every_step_are_refused(tmp_path):
    file = Gltf()
    index = file.node(False, mesh=file.mesh())
    for _ in range(60):
        index = file.node(False, children=[index, index])
    file.node(children=[index])
    assert "the limit for a prop is" in refusal(file, tmp_path / "a.glb")


@pytest.fixture
def pack(tmp_path):
    """A folder with a picture two levels above its models."""
    (tmp_path / "pack/models").mkdir(parents=True)
    for path in ("private.png", "pack/shared.png"):
        (tmp_path / path).write_bytes(image_bytes())
    return tmp_path / "pack"


@pytest.mark.parametrize(
    "uri", ["../../private.png", "..\\..\\private.png", "%2e%2e/%2e%2e/private.png", "{}/private.png"]
)
def test_a_model_cannot_reach_beyond_the_folder_above_its_own(pack, uri):
    assert "leads outside" in refusal(textured(uri.format(pack.parent)), pack / "models/a.glb")


def test_a_link_does_not_lead_out(pack):
    (pack / "models/leaf.png").symlink_to(pack.parent / "private.png")
    (pack / "models/up").symlink_to(pack.parent)
    for uri in ("leaf.png", "LEAF.PNG", "up/private.png"):
        assert "leads outside" in refusal(textured(uri), pack / "models/a.glb")


def test_buffers_and_obj_files_are_confined_too(pack):
    with pytest.raises(ScatterError, match="leads outside"):
        Prop.load(single().save(pack / "models/a.gltf", "../../private.png"))
    (pack / "models/b.mtl").write_text("newmtl m\nmap_d ../../private.png")
    for library in ("../../private.png", "b.mtl"):
        (pack / "models/a.obj").write_text(f"mtllib {library}\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
        with pytest.raises(ScatterError, match="leads outside"):
            Prop.load(pack / "models/a.obj")


@pytest.mark.parametrize("uri", ["http://{}/a.png", "//{}/a.png", "\\\\{}\\a.png"])
def test_network_addresses_are_refused_and_never_contacted(pack, uri):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = "{}:{}".format(*server.getsockname())
        assert "is on the network" in refusal(textured(uri.format(address)), pack / "a.glb")
        assert not select.select([server], [], [], 0)[0]


def test_in_a_catalog_its_folder_is_the_boundary(pack):
    path = textured("../shared.png").save(pack / "models/a.glb")
    assert Prop.load(path).parts[0].material.texture
    assert Catalog.load(pack).prop("models/a").parts[0].material.texture
    (pack / "models/catalog.json").write_text('{"props": [{"category": "x", "file": "a.glb", "root": ".."}]}')
    for narrow in (Catalog.load(pack / "models"), Catalog.load(pack / "models/catalog.json")):
        assert narrow.prop("a").placeholder
        assert "leads outside" in narrow.problems["a"]


@pytest.mark.parametrize("image", ["gone.png", b"not a picture"])
def test_a_bad_texture_fails_a_lone_model_and_is_reported_by_a_catalog(tmp_path, image):
    assert "images[0]" in refusal(textured(image), tmp_path / "a.glb")
    catalog = Catalog.load(tmp_path)
    assert catalog.prop("a").triangles == 2
    assert "without that texture" in catalog.problems["a"]


def everything():
    """Most of what the reader knows, in one file."""
    file = textured(
        use={"extensions": {"KHR_texture_transform": {"rotation": 1, "scale": [1, 2]}}}, alphaMode="BLEND"
    )
    indices = {"bufferView": file.view(bytes([1, 2, 3])), "componentType": 5121}
    sparse = {"count": 3, "indices": indices, "values": {"bufferView": file.view(WEDGE[1:].tobytes())}}
    mesh = file.mesh(file.accessor(WEDGE, sparse=sparse), NORMAL=WEDGE, COLOR_0=WEDGE, mode=5)
    instancing = {
        "attributes": {"TRANSLATION": file.accessor(WEDGE), "ROTATION": file.accessor(np.float32(np.eye(4)))}
    }
    child = file.node(False, mesh=mesh, scale=[1, -1, 2], extensions={"EXT_mesh_gpu_instancing": instancing})
    skin = file.add(
        "skins", {"joints": [child], "inverseBindMatrices": file.accessor(np.float32([np.eye(4)]))}
    )
    coarse = file.node(False, mesh=mesh, rotation=[0, 1, 0, 0])
    file.node(mesh=mesh, skin=skin, children=[child], extensions={"MSFT_lod": {"ids": [coarse]}})
    return file


@pytest.fixture(scope="module", params=[everything, with_draco, with_meshopt])
def sample(request):
    return request.param()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


def loads_soundly_or_is_refused(path):
    try:
        prop = Prop.load(path)
    except ScatterError as error:
        assert path.name in str(error)
        return
    assert prop.triangles > 0
    for part in prop.parts:
        arrays = (part.positions, part.normals, part.uvs, part.colours, part.centres, part.growth)
        assert all(np.isfinite(values).all() for values in arrays)
        assert all((lod < len(part.positions)).all() for lod in part.lods)


def damage(data, random):
    data = bytearray(data)
    for _ in range(random.randint(1, 4)):
        data[random.randrange(len(data))] = random.choice([0, 127, 255, *b"-/ 9\n", random.randrange(256)])
    return bytes(data)


SEEDS = st.randoms(use_true_random=True)


@given(st.floats(0, 0.99), st.sampled_from(["a.glb", "a.gltf"]))
def test_a_truncated_file_is_always_refused(sample, folder, share, name):
    data = sample.save(folder / name).read_bytes()
    (folder / name).write_bytes(data[: int(share * len(data))])
    with pytest.raises(ScatterError, match=name):
        Prop.load(folder / name)


@settings(max_examples=100)
@given(SEEDS)
def test_damaged_buffers_give_only_scatter_errors(sample, folder, random):
    file = copy.deepcopy(sample)
    file.binary = damage(file.binary, random)
    loads_soundly_or_is_refused(file.save(folder / "a.glb"))


def slots(value):
    """Every (container, key) in some JSON."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


ODD = [
    None,
    -1,
    0,
    1,
    2,
    3,
    7,
    2**31,
    10**30,
    10**400,
    0.5,
    1e300,
    float("nan"),
    True,
    "",
    "\0",
    "\ud800",
    "VEC4",
    5120,
    [],
    {},
    [0],
]


@settings(max_examples=150)
@given(SEEDS)
def test_odd_json_values_give_only_scatter_errors(sample, folder, random):
    file = copy.deepcopy(sample)
    for container, key in random.sample(list(slots(file.json)), random.randint(1, 2)):
        container[key] = random.choice(ODD)
    file.json["buffers"] = [{"byteLength": 1}]
    loads_soundly_or_is_refused(file.save(folder / "a.glb"))


@settings(max_examples=150)
@given(SEEDS)
def test_damaged_obj_files_give_only_scatter_errors(folder, random):
    files = {
        "a.obj": b"mtllib a.mtl\nv 0 0 0\nv 1 0 0 1 0 0\nv .2 .2 0\nv 0 1 1e1\nvt 0 1\nvn 0 0 1\nusemtl m\n"
        b"o a_LOD0\nf 1/1/1 2/1/1 3/1/1 4/1/1\ng a_LOD1\nf -1 -2 -3\n",
        "a.mtl": b"newmtl m\nKd 1 0.5 0\nd 0.5\nmap_d -s 1 2 -clamp on a.png\n",
        "a.png": image_bytes(),
    }
    victim = random.choice(["a.obj", *files])
    files[victim] = random.choice(
        [damage(files[victim], random), files[victim][: random.randrange(len(files[victim]))]]
    )
    for name, data in files.items():
        (folder / name).write_bytes(data)
    loads_soundly_or_is_refused(folder / "a.obj")
