"""Self-contained HTML pages. A template extends "page.html" and fills its `content` block."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from wardwatch.core.files import replace_atomically
from wardwatch.reporting.small_counts import format_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
DOTS_PER_INCH = 130


def render_png(figure: Figure) -> bytes:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    image = io.BytesIO()
    figure.set_dpi(DOTS_PER_INCH)
    # `savefig` would draw the figure twice, first only for its layout.
    FigureCanvasAgg(figure).print_png(image, metadata={"Software": None})
    return image.getvalue()


def to_data_url(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


class PageTemplate:
    """A Jinja template, compiled once, with autoescaping."""

    def __init__(self, path: Path) -> None:
        environment = Environment(
            loader=FileSystemLoader([path.parent, TEMPLATE_DIRECTORY]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {"count_text": format_count, "data_url": to_data_url}
        self._template = environment.get_template(path.name)

    def render(self, **values: Any) -> str:
        return self._template.render(**values)

    def write_page(self, path: Path, *, title: str, synthetic: bool, **values: Any) -> None:
        with replace_atomically(path) as temporary_path:
            temporary_path.write_text(
                self.render(title=title, synthetic=synthetic, **values), encoding="utf-8"
            )
