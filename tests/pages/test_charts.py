"""The charts of real runs, in a real browser."""

import pytest

from rockslab.report.page import report_html
from rockslab.results.derive import derive
from tests.stored.test_verdicts import unpacked

pytestmark = pytest.mark.slow
BLUE_PIXELS = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 == 0 && data[at + 3] > 128 && data[at + 2] > red + 100).length;
}"""


@pytest.mark.parametrize(("run", "count"), [("fleet-ab-sweep", 1), ("11.8-nvme", 4), ("2.7-flash", 3)])
def test_each_chart_is_drawn_and_fits_a_desk_and_a_phone(tmp_path, opened, run, count):
    folder = unpacked(run, tmp_path)
    (folder.path / "report.html").write_text(report_html(derive(folder)))
    for width in (1100, 390):
        page = opened(folder.path, width)
        canvases = page.locator("figure.chart canvas").all()
        assert len(canvases) == count
        for canvas in canvases:
            assert width / 2 < canvas.bounding_box()["width"] < width
            assert canvas.evaluate(BLUE_PIXELS) > 100
        assert page.evaluate("document.documentElement.scrollWidth") <= width
