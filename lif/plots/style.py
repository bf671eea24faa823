"""One look for every figure, applied without touching matplotlib's global settings."""

import functools
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ParamSpec

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure

from lif import paper

P = ParamSpec("P")
STYLE = {
    **sns.axes_style("ticks"),
    **sns.plotting_context("notebook", font_scale=0.85),
    "font.family": "DejaVu Sans",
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
TITLES = {"eth80": "ETH-80", "caltech101": "Caltech-101", "demo": "Demo set"}
ACRONYMS = re.compile(rf"(?<![^ +*])({'|'.join(paper.FEATURES)})(?![^ +,-])")
COLOURS = [sns.color_palette("colorblind")[i] for i in (0, 3, 2, 4, 1, 9, 5, 7, 8, 6)]


class Plot(Figure):
    """A figure that shows in a notebook without pyplot, so once and only if asked."""

    def _repr_png_(self) -> bytes:
        return png(self)


def png(figure: Figure) -> bytes:
    """Return a figure as a PNG file of a size for the screen."""
    with mpl.rc_context(STYLE):
        figure.savefig(buffer := io.BytesIO(), format="png", dpi=100)
    return buffer.getvalue()


def styled(draw: Callable[P, Figure]) -> Callable[P, Figure]:
    """Draw in lif's style."""

    @functools.wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with mpl.rc_context(STYLE):
            return draw(*args, **kwargs)

    return wrapper


def canvas(width: float, height: float, rendered: bool = False) -> Figure:
    """Return an empty figure, marked if it will show results on rendered images."""
    figure = Plot((width, height))
    if rendered:
        note = "Rendered demo images: not a result on real data"
        figure.supxlabel(note, x=0.99, ha="right", color="firebrick", fontsize=9)
    return figure


def save(figure: Figure, stem: Path) -> None:
    """Write a figure as PNG and as PDF."""
    with mpl.rc_context(STYLE):
        figure.savefig(f"{stem}.png", dpi=160)
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def shown(name: str) -> str:
    """Return the name of a dataset or of features as a figure spells it."""
    return TITLES.get(name) or ACRONYMS.sub(lambda match: match[0].upper(), name)


def palette(names: Iterable[str]) -> dict[str, tuple[float, ...]]:
    """Give each name a colour; the paper's descriptors always get the same ones."""
    names = list(dict.fromkeys(names))
    usual = {n: c for n, c in zip(paper.FEATURES, COLOURS, strict=False) if n in names}
    free = [c for c in COLOURS if c not in usual.values()] + sns.color_palette("husl", len(names))
    return {name: usual.get(name) or free.pop(0) for name in names}
