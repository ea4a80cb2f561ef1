"""Every command, job and API call, on the demo's input and ten times that, for docs/reference/benchmarks.md.

python -m benchmarks.commands [DIRECTORY]

If DIRECTORY is given, the homes are kept there for profiling.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import tomli_w

from benchmarks.timing import CHECKOUT, Timing, measure_command, measure_ui_startup
from wardwatch.core import plugins
from wardwatch.core.paths import CODE_LOCATION
from wardwatch.ingestion.patients import list_patient_ids
from wardwatch.services.dagster_instance import prepare_instance
from wardwatch.services.demo import REPLAY_TIMES, create_demo_home, promote_held_model
from wardwatch.sources.ehr import synthetic
from wardwatch.storage.home import CONFIG_FILE, Home
from wardwatch.storage.models import list_model_versions
from wardwatch.studies.ward.demo import ADMISSIONS

BENCHMARKS_PAGE = CODE_LOCATION / "docs/reference/benchmarks.md"
TABLE_HEADER = "| Command or job | Seconds | GiB | Seconds, 10× | GiB, 10× | Time ratio |"
STUDIES = plugins.list_plugins(plugins.STUDIES)
WARDWATCH = [sys.executable, "-m", "wardwatch"]
DAGSTER = [sys.executable, "-m", "dagster"]
DEFINITIONS = ["--python-file", CODE_LOCATION / "definitions.py", "--working-directory", CODE_LOCATION]

NamedTimings = Iterator[tuple[str, Timing]]


def measure_cli(*arguments: object) -> Timing:
    return measure_command([*WARDWATCH, *arguments])


def measure_job(name: str) -> tuple[str, Timing]:
    return f"job `{name}`", measure_command([*DAGSTER, "job", "execute", *DEFINITIONS, "--job", name])


def write_inputs(directory: Path, scale: int) -> None:
    create_demo_home(directory / "home", STUDIES, scale)
    with (directory / "home" / CONFIG_FILE).open("a") as config:
        config.write("\n[studies.wearable.search]\ntrials = 2\n")
    # Half of these have the ids of training patients, whom `evaluate` excludes.
    synthetic.write_synthetic_hospital(directory / "later", 2 * scale * ADMISSIONS, seed=1)
    synthetic.write_synthetic_hospital(directory / "one_stay", 1, seed=2)


def measure_size_independent_commands(directory: Path, home: Home) -> NamedTimings:
    yield "`--help`", measure_cli("--help")
    yield "`init`", measure_cli("init", directory / "new")
    yield "`demo`", measure_cli("demo", directory / "demo")
    yield "loading the definitions", measure_command([sys.executable, "-c", "import definitions"])
    yield (
        "`score ward`, one stay",
        measure_cli("score", "ward", directory / "one_stay", "--out", directory / "1.csv"),
    )
    yield "`mcu`", measure_cli("mcu", home.results / "wearable" / "model.tflite")


def measure_training(home: Home) -> NamedTimings:
    for name in [*(f"train_{study}" for study in STUDIES), "search_wearable", "mcu_benchmark"]:
        yield measure_job(name)
    for study in STUDIES:
        promote_held_model(home, study)
    measure_cli("run")  # Measures drift for the first time, now that there are models.
    yield "`run`, nothing to do", measure_cli("run")


def measure_inference_commands(directory: Path, home: Home) -> NamedTimings:
    for name, study in home.config.studies.items():
        files = study.source.settings.path
        yield f"`score {name}`", measure_cli("score", name, files, "--out", directory / f"{name}.csv")
    yield "`evaluate ward`", measure_cli("evaluate", "ward", directory / "later")
    hospital = home.config.sources["hospital"].settings.path
    yield "`label`", measure_cli("label", hospital, "--source", "hospital", "--out", directory / "onsets.csv")
    yield "`terms`", measure_cli("terms", "--source", "hospital", "--out", directory / "terms.csv")
    yield "`models`", measure_cli("models")
    yield "`ui`, until it responds", measure_ui_startup(CHECKOUT, home.path)


def measure_monitoring_commands(directory: Path, home: Home) -> NamedTimings:
    time = REPLAY_TIMES[0]
    yield "`monitor ward`, first tick and report", measure_cli("monitor", "ward", "--as-of", time)
    yield "`monitor ward`, next tick", measure_cli("monitor", "ward", "--as-of", time + timedelta(hours=1))
    yield "`monitor ward --fhir`", measure_cli("monitor", "ward", "--fhir", directory / "risks.ndjson")
    yield measure_live_tick(directory / "live", home)


def measure_live_tick(directory: Path, home: Home) -> tuple[str, Timing]:
    """The job scores the stays that are open now, of which the demo has none, so it gets a feed of one."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    directory.mkdir()
    stays = f"stay_id,patient_id,admitted_at,discharged_at,age_years\nlive,live,{now},,70\n"
    (directory / "stays.csv").write_text(stays)
    (directory / "measurements.csv").write_text(
        f"stay_id,taken_at,variable,value\nlive,{now},heart_rate,80\n"
    )
    config = home.path / CONFIG_FILE
    settings = config.read_text()
    live_settings = {
        "sources": {"live": {"kind": "ehr", "path": str(directory), "synthetic": True}},
        "monitoring": {"ward": {"source": "live"}},
    }
    config.write_text(f"{settings}\n{tomli_w.dumps(live_settings)}")
    name, timing = measure_job("monitor_ward")
    config.write_text(settings)
    return f"{name}, one stay", timing


