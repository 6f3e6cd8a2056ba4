"""The pages by touch, by keyboard and in a dark theme, in a real browser."""

import re

import pytest

from rockslab.analysis.bisection.history import History
from rockslab.analysis.profiles.recorded import Recorded
from rockslab.analysis.profiles.stacks import Profile
from rockslab.report.bisection import Bisection
from tests.bisection.test_search import search, stepped

pytestmark = pytest.mark.slow
LOWEST_CONTRAST = """() => {
  const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  function luminance(layers) {
    for (const colour of layers) {
      pixel.fillStyle = colour;
      pixel.fillRect(0, 0, 1, 1);
    }
    const linear = (part) => (part < 11 ? part / 3294 : ((part / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...pixel.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }
  let lowest = [21, ""];
  for (const element of document.querySelectorAll("body *:not(script, style)")) {
    const hasText = [...element.childNodes].some((node) => node.nodeType == 3 && node.data.trim());
    if (!hasText || !element.checkVisibility()) continue;
    const behind = [];
    for (let box = element; box; box = box.parentElement) behind.unshift(getComputedStyle(box).backgroundColor);
    const ratio = luminance([...behind, getComputedStyle(element).color]) / luminance(behind);
    if (Math.max(ratio, 1 / ratio) < lowest[0]) lowest = [Math.max(ratio, 1 / ratio), element.outerHTML];
  }
  return lowest;
}"""


@pytest.fixture(scope="module")
def bisection(tmp_path_factory):
    """The thirteenth commit makes `Checksum`, which two functions call, six times as costly."""

    def profile(build, checksum):
        weights = {
            ("db_bench", "rocksdb::DBImpl::Get"): 4000,
            ("db_bench", "rocksdb::DBImpl::Get", "rocksdb::Checksum"): checksum,
            ("db_bench", "rocksdb::DBImpl::Get", "rocksdb::Checksum", "rocksdb::ChecksumTail"): 1000,
            ("db_bench", "rocksdb::DBImpl::Seek", "rocksdb::Checksum"): 1000,
            ("db_bench", "read_[k]"): 1000,
        }
        return Profile("host", "reads", build, "read", weights, "ns", sum(weights.values()), 100, file=build)

    commits = [str(place) for place in range(20)]
    history = History(commits, dict.fromkeys(commits, "A change"), base=0)
    recorded = Recorded([profile("good", 500), profile("bad", 3000)], [])
    found = Bisection("reads", "ops_per_sec", history, search(stepped(12, 0.75, length=20)), recorded)
    folder = tmp_path_factory.mktemp("bisection")
    (folder / "report.html").write_text(found.html())
    return folder


def seconds_shown(page):
    """The two ends of what the readouts show."""
    ends = re.fullmatch(r"(?:Means from|From) (.+) to (.+)", page.inner_text(".when")).groups()
    return [float(end.replace("−", "-").removesuffix(" s")) for end in ends]


def swipe(page, start, end):
    finger = page.context.new_cdp_session(page)
    finger.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": start[0], "y": start[1]}]})
    for tenth in range(1, 11):
        x, y = (first + (last - first) * tenth / 10 for first, last in zip(start, end, strict=True))
        finger.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [{"x": x, "y": y}]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def first_lane(page):
    lane = page.locator(".u-over").first
    lane.evaluate("lane => lane.scrollIntoView({block: 'center'})")
    return lane.bounding_box()


@pytest.mark.parametrize("run", ["one_host", "loaners"])
def test_a_finger_drag_zooms(request, opened, run):
    page = opened(request.getfixturevalue(run), 390, has_touch=True)
    reset, lane = page.get_by_text("Reset", exact=True), first_lane(page)
    whole, y = page.inner_text(".when"), lane["y"] + 40
    assert reset.is_disabled()
    swipe(page, (lane["x"] + 0.5 * lane["width"], y), (lane["x"] + 0.75 * lane["width"], y))
    assert reset.is_enabled()
    assert page.inner_text(".when") != whole
    reset.tap()
    assert page.inner_text(".when") == whole


