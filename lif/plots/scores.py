"""Figures that compare methods by their F-measure."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import LogLocator

from lif import paper
from lif.evaluation.results import Result
from lif.plots import labels
from lif.plots.labels import methods, shown, wrapped
from lif.plots.style import canvas, looks, styled
from lif.plots.tables import chance, largest

F_MEASURE = "F-measure, with 95 % interval"
STAR: dict[str, Any] = {"marker": "*", "s": 150, "edgecolor": "black", "lw": 0.7, "zorder": 5}
VERDICTS = {
    "first is better": ("#0173b2", ">"),
    "not distinguished": ("0.5", "o"),
    "second is better": ("#d55e00", "<"),
}


def heading(figure: Figure, result: Result, subject: str) -> None:
    """Put the dataset's name and `subject` above a figure."""
    name = labels.dataset_title(labels.dataset_of(result), result)
    figure.suptitle(f"{wrapped(name, 40, 1)}: {subject}", x=0.01, ha="left", size=11, wrap=True)


def add_key(figure: Figure, key: dict[Any, str], narrow: bool, title: str | None = None) -> None:
    """Name some lines to the right of a figure, or below a narrow one."""
    place: Any = "outside lower left" if narrow else "outside right center"
    figure.legend(key, key.values(), loc=place, title=title, handlelength=3)


def largest_size(result: Result) -> str:
    """Return the largest labelled set in words."""
    return labels.labelled_set(labels.dataset_of(result), result.summary.labelled.max(), result)


def name_rows(axes: Axes, names: list[str]) -> None:
    """Name the rows of a horizontal chart, from the top."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="x")
    axes.set_axisbelow(True)


def row_height(names: list[str]) -> float:
    """Return the inches that a row needs for the tallest of some wrapped names."""
    return 0.22 + 0.15 * max((name.count("\n") for name in names), default=0)


def bar_lengths(rows: pd.DataFrame, value: str = "f_measure", bounds: str = "ci") -> np.ndarray:
    """Return how far each row's interval reaches below and above its value."""
    low, high = rows[f"{bounds}_low"], rows[f"{bounds}_high"]
    return np.clip([rows[value] - low, high - rows[value]], 0, None)


def _panel_title(rows: pd.DataFrame, result: Result | None) -> str:
    dataset, size = rows.dataset.iloc[0], rows.labelled.iloc[0]
    name = wrapped(labels.dataset_title(dataset, result), 30, 1)
    return f"{name}\n{labels.labelled_set(dataset, size, result)}"


@styled
def curves(result: Result, unit: str | None = None, narrow: bool = False) -> Figure:
    """Draw F-measure against the size of the labelled set: the paper's Figures 2 and 3.

    Parameters
    ----------
    result : Result
        On one dataset.
    unit : str, optional
        What the size counts. By default "objects" or "images", as the protocol has it.
    narrow : bool
        Lay it out for a telephone or one column of a paper.
    """
    dataset, table = labels.dataset_of(result), paper.beside(result)
    names, look = methods(table).label, looks(table)
    order = table.sort_values(["labelled", "f_measure"], ascending=False).method.unique()
    key_height = (len(order) + 2) * row_height([wrapped(name) for name in names])
    size = (4.2, 3.6 + key_height) if narrow else (8.4, max(4.8, 0.8 + key_height))
    figure = canvas(*size, result.rendered)
    if len(published := table.dropna(subset="paper")):
        axes, margin = figure.subplots(1, 2, sharey=True, width_ratios=[5, 1])
        _published_values(margin, published, look)
    else:
        axes = figure.subplots()

    sizes = np.sort(table.labelled.unique())
    dodge = min(np.diff(sizes), default=1) * min(0.025, 0.2 / len(order))
    key = {}
    for i, method in enumerate(order):
        rows = table[table.method == method].sort_values("labelled")
        x = rows.labelled + dodge * (i - (len(order) - 1) / 2)
        bars = axes.errorbar(
            x, rows.f_measure, bar_lengths(rows), elinewidth=1, ms=6, **look[method]
        )
        key[bars.lines[0]] = f"{rows.f_measure.iloc[-1]:.2f}  {wrapped(names[method])}"
    level = chance(result)
    key[axes.axhline(level, color="0.4", linestyle=":")] = f"{level:.3g}  chance"

    axes.set(xticks=sizes, ylim=(0, min(1.02, 1.15 * max(table.ci_high.max(), level))))
    axes.set_xlabel(f"Labelled {unit or labels.unit(dataset, result)} per class")
    axes.set_ylabel(F_MEASURE)
    axes.grid(axis="y")
    add_key(figure, key, narrow, f"With {sizes[-1]} labelled")
    heading(figure, result, f"tested on {labels.TESTS[result.protocols[dataset]]}")
    return figure


