import pytest

from tests.risk.world import three_crises


@pytest.fixture(scope="session")
def history_with_crises(tmp_path_factory, bundle):
    """Shared, so tests must not add to it."""
    return three_crises(tmp_path_factory.mktemp("crises"), bundle)
