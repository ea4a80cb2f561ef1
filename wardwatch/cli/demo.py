import importlib
import os
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import click


class _StudyChoice(click.Choice[str]):
    """Reads the entry points when it is used, so that `wardwatch --help` does not."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @cached_property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        from wardwatch.core import plugins

        return plugins.list_plugins(plugins.STUDIES)


@click.command("demo")
@click.argument("home", default="wardwatch-demo", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--study",
    "studies",
    multiple=True,
    type=_StudyChoice(),
    help="Only this one.",
)
def command(home: Path, studies: tuple[str, ...]) -> None:
    """Write synthetic raw files to HOME, and run every study on them."""
    from wardwatch.cli.run import print_results
    from wardwatch.core.extras import describe_missing_extra
    from wardwatch.core.parallel import MAX_PROCESSES, get_cpu_count
    from wardwatch.services.demo import create_demo_home
    from wardwatch.storage.home import Home

    problems = {name: describe_missing_extra(name) for name in studies or _StudyChoice().choices}
    for problem in filter(None, problems.values()):
        if studies:
            raise click.ClickException(problem)
        click.echo(f"{problem} The demo goes on without it.", err=True)
    names = [name for name, problem in problems.items() if not problem]
    # With one process more than cores, a core is rarely idle while the last study finishes.
    process_count = min(len(names), get_cpu_count() + 1, MAX_PROCESSES)
    if process_count > 1 and get_cpu_count() > 1:
        notes = _run_studies_in_parallel(home, names, process_count)
    else:
        create_demo_home(home, names)
        notes = [_run_study(home, name) for name in names]
    print_results(Home(home), names)
    for note in chain.from_iterable(notes):
        click.echo(note)
    click.echo(f"All of it is synthetic. See the assets with: wardwatch ui --home {home}")


def _run_studies_in_parallel(home_path: Path, names: list[str], process_count: int) -> list[list[str]]:
    """The studies share no source, so any two can run at once. Return the notes of each."""
    from threadpoolctl import threadpool_limits

    from wardwatch.cli._forking import fork_processes, import_step_libraries
    from wardwatch.core.parallel import get_cpu_count
    from wardwatch.services.demo import create_demo_home
    from wardwatch.transform.manifest import load_manifest

    create_demo_home(home_path, [])  # Refuses another directory before anything slow starts.
    thread_count = max(get_cpu_count() // process_count, 1)
    os.environ["OMP_NUM_THREADS"] = str(thread_count)  # for the libraries that are not loaded yet
    threadpool_limits(thread_count)
    # Compiling the dbt project takes about as long as the imports and the data together.
    with fork_processes(2) as pool:
        manifest = pool.submit(load_manifest)
        import_step_libraries()
        importlib.import_module("wardwatch.cli._dagster")
        # Not in this process, which could not fork safely after Arrow or DuckDB had started threads.
        pool.submit(create_demo_home, home_path, names).result()
        manifest.result()
    with fork_processes(process_count) as pool:
        # In reverse order, the slowest start first.
        return list(pool.map(partial(_run_study, home_path), reversed(names)))


def _run_study(home_path: Path, name: str) -> list[str]:
    """Train, promote and replay one study, and return what to tell the user about it."""
    from wardwatch.cli.run import run_studies
    from wardwatch.services.demo import REPLAYED_STUDY, promote_held_model, replay_monitoring
    from wardwatch.storage.home import Home

    home, notes = Home(home_path), []
    run_studies(home, [name])
    if reason := promote_held_model(home, name):
        notes.append(f"{name}: {reason}")
    if name == REPLAYED_STUDY and (worklist := replay_monitoring(home)):
        notes.append(f"A replay of monitoring: {worklist}")
    return notes
