import pytest

from tests.sanctions.desk import Desk


@pytest.fixture(scope="session")
def new_desk(tmp_path_factory, bundle):
    return lambda: Desk(tmp_path_factory.mktemp("desk"), bundle)


@pytest.fixture
def desk(new_desk):
    return new_desk()


@pytest.fixture(scope="session")
def lists(data):
    return data / "sanctions"
