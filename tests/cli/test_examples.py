import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.py"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_runs_twice_and_writes_its_files(example, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(example), str(tmp_path)])
    printed = []
    for _ in range(2):
        runpy.run_path(example, run_name="__main__")
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] != ""
    assert any(path.stat().st_size > 10_000 for path in tmp_path.rglob("*"))
