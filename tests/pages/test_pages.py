"""Each kind of page in a real browser, and the answer that it opens with."""

import re

import pytest

pytestmark = pytest.mark.slow
RUNS = ("one_host", "loaners", "two_builds", "sweep", "grid", "hardware", "failures", "big_fleet")
WIDEST_OPTION = """select => {
    const ruler = document.createElement("canvas").getContext("2d");
    ruler.font = getComputedStyle(select).font;
    return Math.max(...[...select.options].map((option) => ruler.measureText(option.text).width));
}"""


def first_lines(played):
    """Of the terminal's summary, up to its first table."""
    return " ".join(" ".join(played.output.partition("PLAY RECAP")[2].split("\n\n")[1:3]).split())


@pytest.mark.parametrize("width", [1100, 390])
@pytest.mark.parametrize("run", RUNS)
def test_a_page_opens_with_the_answer_and_a_chart_and_fits_the_screen(request, opened, run, width):
    page = opened(request.getfixturevalue(run), width)
    assert page.locator("#answer .first").bounding_box()["y"] < 250
    assert page.locator("#answer figure").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("h2 + h2, h2:last-child").count() == 0
    assert len(page.content()) < 3_000_000


def test_three_loaners_get_a_winner_a_margin_and_a_reason(loaners, opened):
    assert loaners.code == 0, loaners.output
    page = opened(loaners)
    for text in (page.inner_text("#answer"), first_lines(loaners)):
        assert re.search(r"memory (is|wins)[^.]* \d[\d.,]*× ", text), text
        assert "sync" in text
    assert page.locator("#answer .bars .name").all_inner_texts() == ["memory", "standard", "budget"]


def test_the_slower_build_is_named(two_builds, opened):
    assert opened(two_builds).locator("#answer .bars li").last.inner_text().count("slower") == 1


def test_the_answers_interval_is_in_small_type(two_builds, opened):
    assert re.fullmatch(r"\(95% interval: [^()]+\)", opened(two_builds).inner_text("#answer .first small"))


def test_swept_values_are_ranked_with_verdicts(sweep, opened):
    bars = opened(sweep).locator("#answer .bars li").all_inner_texts()
    assert [re.search(r"\d+", bar)[0] for bar in bars] == ["20000", "10000", "5000"]
    assert ["faster" in bar for bar in bars] == [True, True, False]


@pytest.mark.parametrize("width", [1100, 390])
def test_a_grid_is_answered_by_factor_and_its_pickers_tell_the_points_apart(grid, opened, width):
    page = opened(grid, width)
    assert re.match(
        r"benchmark_read_rate_limit=20000 is .* (as fast as|faster than) 10000", page.inner_text("#answer .first")
    )
    assert "★" in page.inner_text("#answer")
    picker = page.locator("#timeline select").first
    names = picker.locator("option").all_inner_texts()
    assert len(set(names)) == len(names) == 8
    assert picker.evaluate(WIDEST_OPTION) < picker.bounding_box()["width"]


def test_the_hardware_suite_ends_with_one_table_and_draws_p99_against_rate(hardware, opened):
    assert hardware.code == 0, hardware.output
    assert hardware.output.partition("PLAY RECAP")[2].count("\n──") == 1
    page = opened(hardware)
    (row,) = page.locator("#answer tbody tr").all_inner_texts()
    assert re.fullmatch(r"localhost\t[\d,]+\t–\t–\t[\d,]+\t–\t9,000", row)
    assert page.get_by_role("img", name="The mix: p99 against rate").locator("canvas").is_visible()


def test_a_run_with_an_invalid_result_is_not_shown_as_a_success(failures, opened):
    page = opened(failures)
    assert "invalid" in page.inner_text("#answer .failure")
    assert page.locator("h1 .badge.valid, h1 .badge.complete").count() == 0


def test_the_lanes_share_a_cursor_and_a_zoom(one_host, opened):
    page = opened(one_host)
    titles = " ".join(page.locator(".lane-heading b").all_inner_texts())
    assert all(title in titles for title in ("Throughput", "CPU", "Memory", "Flushes", "Compactions", "Write stalls"))
    whole, lane = page.inner_text(".when"), page.locator(".u-over").first
    lane.hover()
    assert page.inner_text(".when").startswith("From")
    cursors = page.locator(".u-cursor-x").evaluate_all("all => all.map(line => line.style.transform)")
    assert len(set(cursors)) == 1 < len(cursors)
    page.get_by_text("Zoom in").click()
    assert page.inner_text(".when") != whole
    page.get_by_text("Reset", exact=True).click()
    assert page.inner_text(".when") == whole


def test_a_printed_page_has_the_answer_and_no_controls(one_host, opened):
    page = opened(one_host, 800)
    page.emulate_media(media="print")
    assert page.locator("#answer .first").is_visible()
    assert not page.get_by_text("Zoom in").is_visible()
