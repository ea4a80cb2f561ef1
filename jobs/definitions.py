"""The Dagster definitions of one home."""

import logging
from functools import partial

import dagster as dg

from assets import build_assets
from jobs.dead_runs import build_dead_run_sensor
from jobs.failures import build_failure_sensor
from jobs.firmware import new_tflite
from jobs.monitoring import build_monitoring_definitions
from jobs.retraining import build_delivery_sensor, build_retraining_schedule
from jobs.search import build_search_jobs
from jobs.studies import build_executor, build_study_job
from resources import build_resources
from wardwatch.config.loader import Config
from wardwatch.storage.home import Home

# A library under dbt would otherwise send every logger's lines to the terminal.
logging.basicConfig(handlers=[logging.NullHandler()])


def build_definitions(home: Home) -> dg.Definitions:
    studies, operations = home.config.studies, home.config.operations
    jobs = {name: build_study_job(f"train_{name}", home.config, [name]) for name in studies}
    sensors = [build_delivery_sensor(studies[name], job) for name, job in jobs.items()]
    sensors.append(build_dead_run_sensor(home))
    if "wearable" in studies:
        sensors.append(new_tflite)

    add_owner = partial(_add_owner, home.config)
    training = dg.Definitions(
        assets=dg.map_asset_specs(add_owner, build_assets(home.config)),
        jobs=[*jobs.values(), *build_search_jobs(home.config)],
        schedules=[
            build_retraining_schedule(studies[name], job)
            for name, job in jobs.items()
            if studies[name].retraining.cron
        ],
        sensors=[*sensors, build_failure_sensor(home)] if operations.webhook_url else sensors,
        resources=build_resources(home),
        executor=build_executor(home),
    )
    monitoring = [build_monitoring_definitions(home, name, add_owner) for name in home.config.monitoring]
    return dg.Definitions.merge(training, *monitoring)


def build_setup_definitions() -> dg.Definitions:
    """What `dagster dev` shows when it finds no home."""
    description = (
        "No home was found. Make one with `wardwatch demo demo` or `wardwatch init`, then run "
        "`wardwatch ui --home DIRECTORY`, or set `WARDWATCH_HOME` and start `dagster dev` again."
    )
    return dg.Definitions(assets=[dg.AssetSpec("getting_started", description=description)])


def build_run_job(home_path: str, studies: list[str]) -> dg.JobDefinition:
    """The job of `wardwatch run`, from plain values so that another process can make it again."""
    home = Home(home_path)
    assets = build_assets(home.config, studies)
    job = build_study_job("run", home.config, studies)
    # Only Dagster can validate a cron expression, and a run should report what would stop `wardwatch ui`.
    for study in home.config.studies.values():
        if study.retraining.cron:
            build_retraining_schedule(study, job)
    return dg.Definitions(
        assets=dg.map_asset_specs(partial(_add_owner, home.config), assets),
        jobs=[job],
        resources=build_resources(home),
        executor=build_executor(home),
    ).resolve_job_def("run")


def _add_owner(config: Config, spec: dg.AssetSpec) -> dg.AssetSpec:
    study = config.studies.get(spec.key.path[0])
    if study and study.synthetic:
        spec = spec.replace_attributes(description=f"{spec.description or ''} **From synthetic data.**")
    return spec.replace_attributes(owners=[(study and study.retraining.owner) or config.operations.owner])
