"""Lands HiRID: vital signs in two-minute bins, and the other rows that SOFA and the label need."""

import logging
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from wardwatch.core.concepts import load_concepts
from wardwatch.core.database import connect, quote_literal
from wardwatch.core.errors import InputError
from wardwatch.readers import ColumnSpec, InputFile, drop_superseded_rows, read_table, require_rows
from wardwatch.readers.deliveries import parse_delivery_key
from wardwatch.readers.prefetch import map_with_prefetch
from wardwatch.sources.drug_terms import build_drug_tables, get_agent
from wardwatch.sources.hirid.observations import MINIMUM_PERIODS, VITAL_SIGNS, VOID_BITS, reduce_part
from wardwatch.sources.hirid.parts import MISSING_PARTS_HINT, find_files
from wardwatch.sources.hirid.settings import Settings
from wardwatch.sources.measurement_terms import find_conversion
from wardwatch.sources.term_tables import Term, TermTable, TermTableSpec, land_term_tables
from wardwatch.terminology import Terminology

log = logging.getLogger("wardwatch")

GENERAL_COLUMNS = (
    ColumnSpec("patient_id", "integer", "patientid", not_null=True),
    ColumnSpec("admissiontime", "timestamp", not_null=True),
    ColumnSpec("sex"),
    ColumnSpec("age", "number"),
    ColumnSpec("discharge_status", required=False),
)
PHARMA_COLUMNS = (
    ColumnSpec("patient_id", "integer", "patientid", not_null=True),
    ColumnSpec("pharmaid", "integer"),
    ColumnSpec("givenat", "timestamp", not_null=True),
    ColumnSpec("givendose", "number"),
    ColumnSpec("doseunit"),
    ColumnSpec("infusionid", "integer"),
    ColumnSpec("recordstatus", "integer", not_null=True),
)
MICROGRAMS_PER_UNIT = {"mg": 1000.0, "µg": 1.0, "μg": 1.0, "ug": 1.0, "mcg": 1.0}
DICTIONARY_ENCODED_COLUMNS = ["patient_id", "source_file", *VITAL_SIGNS]
DELTA_ENCODED_COLUMNS = ("ended_at", "datetime", "entertime", "source_row")
# With the constants that stg_hirid__drugs gives to an infusion.
DRUG_ROWS = """
    select
        name as drug,
        if(drug_class = 'vasopressor', 'intravenous_infusion', null) as route,
        null::varchar as status,
        'ug/min' as rate_unit
    from pharma_records join drugs using (pharmaid)
"""
ARTERIAL_IDS = (100, 120)
# Each part in memory takes about 400 MB.
MAX_CONCURRENT_PARTS = 4
# Each of the 250 parts contains twice this fraction of the stays.
MAX_UNMONITORED_FRACTION = 0.002


def land_tables(settings: Settings, output_directory: Path) -> dict[str, int]:
    files = find_files(settings.path, settings.allow_missing_parts)
    counts = _land_general(files.general, settings, output_directory / "general.parquet")
    counts.update(_land_observations(files.observations, settings, output_directory))
    counts.update(_land_pharma(files.pharma, settings, output_directory))
    drug_tables = build_drug_tables(Terminology(), "pharma_records", DRUG_ROWS)
    return dict(counts) | land_term_tables([_build_variable_table(settings), *drug_tables], output_directory)


def _build_variable_table(settings: Settings) -> TermTable:
    """Count landed rows. A bin does not keep its sensor, so a vital sign's sensors form one term."""
    variables = _load_variables(settings)
    variables["term"] = variables["name"] + " (" + variables["variableid"].astype(str) + ")"
    is_vital_sign = variables["concept"].isin(VITAL_SIGNS)
    sensor_terms = variables[is_vital_sign].groupby("concept")["term"].agg(", ".join)
    concepts = dict(zip(variables["term"], variables["concept"], strict=True))
    concepts |= {term: str(sign) for sign, term in sensor_terms.items()}
    queries = [
        """select name || ' (' || variableid || ')' as term
        from observations join variables using (variableid)""",
        *(
            f"select {quote_literal(term)} from monitor_samples where {sign} is not null"
            for sign, term in sensor_terms.items()
        ),
    ]
    spec = TermTableSpec(name="variable", raw_table="observations", query=" union all ".join(queries))
    return TermTable(spec, lambda term: Term(concepts[term]), {"default_unit": pa.string()})


