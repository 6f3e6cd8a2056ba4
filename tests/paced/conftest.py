import pytest

from tests.paced.driver import Driver


@pytest.fixture
def driver(paced_binary, tmp_path):
    return Driver(paced_binary, tmp_path / "db")
