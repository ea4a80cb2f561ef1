import shutil
import tarfile

import pandas as pd
import pytest
import tomli_w

from tests.conformance.samples import SOURCE_SAMPLES
from wardwatch.core.errors import InputError
from wardwatch.ingestion.landing import land_files
from wardwatch.ingestion.patients import PatientFilter, list_parquet_files, list_patient_ids
from wardwatch.ingestion.row_cache import open_row_cache
from wardwatch.readers import InputFile, tables
from wardwatch.sources.contract import load_source_plugin
from wardwatch.storage.home import Home

STAYS = "stay_id,patient_id,admitted_at,discharged_at\n"
VALUES = "stay_id,taken_at,variable,value\n"


def create_home(directory, kind="ehr", **settings):
    (directory / "raw").mkdir(exist_ok=True)
    config = {"sources": {"feed": {"kind": kind, "path": "raw", **settings}}}
    (directory / "wardwatch.toml").write_text(tomli_w.dumps(config))
    return Home(directory)


def land_patients(home, name, patient_ids=None):
    (directory := home.path / name).mkdir()
    with open_row_cache(home, home.config.sources["feed"]) as cache:
        cache.land_patients(directory, patient_ids)
    return directory


def read_sorted(file):
    frame = pd.read_parquet(file).drop(columns="input_index", errors="ignore").astype(str)
    return frame.sort_values(list(frame), ignore_index=True)


def land_all_files(home, name):
    (directory := home.path / name).mkdir()
    source = home.config.sources["feed"]
    land_files(source.kind, source.settings, directory)
    return directory


def assert_same_patient_rows(actual_directory, expected_directory, patient_id):
    for file in list_parquet_files(expected_directory):
        frames = []
        for directory in (actual_directory, expected_directory):
            copy = directory.with_suffix(".parquet")
            PatientFilter.from_directory(directory, [patient_id]).copy_rows(directory / file.name, copy)
            frames.append(read_sorted(copy))
        if {"patient_id", "stay_id"} & set(frames[1]) or file.stem == "conventions":
            pd.testing.assert_frame_equal(*frames, obj=file.name)


@pytest.fixture
def opened_files(monkeypatch):
    names, open_file = [], InputFile.open
    monkeypatch.setattr(InputFile, "open", lambda file: names.append(file.name) or open_file(file))
    return names


@pytest.fixture
def scanned_files(monkeypatch):
    names, scan_file = [], tables._scan_file
    monkeypatch.setattr(
        tables, "_scan_file", lambda file, *rest: names.append(file.name) or scan_file(file, *rest)
    )
    return names


@pytest.fixture
def small_home(tmp_path):
    home = create_home(tmp_path)
    stay_rows = "stay-kept,patient-kept,2024-01-01,\nstay-gone,patient-gone,2024-01-01,\n"
    (tmp_path / "raw/stays.csv").write_text(STAYS + stay_rows)
    rows = "stay-kept,2024-01-01 01:00,heart_rate,70\nstay-gone,2024-01-01 01:00,heart_rate,171\n"
    (tmp_path / "raw/measurements_1.csv").write_text(VALUES + rows)
    return home


@pytest.mark.parametrize(
    "kind", [kind for kind in SOURCE_SAMPLES if load_source_plugin(kind).traits.has_time_series]
)
def test_a_patient_lands_from_the_cache_as_from_the_files(kind, tmp_path, scanned_files, opened_files):
    home = create_home(tmp_path, kind)
    SOURCE_SAMPLES[kind](tmp_path / "raw")
    expected = land_all_files(home, "expected")
    patient_id = min(list_patient_ids(expected))

    land_patients(home, "all")
    scanned_files.clear()
    opened_files.clear()
    actual = land_patients(home, "one", [patient_id])

    assert list_patient_ids(actual) == {patient_id}
    assert_same_patient_rows(actual, expected, patient_id)
    assert set(scanned_files) <= {"care_site.csv"}
    # The first bytes of these tell their dialect.
    assert [
        name for name in opened_files if not name.startswith(("care_site", "concept", "NOTEEVENTS"))
    ] == []


