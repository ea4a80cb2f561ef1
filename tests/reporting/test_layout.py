import pandas as pd

from wardwatch.reporting import plots
from wardwatch.reporting.pages import DOTS_PER_INCH
from wardwatch.reporting.report import Plot, Report, ReportTable, Section

PHONE_WIDTH, A4_CONTENT_WIDTH, LABEL_POINTS = 390, 703, 9
MEASURE_IMAGES = "images => images.map(image => [image.clientWidth, image.naturalWidth])"
MEASURE_LAST_CELL = "cell => [cell.checkVisibility(), cell.getBoundingClientRect().right]"


def test_a_report_is_legible_on_a_phone_and_complete_in_print(page, tmp_path):
    figure, _ = plots.create_panels(3)
    frame = pd.DataFrame({f"specificity_{index}": [0.123] for index in range(14)})
    blocks = [Plot("panels", "Panels", figure), ReportTable("wide", "Wide", frame, collapsed=True)]
    Report("A study", "", [], [Section("Results", blocks)], False).write_files(tmp_path)
    assert figure.get_figwidth() == plots.FULL_WIDTH

    page.set_viewport_size({"width": PHONE_WIDTH, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    [(displayed_width, pixel_width)] = page.locator("img").evaluate_all(MEASURE_IMAGES)
    assert LABEL_POINTS / 72 * DOTS_PER_INCH * displayed_width / pixel_width > 8.5
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE_WIDTH
    assert not page.locator("td").last.evaluate(MEASURE_LAST_CELL)[0]

    page.set_viewport_size({"width": A4_CONTENT_WIDTH, "height": 1000})
    page.emulate_media(media="print")
    is_visible, right_edge = page.locator("td").last.evaluate(MEASURE_LAST_CELL)
    assert is_visible
    assert right_edge <= A4_CONTENT_WIDTH
