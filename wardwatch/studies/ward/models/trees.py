"""An ensemble of boosted trees whose members each hold out some folds."""

import json
import re
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy.special import expit

from wardwatch.studies.ward.models.network import encode_departments
from wardwatch.studies.ward.models.noise import add_noise
from wardwatch.studies.ward.models.offsets import BASE_COLUMN, HOUR_COLUMN, Offset, add_base_column
from wardwatch.studies.ward.settings import TreeSettings
from wardwatch.studies.ward.variables import is_time_feature

EXCLUDED_COLUMNS = ("source", "stay_id", "site", "is_screen", "is_in_intensive_care")
# Of the time features, trees with an additive clock read only these. The second is constant in a stay.
CLOCK_COLUMNS = (HOUR_COLUMN, "hours_in_hospital_before")
# Column subsampling would often omit these features, which interact with all the others.
UPWEIGHTED_FEATURES = (*CLOCK_COLUMNS, "hours_recorded", "fio2_age_hours", "department_group")
# These are measured with another variable whose age is an input, or in nearly every hour.
REDUNDANT_AGES = (
    *("sbp", "map", "spo2", "base_excess", "creatinine", "urea_nitrogen", "alkaline_phosphatase", "chloride"),
    *("magnesium", "bicarbonate", "troponin_i", "hematocrit", "hemoglobin", "platelets", "fibrinogen"),
)
# The risk cannot fall as one of these rises, nor as its mean or extremes do.
INCREASING_FEATURES = (
    *("heart_rate", "respiratory_rate", "temperature_max_6h", "temperature_max_24h", "fio2", "lactate"),
    *("creatinine", "urea_nitrogen", "bilirubin", "news2", "shock_index", "sirs_criteria"),
)
DECREASING_FEATURES = ("sbp", "dbp", "map", "spo2_fio2_ratio", "fio2_age_hours", "lactate_age_hours")
# The regularization was tuned at this total sample weight, and scales with its square root.
REFERENCE_WEIGHT = 42_000
CHUNK_ROWS = 50_000
BASE_DIRECTORY = "base"


def select_input_columns(
    table_columns: list[str], *, with_clock: bool, is_clock_additive: bool = True
) -> list[str]:
    unused = {*EXCLUDED_COLUMNS, *(f"{name}_age_hours" for name in REDUNDANT_AGES)}
    if is_clock_additive or not with_clock:
        unused |= set(filter(is_time_feature, table_columns)).difference(CLOCK_COLUMNS if with_clock else ())
    return [name for name in table_columns if name not in unused]


def get_monotone_direction(column: str) -> int:
    names = {column, re.sub(r"_(mean|min|max)_\d+h$", "", column)}
    return bool(names.intersection(INCREASING_FEATURES)) - bool(names.intersection(DECREASING_FEATURES))


def build_feature_matrix(features: pd.DataFrame, columns: list[str], rows: np.ndarray) -> np.ndarray:
    """Return shape (row_count, column_count) in column-major order, which XGBoost reads without a copy."""
    values = np.empty((len(columns), len(rows)), np.float32)
    for index, name in enumerate(columns):
        if name == "department_group":
            values[index] = encode_departments(features[name].iloc[rows])
        else:
            values[index] = features[name].to_numpy()[rows]
    return values.T


def fit_member(
    features: pd.DataFrame,
    gains: np.ndarray,
    settings: TreeSettings,
    seed: int,
    *,
    is_multisite: bool = False,
) -> xgb.Booster:
    """Fit a classifier of `gains > 0`, with `abs(gains)` as the sample weights.

    The trees correct the recalibrated BASE_COLUMN if there is one. Otherwise robust trees correct the
    log-odds of the hour. Its interactions with measurements differ between hospitals, so they are learned
    only if `is_multisite`.
    """
    is_clock_additive = settings.robust and not is_multisite
    features = features[
        select_input_columns(list(features), with_clock=True, is_clock_additive=is_clock_additive)
    ]
    columns, rows = [name for name in features if features[name].notna().any()], np.arange(len(features))
    offset = Offset(intercept=np.log(gains.clip(0).sum() / (-gains).clip(0).sum()))
    if BASE_COLUMN in columns:
        columns.remove(BASE_COLUMN)
        offset = Offset.fit_base(features[BASE_COLUMN].to_numpy(), gains)
    elif settings.robust and HOUR_COLUMN in columns:
        if is_clock_additive:
            columns.remove(HOUR_COLUMN)
        offset = Offset.fit_clock(features[HOUR_COLUMN].to_numpy(), gains)
    regularization_scale = np.sqrt(np.abs(gains).sum() / REFERENCE_WEIGHT)
    bin_count = 32 if len(columns) > 1 else 256
    matrix = build_feature_matrix(features, columns, rows)
    if is_multisite:
        add_noise(matrix, columns, seed)
    data = xgb.QuantileDMatrix(
        matrix,
        gains > 0,
        weight=np.abs(gains),
        base_margin=offset(features, rows),
        feature_names=columns,
        feature_weights=[
            (8 if is_multisite else 5) if name in UPWEIGHTED_FEATURES else 1 for name in columns
        ],
        max_bin=bin_count,
    )
    parameters = {
        "objective": "binary:logistic",
        "base_score": 0.5,  # A log-odds of 0, since the offset has the intercept.
        "max_depth": settings.get_depth(is_multisite=is_multisite),
        "eta": settings.get_learning_rate(is_multisite=is_multisite),
        "max_bin": bin_count,
        "monotone_constraints": tuple(settings.robust * get_monotone_direction(name) for name in columns),
        # A stay's hours are near duplicates, so trees that use every column overfit to individual stays.
        "colsample_bytree": 0.1,
        "reg_lambda": 600 * regularization_scale,
        "min_child_weight": 4 * regularization_scale,
        "seed": seed,
    }
    booster = xgb.train(parameters, data, settings.rounds)
    offset.attach_to(booster)
    return booster


