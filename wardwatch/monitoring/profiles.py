"""Profiles of a model's inputs and outputs, and significance tests of a batch against them."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import chdtri

from wardwatch.checks.results import CheckResult, ExpectationResult

MIN_PATIENT_COUNT = 30
# The population stability index above which credit scoring, where it comes from, calls a shift major.
MAX_STABILITY_INDEX = 0.25
MAX_MISSING_FRACTION_CHANGE = 0.1
ALARM_RATE_FACTOR = 2
LABEL_ODDS_FACTOR = 1.5
# Hundreds of columns are tested at once, so the significance level is strict: p = 0.00001, or z = 4.4.
SIGNIFICANCE_LEVEL, Z_THRESHOLD = 1e-5, 4.4

SCORES = "scores"
# The year of the data differs in each new year's delivery, as it should.
_NON_FEATURE_SUFFIXES = ("_id", "data_year", "source_file", "source_row")


class ColumnProfile(BaseModel):
    missing: float
    patients: int
    """Rows of one patient are alike, so sampling error is reckoned from patients, never from rows."""
    patients_with_value: int
    edges: list[float]
    shares: list[float]


class Profile(BaseModel):
    columns: dict[str, ColumnProfile]
    alarm_rate: float | None

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame], reference: Profile | None = None) -> Profile:
        """`tables` holds the model's output too, as `SCORES`."""
        reference_columns = reference.columns if reference else {}
        columns = {
            f"{table}.{name}": _profile_column(values, patients, reference_columns.get(f"{table}.{name}"))
            for table, frame in tables.items()
            for name, values, patients in _iter_feature_columns(
                frame.filter(["id", "risk"]) if table == SCORES else frame
            )
        }
        scores = tables[SCORES]
        flags = scores["positive"].dropna() if "positive" in scores else ()
        return cls(columns=columns, alarm_rate=float(np.mean(flags)) if len(flags) else None)

    def select_inputs(self) -> Profile:
        """Return the profile without the model's outputs."""
        columns = {name: column for name, column in self.columns.items() if not name.startswith(f"{SCORES}.")}
        return Profile(columns=columns, alarm_rate=None)


def compute_drift(training: Profile, tables: Mapping[str, pd.DataFrame]) -> CheckResult:
    """Compare `tables` with `training`. The result is empty below MIN_PATIENT_COUNT patients."""
    batch = Profile.from_tables(tables, reference=training)
    expectations: list[ExpectationResult] = []
    for name, reference in training.columns.items():
        if name in batch.columns:
            expectations += _compare_columns(name, reference, batch.columns[name])
    if training.alarm_rate is not None and batch.alarm_rate is not None:
        risk = f"{SCORES}.risk"
        expectations += _compare_alarm_rates(
            training.alarm_rate, batch.alarm_rate, training.columns[risk], batch.columns[risk]
        )
    return _build_check_result(expectations)


def compute_label_drift(old_rows: pd.DataFrame, new_rows: pd.DataFrame) -> CheckResult:
    """Compare the fraction of patients with a positive label in two models' training rows.

    New and known patients are compared separately, so that a large history cannot dilute a delivery.
    """
    old_labels, new_labels = (
        rows["label"].astype(bool).groupby(rows["patient_id"]).any() for rows in (old_rows, new_rows)
    )
    is_existing = new_labels.index.isin(old_labels.index)
    groups = {
        "new": (old_labels, new_labels[~is_existing]),
        "known": (old_labels[old_labels.index.isin(new_labels.index)], new_labels[is_existing]),
    }
    expectations = []
    for name, (reference, labels) in groups.items():
        if min(len(reference), len(labels)) >= MIN_PATIENT_COUNT:
            reference_rate, rate = float(reference.mean()), float(labels.mean())
            sampling_error = _compute_sampling_margin(reference_rate, rate, len(reference), len(labels))
            low, high = (
                reference_rate * factor / (1 - reference_rate + reference_rate * factor)
                for factor in (1 / LABEL_ODDS_FACTOR, LABEL_ODDS_FACTOR)
            )
            expectations.append(
                ExpectationResult(
                    subject=f"the label rate of {name} patients",
                    observed=rate,
                    minimum=round(max(min(low, reference_rate - sampling_error), 0), 4),
                    maximum=round(min(max(high, reference_rate + sampling_error), 1), 4),
                )
            )
    return _build_check_result(expectations)


def _build_check_result(expectations: list[ExpectationResult]) -> CheckResult:
    failed = [
        expectation
        for expectation in expectations
        if not (expectation.minimum or 0) <= expectation.observed <= (expectation.maximum or 0)
    ]
    return CheckResult(
        failed=failed, succeeded=[expectation for expectation in expectations if expectation not in failed]
    )


def find_patient_column(columns: Collection[str]) -> str | None:
    return next((name for name in ("patient_id", "stay_id", "id") if name in columns), None)


def _iter_feature_columns(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Series, np.ndarray]]:
    patient_column = find_patient_column(frame.columns)
    patients = pd.factorize(frame[patient_column])[0] if patient_column else np.arange(len(frame))
    for name in frame.columns:
        if name != "id" and not name.endswith(_NON_FEATURE_SUFFIXES):
            yield name, frame[name], patients


