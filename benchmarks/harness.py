"""What every benchmark shares: timing, the rivals' scripts and terrain, and the table of results."""

import json
import shutil
import statistics
import subprocess
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PEERS = Path(__file__).parent / "peers"


@dataclass(frozen=True)
class Row:
    """One figure. A target is met when the value lies within the bounds given."""

    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self):
        target = ""
        if self.at_least is not None:
            target = f"target >= {self.at_least:g}: {'met' if self.value >= self.at_least else 'MISSED'}"
        if self.at_most is not None:
            target = f"target <= {self.at_most:g}: {'met' if self.value <= self.at_most else 'MISSED'}"
        figure = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return f"{self.name:<72}{figure:>12} {self.unit:<8}{target}".rstrip()


def show(rows):
    for row in rows:
        print(row, flush=True)


def seconds(job: Callable[[], object], runs=5, warm=True):
    """One warm-up, then the median wall time of some runs, as the rivals' scripts measure it."""
    if warm:
        job()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_bytes(job: Callable[[], object]):
    """The most memory that Python, numpy and numba allocated at once during a job."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def peer(*arguments):
    """Run a rival's script under Node, installing its packages the first time, and return its JSON."""
    if not shutil.which("node"):
        raise SystemExit("The rivals run under Node.js 24. Install it first.")
    if not (PEERS / "node_modules").is_dir():
        subprocess.run(["npm", "install", "--silent", "--no-package-lock"], cwd=PEERS, check=True)
    done = subprocess.run(["node", *map(str, arguments)], cwd=PEERS, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def hills(x, z):
    """The rivals' rolling hills, in their frame: x and z run from 0 to the terrain's size."""
    return 40 + 30 * np.sin(x / 70) * np.cos(z / 90) + 10 * np.sin(x / 23 + 1) * np.sin(z / 19)


def peer_terrain(size=1024.0, height_at=hills):
    """The rivals' 257 x 257 terrain. Ours is centred on the origin, so subtract size / 2 from their x and z."""
    from scatter_studio import Terrain

    axis = np.linspace(0, size, 257)
    return Terrain(height_at(axis[None, :], axis[:, None]), size=(size, size))
