"""A missing extra is reported with the command that installs it."""

import importlib
import importlib.metadata
import re

import pytest

from wardwatch import api
from wardwatch.core import extras
from wardwatch.core.errors import WardwatchError, redact_errors

METADATA = """\
Metadata-Version: 2.1
Name: wardwatch
Version: 0
Provides-Extra: wearable
Requires-Dist: absent-base; python_version >= "3"
Requires-Dist: numpy; extra == "wearable"
Requires-Dist: absent-network; extra == "wearable"
Requires-Dist: absent-elsewhere; sys_platform == "none" and extra == "wearable"
"""
EXPECTED = 'not installed: absent-network. In a clone, run: pip install ".[wearable]".'


@pytest.fixture(autouse=True)
def light_installation(tmp_path, monkeypatch):
    (tmp_path / "METADATA").write_text(METADATA)
    distribution = importlib.metadata.PathDistribution(tmp_path)
    monkeypatch.setattr(extras, "_get_distribution", lambda: distribution)


def test_a_failed_import_names_the_extra():
    with pytest.raises(WardwatchError) as error:
        redact_errors(lambda: importlib.import_module("absent_network"), WardwatchError)

    assert EXPECTED in str(error.value)


def test_a_run_is_refused_before_any_file_is_read(cli, tmp_path):
    config = '[sources.physionet2019]\npath = "absent"\n[studies.wearable]\nsource = "physionet2019"\n'
    (tmp_path / "wardwatch.toml").write_text(config)

    assert EXPECTED in cli("run", "--home", tmp_path, fails=True)
    with pytest.raises(WardwatchError, match=re.escape(EXPECTED)):
        api.train_study("wearable", home=tmp_path)
