"""Whole commands, from the start of the process to its end, with its peak resident memory."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.exports import saved_world
from benchmarks.harness import Row, show

# A child starts out with its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(folder: Path, arguments: str, **environment: str) -> tuple[float, float]:
    """Seconds and megabytes."""
    program = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "scatter_studio", *arguments.split()]
    done = subprocess.run(program, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    taken, peak = map(float, done.stdout.split())
    return taken, peak / (1e6 if sys.platform == "darwin" else 1e3)


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        million = saved_world(folder, 1_000_000).name
        commands = {
            "--help": "--help",
            "schema": "schema preset",
            "demo": "demo .",
            "replay --verify, the demo": "replay demo.scatter.json --verify",
            "replay to .glb, the demo": "replay demo.scatter.json -o out.glb",
            "replay to .glb, 1M": f"replay {million} -o out.glb",
            "replay to .csv, 1M": f"replay {million} -o out.csv",
            "replay 16 seeds of 1M, one process": f"replay {million} --seeds 1..16",
            "replay 16 seeds of 1M, a process to a core": f"replay {million} --seeds 1..16 --jobs 0",
            "replay 200 seeds of the demo, one process": "replay demo.scatter.json --seeds 1..200",
            "replay 200 seeds of the demo, a process to a core": "replay demo.scatter.json --seeds 1..200 --jobs 0",
            "check mixed-forest": "check mixed-forest",
            "map, the demo": "map demo.scatter.json -o map.png",
            "render, the demo": "render demo.scatter.json -o view.png",
        }
        for name, arguments in commands.items():
            times, peaks = zip(*[command(folder, arguments) for _ in range(4)][1:], strict=True)
            yield Row(f"command: {name}", statistics.median(times), "s")
            yield Row(f"command: {name}, peak memory", max(peaks), "MB")
        first = command(
            folder, "replay demo.scatter.json -o out.glb", SCATTER_STUDIO_CACHE=str(folder / "cache")
        )
        yield Row("command: replay to .glb, the demo, first ever (compiles and bakes)", first[0], "s")


def run() -> list[Row]:
    return list(rows())


if __name__ == "__main__":
    show(rows())