def _read_packaged_csv(name: str) -> pa.Table:
    options = pyarrow.csv.ConvertOptions(strings_can_be_null=True)
    return pyarrow.csv.read_csv(Path(__file__).with_name(name), convert_options=options)


def _cast_ids_to_string(table: pa.Table) -> pa.Table:
    return table.set_column(0, "patient_id", table["patient_id"].cast(pa.string()))


def _land_general(files: list[InputFile], settings: Settings, output_path: Path) -> Counter[str]:
    general = _cast_ids_to_string(read_table(files, GENERAL_COLUMNS, settings.format))
    require_rows(files, len(general))
    pq.write_table(general, output_path)
    superseded_count = drop_superseded_rows(output_path, ["patient_id"], key_label="patientid")
    return Counter(stays=len(general) - superseded_count, stays_superseded=superseded_count)


def _load_variables(settings: Settings) -> pd.DataFrame:
    """Add valid ranges for the concepts aggregated at landing. The others are validated later, in SQL."""
    variables = _read_packaged_csv("variables.csv").to_pandas()
    validated_concepts = {concept: load_concepts()[concept] for concept in (*VITAL_SIGNS, *MINIMUM_PERIODS)}
    variables["minimum"] = variables["concept"].map(
        {name: definition.minimum for name, definition in validated_concepts.items()}
    )
    variables["maximum"] = variables["concept"].map(
        {name: definition.maximum for name, definition in validated_concepts.items()}
    )
    excluded_ids = ARTERIAL_IDS if settings.pressures == "cuff" else ()
    return variables[~variables["variableid"].isin(excluded_ids)].reset_index(drop=True)


def _land_observations(files: list[InputFile], settings: Settings, output_directory: Path) -> Counter[str]:
    stays = pq.read_table(output_directory / "general.parquet")
    counts: Counter[str] = Counter()
    writers: dict[str, pq.ParquetWriter] = {}
    reduce_file = partial(
        reduce_part, format=settings.format, stays=stays, variables=_load_variables(settings)
    )
    with ExitStack() as stack:
        for part_count, part in enumerate(
            map_with_prefetch(reduce_file, files, min(pa.cpu_count(), MAX_CONCURRENT_PARTS)), 1
        ):
            counts.update(part.counts)
            for name in ("monitor_samples", "observations", "monitored_stays"):
                table = getattr(part, name)
                if name not in writers:
                    writers[name] = stack.enter_context(
                        pq.ParquetWriter(
                            output_directory / f"{name}.parquet",
                            table.schema,
                            use_dictionary=DICTIONARY_ENCODED_COLUMNS,
                            column_encoding={
                                column: "DELTA_BINARY_PACKED"
                                for column in DELTA_ENCODED_COLUMNS
                                if column in table.column_names
                            },
                        )
                    )
                writers[name].write_table(table)
                counts[name] += len(table)
            if part_count % 25 == 0:
                log.info("Read %d of %d parts of the observations", part_count, len(files))
    _supersede_stays(output_directory, counts)
    if not counts["monitored_stays"]:
        raise InputError(
            f"{settings.path}: no stay of the general table has a vital sign in the observations."
        )
    unmonitored_count = counts["stays_without_vital_signs"] = len(stays) - counts["monitored_stays"]
    if unmonitored_count > max(1, MAX_UNMONITORED_FRACTION * len(stays)):
        if not settings.allow_missing_parts:
            raise InputError(
                f"{settings.path}: {unmonitored_count:,} of the {len(stays):,} listed stays have no vital "
                f"signs, so a part after {files[-1].stem} seems to be missing. {MISSING_PARTS_HINT}"
            )
        _drop_unmonitored_stays(stays, output_directory)
    pq.write_table(
        _add_unit_factors(_read_packaged_csv("variables.csv")), output_directory / "variables.parquet"
    )
    return counts


def _drop_unmonitored_stays(stays: pa.Table, output_directory: Path) -> None:
    """The general table lists the stays of absent parts too, which the input gate would count as empty."""
    monitored_ids = pq.read_table(output_directory / "monitored_stays.parquet")["patient_id"]
    is_monitored = pc.is_in(stays["patient_id"], monitored_ids.cast(pa.string()))
    pq.write_table(stays.filter(is_monitored), output_directory / "general.parquet")