def _published_values(axes: Axes, rows: pd.DataFrame, look: dict[str, dict[str, Any]]) -> None:
    """Draw the paper's values in a panel of their own, where none can pass for one of ours."""
    for row in rows.itertuples():
        axes.scatter(0, row.paper, color=look[row.method]["color"], **STAR)
        label = f"{shown(row.features)} {paper.printed(row.paper)}"
        axes.annotate(label, (0, row.paper), (8, -3), textcoords="offset points", size=8)
    axes.set(xlim=(-0.2, 1), xticks=[], facecolor="0.95")
    axes.set_title(f"The paper's,\nwith {rows.labelled.iloc[0]}", size=9, loc="center")
    axes.tick_params(left=False)
    sns.despine(ax=axes, left=True, bottom=True)


@styled
def ranking(result: Result, narrow: bool = False) -> Figure:
    """Draw each method's F-measure at the largest labelled size, best first."""
    table = largest(paper.beside(result)).sort_values("f_measure", ascending=False, kind="stable")
    look = looks(result.summary)
    names = [wrapped(n, 18 if narrow else 28) for n in methods(result.summary).label[table.method]]
    height = 1.6 + (row_height(names) + 0.08) * len(table) + 0.2 * narrow
    figure = canvas(4.2 if narrow else 8, height, result.rendered)
    axes, y = figure.subplots(), np.arange(len(table))
    colours = {method: look[method]["color"] for method in table.method}
    sns.barplot(
        table, x="f_measure", y="method", hue="method", palette=colours,
        saturation=1, width=0.65, errorbar=None, legend=False, ax=axes,
    )  # fmt: skip
    outline = [withStroke(linewidth=2.8, foreground="white")]  # for dark bars
    axes.hlines(
        y, table.ci_low, table.ci_high, "0.1", linewidth=1.3, path_effects=outline, snap=False
    )
    for row, value in enumerate(table.f_measure):
        axes.text(1.02, row, f"{value:.3f}", va="center")
    if table.paper.notna().any():
        axes.scatter(table.paper, y, color="white", label="the paper's value", **STAR)
    axes.axvline(chance(result), color="0.2", linestyle=":", label="chance")
    name_rows(axes, names)
    axes.set(xlim=(0, 1.01), xlabel=F_MEASURE, ylabel="")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    heading(figure, result, largest_size(result))
    return figure


@styled
def differences(table: pd.DataFrame, result: Result | bool = False, narrow: bool = False) -> Figure:
    """Draw differences between methods with their intervals, in a panel for each dataset.

    Parameters
    ----------
    table : DataFrame
        Rows of `lif.compare`. Their `verdict` gives the colour.
    result : Result or bool
        The result that they come from, for the titles; or just whether its images are rendered.
    narrow : bool
        Lay it out for a telephone or one column of a paper.
    """
    source = result if isinstance(result, Result) else None
    known = methods(source.summary).label if source else {}
    pairs = list(dict.fromkeys(zip(table.a, table.b, strict=True)))
    names = []
    for pair in pairs:
        a, b = (wrapped(known.get(name, shown(name)), 22 if narrow else 30, 2) for name in pair)
        names.append(f"{a} − {b}" if len(a + b) < (20 if narrow else 42) else f"{a}\n− {b}")
    table = table.assign(y=[pairs.index(pair) for pair in zip(table.a, table.b, strict=True)])
    outcome = np.select([table.verdict == table.a, table.verdict == table.b], [0, 2], 1)
    table["outcome"] = np.array(list(VERDICTS))[outcome]

    panels = list(table.groupby("dataset", sort=False))
    width = 4.2 if narrow else 4.5 + 3.5 * len(panels)
    height = 1.9 + 0.4 * narrow + (row_height(names) + 0.05) * len(names)
    figure = canvas(width, height, source.rendered if source else bool(result))
    grid = figure.subplots(1, max(1, len(panels)), sharey=True, squeeze=False)[0]
    key = {}
    for axes, (_, rows) in zip(grid, panels, strict=False):
        rows = largest(rows)
        for verdict, (colour, marker) in VERDICTS.items():
            some = rows[rows.outcome == verdict]
            errors = bar_lengths(some, "difference")
            bars = axes.errorbar(some.difference, some.y, None, errors, fmt=marker, color=colour)
            key[verdict] = bars.lines[0]
        axes.axvline(0, color="0.2", linewidth=0.8)
        axes.locator_params(axis="x", nbins=3 if narrow else 6)
        name_rows(axes, names)
        axes.set_xlabel("Difference in F-measure,\nwith paired 95 % interval")
        axes.set_title(_panel_title(rows, source), size=9 if narrow else None)
    figure.legend(key.values(), key, loc="outside upper right", ncols=1 if narrow else 3)
    return figure


