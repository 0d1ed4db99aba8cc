import json
from dataclasses import dataclass

import numpy as np
import pytest

import scatter_studio as ss
from scatter_studio.cli import main
from scatter_studio.images import write_image

PINES = {
    "name": "pines",
    "densityPerM2": 0.05,
    "picks": [{"category": "pine", "minSpacing": 3, "slopeMax": 0.5}],
}


@dataclass(frozen=True)
class Run:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in a folder of its own. Any exception but the exit fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def valley(tmp_path):
    """`valley.scatter.json` and its heightmap, in the command's folder."""
    z, x = np.mgrid[0:1:33j, -1:1:49j]
    write_image(tmp_path / "land.png", (x * x * 50_000 + z * 9000).astype(np.uint16))
    session = ss.Session("misty", ss.Terrain.load(tmp_path / "land.png", (120, 80), (0, 30), water_level=1))
    session.fill(PINES)
    session.save(tmp_path / "valley.scatter.json")
    return session
