"""What ends up on the screen."""

import numpy as np
import pytest

from scatter_studio import Catalog, Session, Terrain
from scatter_studio.render import Camera, Dots, Line, Overlay, Renderer, Ring, Settings, forest
from scatter_studio.render.offscreen import Offscreen
from scatter_studio.render.thumbnails import thumbnail

MAGENTA = 1.0, 0.0, 1.0, 1.0


def differs(first, second, by=20):
    return np.abs(first - second).max(axis=2) > by


def at(pixels, camera, point):
    x, y = camera.project(point, pixels.shape[1::-1]).astype(int)
    return pixels[y, x]


def looks_at_each_level(session, category, model, monkeypatch, clock):
    """The pixels that a prop covers against the sky, and their mean colour, as each LOD and as an impostor."""
    session.edit([session.place(category, (0, 0), model=model, yaw=90)], lift=300)
    low, high = session.catalog.prop(model).bounds
    middle, size = (low + high) / 2 + (0, 300, 0), float(np.linalg.norm(high - low))
    camera = Camera(middle + np.array([0, 0.3, 5]) * size, middle)
    looks = []
    for level in range(4):
        bands = tuple(1e-3 if band < level else 1e3 for band in range(3))
        monkeypatch.setattr(forest.Forest, "choose_meshes", forcing(bands))
        with Offscreen((256, 256), Renderer(clock)) as screen:
            screen.renderer.settings = Settings("medium")
            screen.renderer.sync(Session(terrain=session.terrain), wait=True)
            screen.draw(camera)
            bare = screen.pixels().astype(int)
            screen.renderer.sync(session, wait=True)
            assert screen.draw(camera).per_lod[level] == 1
            covered = differs(screen.pixels().astype(int), bare, 25)
            looks.append((covered.sum(), screen.pixels()[covered].mean(axis=0)))
    return looks


def forcing(bands):
    def choose_meshes(self, view, *_):
        forest.fill_buckets(self.store, forest.View(view.eye, view.planes, bands), True)

    return choose_meshes


def assert_no_pop(looks):
    area, colour = looks[0]
    for other_area, other_colour in looks[1:]:
        assert other_area == pytest.approx(area, rel=0.18)
        assert other_colour == pytest.approx(colour, abs=14)


@pytest.mark.parametrize("model", ["pine-a", "tree-a", "boulder-a"])
def test_lods_and_the_impostor_match_in_coverage_and_colour(plain, model, monkeypatch, clock):
    assert_no_pop(looks_at_each_level(plain, model[:-2], model, monkeypatch, clock))


def test_a_textured_tree_matches_too(plain, corpus, monkeypatch, clock):
    plain.set_catalog(Catalog.load(corpus / "props" / "quaternius_megakit"))
    model = plain.catalog.variants("tree")[0].id
    assert_no_pop(looks_at_each_level(plain, "tree", model, monkeypatch, clock))


def test_parts_that_share_a_texture_upload_it_once(screen, picture, plain, corpus):
    plain.set_catalog(Catalog.load(corpus / "props" / "quaternius_megakit"))
    for x, entry in enumerate(plain.catalog.variants("tree")):
        plain.place("tree", (x, 0), model=entry.id)
    picture(plain, Camera((0, 5, 20), (0, 5, 0)))
    meshes = [mesh for meshes in screen.renderer._painter.props.meshes for mesh in meshes]
    assert (
        len({mesh.texture for mesh in meshes})
        == len({mesh.part.material.texture for mesh in meshes})
        < len(meshes)
    )


def test_a_tree_never_blinks_out_as_the_camera_backs_away(screen, picture, plain, clock):
    plain.edit([plain.place("pine", (0, 0))], lift=300)
    levels = set()
    for far in np.geomspace(20, 400, 36):
        clock.now += 0.1
        pixels = picture(plain, Camera((0, 305, far), (0, 305, 0)))[60:100, 108:148]
        assert (pixels[..., 2] < 0.75 * np.median(pixels[:, 0, 2])).any()
        levels.add(np.argmax(screen.draw(Camera((0, 305, far), (0, 305, 0))).per_lod))
    assert levels == {0, 1, 2, 3}


def test_an_impostor_shows_when_its_centre_is_off_the_screen(picture, plain):
    camera = Camera((0, 305, 170), (0, 305, 0), fov=20)
    bare = picture(plain, camera)
    plain.edit([plain.place("tree", (49, 0))], lift=300)
    assert camera.project((49, 305, 0), (256, 160))[0] > 256
    assert differs(picture(plain, camera), bare)[:, -1].any()


@pytest.mark.parametrize("height", [20, 150])
def test_a_tree_casts_its_shadow_away_from_the_sun(screen, picture, plain, height):
    screen.renderer.settings = Settings("high", hour=12.5)
    camera = Camera((0, height, 0), (0, 0, 0), fov=np.degrees(2 * np.arctan(14 / height)))
    bare = picture(plain, camera)
    plain.place("tree", (0, 0))
    shaded = picture(plain, camera)
    north, south = (0, 0, -5.5), (0, 0, 9)
    assert at(shaded, camera, north).sum() < 0.8 * at(bare, camera, north).sum()
    assert at(shaded, camera, south) == pytest.approx(at(bare, camera, south), abs=3)


