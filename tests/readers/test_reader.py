import csv
import gzip
import io
import tarfile
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wardwatch.core.errors import InputError
from wardwatch.readers import (
    ColumnSpec,
    FileFormat,
    InputFile,
    delimited,
    land_table,
    list_files,
    read_table,
)

COLUMNS = [ColumnSpec("id", not_null=True), ColumnSpec("value", "number", header="Heart Rate")]
VALID_CSV = b"id,Heart Rate\n007,1234.5\n008,\n"


def make_in_memory_files(content, name="a.csv"):
    return [InputFile(name, len(content), lambda: io.BytesIO(content))]


def read_content(content, columns=COLUMNS, name="a.csv", **format):
    return read_table(make_in_memory_files(content, name), columns, FileFormat(**format)).to_pydict()


def parse_cells(type, values, **format):
    text = io.StringIO()
    csv.writer(text).writerows([("row", "x"), *enumerate(values)])
    return read_content(
        text.getvalue().encode(), [ColumnSpec("x", type), ColumnSpec("row", "integer")], **format
    )["x"]


def build_workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (VALID_CSV, [2, 3]),
        (b"\xef\xbb\xbfID;heart_rate\r\n007;1.234,5\r\n008;NaN", [2, 3]),
        (b"HEARTRATE\tother\t id \r1'234.50\tx\t 007\rNULL\ty\t008\r", [2, 3]),
        (b"Export, by id\n\nid|Heart Rate|\n007|1 234,5|\n\n  \n||\n008|n/a|\n\n", [4, 8]),
        (b'"id","Heart\nRate"\n"007","1,234.5"\n"008",""\n', [2, 3]),
    ],
)
def test_csv_dialects_parse_to_the_same_table(content, rows):
    expected = {
        "id": ["007", "008"],
        "value": [1234.5, None],
        "source_file": ["a.csv"] * 2,
        "source_row": rows,
    }
    assert read_content(content) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "a.csv: the file is empty"),
        (b"id,SECRET\n1,2\n", "a.csv: missing column 'Heart Rate'"),
        (b"id,heart rate,HEART RATE\n1,2,3\n", "occurs 2 times"),
        (VALID_CSV + b"009,SECRET\n", "a.csv, row 4, column 'Heart Rate': not a number"),
        (b"id,HEART_RATE\n1,SECRET\n", "row 2, column 'HEART_RATE'"),
        (b"id;Heart Rate\n1;1.234\n2;310\n", "row 2.*format.decimal"),
        (VALID_CSV + b"009,inf\n", "row 4, column 'Heart Rate': not a finite number"),
        (VALID_CSV + b"Total,80\n\n", "row 4: is a row of totals"),
        (VALID_CSV + b",80\n", "row 4, column 'id': the cell is empty"),
        (VALID_CSV + b"SECRET", "row 4: has 1 cells where the header has 2"),
        (VALID_CSV + b'SECRET,"8', "row 4"),
        (VALID_CSV + b'"SECRET,8\n1,2\n', "row 4.*unterminated row"),
        (VALID_CSV + "SECRETü,1\n".encode("cp1252"), "format.encoding"),
        (VALID_CSV.decode().encode("utf-16"), "format.encoding"),
    ],
)
def test_error_names_the_location_but_not_the_cell_value(content, message):
    with pytest.raises(InputError, match=message) as error:
        read_content(content)
    assert "SECRET" not in str(error.value)
    assert error.value.__context__ is None or error.value.__suppress_context__


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_declared_encoding_is_read(encoding):
    assert read_content("id,Heart Rate\nZürich,1\n".encode(encoding), encoding=encoding)["id"] == ["Zürich"]


def test_header_only_file_and_missing_optional_column():
    assert read_content(b"id,Heart Rate")["id"] == []
    assert read_content(VALID_CSV, [*COLUMNS, ColumnSpec("unit", required=False)])["unit"] == [None, None]


