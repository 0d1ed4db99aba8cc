"""The manual cannot drift from the code: its generated parts are current, its snippets run and its links hold."""

import re
from pathlib import Path

import pyjson5
import pytest

import scatter_studio as ss
from docs import generate
from scatter_studio.session import SessionFile

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def snippets(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_the_schemas_and_the_preset_reference_are_current():
    stale = [path.name for path, text in generate.texts().items() if path.read_text("utf-8") != text]
    assert not stale, "Run `python -m docs.generate`."


def test_the_scripting_page_runs_from_top_to_bottom(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(snippets(ROOT / "docs" / "scripting.md", "python")), {})
    assert "(to water" in capsys.readouterr().out


def test_the_readmes_script_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(*snippets(ROOT / "README.md", "python"), {})
    assert ss.Session.load("island.scatter.json").count > 10_000
    assert Path("island.glb").exists()


def test_the_presets_and_sessions_in_the_manual_are_valid():
    examples = [pyjson5.decode(text) for page in PAGES for text in snippets(page, "json")]
    presets = [ss.Preset.parse(data) for data in examples if "picks" in data]
    sessions = [SessionFile.model_validate(data) for data in examples if "events" in data]
    assert len(presets) > len(generate.RULES)
    assert len(sessions) >= 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
