"""Reads the demos' reports and cards as a reader would: from the page alone."""

import re
from html import unescape
from itertools import permutations

import pytest

from wardwatch.storage.home import Home

# These headings count no people: they are settings, or a model's accuracy.
OTHER_HEADINGS = re.compile(
    r"fold|minutes|hours|days|weeks|row|alarm|detected|limit|target|sensitivity|specificity|[pn]pv|recall|flagged|value"
    r"|mean|median|quartile|sd|sites|model|agreement$(?<!disagreement)",
    re.IGNORECASE,
)


@pytest.fixture(scope="module", params=["ward", "nicu", "wearable", "case_costs", "ards"])
def pages(demo, request):
    directory = Home(demo(request.param)).models.get_current(request.param).directory / "record"
    return {name: (directory / f"{name}.html").read_text() for name in ("report", "card")}


def read_tables(page):
    """Yield each table's caption and its columns by heading, without intervals."""
    for caption, table in re.findall(r"(?s)<summary>(.*?)</summary>\s*<table(.*?)</table>", page):
        rows = [
            [cell.partition(" <small>")[0] for cell in re.findall(r"(?s)<t[dh]\b[^>]*>(.*?)</t[dh]>", row)]
            for row in re.findall(r"(?s)<tr>(.*?)</tr>", table)
        ]
        yield caption, {heading: cells for heading, *cells in zip(*rows, strict=False)}


def parse_count(text):
    return int(text.replace(",", "")) if re.fullmatch(r"\d[\d,]*", text) else None


def is_small(count):
    return 0 < count < 11


def find_small_differences(counts, totals):
    for heading, column in counts.items():
        yield from ((heading, c, t) for c in filter(None, column) for t in totals if is_small(t - c))
    for subset, superset in permutations(counts, 2):
        pairs = [pair for pair in zip(counts[subset], counts[superset], strict=True) if None not in pair]
        if len(pairs) >= min(3, len(counts[subset])) and all(a <= b for a, b in pairs):
            yield from ((subset, a, b) for a, b in pairs if is_small(b - a))


def find_small_numerators(cells, denominators):
    """Yield small numerators, if an integer numerator explains every percentage in `cells`."""
    candidates = []
    for text, denominator in zip(cells, denominators, strict=True):
        if denominator and re.fullmatch(r"[\d.]+%", text):
            numerator = round(float(text[:-1]) / 100 * denominator)
            if f"{numerator / denominator:.{len(text[:-1].partition('.')[2])}%}" != text:
                return
            candidates.append((text, numerator, denominator))
    yield from (item for item in candidates if is_small(item[1]) or is_small(item[2] - item[1]))


def test_no_small_count_can_be_derived_from_a_report(pages):
    header = re.search(r"(?s)<dt>Cohort</dt>.*?</dd>", pages["report"])[0]
    verdict = re.search(r'(?s)<p class="verdict">.*?</p>', pages["report"])[0]
    nouns = r"cases|episodes|stays|septic|with sepsis|have a|ventilated|meet"
    totals = {parse_count(text) for text in re.findall(rf"(\d[\d,]*) (?:{nouns})", header + verdict)}
    assert totals
    findings, column_count = [], 0
    for caption, table in read_tables(pages["report"]):
        columns = {heading: cells for heading, cells in table.items() if not OTHER_HEADINGS.search(heading)}
        counts = {heading: [*map(parse_count, cells)] for heading, cells in columns.items()}
        counts = {heading: column for heading, column in counts.items() if any(column)}
        column_count += len(counts)
        found = [count for column in counts.values() for count in column if count and is_small(count)]
        found += find_small_differences(counts, totals)
        if counts:
            denominators = max(counts.values(), key=lambda column: sum(filter(None, column)))
            for cells in columns.values():
                found += find_small_numerators(cells, denominators)
        findings += [(caption, finding) for finding in found]
    assert column_count >= 3
    assert findings == []


def test_code_names_appear_only_as_code(pages):
    for page in pages.values():
        text = unescape(re.sub(r"(?s)<(style|code)>.*?</\1>|<[^>]*>", " ", page))
        assert set(re.findall(r"\w*[a-z0-9]_\w+|`", text)) == set()


def test_a_card_has_every_item_of_tripod_ai(pages):
    sub_item_counts = {3: 3, 5: 2, 6: 3, 8: 3, 9: 3, 12: 7, 18: 6, 20: 3, 23: 2, 27: 3}
    expected = [
        f"{number}{letter}"
        for number in range(1, 28)
        for letter in "abcdefg"[: sub_item_counts.get(number, 0)] or [""]
    ]
    items = dict(re.findall(r'(?s)id="item-(\w+)">.*?</h3>(.*?)</div>', pages["card"]))
    assert list(items) == expected
    for number in ("17", "18a", "18b", "18c", "18d", "19"):
        assert items[number].strip().startswith("<p><mark>For the study team")
    for number in ("6b", "9a", "12b", "13", "15", "16"):
        assert "For the study team" not in items[number]
    assert ("yes-or-no" in items["15"]) == ("Model card: ARDS" in pages["card"])
