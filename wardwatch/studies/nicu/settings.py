"""The settings of the nicu study."""

from collections.abc import Mapping
from typing import get_args

from pydantic import Field, PositiveInt, field_validator

from wardwatch.config.base import Rows, SettingsGroup, StudyInputs, StudySettings
from wardwatch.config.traits import SourceTraits
from wardwatch.core.errors import WardwatchError
from wardwatch.studies.nicu.constants import SEED, Comparison, DataSetName, FamilyName

REGISTRY_TABLES = ["staged_evaluations", "staged_window_values"]
RECORD_TABLES = ["nicu_windows", "nicu_evaluations"]
STAY_TABLES = ["nicu_monitoring_windows", "nicu_monitoring_outcomes"]
EXCLUDED_ROW_TABLES = ["rejected_measurements", "unused_entries"]
VITAL_SIGNS = ("heart_rate", "temperature", "respiratory_rate", "sbp", "dbp")
INPUTS = StudyInputs(
    concepts=(
        *(*VITAL_SIGNS, "map", "fio2", "weight", "wbc", "hemoglobin", "platelets", "it_ratio"),
        *("capillary_ph", "bicarbonate", "glucose", "creatinine"),
        *("apnea_event", "lethargy", "poor_perfusion", "ventilated"),
    ),
    required=VITAL_SIGNS,
    required_for_labels=("drugs", "cultures"),
    profile_columns={"map": "mean_pressure", "weight": "weight_kg"},
)
DEFAULT_FEATURE_REMOVAL = {
    "age": ["age_days", "gestational_age_weeks"],
    "blood count": ["hemoglobin", "it_ratio", "platelets", "wbc"],
    "conditions": [
        *("has_heart_disease", "has_lung_disease", "has_enterocolitis"),
        *("has_ivh_or_shunt", "has_surgical_condition"),
    ],
    "assessments, lines and support": [
        *("has_apnea_event", "has_lethargy", "has_poor_perfusion", "has_central_line"),
        *("has_umbilical_catheter", "has_ecmo", "has_ventilation", "has_inotrope"),
    ],
}


class AdaptationSettings(SettingsGroup):
    """The settings of `wardwatch models adapt`."""

    minimum_cases: int = Field(
        30, ge=11, description="Recalibration needs this many infants with sepsis, and as many without."
    )


class Settings(StudySettings):
    can_pool_sources = True

    data_sets: tuple[DataSetName, ...] = Field(
        get_args(DataSetName), description="The first gives the headline figures and the promoted model."
    )
    models: tuple[FamilyName, ...] = Field(get_args(FamilyName), description="The families to compare.")
    folds: int = Field(10, ge=3, le=20, description="Outer folds. Each inner search uses all the others.")
    feature_count: PositiveInt | None = Field(
        None, description="Features to keep. By default one for every ten training cases."
    )
    adaboost_svm_base: bool = Field(False, description="Also boost SVMs, as the paper does. It is slow.")
    published_protocol: bool = Field(
        False, description="Also run the paper's protocol, leaks included, and report it beside ours."
    )
    sensitivity: float = Field(0.8, gt=0, le=1, description="What the promoted model's threshold aims for.")
    max_alarms_per_infant_day: float = Field(
        0.1, gt=0, description="For raw records, the threshold is raised until alarms are this rare."
    )
    prevalence: float = Field(0.01, gt=0, lt=1, description="The fraction of cases at which PPV is restated.")
    feature_removal: dict[str, list[str]] = Field(
        DEFAULT_FEATURE_REMOVAL,
        description="Groups of features that are taken from the SVM, one after another.",
    )
    controls: int = Field(1100, ge=1, le=5000, description="Control windows to draw from raw records.")
    seed: int = Field(SEED, ge=0, lt=2**32, description="For the controls and the folds.")
    score_every_hours: int = Field(4, ge=1, le=24, description="Hours between the scores of a stay.")
    silence_hours: int = Field(24, ge=0, description="Hours after an alarm in which a stay raises no other.")
    adaptation: AdaptationSettings = AdaptationSettings()

    @field_validator("data_sets", "models")
    @classmethod
    def _validate_unique_names[Name](cls, names: tuple[Name, ...]) -> tuple[Name, ...]:
        if not names or len(set(names)) < len(names):
            raise ValueError("name at least one, and none twice")
        return names

    @property
    def comparisons(self) -> list[Comparison]:
        protocols = (False, True) if self.published_protocol else (False,)
        return [Comparison(name, is_published) for is_published in protocols for name in self.data_sets]

    @property
    def has_kernel_model(self) -> bool:
        return self.adaboost_svm_base or not {"svm", "gaussian_process"}.isdisjoint(self.models)

    def get_inputs(self, traits: SourceTraits) -> StudyInputs:
        return INPUTS

    def list_dbt_models(self, traits: SourceTraits) -> list[str]:
        is_pooled = len(self.get_source_names()) > 1
        if traits.has_time_series:
            return [*RECORD_TABLES, *STAY_TABLES, *EXCLUDED_ROW_TABLES, *(["stays"] if is_pooled else [])]
        if is_pooled:
            raise WardwatchError(
                "studies.nicu.source: a list may name only sources of raw records. "
                "A registry has other features and other controls, so it must be the only source."
            )
        return REGISTRY_TABLES

    def get_sql_settings(self, traits: SourceTraits) -> Mapping[str, Rows]:
        control_sets = sorted({comparison.control_set for comparison in self.comparisons})
        return {
            "nicu_sampling": [
                {"control_set": name, "controls": self.controls, "seed": self.seed} for name in control_sets
            ],
            "nicu_monitoring": [{"every_hours": self.score_every_hours}],
        }
