"""Figures of F-measures."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lif import paper
from lif.evaluation.results import Result
from lif.plots.style import canvas, palette, shown, styled

MARKERS = "osD^vPX<"
PAPER: dict[str, Any] = {
    "marker": "*",
    "s": 150,
    "edgecolor": "black",
    "linewidth": 0.7,
    "zorder": 5,
}


def _errors(rows: pd.DataFrame, value: str = "f_measure") -> list[pd.Series]:
    return [rows[value] - rows.ci_low, rows.ci_high - rows[value]]


def _title(result: Result, subject: str) -> str:
    return f"{shown(result.summary.dataset.iloc[0])}: {subject}"


def _largest(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.labelled == table.labelled.max()]


def _rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="x")
    axes.set_axisbelow(True)


@styled
def curves(result: Result, unit: str = "objects") -> Figure:
    """F-measure against the number of labelled `unit` a class: Figures 2 and 3."""
    table, chance = paper.beside(result.summary), 1 / result.per_class["class"].nunique()
    figure = canvas(8, 4.8, result.rendered)
    axes, colours = figure.subplots(), palette(table.features)
    sizes = np.sort(table.labelled.unique())
    order = _largest(table).sort_values("f_measure", ascending=False).features
    step = min(np.diff(sizes), default=1) * min(0.025, 0.2 / len(order))
    for i, name in enumerate(order):
        rows = table[table.features == name].sort_values("labelled")
        x = rows.labelled + step * (i - (len(order) - 1) / 2)
        style: dict[str, Any] = {
            "color": colours[name],
            "marker": MARKERS[i % len(MARKERS)],
            "markersize": 5,
        }
        label = f"{shown(name)}  {rows.f_measure.iloc[-1]:.2f}"
        bars = axes.errorbar(x, rows.f_measure, _errors(rows), elinewidth=1, **style)
        bars.lines[0].set_label(f" {label}")  # the space keeps a leading _ from hiding it
    for row in table.dropna(subset="paper").itertuples():
        at = row.labelled + step * (len(order) / 2 + 2), row.paper
        axes.scatter(*at, color=colours[row.features], **PAPER)
        axes.annotate(shown(row.features), at, (8, -3), textcoords="offset points", size=8)
        axes.margins(x=0.09)
    if table.paper.notna().any():
        axes.scatter([], [], color="white", label=" the paper's value", **PAPER)
    axes.axhline(chance, color="0.4", linestyle=":", label=f" chance  {chance:.3g}")
    axes.set(xticks=sizes, ylim=(0, min(1.02, 1.15 * table.ci_high.max())))
    axes.set(xlabel=f"Labelled {unit} a class", ylabel="F-measure, with 95 % interval")
    axes.set_title(_title(result, "recognising the class of an unseen object"))
    axes.grid(axis="y")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), title=f"With {sizes[-1]} labelled")
    return figure


@styled
def ranking(result: Result) -> Figure:
    """Each method's F-measure at the largest labelled size, best first."""
    table = _largest(paper.beside(result.summary)).sort_values("f_measure", ascending=False)
    figure = canvas(8, 1.5 + 0.3 * len(table), result.rendered)
    axes, y = figure.subplots(), np.arange(len(table))
    axes.barh(y, table.f_measure, 0.65, color=list(palette(table.features).values()), alpha=0.85)
    axes.errorbar(table.f_measure, y, xerr=_errors(table), fmt="none", color="0.15", linewidth=1)
    for row, value in enumerate(table.f_measure):
        axes.text(1.02, row, f"{value:.3f}", va="center")
    if table.paper.notna().any():
        axes.scatter(table.paper, y, color="white", label="the paper's value", **PAPER)
    axes.axvline(
        1 / result.per_class["class"].nunique(), color="0.2", linestyle=":", label="chance"
    )
    _rows(axes, [shown(name) for name in table.features])
    axes.set(xlim=(0, 1.01), xlabel="F-measure, with 95 % interval")
    axes.set_title(_title(result, f"{table.labelled.iloc[0]} labelled a class"))
    figure.legend(loc="outside upper right", ncols=2)
    return figure


