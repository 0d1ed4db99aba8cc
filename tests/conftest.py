"""Keeps tests away from the user's own folders, and makes property tests repeatable."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SCATTER_STUDIO_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def corpus():
    """The folder of real models and heightmaps that `SCATTER_STUDIO_CORPUS` names."""
    folder = os.environ.get("SCATTER_STUDIO_CORPUS")
    if not folder:
        pytest.skip("SCATTER_STUDIO_CORPUS is not set")
    return Path(folder)
