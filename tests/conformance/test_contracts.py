"""Every plugin loads without heavy imports and has functions of the declared signatures."""

import inspect
import pkgutil
import subprocess
import sys
from dataclasses import fields

import pandas as pd
import pytest

from wardwatch.core import plugins
from wardwatch.core.errors import WardwatchError
from wardwatch.sources.contract import load_source_plugin
from wardwatch.studies.contract import load_study_plugin
from wardwatch.studies.schemas import OUT_OF_FOLD_SCHEMA, validate_table

PARAMETER_COUNTS = {
    "land_tables": 2,
    "extend_tables": 3,
    "recount_terms": 1,
    "write_templates": 1,
    "score_inputs": 2,
    "write_demo_data": 2,
    "explain_rows": 3,
    "adapt_model": 1,
    "evaluate_model": 4,
    "read_scores": 2,
    "evaluate_scores": 5,
    "contains_patient_data": 1,
}
STUDIES = plugins.list_plugins(plugins.STUDIES)


def test_every_lazy_function_exists_and_takes_its_arguments():
    studies = list(map(load_study_plugin, STUDIES))
    vendor_evaluations = [study.vendor_evaluation for study in studies if study.vendor_evaluation]
    sources = map(load_source_plugin, plugins.list_plugins(plugins.SOURCES))
    for plugin in [*sources, *studies, *vendor_evaluations]:
        for field in fields(plugin):
            if isinstance(function := getattr(plugin, field.name), plugins.LazyFunction):
                inspect.signature(pkgutil.resolve_name(function.target)).bind(
                    *range(PARAMETER_COUNTS[field.name])
                )


def test_every_study_has_assets_and_a_source():
    assert plugins.list_plugins(plugins.STUDY_ASSETS) == STUDIES
    assert all(load_study_plugin(study).list_source_kinds() for study in STUDIES)


def test_loading_every_plugin_imports_no_heavy_library():
    code = (
        "import sys; from wardwatch.config.template import render_config_template; "
        "render_config_template(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "wardwatch.studies.ward.plugin" in modules
    assert not {"dagster", "dbt", "pandas", "sklearn", "tensorflow", "torch", "xgboost"} & set(modules)


@pytest.mark.parametrize(
    ("study", "kind", "is_accepted"),
    [
        *(("ward", kind, True) for kind in ("ehr", "mimic3", "physionet2019")),
        *(("wearable", kind, True) for kind in ("ehr", "hirid", "physionet2019")),
        *(("nicu", kind, True) for kind in ("ehr", "nicu_registry")),
        *(("ards", kind, True) for kind in ("ehr", "mimic3", "openi")),
        *((study, "hirid", False) for study in ("ards", "case_costs", "nicu", "ward")),
        *((study, "case_costs", study == "case_costs") for study in STUDIES),
        *((study, "mimic3", False) for study in ("nicu", "wearable")),
    ],
)
def test_a_study_accepts_a_source_by_its_traits(study, kind, is_accepted):
    assert load_study_plugin(study).accepts_source(load_source_plugin(kind).traits) == is_accepted


def test_a_schema_violation_names_each_column_and_no_value():
    rows = pd.DataFrame({"patient_id": ["SECRET", None], "label": [0, 2], "risk": [0.5, 1.5]})
    with pytest.raises(WardwatchError) as error:
        validate_table(rows, OUT_OF_FOLD_SCHEMA, "The table")
    assert str(error.value) == (
        "The table does not match its declared schema: patient_id has nulls; id is missing; "
        "label is not of type binary; risk is not of type probability."
    )