def test_a_tap_reads_a_lane_and_a_drag_upwards_scrolls_the_page(one_host, opened):
    page = opened(one_host, 390, has_touch=True)
    lane = first_lane(page)
    x, y = lane["x"] + 0.6 * lane["width"], lane["y"] + 100
    page.touchscreen.tap(x, y)
    assert page.inner_text(".when").startswith("From")
    top = page.evaluate("scrollY")
    swipe(page, (x, y), (x + 15, y - 150))
    page.wait_for_function("top => scrollY > top", arg=top)
    assert page.get_by_text("Reset", exact=True).is_disabled()


def test_the_arrow_keys_read_one_interval_after_the_other_and_plus_zooms(one_host, opened):
    page = opened(one_host)
    whole = page.inner_text(".when")
    page.get_by_text("Zoom in").focus()
    page.keyboard.press("Tab")
    intervals = []
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "+", "End"):
        page.keyboard.press(key)
        intervals.append(seconds_shown(page))
    first, second, back, zoomed, last = intervals
    assert first == back == zoomed
    assert first[1] == second[0] < last[1]
    assert whole.endswith(f"to {last[1]:g} s")
    page.keyboard.press("Escape")
    assert page.inner_text(".when") == whole


def test_stalls_and_compactions_stand_directly_under_throughput(one_host, opened):
    titles = opened(one_host).locator(".lane-heading b").all_inner_texts()
    assert titles[:3] == ["Throughput ops/s", "Write stalls % of the time", "Compactions running"]


def test_the_second_picker_keeps_the_readers_choice(sweep, opened):
    shown, beside = opened(sweep).locator("#timeline select").all()
    shown.select_option("0")
    beside.select_option("4")
    shown.select_option("1")
    assert beside.input_value() == "4"


def test_the_search_of_a_flame_graph_counts_nested_matches_once_and_zooms_to_the_widest(bisection, opened):
    page = opened(bisection)
    graph, box = page.locator(".flame").first, page.get_by_role("searchbox").first
    box.fill("rocksdb::checksum")
    assert graph.locator(".match").all_inner_texts() == ["Checksum", "ChecksumTail", "Checksum"]
    assert page.get_by_text("The marked frames take 50.0% of the CPU time.").is_visible()
    box.press("Enter")
    costlier = graph.locator(".match.more").first
    assert costlier.bounding_box()["width"] == pytest.approx(graph.bounding_box()["width"], abs=2)
    assert not graph.get_by_text("DBImpl::Seek").is_visible()
    box.fill("absent")
    assert graph.locator(".match").count() == 0
    assert graph.get_by_text("DBImpl::Seek").is_visible()


def test_a_bisections_page_opens_with_its_commit_and_fits_a_phone(bisection, opened):
    page = opened(bisection, 390)
    assert re.match(r"This commit changed .* by −2\d\.\d%.*\s+12 A change", page.inner_text("#answer"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("run", ["one_host", "failures", "big_fleet", "bisection"])
def test_all_text_can_be_read_in_either_theme(request, opened, run, theme):
    page = opened(request.getfixturevalue(run), color_scheme=theme)
    red, *_ = re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (int(red) < 128) == (theme == "dark")
    contrast, element = page.evaluate(LOWEST_CONTRAST)
    assert contrast >= 4.5, element


@pytest.mark.parametrize("run", ["one_host", "bisection"])
def test_the_charts_follow_a_change_of_theme(request, opened, run):
    folder = request.getfixturevalue(run)
    picture = "() => document.querySelector('canvas').toDataURL()"
    light, dark = opened(folder), opened(folder, color_scheme="dark")
    assert light.evaluate(picture) != dark.evaluate(picture)
    light.emulate_media(color_scheme="dark")
    light.wait_for_function(f"wanted => ({picture})() == wanted", arg=dark.evaluate(picture), timeout=5000)
