"""What a delivery reads and stores, on a small hospital."""

import subprocess

import pandas as pd
import pytest

from tests.services.home_search import find_marker
from tests.transform.deliveries.homes import (
    assert_equals_fresh_build,
    build_tables,
    create_home,
    list_patched_keys,
    plan_models,
    read_versions,
    write_delivery,
)
from wardwatch.core.errors import DamagedFileError, InputError
from wardwatch.lineage.patient_search import find_patient_data
from wardwatch.published import published_tables
from wardwatch.readers.files import InputFile
from wardwatch.registry.pruning import prune_tables
from wardwatch.services import purge
from wardwatch.sources.physionet2019.synthetic import write_synthetic_stays
from wardwatch.storage.home import Home

STAY_COUNT = 60
SETTINGS = 'withdrawn = "withdrawn.csv"\n[operations]\nkeep_days = 0'
MEASUREMENTS = "feed/measurements"


def build_stay(stay, patient, day=1):
    times = {"admitted_at": f"2024-01-{day:02} 08:00", "discharged_at": f"2024-01-{day:02} 20:00"}
    return {"stay_id": f"stay{stay}x", "patient_id": f"patient{patient}x", **times}


def build_result(stay, value, hour=9, day=1):
    result = {"variable": "creatinine", "value": value, "unit": "mg/dL"}
    return {"stay_id": f"stay{stay}x", "taken_at": f"2024-01-{day:02} {hour:02}:00", **result}


def deliver(home, number, model="measurements", **tables):
    write_delivery(home.path.parent / "raw", number, **tables)
    build_tables(home, plan := plan_models(home, model))
    return plan


@pytest.fixture(scope="module")
def first_build(tmp_path_factory):
    home = create_home(tmp_path_factory.mktemp("first_build") / "home", settings=SETTINGS)
    (home.path / "withdrawn.csv").write_text("patient_id\nnobody\n")
    stays = [build_stay(index, index) for index in range(STAY_COUNT)]
    deliver(home, 1, stays=stays, measurements=[build_result(index, 1) for index in range(STAY_COUNT)])
    return home.path.parent


@pytest.fixture(scope="module")
def second_build(first_build, tmp_path_factory):
    """Stay 0 has a corrected value and a late one."""
    home = copy_home(first_build, tmp_path_factory.mktemp("second_build"))
    deliver(home, 2, measurements=[build_result(0, 2), build_result(0, 3, hour=10)])
    assert MEASUREMENTS in list_patched_keys(home)
    return home.path.parent


def copy_home(directory, destination):
    subprocess.run(["cp", "-a", f"{directory}/.", destination], check=True)  # It keeps hard links.
    return Home(destination / "home")


@pytest.fixture
def home(first_build, tmp_path):
    return copy_home(first_build, tmp_path)


@pytest.fixture
def patched_home(second_build, tmp_path):
    return copy_home(second_build, tmp_path)


@pytest.fixture
def opened_files(monkeypatch):
    """The names of the raw files that a reader has opened."""
    names, open_file = set(), InputFile.open
    monkeypatch.setattr(InputFile, "open", lambda file: names.add(file.name) or open_file(file))
    return names


def test_a_delivery_reads_only_its_files_and_shares_the_stored_rows(home, opened_files):
    first_file = home.warehouse.get_current(MEASUREMENTS).get_table_path()

    plan = deliver(home, 2, stays=[build_stay("new", 0, day=5)], measurements=[build_result("new", 2, day=5)])

    assert opened_files == {"stays_2.csv", "measurements_2.csv", "withdrawn.csv"}
    assert home.warehouse.get_current(MEASUREMENTS).get_parts().base.samefile(first_file)
    assert_equals_fresh_build(home, plan)


def test_a_late_result_reaches_the_patients_other_stay_until_that_is_moved(home):
    def read_earlier_values():
        return sorted(home.warehouse.get_current("feed/earlier_results").read_frame()["value"])

    deliver(home, 2, "earlier_results", stays=[build_stay("new", 0, day=5)])
    deliver(home, 3, "earlier_results", measurements=[build_result(0, 4, hour=10)])
    assert read_earlier_values() == [1, 4]

    deliver(home, 4, "earlier_results", stays=[build_stay(0, "other")])
    assert read_earlier_values() == []


def test_every_reader_returns_the_patched_rows_even_after_pruning(patched_home):
    assert prune_tables(patched_home) > 0
    version = patched_home.warehouse.get_current(MEASUREMENTS)

    expected = [1] * (STAY_COUNT - 1) + [2, 3]
    assert sorted(version.read_frame(columns=["value"])["value"]) == expected
    assert sorted(pd.read_parquet(version.get_table_path())["value"]) == expected
    assert sorted(published_tables(patched_home.path).sql("from feed.measurements").df()["value"]) == expected
    patients = find_patient_data(
        patched_home, patched_home.config.sources["feed"], {"patient0x", "patient1x"}
    )
    assert patients.count_rows(version) == 3


