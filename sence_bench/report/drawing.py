"""What all figures share: one style, sizes of text, and files with the same bytes every time."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from PIL import Image

INK, GREY, PALE, ACCENT, TINT = "#1c2330", "#69727f", "#d9dde3", "#174ea6", "#dce7f8"
DPI = 150
_STYLE = Path(__file__).parent / "templates" / "figures.mplstyle"


@dataclass(frozen=True)
class Picture:
    name: str  # of its files
    caption: str
    pdf: bytes
    png: bytes
    inches: float


@contextmanager
def style() -> Iterator[None]:
    """Draw the same figure whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def picture(figure: Figure, name: str, caption: str) -> Picture:
    """The figure as PDF and PNG. Call it within ``style()``."""
    figure.set_dpi(DPI)
    canvas = FigureCanvasAgg(figure)
    pixels, size = canvas.print_to_buffer()
    image = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    png = io.BytesIO()
    pdf = io.BytesIO()
    has_colour_map = any(axes.get_label() == "<colorbar>" for axes in figure.axes)
    # A palette makes the PNG a third of its size.
    image = image.quantize(128 if has_colour_map else 32, Image.Quantize.MAXCOVERAGE)
    image.save(png, "png", dpi=(DPI, DPI))
    figure.set_layout_engine("none")
    figure.savefig(
        pdf, format="pdf", metadata=dict.fromkeys(["CreationDate", "Creator", "Producer"])
    )
    return Picture(name, caption, pdf.getvalue(), png.getvalue(), figure.get_figwidth())


def wrapped(text: str, width: int = 30) -> str:
    return textwrap.fill(text, width, break_on_hyphens=False)


def height_of(text: str) -> float:
    return (text.count("\n") + 1) * (matplotlib.rcParams["font.size"] * 1.15 / 72)


def width_of(text: str) -> float:
    """In inches, when set in bold, which is the widest that we use."""
    font = FontProperties(weight="bold")
    lines = text.split("\n")
    return max(text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines) / 72


def grid_shape(n_panels: int, most_columns: int) -> tuple[int, int]:
    n_rows = math.ceil(n_panels / most_columns)
    return n_rows, math.ceil(n_panels / n_rows)


def panels(
    n_panels: int, most_columns: int, size: tuple[float, float], margin: float = 0.3
) -> tuple[Figure, list[Axes]]:
    """A grid of panels of the given size in inches, with a margin for the labels on the left."""
    n_rows, n_columns = grid_shape(n_panels, most_columns)
    figure = Figure((n_columns * size[0] + margin, n_rows * size[1] + 0.4), layout="constrained")
    grid = figure.add_gridspec(n_rows, n_columns)
    return figure, [figure.add_subplot(grid[i]) for i in range(n_panels)]