@styled
def class_table(result: Result) -> Figure:
    """The F-measure of each class and method, with the paper's in brackets: Table 1."""
    summary = _largest(paper.beside(result.summary)).set_index("features")
    table = _largest(result.per_class).pivot(index="class", columns="features", values="f_measure")
    table = pd.concat([table[summary.index], summary.f_measure.to_frame("average").T])
    notes = table.map("{:.2f}".format)
    notes.iloc[-1] = table.iloc[-1].map("{:.3f}".format)
    for name in summary.index[summary.paper.notna()] if len(table) == len(paper.TABLE1) else []:
        notes[name] += paper.TABLE1[name].map(lambda value: f" ({paper.printed(value)})")
    figure = canvas(1.5 + 1.1 * len(summary), 1.3 + 0.36 * len(table), result.rendered)
    axes = figure.subplots()
    style = {"vmin": 0, "vmax": 1, "cmap": "Blues", "cbar": False, "linewidths": 1, "fmt": ""}
    sns.heatmap(table.rename(columns=shown), annot=notes.to_numpy(), ax=axes, **style)
    axes.axhline(len(table) - 1, color="white", linewidth=5)
    axes.tick_params(length=0, labeltop=True, labelbottom=False, rotation=0)
    brackets = " (the paper's in brackets)" if summary.paper.notna().any() else ""
    axes.set(xlabel="", title=_title(result, f"F-measure{brackets}"))
    return figure


