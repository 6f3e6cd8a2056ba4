import pytest

from tests.fleet.bed import unavailable


@pytest.fixture(scope="module", autouse=True)
def _bed_can_be_made():
    if reason := unavailable():
        pytest.skip(reason)
