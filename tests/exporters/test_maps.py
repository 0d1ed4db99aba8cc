import json

import numpy as np
import pytest

import scatter_studio as ss
from scatter_studio.exporters.review_map import draw_map
from scatter_studio.images import read_image
from tests.exporters.worlds import lopsided_terrain


def heightmap(terrain, path, format=None):
    main, sidecar = ss.export(ss.Session(terrain=terrain), path, format=format)
    figures = json.loads(sidecar.read_text())
    samples = read_image(main) if path.suffix == ".png" else np.fromfile(main, "<u2")
    assert samples.dtype == np.uint16
    return samples.reshape(figures["rows"], figures["columns"]).astype(float), figures


@pytest.mark.parametrize("name", ["land.png", "land.r16"])
def test_a_heightmap_loads_again_by_its_figures(tmp_path, name):
    terrain = lopsided_terrain()
    _, figures = heightmap(terrain, tmp_path / name)
    raw = {"raw_size": (figures["columns"], figures["rows"])} if name.endswith("r16") else {}
    again = ss.Terrain.load(tmp_path / name, figures["size"], figures["heightRange"], **raw)
    assert again.size == terrain.size
    np.testing.assert_allclose(again.heights, terrain.heights, atol=4e-4)


@pytest.mark.parametrize("shape", [(41, 65), (33, 33)])
def test_unitys_terrain_lies_under_unitys_props(tmp_path, shape):
    terrain = ss.Terrain(lopsided_terrain().heights[: shape[0], : shape[1]], size=(320, 100))
    samples, figures = heightmap(terrain, tmp_path / "land.raw", "unity-heightmap")
    assert samples.shape == (shape[1], shape[1])
    (left, bottom, near), (width, height, length) = figures["Position"], figures["Terrain Size"]
    along, across = np.mgrid[0 : 1 : shape[1] * 1j, 0 : 1 : shape[1] * 1j]
    ours = terrain.height(-(left + across * width), near + along * length)
    np.testing.assert_allclose(bottom + samples / 65536 * height, ours, atol=4e-4)


def test_unreals_landscape_is_whole_components_and_lies_under_unreals_props(tmp_path):
    terrain = lopsided_terrain()
    samples, figures = heightmap(terrain, tmp_path / "land.png", "unreal-heightmap")
    quads = int(figures["Section Size"].split("x")[0]) * int(figures["Sections Per Component"][0])
    assert list(samples.shape[::-1]) == [n * quads + 1 for n in figures["Number of Components"]]
    row, column = np.mgrid[:41, :65]
    local = np.stack([column, row, (samples[:41, :65] - 32768) / 128], axis=-1)
    x, y, z = np.moveaxis(local * figures["Scale"] + figures["Actor Location"], -1, 0) / 100
    np.testing.assert_allclose(z, terrain.height(x, y), atol=4e-4)


def test_a_landscape_size_that_unreal_recommends_is_kept(tmp_path):
    samples, _ = heightmap(ss.Terrain(np.zeros((505, 505))), tmp_path / "flat.png", "unreal-heightmap")
    assert samples.shape == (505, 505)


def test_holes_take_the_lowest_height(tmp_path):
    samples, _ = heightmap(ss.Terrain([[np.nan, 5], [7, 9]]), tmp_path / "land.png")
    assert samples.tolist() == [[0, 0], [32768, 65535]]


@pytest.fixture(scope="module")
def corners():
    """Grass in the north-east, and flowers in the south-west on a layer of their own."""
    session = ss.Session(terrain=lopsided_terrain(None))
    session.add_layer("Flowers")
    for category, at, layer in (("grass", (100, -25), "Default"), ("flower", (-100, 25), "Flowers")):
        preset = {"name": category, "densityPerM2": 3, "picks": [{"category": category}]}
        session.paint(preset, [at], radius=20, layer=layer)
    return session


@pytest.mark.parametrize(
    ("format", "grass_at"),
    [("density", (12.5, 130)), ("unity-density", (120, 30)), ("unreal-density", (10.5, 52.5))],
)
def test_a_density_map_shows_where_and_how_many(corners, tmp_path, format, grass_at):
    main = ss.export(corners, tmp_path / "maps", format=format)[0]
    about = json.loads(main.read_text())
    assert set(about["categories"]) == {"grass", "flower"}
    grass = about["categories"]["grass"]
    per_m2 = read_image(main.parent / grass["file"])[..., 0] / 255 * grass["whiteIsPerM2"]
    count = np.sum(corners.placements.category == "grass")
    assert per_m2.sum() * np.prod(about["metresPerPixel"]) == pytest.approx(count, rel=0.02)
    middle = [np.average(axis + 0.5, weights=per_m2) for axis in np.indices(per_m2.shape)]
    assert middle == pytest.approx(grass_at, abs=1)


def test_the_map_draws_props_where_they_stand_and_lists_them(corners):
    both, grass = (draw_map(corners, "松 [b]", 960, layers) for layers in (None, {"Default"}))
    changed = (both != grass).any(axis=2)
    rows, columns = np.nonzero(changed[:, :960])
    top = (len(both) - 300) // 2
    assert (rows.mean() - top, columns.mean()) == pytest.approx((225, 180), abs=3)
    assert changed[:, 960:].any()
