"""Aggregates one part of the observations in a single scan. Copying every row would be too slow."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wardwatch.readers import ColumnSpec, FileFormat, InputFile, read_batches
from wardwatch.readers.columns import build_landed_schema

COLUMNS = (
    ColumnSpec("patientid", "integer", not_null=True),
    ColumnSpec("variableid", "integer"),
    ColumnSpec("datetime", "timestamp", not_null=True),
    ColumnSpec("entertime", "timestamp"),
    ColumnSpec("status", "integer"),
    ColumnSpec("value", "number"),
)
# In `status` and `recordstatus` alike: 2 is invalidated, and 32 notified but never measured or given.
VOID_BITS = 2 | 32
VITAL_SIGNS = ("heart_rate", "sbp", "dbp", "spo2", "respiratory_rate", "temperature")
BIN_WIDTH = np.timedelta64(2, "m")
# There is no discharge time. A reading after a longer gap has a wrong date, and does not extend the stay.
MAX_GAP = np.timedelta64(7, "D")
# SOFA takes each hour's lowest pressure, and a ventilator's settings from shortly before a blood gas.
MINIMUM_PERIODS = {"map": np.timedelta64(1, "h")}
LAST_VALUE_PERIODS = {"fio2": np.timedelta64(15, "m"), "ventilated": np.timedelta64(15, "m")}
_PERIOD_BITS = 32


class ReducedPart(NamedTuple):
    monitor_samples: pa.Table
    observations: pa.Table
    monitored_stays: pa.Table
    counts: Counter[str]


class _Readings(NamedTuple):
    """A batch's valid vital signs. A run is consecutive rows in one bin."""

    run_keys: np.ndarray
    run_lengths: np.ndarray
    run_source_rows: np.ndarray
    variable_index: np.ndarray
    """A row index into `variables`."""
    hundredths: np.ndarray


def reduce_part(file: InputFile, format: FileFormat, stays: pa.Table, variables: pd.DataFrame) -> ReducedPart:
    """`variables` lists the ids in use with their valid ranges, in order of preference per vital sign."""
    counts: Counter[str] = Counter()
    batches = chain(
        [build_landed_schema(COLUMNS).empty_table()],
        read_batches([file], COLUMNS, format, row_filter={"variableid": variables["variableid"].to_list()}),
    )
    # A batch's temporary arrays stay in the CPU's cache, and a whole part's do not.
    readings, other_rows = zip(
        *(_split_batch(batch, stays, variables, counts) for batch in batches), strict=True
    )
    samples = _bin_vital_signs(readings, variables)
    is_late = _mask_after_max_gap(samples)
    counts["observations_outside_stay"] += int(samples["readings"][is_late].sum())
    samples = samples[~is_late] if is_late.any() else samples
    charted = _downsample_observations(pa.concat_tables(other_rows), variables)
    charted = charted.set_column(0, "patient_id", charted["patientid"].cast(pa.string()))
    tables = (
        _add_ids_and_timestamps(samples.drop(columns="readings"), stays),
        charted,
        _add_ids_and_timestamps(
            samples.drop_duplicates("stay", keep="last")[["stay", "bin", "source_row"]], stays
        ),
    )
    monitor_samples, observations, monitored_stays = (
        table.append_column("source_file", pa.repeat(file.name, len(table))) for table in tables
    )
    return ReducedPart(monitor_samples, observations, monitored_stays, counts)


def _split_batch(
    batch: pa.Table, stays: pa.Table, variables: pd.DataFrame, counts: Counter[str]
) -> tuple[_Readings, pa.Table]:
    """Return the valid vital signs and the other valid rows, and add the rejected rows to `counts`."""
    stay_ids, variable_ids = stays["patient_id"].cast(pa.int64()), pa.array(variables["variableid"])
    stay_index = pc.index_in(batch["patientid"], stay_ids).fill_null(-1).to_numpy().astype(np.intp)
    variable_index = pc.index_in(batch["variableid"], variable_ids).to_numpy().astype(np.intp)
    elapsed = batch["datetime"].to_numpy() - stays["admissiontime"].to_numpy()[stay_index]
    value = batch["value"].to_numpy()
    is_vital_sign = variables["concept"].isin(VITAL_SIGNS).to_numpy()[variable_index]
    minimum, maximum = (variables[limit].to_numpy()[variable_index] for limit in ("minimum", "maximum"))
    rejection_masks = {
        "void": batch["status"].fill_null(0).to_numpy() & VOID_BITS != 0,
        "without_value": np.isnan(value),
        "of_unknown_stays": stay_index < 0,
        "impossible": (value < minimum) | (value > maximum),
        "outside_stay": is_vital_sign & (elapsed < np.timedelta64(0, "s")),
    }
    counts["observations_read"] += len(batch)
    is_valid = np.ones(len(batch), bool)
    for reason, is_rejected in rejection_masks.items():
        counts[f"observations_{reason}"] += int(np.count_nonzero(is_rejected & is_valid))
        is_valid &= ~is_rejected

    vital_indices, other_indices = (
        np.flatnonzero(is_valid & mask) for mask in (is_vital_sign, ~is_vital_sign)
    )
    bin_keys = _compute_period_keys(stay_index[vital_indices], elapsed[vital_indices], BIN_WIDTH)
    run_starts = np.flatnonzero(np.diff(bin_keys, prepend=-1))
    readings = _Readings(
        run_keys=bin_keys[run_starts],
        run_lengths=np.diff(run_starts, append=len(bin_keys)),
        run_source_rows=batch["source_row"].to_numpy()[vital_indices[run_starts]],
        variable_index=variable_index[vital_indices].astype(np.int16),
        # Sums of integer hundredths are exact, so a mean does not depend on the order of its readings.
        hundredths=np.rint(value[vital_indices] * 100).astype(np.int32),
    )
    other_rows = batch.drop_columns(["status", "source_file"]).take(other_indices)
    for name, column in {
        "stay_index": stay_index,
        "variable_index": variable_index,
        "elapsed": elapsed,
    }.items():
        other_rows = other_rows.append_column(name, [column[other_indices]])
    return readings, other_rows


