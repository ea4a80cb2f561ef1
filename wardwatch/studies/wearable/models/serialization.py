"""The directory that contains every fold's trained network."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.wearable.device import INPUTS_FILE
from wardwatch.studies.wearable.models.export import FLOAT_NETWORK_FILE, export_networks


def store_networks(fold_shards: Mapping[int, ArtifactVersion], output_directory: Path) -> None:
    """Store each fold's INT8 network, its input scaling, and the float logits of its held-out stays."""
    export_networks(
        {
            shard.directory / FLOAT_NETWORK_FILE: output_directory / f"{fold}.tflite"
            for fold, shard in fold_shards.items()
        }
    )
    for fold, shard in fold_shards.items():
        shutil.copyfile(shard.directory / INPUTS_FILE, output_directory / f"{fold}.json")
        for logits_path in shard.directory.glob("*.parquet"):
            shutil.copyfile(logits_path, output_directory / f"{logits_path.stem}_{fold}.parquet")


def load_logits(directory: Path, fold: int, role: str) -> pd.Series:
    return pd.read_parquet(directory / f"{role}_{fold}.parquet", columns=["float"])["float"]
