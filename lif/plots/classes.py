"""Figures that break a result down by class."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from lif import paper
from lif.evaluation.results import Result
from lif.plots.labels import methods, wrapped
from lif.plots.scores import add_key, heading, largest_size, name_rows, row_height
from lif.plots.style import canvas, looks, styled
from lif.plots.tables import chance, confusions, largest, tests

FEW = 20  # classes; with more, a confusion matrix has no room for numbers
MANY = 120  # classes; with more, a figure has no room for every name


@styled
def class_table(result: Result) -> Figure:
    """Draw the F-measure of each class and method, with the paper's in brackets: Table 1."""
    summary = largest(paper.beside(result)).set_index("method")
    table = largest(result.per_class).pivot(index="class", columns="method", values="f_measure")
    table = pd.concat([table[summary.index], summary.f_measure.to_frame("average").T])
    notes = table.map("{:.2f}".format)
    notes.iloc[-1] = table.iloc[-1].map("{:.3f}".format)
    in_table1 = summary[summary.paper.notna() & (summary.labelled == paper.TABLE1_LABELLED)]
    for method, features in in_table1.features.items():
        notes[method] += paper.TABLE1[features].map(lambda value: f" ({paper.printed(value)})")

    rows = [wrapped(name) for name in table.index]
    columns = [wrapped(label, 12) for label in methods(result.summary).label[summary.index]]
    width = max(5, 1 + 0.08 * min(28, max(map(len, rows))) + 1.1 * len(columns))
    figure = canvas(width, 1.3 + (row_height(rows) + 0.14) * len(rows), result.rendered)
    axes = figure.subplots()
    sns.heatmap(
        table, annot=notes.to_numpy(), fmt="", cmap="Blues", vmin=0, vmax=1, cbar=False,
        linewidths=1, xticklabels=columns, yticklabels=rows, ax=axes,
    )  # fmt: skip
    axes.axhline(len(table) - 1, color="white", linewidth=5)
    axes.tick_params(length=0, labeltop=True, labelbottom=False, rotation=0)
    axes.set(xlabel="", ylabel="")
    heading(figure, result, "F-measure" + " (the paper's in brackets)" * bool(len(in_table1)))
    return figure


@styled
def per_class(result: Result, narrow: bool = False) -> Figure:
    """Draw each class's F-measure by each method at the largest labelled size, easiest first."""
    table = largest(result.per_class).pivot(index="class", columns="method", values="f_measure")
    order = table.mean(axis=1).sort_values(ascending=False).index
    subject = f"each class, with {largest_size(result)}"
    if len(order) > MANY:
        order = order[: MANY // 2].append(order[-MANY // 2 :])
        subject = f"the {MANY // 2} easiest and hardest classes, with {largest_size(result)}"
    names = pd.Series([wrapped(name, 18 if narrow else 24, 2) for name in order], order)
    key = methods(result.summary).label.map(wrapped)
    key, look = key[key.index.isin(table.columns)], looks(result.summary)

    parts = np.array_split(order.to_numpy(), 1 if narrow else int(np.ceil(len(order) / 30)))
    height, key_height = row_height(list(names)) * len(parts[0]), row_height(list(key)) * len(key)
    panel_width = 2 + 0.075 * min(24, names.str.len().max())
    if narrow:
        figure = canvas(4.2, 1.8 + height + key_height, result.rendered)
    else:
        figure = canvas(
            4 + panel_width * len(parts), 1.6 + max(height, key_height), result.rendered
        )
    for axes, part in zip(figure.subplots(1, len(parts), squeeze=False)[0], parts, strict=True):
        for i, method in enumerate(key.index):
            y = np.arange(len(part)) + 0.5 * ((i + 0.5) / len(key) - 0.5)  # or equals would hide
            style = look[method] | {"linestyle": ""}
            axes.plot(table[method][part], y, ms=5.5, alpha=0.85, **style)
        axes.axvline(chance(result), color="0.4", linestyle=":")
        name_rows(axes, list(names[part]))
        axes.grid(axis="y")
        axes.set(xlim=(-0.04, 1.04), xlabel="F-measure")
    add_key(figure, dict(zip(axes.lines, [*key, "chance"], strict=True)), narrow)
    heading(figure, result, subject)
    return figure


@styled
def confusion(result: Result, *features: str) -> Figure:
    """Draw the share of each class's tests that went to each class, for the named methods.

    Errors are spread thin over many classes, so the colour follows the share's square root.
    """
    chosen = features or (result.summary.method.iloc[0],)
    tables = [confusions(tests(result, method)) for method in chosen]
    classes = max((table.columns for table in tables), key=len)
    few = len(classes) <= FEW
    width, lines = (20, 2) if few else (26, 1)
    margin = 1.2 + 0.07 * min(width, classes.str.len().max())
    side = margin + min(0.8 + 0.36 * len(classes), 9.5)
    figure = canvas(max(side * len(chosen) + 0.8 * (not few), 5), side + 0.3, result.rendered)
    panels = figure.subplots(1, len(chosen), squeeze=False)[0]
    colours = sns.color_palette("Blues" if few else "rocket_r", as_cmap=True)
    for axes, method, counts in zip(panels, chosen, tables, strict=True):
        shares = 100 * counts.div(counts.sum(axis=1), axis=0)
        notes = shares.map(lambda share: f"{share:.0f}" if share >= 1 else "<1")
        named = shares.rename(
            index=lambda name: wrapped(name, width, lines),
            columns=lambda name: wrapped(name or "(no class)", width, lines),
        )
        every = int(np.ceil(len(classes) / MANY))
        sns.heatmap(
            named, mask=counts.to_numpy() == 0, annot=notes.to_numpy() if few else False, fmt="",
            cmap=colours, norm=PowerNorm(0.5, 0, 100), square=True, rasterized=not few,
            cbar=not few, cbar_kws={"shrink": 0.4, "ticks": [1, 5, 10, 25, 50, 100], "label": "%"},
            xticklabels=every, yticklabels=every, ax=axes,
        )  # fmt: skip
        axes.tick_params(length=0, labelsize=9 if few else 6.5)
        axes.tick_params(axis="x", rotation=90)
        axes.tick_params(axis="y", rotation=0)
        axes.spines[:].set(visible=True, color="0.8")
        axes.set(xlabel="Predicted class", ylabel="True class")
        axes.set_title(wrapped(methods(result.summary).label[method], 30))
    heading(figure, result, "% of each class's tests")
    return figure
