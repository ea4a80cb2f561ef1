import dagster as dg

from assets.metadata import to_asset_key
from jobs.definitions import build_definitions
from wardwatch.storage.home import Home
from wardwatch.studies.wearable.keys import SEARCH


def test_only_its_own_job_starts_the_architecture_search(tmp_path):
    (tmp_path / "wardwatch.toml").write_text('sources.hirid.path = "data"\nstudies.wearable.source = "hirid"')
    definitions = build_definitions(Home(tmp_path))

    def run_search_step(job):
        return job.execute_in_process(asset_selection=[to_asset_key(SEARCH)], raise_on_error=False)

    materialize_all = run_search_step(definitions.resolve_implicit_global_asset_job_def())
    search = run_search_step(definitions.resolve_job_def("search_wearable"))

    assert materialize_all.success
    assert not materialize_all.get_asset_materialization_events()
    # The home is empty, so a search that starts fails on its first input.
    (failure,) = search.filter_events(lambda event: event.event_type == dg.DagsterEventType.STEP_FAILURE)
    assert "wearable/co" in failure.step_failure_data.error.to_string()
