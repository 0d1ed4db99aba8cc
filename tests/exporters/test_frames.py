import numpy as np
import pytest

from scatter_studio.exporters import frames
from tests.exporters.worlds import matrices

UNITY = np.diag([-1, 1, 1, 1.0])
UNREAL = np.array([[100, 0, 0, 0], [0, 0, 100, 0], [0, 100, 0, 0], [0, 0, 0, 1.0]])


@pytest.fixture
def poses():
    rng = np.random.default_rng(3)
    rotation = rng.normal(size=(500, 4))
    rotation /= np.linalg.norm(rotation, axis=1, keepdims=True)
    arrays = rng.uniform(-50, 50, (500, 3)), rotation, rng.uniform(0.2, 3, 500)
    return [array.astype(np.float32) for array in arrays]


@pytest.mark.parametrize(("frame", "change"), [(frames.UNITY, UNITY), (frames.UNREAL, UNREAL)])
def test_an_engines_pose_is_ours_under_its_change_of_axes(poses, frame, change):
    position, rotation, scale = poses
    converted = matrices(frame.positions(position), frame.rotations(rotation), scale)
    expected = change @ matrices(*poses) @ np.linalg.inv(change)
    np.testing.assert_allclose(converted, expected, rtol=1e-6, atol=1e-6)


def test_godots_rows_are_the_top_of_the_matrix(poses):
    np.testing.assert_allclose(frames.matrix_rows(*poses), matrices(*poses)[:, :3].reshape(-1, 12), atol=2e-6)
