import tomllib

import numpy as np
import pytest
import torch
from scipy.special import expit

from wardwatch.core.errors import WardwatchError
from wardwatch.firmware.interpreter import run_tflite_micro
from wardwatch.firmware.lowering import read_network
from wardwatch.sources.contract import load_source_plugin
from wardwatch.studies.wearable.architecture import (
    HOURLY_ARCHITECTURE,
    PUBLISHED_ARCHITECTURE,
    Architecture,
)
from wardwatch.studies.wearable.models.export import export_networks
from wardwatch.studies.wearable.models.network import FloatNetwork
from wardwatch.studies.wearable.models.search import search_architectures, write_results
from wardwatch.studies.wearable.resolved_settings import SearchSettings, TrainingSettings
from wardwatch.studies.wearable.settings import Settings

IRREGULAR_ARCHITECTURE = Architecture(branches=3, filters=(5, 7), dilations=(1, 3), kernel=4, pool=3)
UNPOOLED_ARCHITECTURE = Architecture(branches=2, filters=(3,), dilations=(2,), pool=1)
SHAPES = [
    (PUBLISHED_ARCHITECTURE, 120, 6),
    (HOURLY_ARCHITECTURE, 24, 12),
    (IRREGULAR_ARCHITECTURE, 31, 6),
    (UNPOOLED_ARCHITECTURE, 5, 12),
]
INACTIVE_NORMS = [(0, 0), (1e-12, 1), (0, -1)]


def build_random_network(architecture, levels):
    """Return a network whose normalizations have the statistics of `levels`, and scales of either sign."""
    torch.manual_seed(0)
    network = FloatNetwork(architecture, *levels.shape[1:]).requires_grad_(False)
    for name, module in network.named_modules():
        if name.endswith("norm"):
            module.momentum = 1
            module.weight.normal_()
            module.bias.normal_(0.3, 0.3)
    network(torch.tensor(levels / 32).float())
    return network.eval()


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """Each shape, then three networks with an inactive layer: its inputs, probabilities and INT8 file."""
    directory, results = tmp_path_factory.mktemp("exports"), {}
    cases = [(shape, None) for shape in SHAPES] + [(SHAPES[1], norm) for norm in INACTIVE_NORMS]
    for index, ((architecture, window, planes), norm) in enumerate(cases):
        levels = np.random.default_rng(0).integers(-128, 128, (40, window, planes), np.int8)
        network = build_random_network(architecture, levels)
        if norm:
            network.blocks[1].norm.weight.fill_(norm[0])
            network.blocks[1].norm.bias.fill_(norm[1])
        network.save_for_export(levels, path := directory / f"{index}.npz")
        results[path] = levels, expit(network(torch.tensor(levels / 32).float()).numpy())
    export_networks({path: path.with_suffix(".tflite") for path in results})
    return [(*result, path.with_suffix(".tflite").read_bytes()) for path, result in results.items()]


@pytest.mark.parametrize(("architecture", "window", "planes"), SHAPES)
def test_the_newest_sample_of_every_plane_reaches_the_output(architecture, window, planes):
    torch.manual_seed(0)
    network = FloatNetwork(architecture, window, planes).eval()
    windows = torch.randn(20, window, planes, requires_grad=True)

    network(windows).sum().backward()

    assert windows.grad[:, -1].any(axis=0).all()
    assert sum(map(torch.numel, network.parameters())) == architecture.count_parameters(window, planes)


@pytest.mark.parametrize("index", range(len(SHAPES) + len(INACTIVE_NORMS)))
def test_tflite_micro_runs_the_exported_network_as_torch_runs_the_original(exports, index):
    pytest.importorskip("tflite_micro")
    levels, expected, file = exports[index]

    outputs = run_tflite_micro(file, levels)

    np.testing.assert_array_equal(read_network(file)(levels), outputs)
    np.testing.assert_allclose((outputs.astype(int) + 128) / 256, expected, atol=0.03)
    assert np.ptp(expected) > 0.2 or index >= len(SHAPES)


@pytest.mark.parametrize(("case_count", "expected"), [(0, 10), (15, 150), (100, 1000), (2000, 1000)])
def test_a_small_cohort_takes_fewer_steps(case_count, expected):
    assert TrainingSettings().count_steps(case_count) == expected


def test_two_minute_data_gets_the_published_network():
    config = Settings(source="any").resolve_settings(load_source_plugin("hirid").traits)

    assert (config.sampling.window, config.sampling.strides) == (120, (5, 15, 30))
    assert config.architecture.count_parameters(120, config.sampling.planes) == 101_313


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("hirid", {"sample_minutes": 5}, "must be a multiple of 2"),
        ("ehr", {"stride_minutes": [30]}, "stride_minutes must be a whole number of 60-minute samples"),
        ("ehr", {"window_hours": 4}, "pools 8 samples into one, but the window has 4"),
    ],
)
def test_invalid_settings_are_explained(kind, settings, message):
    with pytest.raises(WardwatchError, match=message):
        Settings(source="any", **settings).resolve_settings(load_source_plugin(kind).traits)


@pytest.fixture(scope="module")
def tachycardia_series(make_series):
    return make_series([30] * 300, [28] * 80 + [None] * 220, pulse_rise=30)


def test_the_search_learns_a_simulated_signal_within_its_budget(
    tachycardia_series, hourly_config, write_teacher_features, tmp_path
):
    features_path = write_teacher_features(tachycardia_series)
    config = hourly_config.model_copy(update={"training": TrainingSettings(steps=40, batch_size=64)})

    trials = search_architectures(
        tachycardia_series, features_path, config, SearchSettings(trials=2, flash_kb=20, ram_kb=4)
    )
    write_results(trials, tmp_path)

    assert len(trials) == 2
    assert trials["flash_bytes"].max() <= 20 * 1024
    assert trials["ram_bytes"].max() <= 4 * 1024
    assert trials["auroc"].iloc[0] > 0.9
    adopted = Settings(
        source="any", **tomllib.loads((tmp_path / "best.toml").read_text())["studies"]["wearable"]
    )
    assert adopted.architecture.filters == trials["filters"].iloc[0]


def test_a_budget_that_nothing_fits_is_rejected(tachycardia_series, hourly_config, write_teacher_features):
    features_path, budget = write_teacher_features(tachycardia_series), SearchSettings(trials=1, flash_kb=1)

    with pytest.raises(WardwatchError, match="No architecture fits"):
        search_architectures(tachycardia_series, features_path, hourly_config, budget)
