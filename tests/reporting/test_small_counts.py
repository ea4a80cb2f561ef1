import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from wardwatch.reporting import blocks
from wardwatch.reporting.report import KeyMetric, Report, ReportTable, Section
from wardwatch.reporting.small_counts import format_count, format_subset_count, parse_counts


def get_cell_texts(table):
    return [[cell.text for cell in row] for row in table.format_rows()]


def compute_feasible_range(true_counts, displayed, sum_constraints, index):
    """Return the minimum and maximum of a suppressed count, given the sums and the displayed cells."""
    bounds = [
        (1, 10) if text == "<11" else (0, None) if text == "·" else (int(text),) * 2 for text in displayed
    ]
    objective = np.eye(len(true_counts))[index]
    return [
        sign
        * linprog(
            sign * objective, A_eq=sum_constraints, b_eq=sum_constraints @ true_counts, bounds=bounds
        ).fun
        for sign in (1, -1)
    ]


def test_counts_and_complements_below_eleven_are_suppressed():
    assert [format_count(count) for count in (0, 1, 10, 11, 2047)] == ["0", "<11", "<11", "11", "2,047"]
    assert [format_subset_count(count, 50) for count in (10, 39, 40, 50)] == [
        "<11",
        "39",
        "all but <11",
        "50",
    ]


@pytest.mark.parametrize("planted", [[3], [10], [1, 1], [10, 10], [10, 10, 10], [1, 11]])
def test_a_published_total_does_not_narrow_a_small_count(planted):
    counts = np.array([*planted, 0, 40, 75, 300])
    table = ReportTable("sites", "Sites", pd.DataFrame({"cases": counts}))
    displayed = [text for (text,) in get_cell_texts(table)]
    assert compute_feasible_range(counts, displayed, np.ones((1, len(counts))), 0) == pytest.approx([1, 10])
    assert displayed[-2:] == ["75", "300"]


@pytest.mark.parametrize("seed", range(8))
def test_two_way_table_margins_do_not_disclose_a_small_count(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(11, 200, (5, 4))
    counts.flat[rng.choice(20, 3, replace=False)] = rng.integers(1, 11, 3)
    sum_constraints = np.vstack([np.kron(np.eye(5), np.ones(4)), np.kron(np.ones(5), np.eye(4))])
    long_frame = pd.DataFrame(
        {"site": np.repeat([*"ABCDE"], 4), "year": [*"wxyz"] * 5, "cases": counts.ravel()}
    )
    for displayed in (
        [row[-1] for row in get_cell_texts(ReportTable("long", "", long_frame, within=["site", "year"]))],
        np.ravel(get_cell_texts(ReportTable("wide", "", pd.DataFrame(counts, columns=[*"wxyz"])))),
    ):
        for index in np.flatnonzero(counts.ravel() < 11):
            low, high = compute_feasible_range(counts.ravel(), displayed, sum_constraints, index)
            assert high > low


def test_a_proportion_is_suppressed_if_its_count_or_complement_is_small():
    frame = pd.DataFrame({"group": [*"ABC"], "stays": [100, 100, 100], "died": [0.03, 0.95, 0.5]})
    table = ReportTable("deaths", "", frame, part_of={"died": "stays"}, within=["group"])
    assert get_cell_texts(table) == [["A", "100", "·"], ["B", "100", "·"], ["C", "100", "0.500"]]


def test_a_small_subgroup_is_suppressed_and_its_complement_keeps_only_auroc():
    frame = pd.DataFrame(
        [
            ("site", "A", 40, 37, 0.7, 0.5),
            ("site", "B", 300, 60, 0.81234, 0.6),
            ("site", "C", 500, 90, 0.9, 0.7),
            ("sex", "female", 400, 50, 0.8, 0.6),
        ],
        columns=["grouping", "group", "patients", "cases", "auroc", "ppv"],
    )
    table = blocks.build_subgroup_block("subgroups", "", frame)
    assert [row[2:] for row in get_cell_texts(table)] == [
        ["40", "·", "·", "·"],
        ["300", "·", "0.812", "·"],
        ["500", "90", "0.900", "0.700"],
        ["400", "50", "0.800", "0.600"],
    ]


@pytest.mark.parametrize(
    ("excluded", "expected"),
    [
        ({"Open": 3, "Young": 44}, ["2,047", "<11", "·", "2,000"]),
        ({"Open": 3, "Young": 0}, ["·", "<11", "0", "2,044"]),
        ({"Open": 2000, "Young": 44}, ["2,047", "2,000", "·", "<11"]),
    ],
)
def test_a_flow_chart_and_its_table_suppress_the_same_counts(excluded, expected):
    plot, table = blocks.build_cohort_flow_blocks("Stays", 2047, excluded, "Cohort")
    assert [count for _, count in get_cell_texts(table)] == expected
    figure_texts = {text.get_text().replace("withheld", "·") for text in plot.figure.axes[0].texts} - {""}
    assert figure_texts == {f"{step}: {count}" for step, count in get_cell_texts(table)}


def test_suppressed_values_appear_only_in_metrics_json_and_csv(tmp_path):
    frame = pd.DataFrame({"site": [*"ABC"], "cases": [7, 6543, 9000], "rate": [0.4321, 0.8765, 0.25]})
    frame = frame.assign(rate_low=frame["rate"], rate_high=frame["rate"])
    key_metrics = [KeyMetric("rate", "Rate", 0.4321, is_suppressed=True)]
    Report("", "", key_metrics, [Section("", [ReportTable("sites", "", frame)])], False).write_files(tmp_path)
    assert not any(text in (tmp_path / "report.html").read_text() for text in ("0.432", "6,543", "0.87"))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "sites.csv"), frame)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert (metrics["headline"], metrics["shown"], metrics["withheld"]) == ({"rate": 0.4321}, {}, ["rate"])