@styled
def per_class(result: Result) -> Figure:
    """Each class's F-measure by each method at the largest labelled size, easiest first."""
    table = _largest(result.per_class)
    order = table.groupby("class").f_measure.mean().sort_values(ascending=False).index
    order = order if len(order) <= 120 else order[:60].append(order[-60:])
    parts = np.array_split(order.to_numpy(), -(-len(order) // 30))
    figure = canvas(3.5 + 2.7 * len(parts), 1.6 + 0.21 * len(parts[0]), result.rendered)
    for axes, part in zip(figure.subplots(1, len(parts), squeeze=False)[0], parts, strict=True):
        handles = []
        for i, (name, colour) in enumerate(palette(table.features).items()):
            values = table[table.features == name].set_index("class").f_measure[part]
            marker = MARKERS[i % len(MARKERS)]
            handles += axes.plot(values, range(len(part)), marker, color=colour, ms=4.5, alpha=0.85)
        axes.axvline(1 / table["class"].nunique(), color="0.4", linestyle=":")
        _rows(axes, list(part))
        axes.grid(axis="y")
        axes.set(xlim=(-0.04, 1.04), xlabel="F-measure")
    figure.legend(handles, map(shown, table.features.unique()), loc="outside right upper")
    subject = f"each class, {table.labelled.iloc[0]} labelled (dotted: chance)"
    figure.suptitle(_title(result, subject), x=0.01, ha="left")
    return figure


@styled
def confusion(result: Result, *features: str) -> Figure:
    """The share of each class's tests that went to each class, for the named methods."""
    tests = _largest(result.predictions)
    features = features or tuple(tests.features.unique()[:1])
    classes = sorted({*tests["class"], *tests.predicted} - {""})
    side = min(2.2 + 0.3 * len(classes), 11)
    figure = canvas(max(side * len(features) + 0.5, 5), side + 0.3, result.rendered)
    panels = figure.subplots(1, len(features), squeeze=False)[0]
    for axes, name in zip(panels, features, strict=True):
        rows = tests[tests.features == name]
        shares = pd.crosstab(rows["class"], rows.predicted, normalize="index")
        columns = classes + [""] * ("" in shares.columns)
        shares = 100 * shares.reindex(index=classes, columns=columns, fill_value=0)
        few = len(classes) <= 20
        notes = shares.map(lambda share: f"{share:.0f}" if share >= 0.5 else "") if few else False
        ticks = True if len(classes) <= 100 else "auto"
        sns.heatmap(
            shares.rename(columns={"": "(none)"}), annot=notes, fmt="", ax=axes, square=True,
            cmap="Blues", vmin=0, vmax=100, cbar=not few, cbar_kws={"shrink": 0.4},
            xticklabels=ticks, yticklabels=ticks, rasterized=not few,
        )  # fmt: skip
        axes.tick_params(length=0, labelsize=9 if few else 6.5)
        axes.tick_params(axis="y", rotation=0)
        axes.set(xlabel="Predicted (% of tests)", ylabel="True", title=_title(result, shown(name)))
    return figure


@styled
def differences(table: pd.DataFrame, rendered: bool = False) -> Figure:
    """The rows of `lif.compare` with their intervals, in a panel for each dataset."""
    names = (table.a.map(shown) + " − " + table.b.map(shown)).to_numpy()
    order, panels = list(dict.fromkeys(names)), list(table.dataset.unique())
    figure = canvas(4.5 + 3 * len(panels), 1.4 + 0.27 * len(order), rendered)
    for axes, dataset in zip(
        figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels, strict=True
    ):
        rows = _largest(table.assign(y=[order.index(n) for n in names])[table.dataset == dataset])
        for keep, colour in (
            (rows.ci_low > 0, "#0173b2"),
            (rows.ci_high < 0, "#d55e00"),
            (rows.verdict == "tie", "0.55"),
        ):
            some = rows[keep]
            axes.errorbar(
                some.difference,
                some.y,
                xerr=_errors(some, "difference"),
                fmt="o",
                ms=4.5,
                color=colour,
            )
        axes.axvline(0, color="0.2", linewidth=0.8)
        _rows(axes, order)
        axes.set(xlabel="Change in F-measure, paired 95 % interval")
        axes.set_title(f"{shown(dataset)}, {rows.labelled.iloc[0]} labelled")
    return figure


@styled
def complements(result: Result) -> Figure:
    """What each fused pair `a+b` gains over the better of its two; their own scores between."""
    score = _largest(result.summary).set_index("features").f_measure
    names = [name for name in score.index if "+" not in name]
    gain = pd.DataFrame(np.nan, names, names)
    for pair in score.index.difference(names):
        a, b = pair.split("+")
        gain.loc[a, b] = gain.loc[b, a] = score[pair] - max(score[a], score[b])
    figure = canvas(2.6 + 0.65 * len(names), 1.5 + 0.5 * len(names), result.rendered)
    axes = figure.subplots()
    style = {"cmap": "vlag_r", "vmin": -0.08, "vmax": 0.08, "linewidths": 1, "cbar": False}
    sns.heatmap(gain.rename(index=shown, columns=shown), annot=True, fmt="+.3f", ax=axes, **style)
    for i, name in enumerate(names):
        axes.text(i + 0.5, i + 0.5, f"{score[name]:.3f}", ha="center", va="center", weight="bold")
    axes.tick_params(length=0, rotation=0)
    axes.set_title(
        _title(result, "gain of a fused pair over its better half\n(bold: F-measure alone)")
    )
    return figure


@styled
def trade_off(table: pd.DataFrame, rendered: bool = False) -> Figure:
    """F-measure against `seconds` an image, for summary rows, in a panel for each dataset."""
    panels = list(table.groupby("dataset", sort=False))
    figure = canvas(6.2 * len(panels), 5.6, rendered)
    for axes, (dataset, rows) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
    ):
        rows = rows.assign(ms=1000 * rows.seconds).sort_values("f_measure")
        low, right = max(rows.ci_low.min() - 0.04, -0.02), 1.5 * rows.ms.max()
        gap = (1.02 - low) / max(28, len(rows) + 1)
        steps = gap * np.arange(len(rows))  # labels keep their order, `gap` apart
        heights = np.maximum.accumulate(rows.f_measure.to_numpy() - steps)
        heights = np.minimum(heights, 1 - steps[-1]) + steps
        colours = palette(rows.features)
        for row, y in zip(rows.itertuples(), heights, strict=True):
            colour = colours[row.features]
            axes.plot([row.ms] * 2, [row.ci_low, row.ci_high], color=colour, linewidth=1)
            axes.plot(
                [row.ms, right / 1.2, right],
                [row.f_measure, row.f_measure, y],
                color="0.85",
                linewidth=0.6,
                zorder=0,
            )
            axes.plot(row.ms, row.f_measure, "o", color=colour)
            axes.text(
                right, y, f" {row.f_measure:.3f} {shown(row.features)}", va="center", size=8.5
            )
        best = paper.beside(rows).paper.max()
        if best > 0:
            axes.axhline(best, color="0.3", linestyle="--", linewidth=1, label="the paper's best")
            axes.legend(loc="lower left")
        axes.set(xscale="log", xlim=(rows.ms.min() / 1.5, right), ylim=(low, 1.02))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.set(
            xlabel="Processor time to classify an image (ms)",
            ylabel="F-measure, with 95 % interval",
        )
        axes.set_title(f"{shown(dataset)}, {rows.labelled.iloc[0]} labelled")
    return figure