def test_a_compressed_tar_is_read_once_and_its_listing_omits_withdrawn_patients(tmp_path, monkeypatch):
    (tmp_path / "withdrawn.csv").write_text("patient_id\np000002\n")
    home = create_home(tmp_path, "physionet2019", withdrawn="withdrawn.csv")
    SOURCE_SAMPLES["physionet2019"](tmp_path / "stays")
    assert list((tmp_path / "stays").rglob("p000002.psv"))
    shutil.make_archive(tmp_path / "raw/delivery", "gztar", tmp_path / "stays")
    expected = land_all_files(home, "expected")
    land_patients(home, "first")

    monkeypatch.delattr(tarfile, "TarFile")
    assert_same_patient_rows(land_patients(home, "second", ["p000001"]), expected, "p000001")
    assert b"p000002" not in next(tmp_path.glob("cache/rows/feed/*")).read_bytes()


def test_a_file_that_arrives_during_a_landing_is_read_by_the_next(small_home):
    (directory := small_home.path / "first").mkdir()
    with open_row_cache(small_home, small_home.config.sources["feed"]) as cache:
        late_row = "stay-kept,2024-01-01 02:00,heart_rate,75\n"
        (small_home.path / "raw/measurements_2.csv").write_text(VALUES + late_row)
        assert cache.land_patients(directory, None)["measurements"] == 2

        (small_home.path / "raw/measurements_1.csv").write_text(VALUES + late_row)
        with pytest.raises(InputError, match="changed while they were read"):
            cache.land_patients(directory, None)


def test_only_new_and_changed_files_are_read_and_removed_ones_leave_the_cache(small_home, scanned_files):
    raw = small_home.path / "raw"
    land_patients(small_home, "first")
    scanned_files.clear()
    (raw / "measurements_2.csv").write_text(VALUES + "stay-kept,2024-01-01 01:00,heart_rate,75\n")

    second = pd.read_parquet(land_patients(small_home, "second", ["patient-kept"]) / "measurements.parquet")
    assert set(scanned_files) == {"measurements_2.csv"}
    assert second["value"].tolist() == ["75"]

    (raw / "measurements_2.csv").write_text(VALUES + "stay-kept,2024-01-01 01:00,heart_rate,76\n")
    (raw / "measurements_1.csv").unlink()
    third = pd.read_parquet(land_patients(small_home, "third") / "measurements.parquet")
    assert third["value"].tolist() == ["76"]
    with open_row_cache(small_home, small_home.config.sources["feed"]) as cache:
        assert cache.database.execute("select count(*) from entries").fetchone() == (2,)


def test_a_withdrawn_patient_leaves_the_cache_and_stays_out(small_home):
    land_patients(small_home, "first")
    (small_home.path / "withdrawn.csv").write_text("patient_id\npatient-gone\n")
    home = create_home(small_home.path, withdrawn="withdrawn.csv")
    land_patients(home, "second")
    (home.path / "raw/measurements_2.csv").write_text(VALUES + "stay-gone,2024-01-01 02:00,heart_rate,172\n")
    values = pd.read_parquet(land_patients(home, "third") / "measurements.parquet")["value"]

    assert values.tolist() == ["70"]
    [file] = (home.path / "cache/rows/feed").iterdir()
    assert b"stay-kept" in file.read_bytes()
    assert b"-gone" not in file.read_bytes()
    assert file.stat().st_mode & 0o077 == 0


def test_an_invalid_file_is_refused_every_time(small_home):
    (small_home.path / "raw/measurements_2.csv").write_text(VALUES + "stay-kept,never,heart_rate,75\n")
    for name in ("first", "second"):
        with pytest.raises(InputError, match=r"measurements_2\.csv, row 2"):
            land_patients(small_home, name)
