"""One figure of features by classifier by dataset."""

import numpy as np
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from lif.evaluation.results import Result
from lif.plots.labels import CLASSIFIERS, dataset_title, labelled_set, shown, wrapped
from lif.plots.style import canvas, styled


@styled
def carry_over(result: Result) -> Figure:
    """Draw a table of F-measures for each dataset: a row per features, a column per classifier.

    Each dataset has its own shades, from its lowest score to its highest, which is framed.
    """
    summary = result.summary
    rows, columns = summary.features.unique(), summary.classifier.unique()
    panels = list(summary.groupby("dataset", sort=False))
    width = max(1.2 + len(panels) * (0.3 + 0.55 * len(columns)), 6)
    figure = canvas(width, 2.2 + 0.33 * len(rows), result.rendered)
    row_of_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (dataset, table) in zip(row_of_axes, panels, strict=True):
        size = table.labelled.max()
        table = table[table.labelled == size]
        scores = table.pivot_table("f_measure", "features", "classifier")
        scores = scores.reindex(index=rows, columns=columns)
        named = scores.rename(index=lambda name: wrapped(shown(name)), columns=CLASSIFIERS)
        sns.heatmap(named, annot=True, fmt=".2f", cmap="Blues", cbar=False, linewidths=1, ax=axes)
        for row, column in np.argwhere(scores == table.f_measure.max()):
            frame = Rectangle((column, row), 1, 1, fill=False, color="#d55e00", lw=2, clip_on=False)
            axes.add_patch(frame)
        title = wrapped(dataset_title(dataset, result))
        axes.set_title(f"{title}\n{labelled_set(dataset, size, result)}", fontsize=9)
        axes.set(xlabel="", ylabel="")
        axes.tick_params(length=0)
        axes.tick_params(axis="y", rotation=0)
        axes.tick_params(axis="x", rotation=90)
    figure.suptitle("F-measure of features (rows) and classifiers (columns)", x=0.01, ha="left")
    return figure
