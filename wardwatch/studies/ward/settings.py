"""The settings of the ward study."""

import math
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from wardwatch.config.base import HomePath, Rows, SettingsGroup, StudyInputs, StudySettings
from wardwatch.config.labels import LabelSettings
from wardwatch.config.traits import SourceTraits

OperatingPoint = Literal["best_utility", "news2_5", "news2_7", "sensitivity_85"]

VITAL_SIGNS = ("heart_rate", "sbp", "respiratory_rate", "temperature", "spo2")
# As the dbt macro `list_hourly_concepts` lists them, and the components of the coma scale.
FEATURE_CONCEPTS = (
    *(*VITAL_SIGNS, "dbp", "map", "fio2", "oxygen_flow", "etco2", "alert"),
    *("gcs", "gcs_eye", "gcs_verbal", "gcs_motor"),
    *("ph", "paco2", "sao2", "base_excess", "bicarbonate", "lactate", "glucose"),
    *("creatinine", "urea_nitrogen", "bilirubin", "ast", "alkaline_phosphatase", "albumin", "crp"),
    *("calcium", "ionised_calcium", "chloride", "magnesium", "phosphate", "potassium", "troponin_i"),
    *("hematocrit", "hemoglobin", "wbc", "neutrophil_fraction", "platelets", "ptt", "fibrinogen"),
)
# Their classifiers store no training rows. TOML cannot pass an ensemble an SVM as its base estimator.
PARAMETRIC_MODULES = tuple(
    f"sklearn.{name}."
    for name in ("linear_model", "ensemble", "tree", "naive_bayes", "discriminant_analysis", "neural_network")
)


class DepartmentSettings(SettingsGroup):
    """Word prefixes per group. A department belongs to the first group that matches one of its words."""

    excluded: tuple[str, ...] = Field(
        ("obstetric", "maternity"), description="Admissions to these departments are left out."
    )
    immunocompromised: tuple[str, ...] = Field(
        ("oncolog", "haematolog", "hematolog", "transplant"), description="Words that name this group."
    )
    surgery: tuple[str, ...] = Field(
        ("surg", "neurosurg", "orthop", "sicu", "tsicu", "csru"), description="Words that name this group."
    )
    internal: tuple[str, ...] = Field(
        ("internal", "medicine", "geriatric", "urolog", "micu"), description="Words that name this group."
    )


class TreeSettings(SettingsGroup):
    rounds: int = Field(200, gt=0, description="Trees in each member of the committee.")
    depth: int | None = Field(
        None, gt=0, le=16, description="The greatest depth of a tree. Unset: 4; 5 for multisite trees."
    )
    learning_rate: float | None = Field(
        None,
        gt=0,
        le=1,
        description="How far each tree moves the score. Unset: 0.14; 0.2 for multisite trees.",
    )
    robust: bool = Field(
        True,
        description="Use an additive clock, monotone constraints and thinned training rows. "
        "They gain accuracy at other hospitals. With several training sites, they are relaxed.",
    )

    def get_depth(self, *, is_multisite: bool = False) -> int:
        return self.depth or (5 if is_multisite else 4)

    def get_learning_rate(self, *, is_multisite: bool = False) -> float:
        return self.learning_rate or (0.2 if is_multisite else 0.14)

    def reduce_rounds(self, divisor: int) -> TreeSettings:
        """Return cheaper settings with about the same total learning rate."""
        changes = {
            "rounds": math.ceil(self.rounds / divisor),
            "learning_rate": min(divisor * self.get_learning_rate(), 1),
        }
        return self.model_copy(update=changes)


class AdaptationSettings(SettingsGroup):
    """The settings of `wardwatch models adapt`."""

    minimum_cases: int = Field(
        30, ge=20, description="Adaptation needs this many patients with sepsis, and as many without."
    )
    rounds: int = Field(40, gt=0, description="Trees that are added to the frozen model.")
    depth: int = Field(4, gt=0, le=16, description="The greatest depth of an added tree.")
    learning_rate: float = Field(0.15, gt=0, le=1, description="How far each added tree moves the score.")

    @property
    def trees(self) -> TreeSettings:
        return TreeSettings(**self.model_dump(exclude={"minimum_cases"}))


class NetworkSettings(SettingsGroup):
    vital_half_life_hours: int = Field(
        12, gt=0, le=168, description="A vital sign's weight halves in this time."
    )
    test_half_life_hours: int = Field(48, gt=0, le=168, description="A test's weight halves in this time.")