def test_late_multiline_note_is_intact():
    content = b"id,text\n" + b"1,plain\n" * 30_000 + b'2," a, ""b""\nc"\n'
    table = read_content(content, [ColumnSpec("id"), ColumnSpec("text", "note")])
    assert (len(table["id"]), table["text"][-1], table["source_row"][-1]) == (30_001, ' a, "b"\nc', 30_002)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.text('a,;"\r\n ü', min_size=1), max_size=8), st.sampled_from(",;\t|"))
def test_csv_writer_output_round_trips(notes, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "text"), *enumerate(notes)])
    assert (
        read_content(text.getvalue().encode(), [ColumnSpec("id"), ColumnSpec("text", "note")])["text"]
        == notes
    )


def test_row_numbers_and_detected_formats_persist_across_batches(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 32)
    content = b"id;Heart Rate;day\n" + b"1;1.234;01/02/2024\n \n" * 100 + b"2;0,5;01/13/2024\n"
    table = read_content(content, [*COLUMNS, ColumnSpec("day", "date")])
    assert table["source_row"] == list(range(2, 203, 2))
    assert (table["value"][0], table["day"][0]) == (1234, date(2024, 1, 2))


@pytest.mark.parametrize(
    ("values", "format", "expected"),
    [
        (["1.234", "2"], {}, [1.234, 2]),
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1,234", "1,234,567"], {}, [1234, 1234567]),
        (["1,234"], {"decimal": "."}, [1234]),
        (["1.234"], {"decimal": ","}, [1234]),
        (["−1’000.5", " +2 ", "1e3", "NaN", "-"], {}, [-1000.5, 2, 1000, None, None]),
        (["(12,50)", "1.000,5-"], {}, [-12.5, -1000.5]),
        (["-999", "5"], {"missing": ["-999"]}, [None, 5]),
        ([float("nan"), 1.5], {}, [None, 1.5]),
    ],
)
def test_numbers(values, format, expected):
    assert parse_cells("number", values, **format) == expected


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-01-31 14:05",
        "2024-01-31T15:05:00+01:00",
        "2024-01-31 09:05:00.0000000 -0500",
        "2024-01-31 14:05:00 UTC",
        "31.1.2024, 14:05",
        "31/01/2024 14:05:00",
        "1/31/2024 2:05 PM",
        "2024/1/31 14:05",
        "31-Jan-2024 14:05",
        "31JAN2024:14:05:00",
        "January 31, 2024 2:05pm",
        "202401311405",
    ],
)
def test_timestamp_formats(spelling):
    assert parse_cells("timestamp", [spelling, "NA"]) == [datetime(2024, 1, 31, 14, 5), None]
    assert parse_cells("date", [spelling]) == [date(2024, 1, 31)]
    assert parse_cells("has_time", [spelling, "2024-01-31", ""]) == [True, False, None]


def test_noon_and_midnight():
    times = parse_cells("timestamp", ["2024-01-31 12:12 AM", "2024-01-31 12:12 PM"])
    assert times == [datetime(2024, 1, 31, 0, 12), datetime(2024, 1, 31, 12, 12)]


def test_local_times_across_clock_changes():
    local = [
        "2024-03-31 01:59",
        "2024-03-31 02:30",
        "2024-03-31 03:01",
        "2024-10-27 02:30",
        "2024-10-27 02:30Z",
    ]
    utc = parse_cells("timestamp", local, time_zone="Europe/Zurich", repeated_hour="second")
    assert [f"{time:%H:%M}" for time in utc] == ["00:59", "01:00", "01:01", "01:30", "02:30"]


@pytest.mark.parametrize(
    ("type", "values", "message"),
    [
        ("number", ["1", "1,234"], "format.decimal"),
        ("number", ["1.5", "1,5"], "decimal mark is not '.'"),
        ("number", ["1", "1 2"], "not a number"),
        ("integer", ["1.0", "1.5"], "not an integer"),
        ("id", ["1", "1.23457E+11"], "may have rounded it"),
        ("boolean", ["Yes", "2"], "not a boolean"),
        ("date", ["2024-01-01", "01/02/2024"], "format.date_order"),
        ("date", ["13/01/2024", "01/13/2024"], "not a date"),
        ("date", ["2024-02-29", "2023-02-29"], "not a date"),
        ("date", ["31.01.2024", "31.01.202"], "not a date"),
        ("timestamp", ["2024-10-27 01:30", "2024-10-27 02:30"], "format.repeated_hour"),
    ],
)
def test_ambiguous_or_invalid_cells_are_rejected(type, values, message):
    with pytest.raises(InputError, match=f"a.csv, row 3, column 'x': .*{message}"):
        parse_cells(type, values, time_zone="Europe/Zurich")


