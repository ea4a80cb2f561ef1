from datetime import datetime, timedelta
from pathlib import Path

import click

from wardwatch.cli._options import home_option


def _parse_time(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter("give a time such as 2024-03-01T08:00 or 2024-03-01T08:00+01:00") from None


@click.command("monitor")
@click.argument("study")
@home_option
@click.option(
    "--as-of", metavar="TIME", callback=_parse_time, help="Replay this time instead of scoring now."
)
@click.option("--until", metavar="TIME", callback=_parse_time, help="Replay from --as-of up to this time.")
@click.option(
    "--every-minutes", type=click.IntRange(min=1), default=60, show_default=True, help="The step of --until."
)
@click.option("--report", is_flag=True, help="Update report.html even if it is under a day old.")
@click.option(
    "--fhir",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Score nothing, and write the log to this NDJSON file as FHIR R4 RiskAssessments.",
)
def command(
    study: str,
    home: Path | None,
    as_of: datetime | None,
    until: datetime | None,
    every_minutes: int,
    report: bool,
    fhir: Path | None,
) -> None:
    """Score the open stays once, and update the prediction log and the worklist."""
    from wardwatch.monitoring.prediction_log import MonitoringFiles
    from wardwatch.monitoring.target import MonitoredStudy
    from wardwatch.services.monitor import run_tick
    from wardwatch.services.monitoring_results import export_risk_assessments, update_report
    from wardwatch.storage.home import Home

    active_home = Home(home)
    if fhir:
        if as_of or until or report:
            raise click.UsageError("--fhir exports the whole log, and takes no other option but --home.")
        click.echo(f"Wrote {export_risk_assessments(active_home, study, fhir):,} resources to {fhir}")
        return
    target = MonitoredStudy.from_config(active_home.config, study)
    times = [as_of]
    if until:
        if not as_of or (start := target.convert_to_utc(as_of)) > (end := target.convert_to_utc(until)):
            raise click.UsageError("--until needs an earlier --as-of.")
        step = timedelta(minutes=every_minutes)
        times = [start + index * step for index in range((end - start) // step + 1)]
    for time in times:
        if tick := run_tick(active_home, study, time):
            click.echo(
                f"{tick.tick_at.astimezone(target.time_zone):%Y-%m-%d %H:%M %Z}: "
                f"{tick.open_stays:,} open stays, {tick.new_rows:,} new rows, {tick.new_alarms:,} new alarms"
                + (f", {tick.problem}" if tick.problem else "")
            )
        else:
            click.echo(f"{time}: skipped, because the log already covers this time")
    update_report(active_home, study, force=report or until is not None)
    click.echo(f"Worklist: {MonitoringFiles(active_home, study).worklist}")
    if tick and tick.problem:
        raise click.ClickException(f"No stay has a current risk. {tick.message}")