def _add_unit_factors(variables: pa.Table) -> pa.Table:
    terminology = Terminology()
    conversions = [
        find_conversion(
            terminology, row["concept"], row["unit"] or terminology.get_concept(row["concept"]).unit
        )
        for row in variables.to_pylist()
    ]
    return variables.append_column(
        "unit_factor", [[conversion and conversion.factor for conversion in conversions]]
    )


def _supersede_stays(output_directory: Path, counts: Counter[str]) -> None:
    """A stay is aggregated within its part, so a later delivery can only replace it entirely."""
    superseded_count = drop_superseded_rows(
        output_directory / "monitored_stays.parquet", ["patient_id"], key_label="stay"
    )
    counts["monitored_stays"] -= superseded_count
    if superseded_count:
        _reject_partial_stays(output_directory)
        for name in ("monitor_samples", "observations"):
            counts[f"{name}_superseded"] = drop_superseded_rows(
                output_directory / f"{name}.parquet", ["patient_id"], "within_a_file", "stay"
            )
            counts[name] -= counts[f"{name}_superseded"]


def _reject_partial_stays(output_directory: Path) -> None:
    with connect(spill_directory=output_directory / "spill") as database:
        violation = database.execute(
            """select latest.source_file from read_parquet(?) as samples
            join read_parquet(?) as latest using (patient_id) group by patient_id, latest.source_file
            having min(samples.ended_at) filter (samples.source_file = latest.source_file)
                > min(samples.ended_at) + interval 1 hour
            order by all limit 1""",
            [
                str(output_directory / "monitor_samples.parquet"),
                str(output_directory / "monitored_stays.parquet"),
            ],
        ).fetchone()
    if violation:
        raise InputError(
            f"{violation[0]}: lacks the first hours of a stay that an earlier delivery has. "
            "A delivery must contain each of its stays from the start."
        )


def _load_drugs() -> pa.Table:
    """Return the products with what the terminology finds in their names. All others are antimicrobials."""
    terminology, rows = Terminology(), _read_packaged_csv("drugs.csv").to_pylist()
    for row in rows:
        drug = terminology.resolve_drug(row["name"]).meaning
        row["agent"] = drug and get_agent(drug.ingredient)
        row["drug_class"] = "vasopressor" if row["agent"] else "antimicrobial"
        row["is_systemic"] = bool(drug and terminology.is_systemic(drug, None))
    return pa.Table.from_pylist(rows)


def _land_pharma(files: list[InputFile], settings: Settings, output_directory: Path) -> Counter[str]:
    drugs = _load_drugs()
    records = read_table(
        files, PHARMA_COLUMNS, settings.format, row_filter={"pharmaid": drugs["pharmaid"].to_pylist()}
    )
    output_path, superseded_count = output_directory / "pharma_records.parquet", 0
    if len({parse_delivery_key(file.name) for file in files}) > 1:
        # Before void rows are dropped, so that a later delivery can void a dose.
        pq.write_table(records, output_path)
        superseded_count = drop_superseded_rows(output_path, ["patient_id"], "within_a_file", "stay")
        records = pq.read_table(output_path)
    valid_records = _cast_ids_to_string(
        records.filter(pc.equal(pc.bit_wise_and(records["recordstatus"], VOID_BITS), 0))
    )
    unit_indices = pc.index_in(pc.utf8_lower(valid_records["doseunit"]), pa.array(list(MICROGRAMS_PER_UNIT)))
    valid_records = valid_records.append_column(
        "dose_mcg",
        pc.multiply(
            valid_records["givendose"], pa.array(list(MICROGRAMS_PER_UNIT.values())).take(unit_indices)
        ),
    )
    pq.write_table(valid_records, output_path)
    pq.write_table(drugs, output_directory / "drugs.parquet")
    vasopressors = drugs.filter(pc.field("agent") != "other")["pharmaid"].to_pylist()
    unusable = valid_records.filter(pc.field("pharmaid").isin(vasopressors) & pc.field("dose_mcg").is_null())
    return Counter(
        drug_records=len(valid_records),
        drug_records_superseded=superseded_count,
        drug_records_void=len(records) - len(valid_records),
        vasopressor_records_without_dose_or_unit=len(unusable),
    )