def test_pruning_removes_a_merged_copy_unless_a_step_is_running(patched_home):
    merged_file = patched_home.warehouse.get_current(MEASUREMENTS).get_table_path()

    with patched_home.warehouse.lock("step"):
        prune_tables(patched_home)
    assert merged_file.exists()
    prune_tables(patched_home)
    assert not merged_file.exists()


def test_a_large_patch_is_merged(patched_home):
    plan = deliver(patched_home, 3, measurements=[build_result(index, 5) for index in range(1, 10)])

    assert MEASUREMENTS not in list_patched_keys(patched_home)
    assert_equals_fresh_build(patched_home, plan)


@pytest.mark.parametrize("change", ["removed file", "setting", "damaged base", "damaged bytes"])
def test_other_changes_give_the_tables_of_a_fresh_build(patched_home, change):
    raw_directory = patched_home.path.parent / "raw"
    versions = read_versions(patched_home)
    match change:
        case "removed file":
            (raw_directory / "measurements_2.csv").unlink()
        case "setting":
            create_home(patched_home.path, settings=f'variables = {{creatinine = "bilirubin"}}\n{SETTINGS}')
        case "damaged base":
            versions[MEASUREMENTS].get_parts().base.write_bytes(b"")
            with pytest.raises(DamagedFileError, match=r"base\.parquet"):
                read_versions(patched_home)
        case "damaged bytes":
            file = versions["feed/landing"].get_table_path("measurements")
            file.write_bytes(b"PAR1".rjust(file.stat().st_size, b"\0"))
    home = Home(patched_home.path)

    assert_equals_fresh_build(home, deliver(home, 3, measurements=[build_result(2, 6)]))


def test_a_new_stay_takes_earlier_rows_that_name_only_its_patient(home):
    row = build_result(0, 7, day=9) | {"stay_id": None, "patient_id": "patient0x"}
    deliver(home, 2, measurements=[row])

    deliver(home, 3, stays=[build_stay("new", 0, day=9)])

    rows = home.warehouse.get_current(MEASUREMENTS).read_frame()
    assert list(rows.query("value == 7")["stay_id"]) == ["staynewx"]


def test_a_stay_is_validated_against_its_superseded_versions(home):
    deliver(home, 2, stays=[build_stay(0, "other")])

    with pytest.raises(InputError, match=r"stays_3\.csv, row 2.*clashes with stays_1\.csv"):
        deliver(home, 3, stays=[build_stay(0, "other", day=2)])


@pytest.mark.parametrize("is_removed_first", [False, True])
def test_a_purge_reaches_bases_patches_and_merged_copies(patched_home, monkeypatch, is_removed_first):
    """If the export drops a patient and pruning follows, no landing shows that they were there."""
    monkeypatch.setattr(purge, "write_results_index", lambda home: None)
    patched_home.warehouse.get_current(MEASUREMENTS).get_table_path()
    if is_removed_first:
        for file in (patched_home.path.parent / "raw").iterdir():
            rows = pd.read_csv(file)
            rows[rows["stay_id"] != "stay59x"].to_csv(file, index=False)
        deliver(patched_home, 3)
        prune_tables(patched_home)
    (patched_home.path / "withdrawn.csv").write_text("patient_id\npatient59x\n")

    purge.purge_withdrawn_patients(patched_home, "withdrawn consent")

    assert find_marker(patched_home.warehouse.root, "stay59x") == []
    assert find_marker(patched_home.warehouse.root, "stay58x")
    if not is_removed_first:
        assert_equals_fresh_build(patched_home, deliver(patched_home, 3, measurements=[build_result(1, 8)]))


def test_new_and_corrected_physionet_stays_are_the_only_ones_read(tmp_path, opened_files):
    write_synthetic_stays(tmp_path / "raw", 60)
    corrected, withdrawn, new = sorted((tmp_path / "raw").rglob("*.psv"))[:3]
    new_rows = pd.read_csv(new, sep="|")
    new.unlink()
    home = create_home(tmp_path / "home", "physionet2019", SETTINGS)
    (home.path / "withdrawn.csv").write_text(f"patient_id\n{withdrawn.stem}\n")
    build_tables(home, plan := plan_models(home, "measurements"))
    (delivery := tmp_path / "raw" / "delivery_2").mkdir()
    new_rows.to_csv(delivery / new.name, sep="|", index=False)
    pd.read_csv(corrected, sep="|")[:5].assign(HR=99).to_csv(delivery / corrected.name, sep="|", index=False)
    opened_files.clear()

    build_tables(home, plan)

    opened_stays = {name.rpartition("/")[2] for name in opened_files if name.endswith(".psv")}
    assert opened_stays == {corrected.name, withdrawn.name, new.name}
    assert "feed/staged_measurements" in list_patched_keys(home)
    assert_equals_fresh_build(home, plan)