def test_counts_are_parsed_from_a_header():
    text = "2,500 episodes, 264 with sepsis, <11 lost; 12.5% at P/F ≤300, by NEWS2 in 3 folds"
    assert parse_counts(text) == {2500, 264}


def test_a_count_close_to_a_total_in_the_reports_header_is_suppressed(tmp_path):
    frame = pd.DataFrame({"cost": [*"ABCD"], "not_zero": [119, 116, 109, 108]})
    table = ReportTable("costs", "", frame, within=["cost"])
    report = Report("", "", [], [Section("", [table])], False, {"Cohort": "4,193 cases, 119 coded"})
    report.write_files(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert [f">{count}<" in page for count in frame["not_zero"]] == [True, False, False, True]


def test_an_undeclared_proportion_with_a_small_numerator_is_suppressed():
    frame = pd.DataFrame({"band": [*"ABC"], "texts": [35, 446, 200], "disagreement": [5 / 35, 52 / 446, 0.4]})
    # The second is suppressed because the sum of all disagreements may be stated.
    assert [row[1:] for row in get_cell_texts(ReportTable("raters", "", frame))] == [
        ["35", "·"],
        ["446", "·"],
        ["200", "0.400"],
    ]


def test_accuracy_and_statistics_survive_an_inferred_suppression():
    frame = pd.DataFrame({"cases": [44], "sensitivity": [40 / 44], "median": [3.5], "cost_a_case": [12.3]})
    table = ReportTable("matched", "", frame, totals=[46], statistics=["median"])
    assert get_cell_texts(table) == [["·", "0.909", "3.500", "·"]]


def test_nested_rows_do_not_disclose_a_small_increment():
    septic, deaths = np.array([119, 122, 160, 323, 345]), np.array([19, 19, 29, 38, 58])
    frame = pd.DataFrame({"step": [*"ABCDE"], "septic": septic, "mortality": deaths / septic})
    table = ReportTable("relabelling", "", frame, within=["step"], is_cumulative=True)
    assert [row[1:] for row in get_cell_texts(table)] == [
        ["119", "0.160"],
        ["·", "·"],
        ["160", "·"],
        ["323", "0.118"],
        ["345", "·"],
    ]


def test_key_metrics_that_imply_a_small_count_are_suppressed():
    values = {"coded": 119, "treated": 116, "rare": 4, "died": 5 / 119, "female": 60 / 119, "recall": 5 / 119}
    report = Report("", "", [KeyMetric(key, key, value) for key, value in values.items()], [], False)
    assert [metric.key for metric in report.displayed_metrics] == ["coded", "female", "recall"]


@st.composite
def draw_nested_counts(draw):
    """Draw a total and rows of nested counts below it, with many small differences."""
    total, rows = draw(st.integers(60, 300)), []
    for _ in range(draw(st.integers(1, 4))):
        steps = draw(st.lists(st.integers(0, 12) | st.integers(0, 90), min_size=3, max_size=3))
        rows.append(np.maximum(total - np.cumsum(steps), 1))
    return total, pd.DataFrame(rows, columns=["stays", "treated", "died"])


@settings(max_examples=60)
@given(draw_nested_counts())
def test_no_displayed_values_of_a_row_differ_by_a_small_count(example):
    total, counts = example
    frame = counts.assign(died=counts["died"] / counts["stays"])
    table = ReportTable("", "", frame, totals=[total], formats={"died": ".6f"})
    for stays, treated, died in get_cell_texts(table):
        known = [0, total, *(int(text) for text in (stays, treated) if text.isdigit())]
        if died not in ("·", "1.000000"):
            known.append(round(float(died) * int(stays)))
        assert not [(a, b) for a in known for b in known if 0 < a - b < 11]