def _compute_period_keys(
    stay_index: np.ndarray, elapsed: np.ndarray, period_length: np.timedelta64
) -> np.ndarray:
    """Return a sortable (stay, period) key per row. Periods are right-closed; the first includes 0."""
    # NumPy vectorizes the division of integers, but not of durations.
    length = int(period_length.astype(elapsed.dtype).view(np.int64))
    return stay_index << _PERIOD_BITS | np.maximum((elapsed.view(np.int64) + (length - 1)) // length, 1)


def _bin_vital_signs(batches: Sequence[_Readings], variables: pd.DataFrame) -> pd.DataFrame:
    """Return each vital sign's mean per bin, from its most preferred sensor. Sensors are never mixed."""
    keys = np.sort(np.concatenate([readings.run_keys for readings in batches]), stable=True)
    keys = keys[np.diff(keys, prepend=-1) != 0]
    sensors = variables.index[variables["concept"].isin(VITAL_SIGNS)]
    shape = (sensors.max() + 1, len(keys))
    reading_counts, sums = np.zeros(shape, np.int32), np.zeros(shape, np.int64)
    first_row = np.full(len(keys), np.iinfo(np.int64).max)
    for readings in batches:
        sample_indices = np.searchsorted(keys, readings.run_keys)
        np.minimum.at(first_row, sample_indices, readings.run_source_rows)
        flat_indices = readings.variable_index * np.int64(len(keys))
        flat_indices += sample_indices.repeat(readings.run_lengths)
        # `at` is fast only if its operands have one type.
        np.add.at(reading_counts.ravel(), flat_indices, np.int32(1))
        np.add.at(sums.ravel(), flat_indices, readings.hundredths.astype(np.int64))
    means = {sign: np.full(len(keys), np.nan) for sign in VITAL_SIGNS}
    for sensor in sensors[::-1]:
        mean = means[variables["concept"][sensor]]
        np.divide(sums[sensor], 100.0 * reading_counts[sensor], out=mean, where=reading_counts[sensor] > 0)
    stay_indices, bins = np.divmod(keys, 2**_PERIOD_BITS)
    return pd.DataFrame(
        {
            "stay": stay_indices,
            "bin": bins,
            **means,
            "source_row": first_row,
            "readings": reading_counts.sum(0),
        },
        copy=False,
    )


def _mask_after_max_gap(samples: pd.DataFrame) -> pd.Series:
    follows_gap = (samples["bin"].diff() > MAX_GAP // BIN_WIDTH) & (samples["stay"].diff() == 0)
    return follows_gap.groupby(samples["stay"]).cummax()


def _downsample_observations(rows: pa.Table, variables: pd.DataFrame) -> pa.Table:
    """Keep one row per period of the concepts that have periods, without the columns of `_split_batch`."""
    added_columns = ["stay_index", "variable_index", "elapsed"]
    stay_index, variable_index, elapsed = (rows[name].to_numpy() for name in added_columns)
    periods_by_concept = MINIMUM_PERIODS | LAST_VALUE_PERIODS
    kept_indices = [np.flatnonzero(~variables["concept"].isin(periods_by_concept).to_numpy()[variable_index])]
    for concept, period_length in periods_by_concept.items():
        indices = np.flatnonzero((variables["concept"] == concept).to_numpy()[variable_index])
        sort_key = rows["value"].to_numpy()[indices] if concept in MINIMUM_PERIODS else -elapsed[indices]
        keys = _compute_period_keys(stay_index[indices], elapsed[indices], period_length)
        kept_indices.append(pd.Series(sort_key, indices).groupby(keys).idxmin().to_numpy(np.int64))
    return rows.drop_columns(added_columns).take(np.concatenate(kept_indices))


def _add_ids_and_timestamps(samples: pd.DataFrame, stays: pa.Table) -> pa.Table:
    stay_indices, bins = samples["stay"].to_numpy(), samples["bin"].to_numpy()
    columns = {name: pa.array(samples[name]) for name in samples.columns.drop(["stay", "bin"])}
    ended_at = stays["admissiontime"].to_numpy()[stay_indices] + bins * BIN_WIDTH
    return pa.table({"patient_id": stays["patient_id"].take(stay_indices), "ended_at": ended_at, **columns})
