"""Small files that would exhaust memory if they were fully loaded."""

import gzip
import io
import json
import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

MIB = 2**20
HEADER = b"id,text\n"
ROWS = (b"1," + b"x" * 1021 + b"\n") * 1024


def build_zip(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def build_gzip_bomb(prefix):
    """Gzip members can be concatenated, so one is compressed and then repeated."""
    return gzip.compress(prefix) + gzip.compress(ROWS) * 2048


def build_tar_bomb():
    member = tarfile.TarInfo("a.csv")
    member.size = 2048 * MIB
    return build_gzip_bomb(member.tobuf())


def build_parquet(text, **options):
    table = pa.table({"id": pa.repeat("1", len(text)), "text": text})
    pq.write_table(table, content := io.BytesIO(), compression="zstd", store_schema=False, **options)
    return content.getvalue()


def build_repeated_string_parquet():
    return build_parquet(pa.DictionaryArray.from_arrays([0] * 100_000, ["x" * 100_000]))


def build_sparse_workbook(declares_dimension):
    book = openpyxl.Workbook()
    book.active.append(["id", "text"])
    book.active["XFD1000000"] = 1
    book.save(content := io.BytesIO())
    archive = zipfile.ZipFile(content)
    dimension_tag = b"" if declares_dimension else b'<dimension ref="A1:XFD1000000"'
    return build_zip(
        {
            name: archive.read(name).replace(dimension_tag, dimension_tag and b"<other")
            for name in archive.namelist()
        }
    )


def build_entity_expansion_xml():
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    return f'<!DOCTYPE a [<!ENTITY e0 "x">{levels}]><a><Abstract>&e10;</Abstract></a>'


FILES = {
    "ordinary.csv": (lambda: HEADER + ROWS, "read"),
    "long_row.csv": (lambda: HEADER + b"1," + b"x" * 17 * MIB + b"\n", "limit of 8 MiB"),
    "wide.csv": (lambda: b"id,text" + b"," * 2 * MIB, "limit of 20,000 columns"),
    "empty_lines.csv": (lambda: b"id,text" + b"," * 9999 + b"\n" * MIB, "empty or short lines"),
    "expanding.csv.gz": (lambda: build_gzip_bomb(HEADER), "200 times its size"),
    "expanding.tar.gz": (build_tar_bomb, "200 times its size"),
    "expanding.zip": (lambda: build_zip({"a.csv": HEADER + ROWS * 65}), "200 times its size"),
    "many.zip": (lambda: build_zip({f"{number}.csv": HEADER for number in range(1001)}), "1,000 files"),
    "long_cell.parquet": (lambda: build_parquet(["x" * 9 * MIB]), "limit of 8 MiB"),
    "long_delta_cell.parquet": (
        lambda: build_parquet(["x" * 9 * MIB], use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"),
        "limit of 8 MiB",
    ),
    "expanding.parquet": (
        lambda: build_parquet(["x" * MIB] * 65, use_dictionary=False),
        "200 times its size",
    ),
    "repeated.parquet": (build_repeated_string_parquet, "limit of 1,024 MiB"),
    "far_cell.xlsx": (lambda: build_sparse_workbook(declares_dimension=True), "30,000,000 cells"),
    "unstated_range.xlsx": (lambda: build_sparse_workbook(declares_dimension=False), "30,000,000 cells"),
    "long.psv": (lambda: ROWS * 17, "limit of 16 MiB"),
    "long.xml": (lambda: b"<a>" + b"<b/>" * MIB, "limit of 1 MiB"),
    "entities.xml": (lambda: build_entity_expansion_xml().encode(), "declares entities"),
    "entities_utf16.xml": (lambda: build_entity_expansion_xml().encode("utf-16"), "declares entities"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_input_over_each_limit_is_rejected_within_the_memory_limit(tmp_path):
    for name, (content, _) in FILES.items():
        (tmp_path / name).write_bytes(content())
    command = [sys.executable, Path(__file__).with_name("capped.py"), *(tmp_path / name for name in FILES)]
    # Threads' stacks and Arrow's own allocator reserve memory that they never use.
    low_memory_environment = {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }

    stdout = subprocess.check_output(command, env=os.environ | low_memory_environment, timeout=300)

    messages = json.loads(stdout)
    assert {
        name: messages[name] for name, (_, expected) in FILES.items() if expected not in messages[name]
    } == {}
