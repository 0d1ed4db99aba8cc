import pytest

from scatter_studio import props


@pytest.fixture(scope="session")
def compiled():
    """Kernels go to the usual cache, before any test moves it."""
    props.warm_up()


@pytest.fixture(autouse=True)
def bake_cache(compiled, tmp_path_factory, monkeypatch):
    """Every test bakes for itself."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SCATTER_STUDIO_CACHE", str(folder))
    return folder / "lods"
