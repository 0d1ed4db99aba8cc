import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scatter_studio import Catalog, Prop
from scatter_studio.props import choice, raster
from scatter_studio.props.loading import read_parts
from scatter_studio.props.lods import bake, pieces, weld
from scatter_studio.props.sources import Sources
from tests.props.models import (
    WEDGE,
    Gltf,
    ball,
    corners,
    single,
    tree,
    with_draco,
    with_meshopt,
)
from tests.props.sides import coverage_ratios, mean_colour


def test_a_tree_keeps_its_coverage_and_its_vertices(tmp_path):
    path = tree().save(tmp_path / "tree.glb")
    prop = Prop.load(path)
    for lod, share in [(1, 0.6), (2, 0.25)]:
        assert prop.triangles_at(lod) <= share * prop.triangles
        assert_allclose(coverage_ratios(prop, lod), 1, atol=0.15)
    for part, unbaked in zip(prop.parts, read_parts(Sources(path))[0], strict=True):
        assert_array_equal(part.positions, unbaked.positions)
        assert_array_equal(part.normals, unbaked.normals)
        assert_array_equal(part.lods[0], unbaked.lods[0])


def test_leaves_are_dropped_whole_and_the_rest_grow_about_their_centres(tmp_path):
    leaves = Prop.load(tree().save(tmp_path / "tree.glb")).parts[1]
    cards = np.unique(leaves.centres[leaves.lods[2][:, 0]].round(3), axis=0, return_counts=True)[1]
    assert set(cards) == {2}
    assert 1 == leaves.growth[0] < leaves.growth[1] < leaves.growth[2]


def test_a_flat_shaded_solid_simplifies_and_takes_the_normals_that_fit(tmp_path):
    part = Prop.load(single(*ball()[:2]).save(tmp_path / "rock.glb")).parts[0]
    a, b, c = part.positions[part.lods[2]].transpose(1, 0, 2)
    faces = np.cross(b - a, c - a)
    assert len(faces) <= 0.25 * len(part.lods[0])
    agreement = np.vecdot(
        part.normals[part.lods[2]], (faces / np.linalg.norm(faces, axis=1)[:, None])[:, None]
    )
    assert agreement.mean() > 0.98


def test_no_triangle_crosses_a_texture_seam(tmp_path):
    positions, faces, normals = ball()
    uvs = np.stack(np.divmod(np.arange(len(positions)), 49)[::-1], axis=1).astype(np.float32) / (48, 24)
    file = Gltf()
    material = file.material({"index": file.texture()})
    file.node(mesh=file.mesh(positions, faces, NORMAL=normals, TEXCOORD_0=np.float32(uvs), material=material))
    part = Prop.load(file.save(tmp_path / "rock.glb")).parts[0]
    away_from_poles = part.lods[2][(np.abs(part.normals[part.lods[2], 1]) < 0.99).all(axis=1)]
    assert np.ptp(part.uvs[away_from_poles, 0], axis=1).max() < 0.5


def test_a_solid_in_two_materials_does_not_crack(tmp_path):
    positions, faces, normals = ball()
    top = positions[faces, 1].mean(axis=1) > 0.5
    file = Gltf()
    for half in (faces[top], faces[~top]):
        file.node(mesh=file.mesh(positions, half, NORMAL=normals, material=file.material()))
    points = corners(Prop.load(file.save(tmp_path / "rock.glb")), 2)
    closure = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]).sum(axis=0)
    assert_allclose(closure, 0, atol=1e-3)  # The faces of a closed surface cancel out.


def test_a_slim_trunk_outlasts_the_bumps_of_its_crown(tmp_path):
    (top, faces, _), (stem, stem_faces, _) = ball(14), ball(5)
    positions = np.float32([*(top + np.array([0, 3, 0])), *(stem * (0.02, 1.2, 0.02) + (0, 1.2, 0))])
    prop = Prop.load(single(positions, np.vstack([faces, stem_faces + len(top)])).save(tmp_path / "a.glb"))
    for direction in [(0, 0, 1), (1, 0, 0)]:
        assert raster.render(
            prop, direction, 8, lod=2, samples=8, centre=(0, 1, 0), extent=0.5
        ).coverage.any()


