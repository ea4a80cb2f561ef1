import json

import numpy as np
import pytest

from tests.firmware.models import build_causal_model, make_device_settings
from wardwatch.firmware import plan

TINY_BOARD = """
[sources.hirid]
path = "data"
[studies.wearable]
source = "hirid"
board = {name = "tiny board", ram_bytes = 256, clock_mhz = 64}
"""


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.tflite").write_bytes(build_causal_model())
    return tmp_path / "model.tflite"


def test_the_published_shape_meets_its_budget(cli, published_model_path):
    metrics = json.loads(cli("mcu", published_model_path, "--inputs", 150, "--json"))
    assert (metrics["inputs_compared"], metrics["mismatches"]) == (150, 0)
    assert metrics["distinct_outputs"] > 30
    assert 830_000 < metrics["instructions"] <= 1_350_000
    assert metrics["instructions"] < metrics["cycles_low"] < metrics["cycles_high"] <= 2_300_000
    assert 92_000 < metrics["flash_bytes"] <= 120_000
    assert 720 < metrics["ram_bytes"] <= 8_192
    assert metrics["latency_ms_high"] == pytest.approx(metrics["cycles_high"] / 128_000)
    assert metrics["energy_mj_high"] / metrics["latency_ms_high"] == pytest.approx(2.68 / 143, rel=0.01)
    assert sum(layer["instructions"] for layer in metrics["layers"]) == metrics["instructions"]


def test_the_library_has_the_alarm_loop_only_with_its_settings(cli, model, tmp_path):
    settings, output_directory = model.with_name("device.json"), tmp_path / "library"
    settings.write_text(make_device_settings().model_dump_json())
    output = cli("mcu", model, "--out", output_directory, "--inputs", 10)
    assert "0 in 10 inputs, against TFLite Micro" in output and "fits the nRF5340" in output
    assert (
        "#define WW_SAMPLE_SECONDS 3600"
        in (output_directory / "include" / "wardwatch_settings.h").read_text()
    )

    settings.unlink()
    assert "network alone" in cli("mcu", model, "--out", output_directory, "--inputs", 10)
    assert {path.name for path in output_directory.glob("include/*")} == {
        "wardwatch_model.h",
        "wardwatch_network.h",
    }


def test_a_projects_own_files_are_not_replaced(cli, model, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "contains other files" in cli("mcu", model, "--out", tmp_path, fails=True)
    assert (tmp_path / "README.md").read_text() == "mine"


def test_the_configured_board_determines_whether_the_model_fits(cli, model, tmp_path):
    (tmp_path / "wardwatch.toml").write_text(TINY_BOARD)
    output = cli("mcu", model, "--home", tmp_path, "--inputs", 10, fails=True)
    assert "DOES NOT FIT the tiny board" in output and "ms at 64 MHz" in output


def test_a_fault_in_the_compiler_is_caught_and_no_library_is_written(cli, model, tmp_path, monkeypatch):
    original = plan._pack_fused_filters
    monkeypatch.setattr(
        plan, "_pack_fused_filters", lambda rescale: original(rescale) + np.array([2**42, 0, 0])
    )
    output = cli("mcu", model, "--out", tmp_path / "library", "--inputs", 50, fails=True)
    assert "IS NOT EXACT" in output and "FAILED" in output and " 0 in 50" not in output
    assert not (tmp_path / "library").exists()


def test_unreadable_settings_are_named(cli, model):
    model.with_name("device.json").write_text("{}")
    assert "device.json: sample_minutes Field required" in cli("mcu", model, fails=True)
