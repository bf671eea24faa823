"""From features and splits to tidy tables of predictions, scores and differences."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.errors import LifError
from lif.evaluation import metrics
from lif.evaluation.scores import distances

KEYS = ["dataset", "features", "labelled"]


@dataclass(frozen=True, repr=False)
class Result:
    """Tables with a row for each method and size (`summary`), class, and test of an image.

    `labelled` counts objects a class; or images, where a split has an object on both sides.
    `predicted` is "" for an image without regions. Intervals are at 95 %.
    """

    summary: pd.DataFrame
    per_class: pd.DataFrame
    predictions: pd.DataFrame
    rendered: bool

    def __repr__(self) -> str:
        return self.summary.round(3).to_string(index=False)

    def _repr_html_(self) -> str:
        return self.summary.round(3).to_html(index=False)

    def __add__(self, other: "Result") -> "Result":
        """Return both results as one, for comparing methods that were evaluated apart."""
        tables = [
            pd.concat([getattr(self, name), getattr(other, name)], ignore_index=True)
            for name in ("summary", "per_class", "predictions")
        ]
        if tables[0].duplicated(KEYS).any():
            raise LifError("both results have features of the same name; name them apart")
        return Result(tables[0], tables[1], tables[2], self.rendered or other.rendered)


def evaluate(
    features: Mapping[str, Any], data: Dataset, splits: Sequence[Split], classifier: Any = None
) -> Result:
    """Classify each split's test images with each kind of features; by default with `NBNN`."""
    if len(data.classes) < 2:
        raise LifError(f"{data.name} has one class; comparing features needs at least two")
    if not len(splits) or not features:
        raise LifError("nothing to evaluate: give at least one split and one kind of features")
    tested = np.concatenate([test for _, test in splits])
    sizes = pd.Series([_size(data, split) for split in splits])
    repeats = [len(test) for _, test in splits]
    tests = {
        "labelled": np.repeat(sizes.to_numpy(), repeats),
        "trial": np.repeat(sizes.groupby(sizes).cumcount().to_numpy(), repeats),
        "image": tested,
        "path": data.names.astype(object)[tested],
        "object": data.groups.astype(object)[tested],
        "class": data.labels.astype(object)[tested],
    }
    names, tables = np.append(data.classes, "").astype(object), []
    for name, arrays in features.items():
        found = np.concatenate(distances(arrays, data.labels, splits, classifier, name))
        nearest, margin = metrics.decide(found)
        outcome = {"predicted": names[nearest], "margin": margin}
        tables.append(pd.DataFrame({"dataset": data.name, "features": name} | tests | outcome))
    predictions = pd.concat(tables, ignore_index=True)

    summary, per_class = [], []
    for key, rows in predictions.groupby(KEYS, sort=False):
        each, mean, accuracy = _scores(rows)
        method = dict(zip(KEYS, key, strict=True))
        per_class += [method | {"class": name} | _columns(f) for name, f in each.items()]
        counts = {"trials": rows.trial.nunique(), "unclassified": (rows.predicted == "").sum()}
        summary.append(
            method | _columns(mean) | _columns(accuracy, "accuracy", "accuracy") | counts
        )
    return Result(pd.DataFrame(summary), pd.DataFrame(per_class), predictions, data.rendered)


def compare(
    result: Result, a: str | Iterable[str] | None = None, b: str | None = None
) -> pd.DataFrame:
    """Return the F-measure of `a` minus that of `b`, with paired 95 % intervals.

    Without `b`, `a` is compared with every other method; without either, every pair is.
    `verdict` names the better one, or is "tie" where the interval holds 0.
    """
    known = list(result.summary.features.unique())
    firsts = [a] if isinstance(a, str) else [] if a is None else list(a)
    if unknown := [name for name in [*firsts, b] if name and name not in known]:
        raise LifError(f"no features called {unknown[0]!r} in this result; it has {known}")
    pairs = list(combinations(known, 2))
    if firsts or b:
        pairs = [(x, y) for x in firsts or known for y in ([b] if b else known) if x != y]
    rows = []
    for (dataset, size), table in result.predictions.groupby(["dataset", "labelled"], sort=False):
        methods = dict(list(table[table.features.isin(np.ravel(pairs))].groupby("features")))
        means = {name: _scores(tests)[1] for name, tests in methods.items()}
        for x, y in (pair for pair in pairs if set(pair) <= set(methods)):
            if methods[x].object.tolist() != methods[y].object.tolist():
                raise LifError(f"{x} and {y} were not tested on the same splits")
            difference = means[x] - means[y]
            low, high = difference.difference_interval()
            verdict = x if low > 0 else y if high < 0 else "tie"
            rows.append((dataset, size, x, y, difference.value, low, high, verdict))
    columns = ["dataset", "labelled", "a", "b", "difference", "ci_low", "ci_high", "verdict"]
    return pd.DataFrame(rows, columns=columns)


def _size(data: Dataset, split: Split) -> int:
    """Return how much a split labels in a typical class."""
    labelled, test = (data[indices] for indices in split)
    if set(labelled.groups.tolist()) & set(test.groups.tolist()):
        return int(pd.Series(labelled.digests).groupby(labelled.labels).nunique().median())
    return int(labelled.counts().objects.median())


def _scores(
    rows: pd.DataFrame,
) -> tuple[dict[str, metrics.Resampled], metrics.Resampled, metrics.Resampled]:
    return metrics.scores(*(rows[name].to_numpy(str) for name in ("class", "predicted", "object")))


def _columns(
    score: metrics.Resampled, name: str = "f_measure", prefix: str = "ci"
) -> dict[str, float]:
    low, high = score.interval()
    return {name: score.value, f"{prefix}_low": low, f"{prefix}_high": high}
