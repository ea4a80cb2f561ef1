"""Every study keeps its declared schemas, splits by patient, and scores from a stored model causally."""

import shutil
from dataclasses import replace
from functools import cache

import pandas as pd
import pytest

from tests.conformance.samples import FOLD_READERS
from wardwatch.core import plugins
from wardwatch.core.errors import WardwatchError
from wardwatch.ingestion.patients import list_patient_ids
from wardwatch.monitoring.backtest import sample_patients, score_landed_patients
from wardwatch.registry.model_export import export_model
from wardwatch.registry.model_import import import_model
from wardwatch.registry.patient_data import contains_patient_data
from wardwatch.storage.home import Home
from wardwatch.storage.models import get_promoted_model
from wardwatch.studies.contract import compute_scores, load_study_plugin
from wardwatch.studies.schemas import validate_table
from wardwatch.transform.compiled_queries import open_landed_query_runner

STUDIES = plugins.list_plugins(plugins.STUDIES)
PATIENT_COUNT = 20
# When a staged row becomes known: the first of these columns that has a value.
TIME_COLUMNS = ("available_at", "taken_at", "started_at", "recorded_at", "ended_at")
every_study = pytest.mark.parametrize("study", STUDIES)


@pytest.fixture(scope="module")
def score_sample(demo, tmp_path_factory):
    """Returns the scores of some of a demo's patients, and a copy of their landed tables."""

    @cache
    def score_patients(study, patient_count=PATIENT_COUNT):
        home = Home(demo(study))
        configured_study, model = home.config.get_study(study), get_promoted_model(home, study)
        landing = home.warehouse.get_current(configured_study.source.landing_key)
        patient_ids = sample_patients(list_patient_ids(landing.directory))[:patient_count]
        with score_landed_patients(home, configured_study, model, landing, patient_ids) as (scores, tables):
            return scores, shutil.copytree(
                tables.landing_directory, tmp_path_factory.mktemp(study) / "landed"
            )

    return score_patients


def open_tables(home, study, landing_directory):
    source = home.config.get_study(study).source
    return open_landed_query_runner(get_promoted_model(home, study), source, landing_directory)


def sort_scores(scores):
    return scores.sort_values(list(scores.filter(["id", "hours"])), ignore_index=True)


def delete_later_rows(tables, cutoff_hours):
    """Delete each staged event that became known more than `cutoff_hours` after its stay's admission."""
    keys = {key.partition("/staged_")[2]: key for key in tables.queries if "/staged_" in key}
    stays = tables.build_table(keys.pop("stays"))
    for table in map(tables.build_table, keys.values()):
        columns = tables.database.sql(f"from {table}").columns
        if times := [f"event.{name}" for name in TIME_COLUMNS if name in columns]:
            tables.database.execute(
                f"delete from {table} as event using {stays} as stay where event.stay_id = stay.stay_id "
                f"and coalesce({', '.join(times)}) > stay.admitted_at + to_hours({cutoff_hours})"
            )


@every_study
def test_scores_and_out_of_fold_rows_match_the_declared_schemas(demo, score_sample, study):
    plugin, (scores, _) = load_study_plugin(study), score_sample(study)
    warehouse = Home(demo(study)).warehouse
    versions = warehouse.read_snapshot(key for key in warehouse.read_catalog() if key.startswith(f"{study}/"))
    files = [file for version in versions.values() for file in version.directory.glob("out_of_fold.parquet")]

    assert files
    assert scores["risk"].notna().any()
    validate_table(scores, plugin.score_schema, "scores")
    for file in files:
        validate_table(pd.read_parquet(file), plugin.out_of_fold_schema, "out_of_fold")


@every_study
def test_no_patient_is_in_two_folds(demo, study):
    rows = FOLD_READERS[study](Home(demo(study)))
    assert rows["fold"].nunique() > 1
    assert rows.groupby("patient_id")["fold"].nunique().max() == 1


@every_study
def test_a_model_scores_the_same_from_its_own_files_alone(demo, score_sample, study, tmp_path):
    home, (expected, landing_directory) = Home(demo(study)), score_sample(study)
    model = get_promoted_model(home, study)
    moved_model = replace(model, directory=shutil.copytree(model.directory, tmp_path / "model"))

    with open_landed_query_runner(
        moved_model, home.config.get_study(study).source, landing_directory
    ) as tables:
        scores = compute_scores(study, moved_model, tables)

    pd.testing.assert_frame_equal(sort_scores(scores), sort_scores(expected))


@every_study
def test_an_imported_model_scores_the_same_unless_it_cannot_be_exported(demo, score_sample, study, home):
    trained_home, (expected, landing_directory) = Home(demo(study)), score_sample(study)
    # An export is audited, so it needs a home that it may change.
    shutil.copytree(trained_home.models.root, home.models.root)
    if contains_patient_data(get_promoted_model(home, study)):
        with pytest.raises(WardwatchError, match="contains patient data"):
            export_model(home, study, home.path / "model.zip")
        return
    export_model(home, study, home.path / "model.zip")
    model = import_model(home, home.path / "model.zip")

    source = trained_home.config.get_study(study).source
    with open_landed_query_runner(model, source, landing_directory, trained_home.config) as tables:
        scores = compute_scores(study, model, tables)

    assert not tables.is_training_source
    pd.testing.assert_frame_equal(sort_scores(scores), sort_scores(expected))


@every_study
def test_other_patients_change_no_risk(score_sample, study):
    scores, subset_scores = score_sample(study)[0], score_sample(study, PATIENT_COUNT // 2)[0]
    expected = sort_scores(scores[scores["id"].isin(subset_scores["id"])])["risk"]
    assert 0 < len(expected) < len(scores)
    pd.testing.assert_series_equal(sort_scores(subset_scores)["risk"], expected, check_dtype=False, atol=1e-6)


@every_study
def test_later_events_change_no_earlier_risk(demo, score_sample, study):
    home, (expected, landing_directory) = Home(demo(study)), score_sample(study)
    if "hours" not in expected:
        pytest.skip("classifies whole stays in retrospect")
    cutoff_hours = int(expected["hours"].median())

    with open_tables(home, study, landing_directory) as tables:
        delete_later_rows(tables, cutoff_hours)
        scores = compute_scores(study, get_promoted_model(home, study), tables)

    rows = expected.dropna(subset="risk").merge(
        scores, "left", on=["id", "hours"], suffixes=("", "_truncated")
    )
    is_equal = (rows["risk"] - rows["risk_truncated"]).astype(float).abs() < 1e-6
    is_earlier = rows["hours"] <= cutoff_hours
    assert is_earlier.any()
    assert is_equal[is_earlier].all()
    assert not is_equal[~is_earlier].all()
