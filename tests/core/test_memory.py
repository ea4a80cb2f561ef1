import psutil
import pytest

from wardwatch.core.database import connect
from wardwatch.core.memory import get_machine_memory, set_sql_memory_budget
from wardwatch.storage.home import Home


@pytest.fixture(autouse=True)
def restore_default_budget():
    yield
    set_sql_memory_budget(None, 1)


def get_limit_bytes():
    with connect() as database:
        return database.execute("select parse_formatted_bytes(current_setting('memory_limit'))").fetchone()[0]


@pytest.mark.parametrize(
    ("settings", "expected_gb"),
    [("sql_memory_gb = 0.9", 0.9), ("sql_memory_gb = 0.9\nparallel_steps = 3", 0.3)],
)
def test_parallel_steps_share_the_configured_memory(tmp_path, settings, expected_gb):
    (tmp_path / "wardwatch.toml").write_text(f"[operations]\n{settings}")
    assert Home(tmp_path).config
    assert get_limit_bytes() == pytest.approx(expected_gb * 1e9, rel=0.001)


def test_the_default_is_half_of_the_machine():
    # DuckDB prints its limit with one decimal place.
    assert 0 < get_machine_memory() <= psutil.virtual_memory().total * 1.01
    assert get_limit_bytes() == pytest.approx(get_machine_memory() / 2, rel=0.1)
