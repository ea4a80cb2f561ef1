"""Text is validated and parsed block by block, and valid UTF-8 skips the decoder."""

import csv
import io
import random

import pytest

from wardwatch.core.errors import InputError
from wardwatch.readers import ColumnSpec, delimited, list_files, read_table
from wardwatch.readers.limits import MIB

HEADER = b"id,unit\n1,a\n2,"


def read_units(path, ending):
    """The first byte of `ending` is the last of the file's second block."""
    path.write_bytes(HEADER.ljust(2 * MIB - 1, b"x") + ending)
    return read_table(list_files(path), [ColumnSpec("id"), ColumnSpec("unit")])["unit"].to_pylist()


def test_a_character_across_two_blocks_is_read_whole(tmp_path):
    assert read_units(tmp_path / "a.csv", "µg\n".encode())[1].endswith("xµg")


@pytest.mark.parametrize("ending", [b"\xc2", b"\xc2g\n", b"x\xb5g\n"])
def test_invalid_utf8_after_ascii_blocks_is_refused(tmp_path, ending):
    with pytest.raises(InputError, match="is not in utf-8"):
        read_units(tmp_path / "a.csv", ending)


@pytest.mark.parametrize("terminator", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("block_bytes", [13, 14, 15, 64])
def test_rows_and_their_numbers_do_not_depend_on_where_blocks_end(
    tmp_path, monkeypatch, block_bytes, terminator
):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block_bytes)
    generator = random.Random(block_bytes)
    pieces = ['"', '""', ",", "\n", "\r\n", "\r", "µ", "\ufeff", '\x1f",,', "a"]
    notes = ["".join(generator.choices(pieces, k=generator.randint(1, 9))) for _ in range(100)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator=terminator)
    writer.writerow(["text", "id"])
    for index, note in enumerate(notes):
        writer.writerows([[note, index], [" "]])
    (tmp_path / "a.csv").write_bytes(text.getvalue().encode())

    table = read_table(list_files(tmp_path), [ColumnSpec("text", "note"), ColumnSpec("id", "integer")])

    assert table["text"].to_pylist() == notes
    assert table["source_row"].to_pylist() == list(range(2, 202, 2))


@pytest.mark.parametrize(
    ("row", "message"), [(b"1,a,b\n", "row 22: has 3 cells"), (b'1,"a\n', "row 22: unterminated")]
)
def test_a_malformed_row_in_a_later_block_is_named(tmp_path, monkeypatch, row, message):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 16)
    (tmp_path / "a.csv").write_bytes(b"id,unit\n" + b"1,a\n" * 20 + row + b"1,a\n" * 20)
    with pytest.raises(InputError, match=message):
        read_table(list_files(tmp_path), [ColumnSpec("id"), ColumnSpec("unit")])
