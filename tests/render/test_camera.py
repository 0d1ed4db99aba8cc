import numpy as np
import pytest

from scatter_studio import ScatterError, Terrain
from scatter_studio.render import Camera
from scatter_studio.render.camera import frustum_planes

SIZE = 800, 500


def test_a_ray_through_a_pixel_projects_back_to_it():
    camera = Camera((10, 50, 80), (-5, 0, 3))
    origin, direction = camera.ray(123.5, 400, SIZE)
    assert camera.project(origin + 70 * direction, SIZE) == pytest.approx((123.5, 400))
    assert np.isnan(camera.project(origin - direction, SIZE)).all()


@pytest.mark.parametrize(
    "move", [lambda camera, at: camera.orbit(35, 12, at), lambda camera, at: camera.zoom(0.4, at)]
)
def test_orbit_and_zoom_keep_their_point_under_the_cursor(move):
    camera, point = Camera((10, 50, 80), (0, 0, 0)), (20, 3, -10)
    before = camera.project(point, SIZE)
    move(camera, point)
    assert camera.project(point, SIZE) == pytest.approx(before)
    assert camera.eye != pytest.approx((10, 50, 80))


def test_the_ground_follows_a_pan():
    camera, point = Camera((10, 50, 80), (0, 0, 0)), (20, 3, -10)
    before = camera.project(point, SIZE)
    camera.pan(30, -12, SIZE, point)
    assert camera.project(point, SIZE) - before == pytest.approx((30, -12))


def test_an_orbit_never_tips_over_the_top():
    camera = Camera((0, 10, 10), (0, 0, 0))
    camera.orbit(0, 500)
    assert camera.eye[2] > 0
    assert camera.axes[1, 1] > 0


def test_looking_straight_down_puts_north_at_the_top():
    x, y = Camera((0, 100, 0), (0, 0, 0)).project((10, 0, -10), SIZE)
    assert x > SIZE[0] / 2
    assert y < SIZE[1] / 2


@pytest.mark.parametrize(("size", "floor"), [((100, 100), 0), ((17_000, 2_000), 1900), ((50, 900), -400)])
def test_framing_shows_any_terrain_large_and_whole(size, floor):
    camera = Camera()
    camera.frame(Terrain(np.full((9, 9), floor), size), SIZE[0] / SIZE[1])
    corners = [(x * size[0], floor, z * size[1]) for x in (-0.5, 0.5) for z in (-0.5, 0.5)]
    seen = camera.project(corners, SIZE) / SIZE
    assert np.abs(seen - 0.5).max() < 0.53
    assert np.ptp(seen, axis=0).max() > 0.8


def test_frustum_planes_agree_with_the_projection():
    camera = Camera((1000, 50, 80), (990, 20, 0))
    points = np.random.default_rng(0).normal(camera.target, 80, (2000, 3))
    planes = frustum_planes(camera.matrix(SIZE[0] / SIZE[1], 0.01, 1e4), camera.eye)
    pixels = camera.project(points, SIZE)
    on_screen = ((pixels >= 0) & (pixels <= SIZE)).all(axis=1)
    assert np.array_equal((points @ planes[:, :3].T + planes[:, 3] >= 0).all(axis=1), on_screen)


@pytest.mark.parametrize("eye", [(0, 0, 0), (1, 2), (np.nan, 0, 1)])
def test_an_impossible_camera_is_refused(eye):
    with pytest.raises(ScatterError, match="eye"):
        Camera(eye, (0, 0, 0))