def predict_margins(members: list[xgb.Booster], features: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
    """Return log-odds of shape (member_count, row_count)."""
    result = np.empty((len(members), len(rows)), np.float32)
    for start in range(0, len(rows), CHUNK_ROWS):
        chunk, inputs = slice(start, start + CHUNK_ROWS), {}
        for index, member in enumerate(members):
            columns = tuple(member.feature_names or ())
            if columns not in inputs:
                inputs[columns] = build_feature_matrix(features, list(columns), rows[chunk])
            result[index, chunk] = member.inplace_predict(inputs[columns], predict_type="margin")
            result[index, chunk] += Offset.from_booster(member)(features, rows[chunk])
    return result


@dataclass(frozen=True)
class BoosterEnsemble:
    members: list[xgb.Booster]
    base: BoosterEnsemble | None = None
    """The ensemble whose log-odds the members of an adapted model correct."""

    @classmethod
    def load(cls, directory: Path) -> BoosterEnsemble:
        names = json.loads((directory / "members.json").read_text(encoding="utf-8"))
        base = cls.load(directory / BASE_DIRECTORY) if (directory / BASE_DIRECTORY).is_dir() else None
        # The list may have been imported, so it cannot name a file in another directory.
        return cls([xgb.Booster(model_file=directory / Path(name).name) for name in names], base)

    def save(self, directory: Path) -> None:
        # XGBoost's binary JSON: several times smaller and faster to read than its text.
        names = [f"member_{index}.ubj" for index in range(len(self.members))]
        for name, member in zip(names, self.members, strict=True):
            member.save_model(directory / name)
        (directory / "members.json").write_text(json.dumps(names), encoding="utf-8")
        if self.base:
            (directory / BASE_DIRECTORY).mkdir()
            self.base.save(directory / BASE_DIRECTORY)

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        return expit(self.predict_log_odds(features))

    def predict_log_odds(self, features: pd.DataFrame) -> np.ndarray:
        if self.base:
            features = add_base_column(features, self.base.predict_log_odds(features))
        return predict_margins(self.members, features, np.arange(len(features))).mean(axis=0)

    def compute_contributions(self, features: pd.DataFrame, *, is_exact: bool = False) -> pd.DataFrame:
        """Return each column's log-odds. A row's sum differs from its prediction by a constant.

        They follow the decision paths (Saabas). With `is_exact` they are SHAP values, at 40 times the cost.
        """
        rows, offsets = np.arange(len(features)), list(map(Offset.from_booster, self.members))
        terms = []
        for columns in dict.fromkeys(tuple(member.feature_names or ()) for member in self.members):
            data = xgb.DMatrix(build_feature_matrix(features, list(columns), rows), feature_names=columns)
            values = sum(
                member.predict(data, pred_contribs=True, approx_contribs=not is_exact)[:, :-1]
                for member in self.members
                if member.feature_names == list(columns)
            )
            terms.append(pd.DataFrame(values, features.index, columns))
        if clock_terms := [offset.compute_clock_term(features, rows) for offset in offsets if offset.hours]:
            terms.append(pd.DataFrame({HOUR_COLUMN: sum(clock_terms)}, features.index))
        if self.base:
            base_slope = sum(offset.base_slope for offset in offsets)
            terms.append(base_slope * self.base.compute_contributions(features, is_exact=is_exact))
        return reduce(lambda total, term: total.add(term, fill_value=0), terms) / len(self.members)
