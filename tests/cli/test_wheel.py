import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from wardwatch.core.paths import CODE_LOCATION


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    uv = shutil.which("uv") or os.environ.get("UV") or pytest.skip("needs uv to build the wheel")
    directory = tmp_path_factory.mktemp("dist")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", directory, CODE_LOCATION], check=True)
    with zipfile.ZipFile(next(directory.glob("*.whl"))) as archive:
        yield archive


def test_the_wheel_has_one_top_level_name(wheel):
    assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info/" not in name} == {"wardwatch"}
    assert [name for name in wheel.namelist() if "__pycache__" in name] == []


def test_the_demo_runs_from_the_wheel_and_writes_nothing_into_it(wheel, create_case_costs_home, tmp_path):
    create_case_costs_home(tmp_path / "wardwatch-demo")
    installed = tmp_path / "site"
    wheel.extractall(installed)
    files = set(installed.rglob("*"))
    working_directory = {
        "PYTHONPATH": installed,
        "PYTHONDONTWRITEBYTECODE": "1",
        "XDG_CACHE_HOME": tmp_path / "cache",
    }

    def run_python(*words):
        run = subprocess.run(
            [sys.executable, *words], cwd=tmp_path, env=os.environ | working_directory, capture_output=True
        )
        assert run.returncode == 0, run.stderr.decode()
        return run.stdout.decode()

    run_python("-m", "wardwatch", "demo", "--study", "case_costs")

    assert str(installed) in run_python(
        "-c", "from wardwatch.core.paths import DBT_PROJECT; print(DBT_PROJECT)"
    )
    assert (tmp_path / "wardwatch-demo/results/case_costs/report.html").exists()
    assert set(installed.rglob("*")) == files
