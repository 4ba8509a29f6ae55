"""What all figures share: one style, sizes of text, and files with the same bytes every time."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from PIL import Image

INK, GREY, PALE, ACCENT, TINT = "#1c2330", "#69727f", "#d9dde3", "#174ea6", "#dce7f8"
DPI = 150
# Marker, line, colour and fill: each pair differs in black and white too.
LOOKS = (
    ("o", "-", ACCENT, ACCENT),
    ("s", "--", INK, "white"),
    ("^", ":", GREY, GREY),
    ("D", "-.", "#56b4e9", "white"),
    ("v", "-", "#d55e00", "#d55e00"),
    ("P", "--", "#009e73", "#009e73"),
    ("X", ":", "#cc79a7", "#cc79a7"),
    ("h", "-.", "#e69f00", "white"),
    ("<", "-", "#6a3d9a", "white"),
    (">", "--", "#8c510a", "#8c510a"),
    ("*", ":", "#b2182b", "#b2182b"),
)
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
    has_colour_map = any(axes.get_label() == "<colorbar>" for axes in figure.axes)
    has_many_lines = any(len(legend.texts) > 3 for legend in figure.legends)
    n_colours = 128 if has_colour_map or has_many_lines else 32
    # A palette makes the PNG a third of its size.
    image = image.quantize(n_colours, Image.Quantize.MAXCOVERAGE)
    image.save(png, "png", dpi=(DPI, DPI))
    return Picture(name, caption, _as_pdf(figure), png.getvalue(), figure.get_figwidth())


def pdf_picture(figure: Figure, name: str, caption: str) -> Picture:
    """``picture`` for a figure that the page only links to, and that so needs no PNG."""
    if engine := figure.get_layout_engine():
        FigureCanvasAgg(figure)  # to measure the texts with
        engine.execute(figure)
    return Picture(name, caption, _as_pdf(figure), b"", figure.get_figwidth())


def _as_pdf(figure: Figure) -> bytes:
    """The figure, in the layout that it has already."""
    figure.set_layout_engine(None)  # with any engine, even "none", savefig draws twice
    pdf = io.BytesIO()
    figure.savefig(
        pdf, format="pdf", metadata=dict.fromkeys(["CreationDate", "Creator", "Producer"])
    )
    return pdf.getvalue()


def look(number: int) -> dict[str, Any]:
    """The style of a figure's line of this number. When the colours repeat, the markers shift."""
    turn, place = divmod(number, len(LOOKS))
    _, line, colour, face = LOOKS[place]
    marker = LOOKS[(place + turn) % len(LOOKS)][0]
    return {"marker": marker, "ls": line, "color": colour, "mfc": face, "ms": 4, "lw": 1.1}


def add_legend(figure: Figure, lines: Sequence[Artist], names: Sequence[str]) -> None:
    """Name the lines below the panels, in as many columns as fit. The figure grows to hold them."""
    labels = [wrapped(name, 24) for name in names]
    column_width = max(map(width_of, labels)) + 0.7
    n_rows, n_columns = grid_shape(len(labels), max(1, int(figure.get_figwidth() / column_width)))
    row_height = max(map(height_of, labels)) + 0.06
    figure.set_figheight(figure.get_figheight() + row_height * (n_rows - 1))
    figure.legend(lines, labels, loc="outside lower center", ncols=n_columns)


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
