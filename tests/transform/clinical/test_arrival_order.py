"""Hourly values and coma scores from delayed and retracted results, against a replay of their arrival."""

import numpy as np
import pandas as pd
import pytest

from wardwatch.sources.ehr.templates import write_tables

ADMITTED_AT = pd.Timestamp("2024-01-01 00:20")
HOUR_COUNT = 96
CANCELLATION_SECONDS = {"cancelled_hourly": 3600, "cancelled_within_hours": 600}
MAX_DELAY_SECONDS = {"disjoint": 120, "overlapping": 900, "slow": 4 * 3600}


def to_time(seconds):
    return ADMITTED_AT + pd.to_timedelta(seconds, "s")


def to_hour(times):
    return np.ceil((times - ADMITTED_AT) / pd.Timedelta(hours=1)).astype(int)


def create_delayed_rows(stay_id, rng):
    """A heart rate every 4 minutes for 24 hours."""
    seconds = np.arange(1, 360) * 240
    available_seconds = seconds + rng.integers(0, MAX_DELAY_SECONDS[stay_id], len(seconds))
    return pd.DataFrame(
        {"stay_id": stay_id, "taken_at": to_time(seconds), "available_at": to_time(available_seconds)}
    ).assign(variable="heart_rate", value=rng.integers(50, 150, len(seconds)), status="final")


def create_cancelled_rows(stay_id, rng):
    """40 hourly heart rates, of which 37 are cancelled later, one after another."""
    hours = np.arange(1, 41)
    rows = pd.DataFrame({"stay_id": stay_id, "taken_at": to_time(hours * 3600), "value": 60 + hours})
    rows = rows.assign(available_at=rows["taken_at"], variable="heart_rate", status="final")
    # Newer values tend to be cancelled first, so that restored ones are cancelled too.
    cancellations = rows.iloc[np.argsort(rng.normal(-hours, 4))[:37]].assign(
        available_at=to_time(45 * 3600 + np.arange(37) * CANCELLATION_SECONDS[stay_id]), status="cancelled"
    )
    return pd.concat([rows, cancellations])


def create_coma_rows():
    rows = [
        ("2024-01-01 23:00", "2024-01-01 23:00", "gcs_eye", 4, "final"),
        ("2024-01-01 23:00", "2024-01-01 23:00", "gcs_verbal", 5, "final"),
        ("2024-01-01 23:00", "2024-01-01 23:00", "gcs_motor", 6, "final"),
        ("2024-01-02 04:00", "2024-01-02 04:00", "gcs_motor", 4, "final"),
        ("2024-01-01 23:00", "2024-01-03 12:00", "gcs_eye", 2, "corrected"),
    ]
    frame = pd.DataFrame(rows, columns=["taken_at", "available_at", "variable", "value", "status"])
    return frame.astype({"taken_at": "M8[us]", "available_at": "M8[us]"}).assign(stay_id="coma")


@pytest.fixture(scope="module")
def tables(build_models, tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("arrivals"), np.random.default_rng(0)
    delayed_rows = [create_delayed_rows(stay_id, rng) for stay_id in MAX_DELAY_SECONDS]
    cancelled_rows = [create_cancelled_rows(stay_id, rng) for stay_id in CANCELLATION_SECONDS]
    rows = pd.concat([*delayed_rows, *cancelled_rows, create_coma_rows()], ignore_index=True)
    stay_ids = rows["stay_id"].unique()
    stays = pd.DataFrame({"stay_id": stay_ids, "patient_id": stay_ids}).assign(
        admitted_at=ADMITTED_AT, discharged_at=to_time(HOUR_COUNT * 3600)
    )
    write_tables(directory / "data", {"stays": stays, "measurements": rows})
    config = '[sources.ehr]\npath = "data"\n'
    return {"rows": rows} | build_models(directory, config, "hourly_values", "coma_scores")


def select_stay(table, stay_id):
    return table[table["stay_id"] == stay_id]


@pytest.mark.parametrize("stay_id", MAX_DELAY_SECONDS)
def test_a_value_is_omitted_if_a_newer_one_arrived_before_it(tables, stay_id):
    arrivals = select_stay(tables["rows"], stay_id).sort_values(["available_at", "taken_at"])
    current = arrivals[arrivals["taken_at"] == arrivals["taken_at"].cummax()]
    expected = current.groupby(to_hour(current["available_at"]))["value"].agg(["last", "size"])

    hours = select_stay(tables["hourly_values"], stay_id).set_index("hour")

    assert hours["heart_rate"].to_dict() == expected["last"].to_dict()
    assert hours["new_values"].to_dict() == expected["size"].to_dict()


@pytest.mark.parametrize("stay_id", CANCELLATION_SECONDS)
def test_a_cancellation_restores_the_latest_standing_value(tables, stay_id):
    standing_values, expected = set(), {}
    arrivals = select_stay(tables["rows"], stay_id).sort_values("available_at")
    for hour, value in zip(to_hour(arrivals["available_at"]), arrivals["value"], strict=True):
        standing_values ^= {value}
        expected[hour] = max(standing_values)  # The values rise with `taken_at`.

    hours = select_stay(tables["hourly_values"], stay_id).set_index("hour").sort_index()

    assert hours["heart_rate"].reindex(expected, method="ffill").to_dict() == expected


def test_a_corrected_coma_component_changes_the_next_days_assessment(tables):
    scores = tables["coma_scores"].sort_values(["taken_at", "available_at"])
    times = scores[["taken_at", "available_at", "retracted_at"]].apply(lambda c: c.dt.strftime("%d %H"))

    assert times.fillna("").assign(gcs=scores["gcs"]).to_numpy().tolist() == [
        ["01 23", "01 23", "03 12", 15],
        ["01 23", "03 12", "", 13],
        ["02 04", "02 04", "03 12", 13],
        ["02 04", "03 12", "", 11],
    ]
