import os
import shutil

import pytest
from hypothesis import settings

from tests import skips
from tests.lab import Lab
from tests.paced import driver

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")
# Whatever the terminal, a row of a table is one line. tests/comparison/test_summaries.py tries narrow terminals.
os.environ["COLUMNS"] = "250"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    skips.fail_if_unlisted(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    skips.fail_if_unlisted(report)
    return report


@pytest.fixture
def lab(tmp_path):
    yield (lab := Lab(tmp_path))
    lab.check_printed_commands()


@pytest.fixture(scope="module")
def module_lab(tmp_path_factory):
    yield (lab := Lab(tmp_path_factory.mktemp("lab")))
    lab.check_printed_commands()


@pytest.fixture(scope="session")
def db_bench():
    return shutil.which("db_bench") or pytest.skip("needs the distribution's db_bench (rocksdb-tools)")


@pytest.fixture(scope="session")
def paced_binary(tmp_path_factory):
    return driver.build(tmp_path_factory.mktemp("paced"), "-O1")


@pytest.fixture(scope="session")
def root():
    if os.geteuid():
        pytest.skip("needs root")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        yield started
        started.close()
