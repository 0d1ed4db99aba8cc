"""Runs the named benchmarks, or all of them, each in a process of its own."""

import os
import platform
import subprocess
import sys

NAMES = (
    "brush",
    "sessions",
    "rays",
    "terrain",
    "models",
    "culling",
    "viewport",
    "exports",
    "command_line",
    "editor",
)

if unknown := set(sys.argv[1:]).difference(NAMES):
    sys.exit(f"There is no benchmark {', '.join(sorted(unknown))}. Choose from: {', '.join(NAMES)}.")
print(f"{platform.platform()}, {os.process_cpu_count()} cores, Python {platform.python_version()}")
failed = False
for name in sys.argv[1:] or NAMES:
    print(f"\n== {name}", flush=True)
    failed |= subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode != 0
sys.exit(failed)