@styled
def complements(result: Result) -> Figure:
    """Draw what each fused pair `a+b` gains over the better of its two, and their own scores."""
    score = largest(result.summary).set_index("features").f_measure
    names = [name for name in score.index if "+" not in name]
    gain = pd.DataFrame(np.nan, names, names)
    for pair in score.index.difference(names):
        a, b = pair.split("+")
        gain.loc[a, b] = gain.loc[b, a] = score[pair] - max(score[a], score[b])
    figure = canvas(2.6 + 0.65 * len(names), 1.5 + 0.5 * len(names), result.rendered)
    axes, ticks = figure.subplots(), [wrapped(shown(name), 10) for name in names]
    sns.heatmap(
        gain, annot=True, fmt="+.3f", cmap="vlag_r", vmin=-0.08, vmax=0.08, linewidths=1,
        cbar=False, xticklabels=ticks, yticklabels=ticks, ax=axes,
    )  # fmt: skip
    for i, name in enumerate(names):
        axes.text(i + 0.5, i + 0.5, f"({score[name]:.3f})", ha="center", va="center")
    axes.tick_params(length=0, rotation=0)
    subject = "gain in F-measure of a fused pair over the better of the two"
    heading(figure, result, f"{subject}\n(in brackets: the F-measure alone)")
    return figure


@styled
def trade_off(result: Result | pd.DataFrame, rendered: bool = False) -> Figure:
    """Draw F-measure against the time per image, in a panel for each dataset.

    Parameters
    ----------
    result : Result or DataFrame
        A result whose summary has `seconds`; or such a summary, which gets no line for the paper.
    rendered : bool
        Whether a bare summary is of rendered images.
    """
    source = result if isinstance(result, Result) else None
    table = paper.beside(source) if source else pd.DataFrame(result).assign(paper=np.nan)
    names, look = methods(table).label, looks(table)
    panels = [largest(rows) for _, rows in table.groupby("dataset", sort=False)]
    height = max(4.2, 1 + 0.22 * max(map(len, panels)))
    figure = canvas(9, height * len(panels), source.rendered if source else rendered)
    for axes, rows in zip(figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True):
        key = {}
        for row in rows.sort_values("f_measure", ascending=False).itertuples():
            style, ms = look[row.method] | {"linestyle": ""}, 1000 * row.seconds
            axes.vlines(ms, row.ci_low, row.ci_high, color=style["color"], linewidth=1)
            (point,) = axes.plot(ms, row.f_measure, ms=9, mec="white", mew=0.7, **style)
            key[point] = f"{row.f_measure:.3f}  {wrapped(names[row.method], 36)}"
        if (best := rows.paper.max()) > 0:
            line = axes.axhline(best, color="0.3", linestyle="--", linewidth=1, zorder=1)
            key[line] = f"{paper.printed(best)}  the paper's best"
        axes.legend(key, key.values(), loc="upper left", bbox_to_anchor=(1, 1))
        axes.set(xscale="log", xlabel="Processor time to classify an image (ms)", ylabel=F_MEASURE)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.grid()
        axes.set_title(_panel_title(rows, source).replace("\n", ": "))
    return figure
