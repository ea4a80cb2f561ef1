import json
import re
import shutil
import threading
from dataclasses import replace

import pandas as pd
import pytest

from wardwatch.checks.check import Check
from wardwatch.core.errors import DamagedFileError
from wardwatch.published import published_tables
from wardwatch.storage.steps import build_version
from wardwatch.storage.versions import BuildSpec
from wardwatch.transform import manifest

DAMAGES = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "truncated": lambda file: file.write_bytes(file.read_bytes()[:-9]),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
}


def publish_table(home, value=1, inputs=None):
    def write_table(step):
        step.save_frame(pd.DataFrame({"value": [value]}))
        step.save_json("query", {"sql": "select value"})

    result = build_version(
        home, home.warehouse, BuildSpec.from_inputs("a/table", [], value, "code"), inputs or {}, write_table
    )
    home.warehouse.publish([result.version])
    return result


def remove_file_sizes(version):
    """Give the record the format of release 0.2.0."""
    record = version.read_json("version")
    del record["file_sizes"]
    (version.directory / "version.json").write_text(json.dumps(record))


@pytest.mark.parametrize("has_file_sizes", [True, False])
@pytest.mark.parametrize("name", ["data.parquet", "version.json"])
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_version_is_rejected_and_then_rebuilt(home, damage, name, has_file_sizes):
    version = publish_table(home).version
    if not has_file_sizes:
        remove_file_sizes(version)
    assert not publish_table(home).was_built

    DAMAGES[damage](version.directory / name)

    with pytest.raises(DamagedFileError, match=f"{re.escape(str(version.directory / name))} .*wardwatch run"):
        published_tables(home.path)
    assert publish_table(home).was_built
    assert published_tables(home.path).sql("from a.table").fetchall() == [(1,)]


def test_a_deleted_version_can_be_superseded(home):
    shutil.rmtree(publish_table(home).version.directory)

    assert publish_table(home, 2).version == home.warehouse.get_current("a/table")


@pytest.mark.parametrize("content", ["", '{"a/table": "0', "[]"])
def test_a_damaged_catalog_names_a_remedy_that_works(home, content):
    version, catalog = publish_table(home).version, home.warehouse.root / "catalog.json"
    catalog.write_text(content)

    with pytest.raises(DamagedFileError, match=r"warehouse/catalog\.json is damaged.*delete it"):
        publish_table(home)
    catalog.unlink()
    assert publish_table(home) == (version, False)


def test_digests_that_read_no_content_notice_a_changed_file(home):
    digests, file = replace(home.digests, reads_content=False), home.path / "a.csv"
    file.write_text("1")
    before = digests.compute_file_digests(file)
    assert digests.compute_file_digests(file) == before

    file.write_text("12")

    assert digests.compute_file_digests(file) != before


def test_a_damaged_digest_cache_is_rebuilt_and_contains_no_file_name(home, caplog):
    (home.path / "raw").mkdir()
    (home.path / "raw/SECRET.psv").write_text("1")
    expected = home.digests.compute_file_digests(home.path / "raw")
    [cache_file] = home.digests.cache.iterdir()
    cache_file.write_text("{")

    assert home.digests.compute_file_digests(home.path / "raw") == expected
    assert f"{cache_file} is damaged" in caplog.text
    assert list(json.loads(cache_file.read_text()).values()) == [expected["SECRET.psv"]]
    assert "SECRET" not in cache_file.read_text()


def test_a_damaged_check_record_is_named(home):
    version, check = publish_table(home).version, Check("a/table", "rows", "", lambda version: [])
    record = check._get_result_path(home, version.id)
    record.parent.mkdir(parents=True)
    record.write_text('{"failed": [')

    with pytest.raises(DamagedFileError, match=f"{record.name} is damaged. Delete it"):
        check.run(home, version)


def test_a_damaged_dbt_cache_is_named(tmp_path, monkeypatch):
    shutil.copy(
        manifest.get_cache_directory() / f"project-{manifest.load_manifest().digest[:16]}.json", tmp_path
    )
    for file in tmp_path.iterdir():
        DAMAGES["truncated"](file)
    monkeypatch.setattr(manifest, "get_cache_directory", lambda: tmp_path)

    with pytest.raises(DamagedFileError, match=r"project-\w+\.json is damaged\. Delete"):
        manifest.load_manifest.__wrapped__()


def test_a_step_waits_for_a_purge_and_then_rejects_its_deleted_input(home):
    version, errors = publish_table(home).version, []

    def run_step():
        try:
            publish_table(home, 2, {version.key: version})
        except DamagedFileError as error:
            errors.append(error)

    step = threading.Thread(target=run_step)
    with home.warehouse.exclude_writers():
        step.start()
        step.join(0.5)
        assert step.is_alive()
        home.warehouse.unpublish(version.key)
        home.warehouse.delete(version)
    step.join()

    assert len(errors) == 1
    assert home.warehouse.list_versions() == []
