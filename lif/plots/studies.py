"""Figures of the studies that test the paper's claims, from tables that their notebooks make."""

from collections.abc import Mapping

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from lif.evaluation.results import Result
from lif.plots.labels import dataset_title, shown, wrapped
from lif.plots.scores import F_MEASURE, STAR, bar_lengths, heading, largest_size, name_rows
from lif.plots.style import COLOURS, MARKERS, canvas, styled
from lif.plots.tables import largest


@styled
def sweep(table: pd.DataFrame, x: str, hue: str, result: Result, y: str = F_MEASURE) -> Figure:
    """Draw `f_measure`, with bars from `ci_low` to `ci_high`, against the values of a setting.

    The values in column `x` are evenly spaced. There is a line for each value in column `hue`, and
    a panel for each `dataset`. `result` gives the titles.
    """
    panels = list(table.groupby("dataset", sort=False))
    values, lines = list(table[x].unique()), list(table[hue].unique())
    figure = canvas(3.4 + 3.6 * len(panels), 4.2, result.rendered)
    row_of_axes, key = figure.subplots(1, len(panels), squeeze=False)[0], {}
    for axes, (dataset, panel) in zip(row_of_axes, panels, strict=True):
        for name, rows in panel.groupby(hue, sort=False):
            i = lines.index(name)
            places = rows[x].map(values.index) + 0.04 * (i - (len(lines) - 1) / 2)
            look = {"color": COLOURS[8 + i % 8], "marker": MARKERS[i % 8], "elinewidth": 1}
            bars = axes.errorbar(places, rows.f_measure, bar_lengths(rows), **look)
            key[name] = bars.lines[0]
        axes.set_xticks(range(len(values)), map(str, values))
        axes.set(xlabel=x.capitalize(), title=wrapped(dataset_title(dataset, result)))
        axes.grid(axis="y")
    row_of_axes[0].set_ylabel(y)
    names = [wrapped(name) for name in key]
    figure.legend(key.values(), names, loc="outside right center", title=hue.capitalize())
    return figure


@styled
def false_positives(table: pd.DataFrame, result: Result) -> Figure:
    """Draw each `class`'s `false_positives` against its `regions`, in a panel per `classifier`."""
    panels = list(table.groupby("classifier", sort=False))
    figure = canvas(1.5 + 4 * len(panels), 4.4, result.rendered)
    row_of_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (classifier, rows) in zip(row_of_axes, panels, strict=True):
        sns.scatterplot(rows, x="regions", y="false_positives", color=COLOURS[0], ax=axes)
        worst = rows.loc[rows.false_positives.idxmax()]
        place = worst.regions, worst.false_positives
        axes.annotate(
            wrapped(worst["class"]), place, (0, 6), textcoords="offset points", ha="center"
        )
        axes.set(title=classifier, xlabel="Regions per image of the class")
        axes.set_ylabel("False positives of the class, per trial")
        axes.margins(0.08)
    heading(figure, result, largest_size(result))
    return figure


@styled
def with_masks(result: Result, published: Mapping[str, float]) -> Figure:
    """Draw the accuracy of each NAME and "NAME, masked", and `published` ones by NAME as stars."""
    table = largest(result.summary)
    table = table.assign(name=table.features.str.removesuffix(", masked"))
    names = list(table.groupby("name").accuracy.max().sort_values(ascending=False).index)
    figure = canvas(8, 1.9 + 0.42 * len(names), result.rendered)
    axes = figure.subplots()
    for masked, rows in table.groupby(table.name != table.features):
        y = rows.name.map(names.index) + (0.16 if masked else -0.16)
        errors = bar_lengths(rows, "accuracy", "accuracy")
        look = {"color": COLOURS[8 + masked], "fmt": MARKERS[masked], "elinewidth": 1}
        label = "with masks" if masked else "without masks"
        axes.errorbar(rows.accuracy, y, None, errors, label=label, **look)
    if published:
        y = [names.index(name) + 0.16 for name in published]
        label = "Leibe & Schiele's, with masks (as recalled)"
        axes.scatter(list(published.values()), y, color="white", label=label, **STAR)
    name_rows(axes, [wrapped(shown(name)) for name in names])
    axes.set_xlabel("Accuracy, with 95 % interval")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
    heading(figure, result, largest_size(result))
    return figure
