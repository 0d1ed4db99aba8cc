import numpy as np
import pytest

from scatter_studio import Session, Terrain
from scatter_studio.render import Renderer, Settings
from scatter_studio.render.offscreen import Offscreen


class Clock:
    """Time that passes only when a test says so."""

    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def screen(clock):
    with Offscreen((256, 160), Renderer(clock)) as screen:
        screen.renderer.settings = Settings("high")
        yield screen


@pytest.fixture
def picture(screen):
    """Draws a session with everything loaded, and gives the pixels as signed integers."""

    def draw(session, camera):
        screen.renderer.sync(session, wait=True)
        screen.draw(camera)
        return screen.pixels().astype(int)

    return draw


@pytest.fixture
def plain():
    """An empty world on flat ground."""
    return Session(seed=3, terrain=Terrain(np.zeros((33, 33)), size=(1024, 1024)))


@pytest.fixture
def woods():
    picks = [
        {"category": "pine", "minSpacing": 5, "scale": [0.8, 1.2], "tint": 0.3},
        {"category": "bush", "minSpacing": 2},
        {"category": "grass", "weight": 3},
    ]
    return {"name": "Woods", "densityPerM2": 0.1, "picks": picks}
