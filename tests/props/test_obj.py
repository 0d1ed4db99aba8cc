import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scatter_studio import Prop, ScatterError
from tests.props.models import (
    PIXELS,
    QUAD,
    QUAD_FACES,
    QUAD_UVS,
    area,
    corners,
    image_bytes,
)

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 1 0\n"
LEAF = f"mtllib my leaf.mtl\n{SQUARE}usemtl leaf\nf 1/1 2/2 3/3 4/4\n"


@pytest.fixture
def load(tmp_path):
    def load(obj, mtl=None):
        if mtl is not None:
            (tmp_path / "my leaf.mtl").write_text(mtl)
        (tmp_path / "leaf.png").write_bytes(image_bytes())
        (tmp_path / "Model.OBJ").write_bytes(obj.encode())
        return Prop.load(tmp_path / "Model.OBJ")

    return load


@pytest.mark.parametrize(
    ("face", "normal"),
    [
        ("f 1 2 3 4", [0, 0, 1]),
        ("f 1/1 2/2 3/3 4/4 # a quad", [0, 0, 1]),
        ("f 1//1 2//1 \\\n 3//1 4//1", [0, 1, 0]),
        ("f\t-4/-4/-1 -3/-3/-1 -2/-2/-1 -1/-1/-1", [0, 1, 0]),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_spelling_of_a_face_gives_the_same_square(load, face, normal, line_end):
    prop = load(f"\ufeff{SQUARE}l 1 2\n{face}\n".replace("\n", line_end))
    assert_array_equal(corners(prop), QUAD[QUAD_FACES])
    assert_array_equal(np.unique(prop.parts[0].normals, axis=0), [normal])
    assert not prop.warnings


@pytest.mark.parametrize("start", range(6))
@pytest.mark.parametrize("step", [1, -1])
def test_a_concave_polygon_is_not_folded_over(load, start, step):
    outline = np.roll([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], start, axis=0)[::step]
    prop = load("".join(f"v {x} 0 {z}\n" for x, z in outline) + "f 1 2 3 4 5 6")
    assert (prop.triangles, area(prop)) == (4, 5)


def test_vertex_colours_are_srgb(load):
    part = load("v 0 0 0 1 0.5 0\nv 1 0 0 1 0.5 0\nv 0 1 0 1 0.5 0\nf 1 2 3").parts[0]
    assert_allclose(part.colours[0], [1, 0.214, 0, 1], atol=1e-3)


def test_each_material_is_a_part_with_its_colour(load):
    obj = f"mtllib my leaf.mtl\n{SQUARE}usemtl a\nf 1 2 3\nusemtl b c\nf 1 3 4\nusemtl a\nf 1 2 4"
    parts = load(obj, "newmtl a\nKd 0.5 0.25 0\nnewmtl b c\n\tKd 0 0 1\n").parts
    assert [(len(p.lods[0]), p.material.colour) for p in parts] == [(2, (0.5, 0.25, 0, 1)), (1, (0, 0, 1, 1))]


def test_a_texture_is_the_right_way_up_and_replaces_kd(load):
    part = load(LEAF, "newmtl leaf\nKd 0 0 0\nmap_Kd leaf.png").parts[0]
    assert_array_equal(part.uvs[part.lods[0]], QUAD_UVS[QUAD_FACES])
    assert (part.material.colour, part.material.alpha_cutoff) == ((1, 1, 1, 1), 0.5)


def test_texture_options_are_applied_and_are_not_part_of_the_name(load):
    part = load(LEAF, "newmtl leaf\nmap_Kd -s 2 3 1 -o 0.5 0 -clamp on -bm 1 D:\\art\\leaf.png").parts[0]
    assert_array_equal(part.uvs[part.lods[0][0]], [[0.5, 1], [2.5, 1], [2.5, -2]])
    assert part.material.wrap == ("clamp", "clamp")


def test_map_d_becomes_the_textures_alpha(load, tmp_path):
    (tmp_path / "mask.png").write_bytes(image_bytes(np.uint8([[0, 255]])))
    material = load(LEAF, "newmtl leaf\nmap_Kd leaf.png\nmap_d mask.png").parts[0].material
    assert_array_equal(material.texture.pixels[..., :3], PIXELS[..., :3])
    assert material.texture.pixels[..., 3].tolist() == [[0, 255], [0, 255]]
    assert material.alpha_cutoff == 0.5


def test_a_missing_mtl_gives_grey_and_says_so(load):
    prop = load(LEAF)
    assert prop.parts[0].material.colour == (0.8, 0.8, 0.8, 1)
    assert '"my leaf.mtl" is missing' in prop.warnings[0]


def test_objects_named_as_lods_are_lods(load):
    prop = load(f"{SQUARE}o a_LOD0\ng bark\nf 1 2 3 4\nf 1 2 3\no a_LOD1\nf 1 2 3 4\no a_LOD2\nf 1 2 3")
    assert [prop.triangles_at(lod) for lod in range(3)] == [3, 2, 1]


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("f 1 2", "line 10"),
        ("v 1,5 2 3", "line 10"),
        ("f 1 2 9", '"v" number 9'),
        ("f 1 2 -5", '"v" number'),
        ("v nan 0 0\nf 1 2 5", "NaN"),
        ("l 1 2", "no triangles"),
    ],
)
def test_bad_statements_are_refused_with_their_place(load, tail, message):
    with pytest.raises(ScatterError, match=rf"Model\.OBJ.*{message}"):
        load(SQUARE + tail)
