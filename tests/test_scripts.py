"""scripts/studio on a pretend machine, whose installers only write down how they were called."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The scripts install Debian's packages.")


class Machine:
    def __init__(self, folder):
        self.folder, self.bin, self.log = folder, folder / "bin", folder / "log"
        shutil.copytree(Path(__file__).parents[1] / "scripts", folder / "check out/scripts")
        self.bin.mkdir()
        for tool in ("bash", "env", "dirname", "readlink", "grep", "tr", "mkdir", "cp"):
            (self.bin / tool).symlink_to(shutil.which(tool))
        for tool in ("uv", "apt-get", "c++"):
            self.add(tool)
        self.add("sudo", '"$@"')
        self.add("dpkg-query", "echo installed libgl1; echo 'installed other a (= 1), libegl1 (= 1)'")

    def add(self, name, body=""):
        (self.bin / name).write_text(f'#!/bin/sh\necho "${{0##*/}} $* in $PWD" >> "{self.log}"\n{body}\n')
        (self.bin / name).chmod(0o755)

    def studio(self, *arguments, **environment):
        command, environment = (
            [self.folder / "check out/scripts/studio", *arguments],
            {"PATH": self.bin, **environment},
        )
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def last(self, tool):
        return [line for line in self.log.read_text().splitlines() if line.startswith(tool)][-1]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_without_a_display_it_says_so_and_writes_the_demo(machine):
    assert "no display" in machine.studio().stderr
    assert machine.last("uv").endswith(f"scatter-studio demo demo in {machine.folder}")


def test_with_a_display_it_installs_what_a_window_needs_and_opens_the_editor(machine):
    machine.studio(DISPLAY=":0")
    assert "libxcb-cursor0" in machine.last("apt-get")
    assert machine.last("uv").endswith(f"scatter-studio in {machine.folder}")


def test_it_names_and_installs_only_the_missing_packages_and_keeps_standard_output_clean(machine):
    done = machine.studio("schema", "preset")
    assert "apt-get: libegl-mesa0 libgl1-mesa-dri\n" in done.stderr
    assert machine.last("apt-get").endswith(f"=120 libegl-mesa0 libgl1-mesa-dri in {machine.folder}")
    assert ("sudo" in machine.log.read_text()) == (os.geteuid() != 0)
    assert done.stdout == ""


def test_where_packages_cannot_be_installed_it_prints_the_command_and_carries_on(machine):
    machine.add("apt-get", "exit 100")
    assert "As root, run: apt-get install libegl-mesa0" in machine.studio("check", "a.json").stderr
    assert "scatter-studio check a.json" in machine.last("uv")


def test_it_installs_uv_inside_the_checkout(machine):
    (machine.bin / "uv").rename(machine.folder / "uv")
    tools = machine.folder / "check out/.tools/bin"
    machine.add("python3", f'[ "$3" != install ] || {{ mkdir -p "{tools}"; cp uv "{tools}"; }}')
    assert "installing uv" in machine.studio("--help").stderr
    assert "installing uv" not in machine.studio("--help").stderr
    assert "--help" in machine.last("uv")


def test_it_stops_early_without_a_compiler(machine):
    (machine.bin / "c++").unlink()
    done = machine.studio("--help")
    assert done.returncode == 1
    assert "C++ compiler" in done.stderr
