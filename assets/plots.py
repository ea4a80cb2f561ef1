"""Dagster metadata for a step's plots."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dagster as dg

# What fits Dagster's dialog on a laptop's screen.
MAX_PLOT_PIXELS = (760, 520)


def build_plot_metadata(directory: Path, names: Sequence[str]) -> dict[str, Any]:
    return {name: _embed_image(file) for name in names for file in directory.rglob(f"{name}.png")}


def _embed_image(file: Path) -> dg.MetadataValue:
    """Dagster shows an image at its own size, and cuts off what does not fit."""
    from PIL import Image

    png = io.BytesIO()
    with Image.open(file) as image:
        image.thumbnail(MAX_PLOT_PIXELS, Image.Resampling.LANCZOS)
        image.convert("RGB").quantize().save(png, "png")
    return dg.MetadataValue.md(
        f"![{file.stem}](data:image/png;base64,{base64.b64encode(png.getvalue()).decode()})"
    )