def test_a_ridge_shades_the_ground_behind_it(screen, picture):
    heights = np.zeros((65, 65))
    heights[:, 32] = 30
    session, camera = Session(terrain=Terrain(heights, size=(256, 256))), Camera((0, 200, 0), (0, 0, 0))
    for hour, dark, lit in (8, -25, 25), (17, 25, -25):
        screen.renderer.settings = Settings("low", hour)
        pixels = picture(session, camera)
        assert at(pixels, camera, (dark, 0, 0)).sum() < 0.8 * at(pixels, camera, (lit, 0, 0)).sum()


def test_water_darkens_with_depth_and_ends_at_the_shore(picture):
    slope = np.tile(np.linspace(10, -10, 33), (33, 1))
    camera = Camera((0, 70, 0), (0, 0, 0))
    pixels = picture(Session(terrain=Terrain(slope, size=(128, 128), water_level=0)), camera)
    beach, shallow, deep = (at(pixels, camera, (x, 0, 0)) for x in (-3, 9, 45))
    assert beach[0] > beach[2]
    assert shallow[2] > shallow[0] > deep[0] + 15


def test_a_hole_shows_what_lies_behind(picture):
    heights = np.zeros((33, 33))
    heights[4:12, 20:28] = np.nan
    camera = Camera((0, 45, 0), (0, 0, 0))
    pixels = picture(Session(terrain=Terrain(heights)), camera)
    hole, ground = at(pixels, camera, (8, 0, -8)), at(pixels, camera, (-8, 0, 8))
    assert hole[2] > hole[1]
    assert ground[1] > ground[2]


def test_coarse_and_fine_tiles_leave_no_cracks(screen, picture):
    heights = np.random.default_rng(1).normal(0, 0.1, (600, 700)).cumsum(0).cumsum(1) / 6
    session = Session(terrain=Terrain(heights))
    screen.renderer.settings = Settings("low")
    screen.renderer.overlay = Overlay(ground_image=np.full((2, 2, 4), (255, 0, 0, 255), np.uint8))
    ground = session.terrain.height(-250, 250)
    pixels = picture(session, Camera((-250, ground + 40, 250), (-170, ground, 170), fov=40))
    assert len({tile[0] for tile in screen.renderer._painter.ground.choice.tiles}) > 1
    assert pixels[50:, :, 2].max() < 10


def test_a_terrain_wider_than_any_texture_draws(picture):
    terrain = Terrain(np.tile(np.sin(np.arange(16385) / 90) * 5, (40, 1)))
    red, green, blue = picture(Session(terrain=terrain), Camera((8000, 40, 10), (8000, 0, 0)))[80, 128]
    assert green > max(red, blue)


@pytest.mark.parametrize("ratio", [1, 2])
def test_the_ring_is_as_wide_from_afar_as_from_close_by(screen, picture, plain, ratio):
    for height in 10, 400:
        camera = Camera((0, height, 0), (0, 0, 0))
        screen.renderer.overlay = Overlay(Ring(0, 0, 0.3 * height, colour=MAGENTA))
        picture(plain, camera)
        screen.draw(camera, ratio)
        blue = screen.pixels()[80, 128:, 2].astype(float)
        assert blue[blue > 120].sum() / 255 == pytest.approx(2 * ratio, abs=0.55)


def test_lines_follow_the_ground_between_distant_corners(screen, picture):
    hill = np.tile(20 - np.abs(np.linspace(-20, 20, 33)), (33, 1))
    camera = Camera((0, 40, 90), (0, 10, 0))
    screen.renderer.overlay = Overlay(
        lines=(Line([(-60, 0), (60, 0)], MAGENTA, 4), Line([(1, 1)])),
        dots=(Dots([(30, 30, 0)], (0, 1, 1, 1), 8), Dots(np.zeros((0, 3)))),
    )
    pixels = picture(Session(terrain=Terrain(hill, size=(100, 100))), camera)
    assert at(pixels, camera, (-10, 16, 0)) == pytest.approx((255, 0, 255), abs=30)
    assert at(pixels, camera, (30, 30, 0)) == pytest.approx((0, 255, 255), abs=5)


def test_ghosts_and_selections_show_and_go_without_a_trace(screen, picture, plain):
    camera = Camera((0, 3, 9), (0, 1, 0))
    plain.place("boulder", (0, 0))
    boulder, placed = plain.placements, picture(plain, camera)
    screen.renderer.overlay = Overlay(selection=boulder)
    red, _, blue = at(picture(plain, camera), camera, (0, 0.8, 0))
    assert red > blue + 70
    screen.renderer.overlay = Overlay()
    assert np.array_equal(picture(plain, camera), placed)
    plain.undo()
    bare = picture(plain, camera)
    screen.renderer.overlay = Overlay(ghosts=boulder)
    assert differs(picture(plain, camera), bare).sum() > 300


def test_a_thumbnail_fills_a_clear_square():
    pixels = thumbnail(Catalog.starter().prop("pine-a"), 48)
    rows = np.flatnonzero(pixels[..., 3].any(axis=1))
    red, green, _ = pixels[pixels[..., 3] > 200, :3].mean(axis=0)
    assert pixels.shape == (48, 48, 4)
    assert pixels[0, 0, 3] == 0
    assert rows[-1] - rows[0] > 42
    assert green > red
