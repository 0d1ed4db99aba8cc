import numpy as np

from scatter_studio.props import Material, Part, Prop
from scatter_studio.render.facing import has_crown_normals
from scatter_studio.render.impostors import TILE, bake_impostor


def card(normal):
    """An upright double-sided square that faces +Z."""
    positions = np.array([(-1, 0, 0), (1, 0, 0), (1, 2, 0), (-1, 2, 0)], np.float32)
    triangles = np.array([(0, 1, 2), (0, 2, 3)], np.uint32)
    normals, ones = np.tile(np.float32(normal), (4, 1)), np.ones((4, 4), np.float32)
    return Part(
        positions, normals, ones[:, :2], ones, Material(double_sided=True), (triangles,) * 3, positions
    )


def normal_from_behind(part):
    sheet = bake_impostor(Prop("card", (part,))).normals[0]
    return np.rint(sheet[TILE // 2, 4 * TILE + TILE // 2, :3] / 127.5 - 1).tolist()


def test_a_leaf_with_true_normals_is_lit_from_either_side():
    assert not has_crown_normals(card((0, 0, 1)))
    assert normal_from_behind(card((0, 0, 1))) == [0, 0, -1]


def test_grass_whose_normals_point_up_keeps_them_on_its_back():
    assert has_crown_normals(card((0, 1, 0)))
    assert normal_from_behind(card((0, 1, 0))) == [0, 1, 0]
