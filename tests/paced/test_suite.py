import pytest

from tests.paced.driver import require_compiler

pytestmark = pytest.mark.nightly


@pytest.fixture(scope="module")
def played(module_lab):
    require_compiler()
    return module_lab.play("bench_nvme.yml", rocksdb="system", keys="20k", duration=1)


def test_the_suite_gives_four_valid_results_that_are_not_called_comparable(played):
    assert played.code == 0, played.output
    assert [(one["valid"], one["comparable"]) for one in played.measurements] == [(True, False)] * 4
    for one in played.measurements:
        assert set(one["published"]) - set(one["metrics"]) == set()
        share = one["published"]["writes_per_sec"] / one["published"]["ops_per_sec"]
        assert one["metrics"]["writes_per_sec"] / one["metrics"]["ops_per_sec"] == pytest.approx(share, rel=0.1)


def test_even_a_small_database_is_where_its_scenario_means_it_to_be(played):
    on_disk = {one["scenario"] for one in played.measurements if one["details"]["data_seen"] == "on-disk"}
    assert on_disk == {"nvme-99-1-disk", "nvme-90-10-disk"}


def test_the_report_shows_the_published_tables_beside_ours_and_both_latencies(played, browser):
    page = browser.new_page()
    page.goto((played.folder / "report.html").as_uri())
    rows = [" ".join(row.split()) for row in page.locator("tr.published").all_inner_texts()]
    assert "published * read 0.002 0.016 0.020 0.185 0.576 0.818 2.961 16.639 – 620.031" in rows
    figure = page.locator("figure", has=page.get_by_role("img", name="Latency by percentile: nvme-90-10-disk"))
    for label in ("read, service time", "read, response time", "write, response time", "write, published service time"):
        assert label in figure.locator("figcaption").text_content()
