import pytest

from tests.paced.driver import require_compiler

pytestmark = pytest.mark.nightly

OPERATIONS = {
    "ycsb-a": ("read", "update"),
    "ycsb-b": ("read", "update"),
    "ycsb-c": ("read",),
    "ycsb-d": ("read", "insert"),
    "ycsb-e": ("scan", "insert"),
    "ycsb-f": ("read", "rmw"),
}


def test_the_suite_gives_six_valid_results_with_response_times_for_each_operation(module_lab):
    require_compiler()
    played = module_lab.play("bench_ycsb.yml", rocksdb="system", keys="2k", duration=1, rate=1000)
    assert played.code == 0, played.output
    assert [(found["scenario"], found["valid"]) for found in played.measurements] == [
        (name, True) for name in OPERATIONS
    ]
    terminal = " ".join(played.in_full.partition("Response time, ms")[2].split())
    for found in played.measurements:
        timed = [name.partition("_")[0] for name in found["metrics"] if name.endswith("_response_p99_us")]
        assert sorted(timed) == sorted(OPERATIONS[found["scenario"]])
        assert all(f"{operation} 0." in terminal for operation in timed)


def test_the_page_shows_the_load_curve_of_each_operation_and_the_differences_from_ycsb(module_lab, browser):
    require_compiler()
    played = module_lab.play(
        "bench_ycsb.yml", rocksdb="system", scenarios="ycsb-e", keys="2k", duration=1, p99_limit="1s"
    )
    assert "Latency at that rate" in played.in_full
    page = browser.new_page()
    page.goto((played.folder / "report.html").as_uri())
    figure = page.locator("figure", has=page.get_by_role("img", name="Load curve: ycsb-e"))
    legend = figure.locator("figcaption").text_content()
    assert "scan, response time, p99" in legend
    assert "insert, response time, p99" in legend
    assert "YCSB, in Java" in page.locator("body").text_content()