@pytest.mark.parametrize("two_faced", [False, True])
def test_grass_widens_but_keeps_its_height(tmp_path, two_faced):
    random = np.random.default_rng(3)
    blade = np.array([[-0.02, 0, 0], [0.02, 0, 0], [0, 1, 0.1]])
    yaw = random.uniform(0, 7, (120, 1))
    x, y, z = blade.T
    blades = np.stack([x * np.cos(yaw) + z * np.sin(yaw), y + 0 * yaw, z * np.cos(yaw) - x * np.sin(yaw)], -1)
    blades += random.uniform(-0.7, 0.7, (120, 1, 3)) * (1, 0, 1)
    file = Gltf()
    blades = np.concatenate([blades, blades[:, ::-1]]) if two_faced else blades
    file.node(
        mesh=file.mesh(
            np.float32(blades).reshape(-1, 3), None, material=file.material(doubleSided=not two_faced)
        )
    )
    prop = Prop.load(file.save(tmp_path / "grass.glb"))
    assert prop.triangles_at(2) <= prop.triangles / 2
    assert corners(prop, 2)[..., 1].max() == pytest.approx(1, abs=0.05)
    assert coverage_ratios(prop, 2).mean() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("positions", [WEDGE[:3], np.zeros((3, 3), np.float32)], ids=["triangle", "point"])
def test_the_smallest_models_are_their_own_lods(tmp_path, positions):
    prop = Prop.load(single(positions, None).save(tmp_path / "a.glb"))
    assert [prop.triangles_at(lod) for lod in range(3)] == [1, 1, 1]


@pytest.mark.parametrize("entry", Catalog.starter().entries, ids=lambda entry: entry.id)
def test_starter_models_keep_their_size_and_colour(entry):
    prop = Prop.load(entry.file)
    assert prop.triangles_at(2) <= prop.triangles_at(1) < prop.triangles
    for lod in (1, 2):
        assert coverage_ratios(prop, lod).mean() == pytest.approx(1, abs=0.2)
        assert_allclose(mean_colour(prop, lod), mean_colour(prop, 0), atol=0.1)


def same(first, second):
    return all(np.array_equal(corners(first, lod), corners(second, lod)) for lod in range(3))


@pytest.fixture
def bakes(monkeypatch):
    calls, real = [], bake.bake
    monkeypatch.setattr(bake, "bake", lambda *arguments: calls.append(1) or real(*arguments))
    return calls


def test_a_bake_is_cached_by_content_and_not_by_name(tmp_path, bakes):
    first = Prop.load(tree(100).save(tmp_path / "a.glb"))
    assert same(first, Prop.load(tree(100).save(tmp_path / "b.gltf")))
    assert len(bakes) == 1
    assert not same(first, Prop.load(tree(101).save(tmp_path / "a.glb")))


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-12], lambda data: data[:-1] + b"\7"])
def test_a_damaged_cache_is_baked_again_and_mended(tmp_path, bake_cache, bakes, spoil):
    path = tree(100).save(tmp_path / "a.glb")
    first = Prop.load(path)
    (cached,) = bake_cache.iterdir()
    cached.write_bytes(spoil(cached.read_bytes()))
    assert same(first, Prop.load(path))
    assert same(first, Prop.load(path))
    assert len(bakes) == 2


def test_a_cache_that_cannot_be_written_is_harmless(tmp_path, bake_cache):
    bake_cache.write_text("a file where the folder should be")
    assert Prop.load(tree(100).save(tmp_path / "a.glb")).triangles_at(2) > 0


def test_no_model_needs_a_kernel_that_warming_up_did_not_compile(tmp_path):
    for file in (tree(50), with_draco(), with_meshopt()):
        raster.render(Prop.load(file.save(tmp_path / "a.glb")), (0, 1, 1), 4, lod=2)
    kernels = (raster._draw, raster._resolve, pieces._roots, weld._fit_corners, choice.rendezvous)
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)