def test_text_columns_keep_numeric_missing_markers():
    assert parse_cells("text", ["Na", "NA", "None", "NULL", " "]) == ["Na", "NA", "None", None, None]


def test_padding_is_trimmed():
    assert parse_cells("text", ["a\0\0", "\u00a0b "]) == ["a", "b"]
    assert parse_cells("note", [" no\u00a0edema"]) == [" no edema"]
    assert parse_cells("code", [" \uff13\uff18.9"]) == ["38.9"]


def test_parquet_types_are_converted(tmp_path):
    timestamps = pa.array([3600 * 10**9], pa.timestamp("ns", "Europe/Zurich"))
    pq.write_table(
        pa.table({"ID": [1e15], "heart_rate": [80], "at": timestamps, "no": [None]}), tmp_path / "a.parquet"
    )
    columns = [*COLUMNS, ColumnSpec("at", "timestamp"), ColumnSpec("no", "date")]
    row = read_table(list_files(tmp_path), columns).to_pylist()[0]
    assert list(row.values()) == ["1000000000000000", 80, datetime(1970, 1, 1, 1), None, "a.parquet", 1]


def test_excel_sheet_with_the_columns_is_found():
    rows = [
        [],
        [None, "Title"],
        [None, "id", "Heart Rate", "at"],
        [None, 7, 1.234, datetime(2024, 1, 2, 3, 4)],
    ]
    table = read_content(
        build_workbook([["About"]], rows), [*COLUMNS, ColumnSpec("at", "timestamp")], "a.xlsx"
    )
    assert [values[0] for values in table.values()] == ["7", 1.234, datetime(2024, 1, 2, 3, 4), "a.xlsx", 4]
    assert read_content(build_workbook([*rows, [None, 8, "2,5"]]), name="a.xlsx")["value"] == [1.234, 2.5]
    with pytest.raises(InputError, match=r"format\.sheet"):
        read_content(build_workbook(rows, rows), name="a.xlsx")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.xlsx", "a.parquet", "a.zip", "a.tar.gz"])
def test_error_names_the_truncated_file(tmp_path, name):
    content = build_workbook([["id"]]) if name == "a.xlsx" else gzip.compress(VALID_CSV + b"1,2\n" * 500_000)
    (tmp_path / name).write_bytes(content[:-20])
    with pytest.raises(InputError, match=f"{name}: .*truncated"):
        read_table(list_files(tmp_path), COLUMNS)


def test_directories_and_archives_are_listed(tmp_path):
    with pytest.raises(InputError, match="found no file"):
        list_files(tmp_path)
    (tmp_path / "a.b.csv.gz").write_bytes(gzip.compress(VALID_CSV))
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        for name in ("in/b.csv", "__MACOSX/in/._b.csv", "readme.md"):
            archive.writestr(name, VALID_CSV)
    with tarfile.open(tmp_path / "c.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.b.csv.gz", "./c.csv.gz")
    files = list_files(tmp_path)
    assert [(file.name, file.stem, file.read(100)) for file in files] == [
        ("a.b.csv.gz", "a.b", VALID_CSV),
        ("b.zip/in/b.csv", "b", VALID_CSV),
        ("c.tar.gz/c.csv.gz", "c", VALID_CSV),
    ]


def test_landing_filters_before_converting(tmp_path):
    output_path = tmp_path / "out.parquet"
    assert land_table([], COLUMNS, output_path) == 0
    assert (
        land_table(
            make_in_memory_files(VALID_CSV + b"009,text\n007,2\n"),
            COLUMNS,
            output_path,
            row_filter={"id": ["007"]},
        )
        == 2
    )
    assert pq.read_table(output_path)["value"].to_pylist() == [1234.5, 2]