def _profile_column(
    values: pd.Series, patients: np.ndarray, reference: ColumnProfile | None
) -> ColumnProfile:
    is_present = values.notna().to_numpy()
    # Text and times are compared by missingness alone.
    numbers = (
        values.to_numpy(float, na_value=np.nan)[is_present] if values.dtype.kind in "biuf" else np.empty(0)
    )
    edges = reference.edges if reference else _compute_bin_edges(numbers)
    counts = np.diff([0, *(np.count_nonzero(numbers <= edge) for edge in edges), numbers.size])
    return ColumnProfile(
        missing=1 - is_present.sum() / max(len(values), 1),
        patients=_count_patients(patients),
        patients_with_value=_count_patients(patients[is_present]),
        edges=edges,
        shares=(counts / max(numbers.size, 1)).tolist(),
    )


def _count_patients(codes: np.ndarray) -> int:
    """`codes` are from `pd.factorize`, so the lowest is -1."""
    is_seen = np.zeros(codes.max(initial=0) + 2, bool)
    is_seen[codes] = True
    return int(is_seen.sum())


def _compute_bin_edges(numbers: np.ndarray) -> list[float]:
    finite = numbers[np.isfinite(numbers)]
    if not finite.size:
        return []
    deciles = np.unique(np.quantile(finite, np.linspace(0.1, 0.9, 9), method="lower"))
    # One more edge just under the lowest, so that a fall shows even where most values are equal.
    return [float(np.nextafter(deciles[0], -np.inf)), *deciles.tolist()]


def _compare_columns(
    name: str, reference: ColumnProfile, current: ColumnProfile
) -> Iterator[ExpectationResult]:
    # A rare test is missing from most rows anyway, so its loss shows only in the fraction of patients.
    for unit in (
        ("rows", "patients") if min(reference.patients, current.patients) >= MIN_PATIENT_COUNT else ()
    ):
        reference_fraction, current_fraction = (
            profile.missing if unit == "rows" else 1 - profile.patients_with_value / profile.patients
            for profile in (reference, current)
        )
        tolerance = max(
            MAX_MISSING_FRACTION_CHANGE,
            _compute_sampling_margin(
                reference_fraction, current_fraction, reference.patients, current.patients
            ),
        )
        yield ExpectationResult(
            subject=f"the share of {unit} without {name}",
            observed=current_fraction,
            minimum=round(max(reference_fraction - tolerance, 0), 3),
            maximum=round(min(reference_fraction + tolerance, 1), 3),
        )
    if (
        min(reference.patients_with_value, current.patients_with_value) >= MIN_PATIENT_COUNT
        and reference.edges
    ):
        yield _compare_distributions(name, reference, current)


def compute_risk_shift(training: Profile, scores: pd.DataFrame) -> ExpectationResult | None:
    """Compare the `risk` of `scores` with the training data's; None below MIN_PATIENT_COUNT patients."""
    reference = training.columns[f"{SCORES}.risk"]
    current = _profile_column(scores["risk"], pd.factorize(scores["patient_id"])[0], reference)
    is_comparable = min(reference.patients_with_value, current.patients_with_value) >= MIN_PATIENT_COUNT
    return _compare_distributions("risk", reference, current) if is_comparable else None


def _compare_distributions(name: str, reference: ColumnProfile, current: ColumnProfile) -> ExpectationResult:
    # An empty bin counts as half a patient, since its logarithm is needed.
    floor = 0.5 / min(reference.patients_with_value, current.patients_with_value)
    expected, observed = np.maximum(reference.shares, floor), np.maximum(current.shares, floor)
    sampling_margin = chdtri(len(reference.edges), SIGNIFICANCE_LEVEL) * (
        1 / reference.patients_with_value + 1 / current.patients_with_value
    )
    return ExpectationResult(
        subject=f"the shift in {name} (population stability index)",
        observed=float((observed - expected) @ np.log(observed / expected)),
        maximum=round(max(MAX_STABILITY_INDEX, sampling_margin), 3),
    )


def _compare_alarm_rates(
    reference_rate: float, current_rate: float, reference: ColumnProfile, current: ColumnProfile
) -> Iterator[ExpectationResult]:
    if min(reference.patients, current.patients) >= MIN_PATIENT_COUNT:
        sampling_margin = _compute_sampling_margin(
            reference_rate, current_rate, reference.patients, current.patients
        )
        yield ExpectationResult(
            subject="the share of scores at or above the threshold",
            observed=current_rate,
            minimum=round(
                max(min(reference_rate / ALARM_RATE_FACTOR, reference_rate - sampling_margin), 0), 4
            ),
            maximum=round(
                min(max(reference_rate * ALARM_RATE_FACTOR, reference_rate + sampling_margin), 1), 4
            ),
        )


def _compute_sampling_margin(
    fraction: float, other_fraction: float, patients: int, other_patients: int
) -> float:
    """Return the largest difference between two sample fractions that sampling error explains."""
    pooled = (fraction * patients + other_fraction * other_patients) / (patients + other_patients)
    return Z_THRESHOLD * float(np.sqrt(pooled * (1 - pooled) * (1 / patients + 1 / other_patients)))
