import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wardwatch.readers import ColumnSpec, list_files, read_table


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"])
def test_each_encoding_of_strings_is_read(encoding, tmp_path):
    table = pa.table({"id": ["a1", "a2", None], "value": ["1.5", "", "3"]})
    pq.write_table(table, tmp_path / "a.parquet", use_dictionary=False, column_encoding=encoding)

    rows = read_table(list_files(tmp_path), [ColumnSpec("id", "id"), ColumnSpec("value", "number")])

    assert rows.select(["id", "value"]).to_pydict() == {"id": ["a1", "a2", None], "value": [1.5, None, 3]}
