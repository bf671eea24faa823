"""One look for every figure, applied without touching matplotlib's global settings."""

import functools
import io
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib as mpl
import noto_cjk_sans_otc
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from lif import paper
from lif.plots.labels import methods

P = ParamSpec("P")
STYLE = {
    **sns.axes_style("ticks"),
    **sns.plotting_context("notebook", font_scale=0.85),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.8,
    "axes.titlelocation": "left",
    "grid.color": "0.92",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,  # a class may be called $5
    "pdf.fonttype": 42,
}
# A character is drawn in the first font that has it. The first two are installed with lif, and
# cover Arabic, Hebrew, Chinese, Japanese and Korean; the others belong to operating systems.
FONTS = ["DejaVu Sans", "Noto Sans CJK SC", "Nirmala UI", "Leelawadee UI", "Arial Unicode MS"]
FONTS += [f"Noto Sans {script}" for script in ("Devanagari", "Bengali", "Tamil", "Telugu", "Thai")]

COLOURS = [sns.color_palette("colorblind").as_hex()[i] for i in (0, 3, 2, 4, 1, 9, 5, 7)]
COLOURS += ["#332288", "#999933", "#882255", "#222222", "#117733", "#ee3377", "#44aa99", "#663300"]
OTHER_COLOURS = sns.husl_palette(13, l=0.45).as_hex() + sns.husl_palette(12, l=0.68).as_hex()
MARKERS = "osD^v<>d"
USUAL = [
    *paper.FEATURES,
    "dense",
    "texture",
    "dinov2",
    "auto",
    "hog",
    "dense+0.1*texture",
    "lbp",
    "colour",
]
CLASSIFIERS: dict[str, tuple[Any, Any]] = {  # a marker and a line
    "local": ("P", "--"),
    "fisher": ("X", "-."),
    "linear": ("p", (0, (5, 1))),
    "bow": ("h", (0, (2, 1))),
    "vlad": ("H", (0, (3, 1, 1, 1, 1, 1))),
    "kernel": ("8", (0, (4, 1, 1, 1))),
    "squared": (".", (0, (1, 1))),
    "auto": ((4, 1, 0), (0, (8, 1))),
}
OTHER_CLASSIFIER = (3, 1, 0), (0, (6, 3))


@functools.cache
def _fonts() -> list[str]:
    fontManager.addfont(str(noto_cjk_sans_otc.FONT_PATH))
    installed = fontManager.get_font_names()
    return [family for family in FONTS if family in installed]


@contextmanager
def _style() -> Iterator[None]:
    with mpl.rc_context(STYLE | {"font.family": _fonts()}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # there is one per letter and font
        yield


class Plot(Figure):
    """A figure that is saved in lif's style, and shows in a notebook once and only if asked."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _style():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        return png(self)


def styled(draw: Callable[P, Figure]) -> Callable[P, Figure]:
    """Draw in lif's style."""

    @functools.wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with _style():
            return draw(*args, **kwargs)

    return wrapper


def canvas(width: float, height: float, rendered: bool = False) -> Figure:
    """Return an empty figure, marked if it will show results on rendered images."""
    figure = Plot((width, height))
    if rendered:
        note = "Rendered demo images: not a result on real data"
        figure.supxlabel(note, x=0.99, ha="right", color="firebrick", fontsize=9)
    return figure


def png(figure: Figure, dpi: int = 100) -> bytes:
    """Return a figure as a PNG file, by default of a size for the screen."""
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=dpi)
    return buffer.getvalue()


def files(figure: Figure) -> dict[str, bytes]:
    """Return a figure as a "png" and a "pdf" file, for publication."""
    figure.savefig(pdf := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
    return {"png": png(figure, 160), "pdf": pdf.getvalue()}


def save(figure: Figure, stem: Path) -> None:
    """Write a figure as PNG and as PDF."""
    for suffix, content in files(figure).items():
        Path(f"{stem}.{suffix}").write_bytes(content)


def looks(summary: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Return each method's `color`, `marker` and `linestyle`, the same in every figure.

    The features decide the colour, and with NBNN the marker too. Any other classifier has its
    own marker and line. Only a method that would look exactly like another moves to a new colour.
    """
    found: dict[str, dict[str, Any]] = {}
    for row in methods(summary).sort_index().itertuples():
        is_usual = row.detector in ("", paper.DETECTOR)
        name = row.features if is_usual else f"{row.features}@{row.detector}"
        if name in USUAL:
            colours, number = COLOURS, USUAL.index(name)
        else:
            colours, number = OTHER_COLOURS, zlib.crc32(name.encode(errors="replace"))
        marker, line = MARKERS[number % len(MARKERS)], "-"
        if row.classifier != "nbnn":
            marker, line = CLASSIFIERS.get(row.classifier, OTHER_CLASSIFIER)
        turns = [colours[(number + i) % len(colours)] for i in range(len(colours))]
        choices = [{"color": colour, "marker": marker, "linestyle": line} for colour in turns]
        found[row.Index] = next((c for c in choices if c not in found.values()), choices[0])
    return found