class EstimatorSettings(SettingsGroup):
    class_path: str = Field(
        pattern=r"^(\w+\.)+\w+$", description="A classifier, such as sklearn.linear_model.LogisticRegression."
    )
    parameters: dict[str, Any] = Field({}, description="The keyword arguments of its constructor.")

    @property
    def may_keep_rows(self) -> bool:
        """Whether a fitted one may contain training rows, as an SVM does."""
        return not self.class_path.startswith(PARAMETRIC_MODULES)


FamilySettings = TreeSettings | NetworkSettings | None


class EvaluationSettings(SettingsGroup):
    """How scores are evaluated. Stored with each model as protocol.json."""

    horizon_hours: int = Field(48, gt=0, description="An alarm is true this long before onset.")
    silence_hours: int = Field(48, gt=0, description="How long an alarm silences the next.")
    operating_point: OperatingPoint | None = Field(
        None,
        description="The threshold that `score` uses. Unset, it is best_utility under the Challenge's "
        "labels, and otherwise news2_5, which is as sensitive as a NEWS2 of 5.",
    )
    published: bool = Field(
        False,
        description="Evaluate as the paper did: count the screen that closes the hour of onset, "
        "and match thresholds on the evaluated episodes.",
    )
    folds: int = Field(5, ge=3, le=10, description="Cross-validation folds of patients.")
    resamples: int = Field(1000, ge=20, le=10_000, description="Resamples of patients behind each interval.")
    seed: int = Field(0, ge=0, description="Seeds the folds, the models and the resamples.")


class Settings(StudySettings):
    can_pool_sources = True
    source_sql_settings = ("ward_cohort", "ward_department_words")

    source: str | tuple[str, ...] = Field(description="The name of a configured source, or a list of them.")
    minimum_age_years: float | None = Field(
        None, ge=0, description="Younger patients are left out. Unset: 18; 0 for a preselected cohort."
    )
    minimum_stay_hours: int = Field(
        0, ge=0, description="Shorter stays are left out, though a stay's length is unknown while screening."
    )
    minimum_cases: int = Field(
        100, ge=20, description="Training needs this many patients with sepsis, and as many without."
    )
    label: LabelSettings = LabelSettings()
    departments: DepartmentSettings = DepartmentSettings()
    protocol: EvaluationSettings = EvaluationSettings()
    trees: TreeSettings = TreeSettings()
    network: NetworkSettings = NetworkSettings()
    estimator: EstimatorSettings | None = Field(
        None, description="A scikit-learn classifier of your own, as class_path and parameters."
    )
    dbt_directory: HomePath | None = Field(
        None, description="Your own dbt files; see docs/guides/extending.md."
    )
    feature_models: tuple[str, ...] = Field((), description="dbt models whose columns join the features.")
    adaptation: AdaptationSettings = AdaptationSettings()

    def get_family_settings(self, family: str) -> FamilySettings:
        """Return the hyperparameters of `family`, or None if it is not trained."""
        settings_by_family: dict[str, FamilySettings] = {
            "trees": self.trees,
            "trees_without_clock": self.trees.reduce_rounds(3),
            "network": self.network,
            "clock": TreeSettings(rounds=20, depth=4, learning_rate=0.5, robust=False),
        }
        return settings_by_family.get(family)

    def has_challenge_labels(self, traits: SourceTraits) -> bool:
        return traits.has_challenge_labels and self.label.get_definition(traits) == "supplied"

    def get_inputs(self, traits: SourceTraits) -> StudyInputs:
        inputs = StudyInputs(
            concepts=FEATURE_CONCEPTS, required=VITAL_SIGNS, derived=("map", "gcs"), terms=("department",)
        )
        return self.label.add_inputs(inputs, traits)

    def list_dbt_models(self, traits: SourceTraits) -> list[str]:
        tables = ["ward_features", "ward_episodes", "ward_measurement_counts", "rejected_measurements"]
        return tables if self.has_challenge_labels(traits) else [*tables, "label_agreement", "unused_entries"]

    def get_model_substitutions(self, traits: SourceTraits) -> dict[str, str]:
        return self.label.get_model_substitutions(traits)

    def get_dbt_directory(self) -> Path | None:
        return self.dbt_directory

    def get_model_extensions(self) -> dict[str, tuple[str, ...]]:
        return {"ward_features": self.feature_models}

    def get_sql_settings(self, traits: SourceTraits) -> dict[str, Rows]:
        age = self.minimum_age_years
        if age is None:
            age = 0 if traits.is_preselected else 18
        return {
            **self.label.get_sql_settings(traits),
            "ward_cohort": [{"minimum_age_years": age, "minimum_stay_hours": self.minimum_stay_hours}],
            "ward_department_words": [
                {"department_group": group, "priority": priority, "word": word}
                for priority, (group, words) in enumerate(self.departments)
                for word in words
            ],
        }
