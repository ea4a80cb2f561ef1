"""A PhysioNet ward model, exported and imported, on the MIMIC-IV and eICU demos and on its stays as `ehr`.

python -m benchmarks.model_transfer TRAINED_HOME DATA_DIRECTORY [--out DIRECTORY]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.physionet_as_ehr import compare_risks, write_both_layouts
from wardwatch import api
from wardwatch.metrics.bootstrap import Estimate
from wardwatch.registry.model_export import export_model
from wardwatch.registry.model_import import import_model
from wardwatch.registry.state import lock_registry_state
from wardwatch.services.evaluate import evaluate_model
from wardwatch.storage.home import CONFIG_FILE, Home

DEMO_DIRECTORIES = {"mimic4": "mimic4-demo", "eicu": "eicu-demo"}
STAYS_PER_HOSPITAL = 100
METRIC_KEYS = (
    *("external_auroc", "news2_auroc", "clock_only_auroc", "external_auprc", "external_calibration_slope"),
    *("external_observed_to_expected", "alarm_sensitivity", "false_alarms_per_100_patient_days"),
)


def create_importing_home(trained_home: Home, directory: Path) -> Home:
    kinds = [*DEMO_DIRECTORIES, "physionet2019", "ehr"]
    (directory / CONFIG_FILE).write_text("".join(f'[sources.{kind}]\npath = "{kind}"\n' for kind in kinds))
    home, file = Home(directory), directory / "ward.zip"
    export_model(trained_home, "ward", file)
    print(f"The exported file has {file.stat().st_size / 1e6:.1f} MB.")
    model = import_model(home, file)
    with lock_registry_state(home, "ward") as state:
        state.promote(model, "A benchmark.")
    return home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trained_home", type=Path)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--out", type=Path, help="a directory for the reports")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        home = create_importing_home(Home(arguments.trained_home), Path(directory))
        for source_name, name in DEMO_DIRECTORIES.items():
            report = evaluate_model(home, "ward", arguments.data_directory / name, None, set(), source_name)
            print(f"\n{source_name}: {report.summary}\n{dict(report.metadata)}")
            estimates: dict[str, Estimate] = {metric.key: metric.estimate for metric in report.key_metrics}
            print(*(f"{key}: {estimates[key]:.3f}" for key in METRIC_KEYS if key in estimates), sep="\n")
            if arguments.out:
                report.write_files(arguments.out / source_name)
        write_both_layouts(arguments.data_directory / "physionet2019", STAYS_PER_HOSPITAL, home.path)
        psv_scores = api.score_files("ward", home.path / "psv", home=home.path, source="physionet2019")
        ehr_scores = api.score_files("ward", home.path / "ehr", home=home.path, source="ehr")
        print(f"\nAs ehr, at a mean risk of {psv_scores['risk'].mean():.4f}:")
        print(
            *(f"{key}: {value:.4g}" for key, value in compare_risks(psv_scores, ehr_scores).items()), sep="\n"
        )


if __name__ == "__main__":
    main()
