import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scatter_studio import Prop
from scatter_studio.props import raster
from tests.props.models import QUAD, QUAD_FACES, Gltf, single, textured


@pytest.fixture
def load(tmp_path):
    return lambda file: Prop.load(file.save(tmp_path / "model.glb"))


@pytest.mark.parametrize(("direction", "seen"), [((0, 0, 1), 1), ((0, 1, 0), 1.5), ((-1, 0, 0), 3)])
def test_coverage_is_the_projected_area(load, direction, seen):
    picture = raster.render(load(single()), direction, (80, 40), samples=4, extent=(4, 5))
    assert picture.coverage.shape == (40, 80)
    assert picture.coverage.mean() * 20 == pytest.approx(seen, rel=0.02)


def test_a_texture_is_upright_and_cut_out(load):
    picture = raster.render(load(textured(alphaMode="MASK", colour=[0.5, 1, 1, 1])), (0, 0, 1), 2, extent=1)
    assert_array_equal(picture.coverage, [[1, 1], [1, 0]])
    assert_allclose(picture.albedo, [[[0.5, 0, 0], [0, 1, 0]], [[0, 0, 1], [0, 0, 0]]], atol=1e-6)


@pytest.mark.parametrize(
    ("wrap", "greens"), [(10497, [0, 1, 0, 1]), (33071, [0, 1, 1, 1]), (33648, [0, 1, 1, 0])]
)
def test_textures_wrap_as_their_sampler_says(load, wrap, greens):
    file = textured(use={"extensions": {"KHR_texture_transform": {"scale": [2, 1]}}})
    file.json["textures"][0]["sampler"] = file.add("samplers", {"wrapS": wrap})
    assert_allclose(raster.render(load(file), (0, 0, 1), (4, 2), extent=1).albedo[0, :, 1], greens, atol=1e-6)


def test_only_double_sided_materials_show_their_backs(load):
    assert not raster.render(load(textured()), (0, 0, -1), 4).coverage.any()
    prop = load(textured(doubleSided=True))
    for flip, z in [(True, -1), (False, 1)]:
        assert_allclose(
            raster.render(prop, (0, 0, -1), 1, extent=1, flip_normals=flip).normal[0, 0], [0, 0, z]
        )


@pytest.mark.parametrize("order", [(0, 2), (2, 0)])
def test_the_nearest_surface_wins(load, order):
    file = Gltf()
    for z in order:
        file.node(
            mesh=file.mesh(QUAD, QUAD_FACES, material=file.material(colour=[z / 2, 0, 0, 1])),
            translation=[0, 0, z],
        )
    picture = raster.render(load(file), (0, 0, 1), 1, extent=1)
    assert (picture.albedo[0, 0, 0], picture.depth[0, 0]) == pytest.approx((1, 1))
