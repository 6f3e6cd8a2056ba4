import pytest

from tests.paced.driver import Driver, build


@pytest.fixture(scope="session")
def paced_binary(tmp_path_factory):
    return build(tmp_path_factory.mktemp("paced"), "-O1")


@pytest.fixture
def driver(paced_binary, tmp_path):
    return Driver(paced_binary, tmp_path / "db")
