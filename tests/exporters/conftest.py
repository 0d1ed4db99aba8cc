import pytest

from tests.exporters.worlds import lopsided_world


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """Shared, so tests must not edit it."""
    return lopsided_world(tmp_path_factory.mktemp("models"))