def measure_model_commands(directory: Path, home: Home) -> NamedTimings:
    """The ward study has two versions by now."""
    old_id, new_id = (model.id for model in list_model_versions(home, "ward")[-2:])
    for name, arguments in {
        "train_study": ["ward"],
        "load_results": ["ward"],
        "list_versions": ["ward"],
        "compare_versions": ["ward", new_id, old_id],
        "score_files": ["ward", str(home.config.sources["hospital"].settings.path)],
    }.items():
        code = f"from wardwatch import api; api.{name}(*{arguments})"
        yield f"`api.{name}`", measure_command([sys.executable, "-c", code])
    file, reason = directory / "ward.zip", ("--reason", "Benchmark")
    yield "`models threshold`", measure_cli("models", "threshold", "ward", "--risk", 0.1, *reason)
    yield "`models export`", measure_cli("models", "export", "ward", "--out", file)
    yield "`models import`", measure_cli("models", "import", file)
    imported_id = list_model_versions(home, "ward")[-1].id
    yield "`models promote`", measure_cli("models", "promote", "ward", imported_id, *reason)
    yield "`models rollback`", measure_cli("models", "rollback", "ward", *reason)
    yield "`models adapt`", measure_cli("models", "adapt", "ward", directory / "later")
    yield "`models log`", measure_cli("models", "log")


def measure_stewardship_commands(home: Home) -> NamedTimings:
    patient = min(list_patient_ids(home.warehouse.get_current("hospital/landing").directory))
    (home.results / "lineage.html").unlink()
    yield "`lineage`", measure_cli("lineage")
    yield "`lineage model`", measure_cli("lineage", "model", "ward")
    yield "`lineage column`", measure_cli("lineage", "column", "shock_index")
    yield "`lineage patient`", measure_cli("lineage", "patient", patient)
    (home.path / "withdrawn.csv").write_text(f"patient_id\n{patient}\n")
    config, section = home.path / CONFIG_FILE, "[sources.hospital]\n"
    config.write_text(config.read_text().replace(section, f'{section}withdrawn = "withdrawn.csv"\n'))
    yield "`purge`", measure_cli("purge", "--yes", "--reason", "Benchmark")
    yield "`run ward`, after the purge", measure_cli("run", "ward")


def measure_all(directory: Path, scale: int) -> NamedTimings:
    with ProcessPoolExecutor(1) as executor:  # a subprocess releases its memory on exit
        executor.submit(write_inputs, directory, scale).result()
    home = Home(directory / "home")
    prepare_instance(home)
    measure_cli("lineage")  # Parses the dbt project, as only the first command after an install does.
    yield from measure_training(home)
    if scale == 1:
        yield from measure_size_independent_commands(directory, home)
    yield from measure_inference_commands(directory, home)
    yield from measure_monitoring_commands(directory, home)
    yield from measure_stewardship_commands(home)
    yield from measure_model_commands(directory, home)


def format_table_row(name: str, small: Timing, large: Timing | None) -> str:
    def format_cells(timing: Timing) -> list[str]:
        return [f"{timing.seconds:.{2 if timing.seconds < 1 else 1}f}", f"{timing.peak_gib:.2f}"]

    large_cells = [*format_cells(large), f"{large.seconds / small.seconds:.1f}"] if large else ["", "", ""]
    return f"| {' | '.join([name, *format_cells(small), *large_cells])} |\n"


def main(directory: Path) -> None:
    timings: dict[int, dict[str, Timing]] = {1: {}, 10: {}}
    for scale, scale_timings in timings.items():
        for name, timing in measure_all(directory / f"times_{scale}", scale):
            scale_timings[name] = timing
            print(f"{scale}× {name}: {timing}", flush=True)
    rows = [format_table_row(name, small, timings[10].get(name)) for name, small in timings[1].items()]
    table = "".join([f"{TABLE_HEADER}\n|---|{'---:|' * 5}\n", *rows])
    BENCHMARKS_PAGE.write_text(
        re.sub(rf"{re.escape(TABLE_HEADER)}\n(\|.*\n)*", table, BENCHMARKS_PAGE.read_text("utf-8")), "utf-8"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary).resolve())
