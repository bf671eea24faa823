"""The parts of a result that figures, the report and the explorer all show."""

import pandas as pd

from lif.datasets import Dataset
from lif.errors import LifError
from lif.evaluation.results import Result
from lif.plots.labels import dataset_of


def largest(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table's rows for the largest labelled set."""
    return table[table.labelled == table.labelled.max()]


def chance(result: Result) -> float:
    """Return the F-measure of guessing among the K labelled classes, of which T are tested.

    Recall is then 1 / K and precision 1 / T, which gives 2 / (K + T): 1 / K if all are tested.
    Where the tested classes differ in size, guessing scores a little less.
    """
    labelled = len(result.classes[dataset_of(result)])
    return 2 / (labelled + largest(result.per_class)["class"].nunique())


def tests(result: Result, method: str | None = None) -> pd.DataFrame:
    """Return a method's predictions at its largest size: errors first, the surest first.

    By default it is the result's first method.
    """
    known = result.summary.method.unique().tolist()
    if method is not None and method not in known:
        raise LifError(f"no method called {method!r} in this result; it has {known}")
    rows = largest(result.predictions[result.predictions.method == (method or known[0])])
    rows = rows.assign(right=rows.predicted == rows["class"])
    return rows.sort_values(["right", "margin"], ascending=[True, False])


def confusions(rows: pd.DataFrame) -> pd.DataFrame:
    """Count predictions by true class (rows) and predicted class (columns; "" for none)."""
    counts = pd.crosstab(rows["class"], rows.predicted)
    classes = sorted({*counts.index, *counts.columns}, key=lambda name: (name == "", name))
    return counts.reindex(columns=classes, fill_value=0)


def require_same_images(result: Result, data: Dataset) -> None:
    """Refuse a dataset whose images would be shown under the predictions of others."""
    dataset_of(result)
    images, paths = result.predictions.image.to_numpy(), result.predictions.path.to_numpy()
    if images.max() >= len(data) or (data.names.astype(object)[images] != paths).any():
        raise LifError(f"data is not the dataset of this result: {data.name} has other images")
