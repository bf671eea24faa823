"""From features and splits to tidy tables of predictions and scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lif import classifiers
from lif.classifiers.base import decide
from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.errors import LifError
from lif.evaluation import metrics
from lif.evaluation.intervals import Design, Score
from lif.evaluation.scores import class_scores, gives_distances
from lif.features import detectors
from lif.features.fusion import parts_of

METHOD = ["features", "detector", "classifier"]
KEYS = ["dataset", *METHOD, "labelled"]
TABLES = "summary", "per_class", "predictions"


@dataclass(frozen=True, repr=False)
class Result:
    """Tables whose rows say which `features`, `detector` and `classifier` they are of.

    Their column `method` names each such combination: by its features alone, if that is enough.
    `labelled` counts objects per class; or images, where a split has an object on both sides.

    Attributes
    ----------
    summary, per_class : DataFrame
        A row for each method and size, and for each class within those. Intervals are at 95 %.
    predictions : DataFrame
        A row for each test of an image. `predicted` is "" for an image without descriptors.
    rendered : bool
        Whether any images are synthetic.
    splits : dict
        The labelled and test indices of each (dataset, labelled, trial).
    protocols : dict
        What each dataset tests: an unseen "object", a new "view" of a labelled one, or an "image".
    classes : dict
        Each dataset's labelled classes, tested or not.
    published : frozenset
        The datasets that are those of the paper, and not folders of the same name.
    scores : dict
        The F-measure of each (dataset, features, detector, classifier, labelled), for `compare`.
    """

    summary: pd.DataFrame
    per_class: pd.DataFrame
    predictions: pd.DataFrame
    rendered: bool
    splits: dict[tuple[str, int, int], Split] = field(default_factory=dict)
    protocols: dict[str, str] = field(default_factory=dict)
    classes: dict[str, list[str]] = field(default_factory=dict)
    published: frozenset[str] = frozenset()
    scores: dict[tuple, Score] = field(default_factory=dict)

    def __repr__(self) -> str:
        return self._shown().to_string(index=False)

    def _repr_html_(self) -> str:
        return self._shown().to_html(index=False)

    def _shown(self) -> pd.DataFrame:
        return self.summary.drop(columns="method").round(3)

    def __add__(self, other: "Result") -> "Result":
        """Return both results as one, for comparing methods that were evaluated apart."""
        tables = [
            pd.concat([getattr(self, name), getattr(other, name)], ignore_index=True)
            for name in TABLES
        ]
        if tables[0].duplicated(KEYS).any():
            raise LifError("both results have the same method; name their features apart")
        summary, per_class, predictions = _with_methods(tables)
        return Result(
            summary,
            per_class,
            predictions,
            self.rendered or other.rendered,
            self.splits | other.splits,
            self.protocols | other.protocols,
            self.classes | other.classes,
            self.published | other.published,
            self.scores | other.scores,
        )


def evaluate(
    features: Mapping[str, Any], data: Dataset, splits: Sequence[Split], classifier: Any = None
) -> Result:
    """Classify each split's test images with each kind of features and each classifier.

    Parameters
    ----------
    features : dict
        For each name, one (rows, d) array per image or a `Fusion`, as `extract` gives them.
    data : Dataset
    splits : sequence of (labelled, test) index arrays
    classifier : name or estimator, or a list or dict of these, optional
        By default the paper's `NBNN`. A scikit-learn classifier of vectors, such as `SVC()`, gets
        each image's mean descriptor.

    Returns
    -------
    Result

    References
    ----------
    Islam & Sluzek, "An Evaluation of Local Image Features for Object Class Recognition", sec. 3.
    """
    if len(data.classes) < 2:
        raise LifError(f"{data.name} has one class; comparing features needs at least two")
    if not len(splits) or not features:
        raise LifError("nothing to evaluate: give at least one split and one kind of features")
    splits = [(np.asarray(labelled), np.asarray(test)) for labelled, test in splits]
    sizes = pd.Series([_size(data, split) for split in splits])
    trials = sizes.groupby(sizes).cumcount()
    tested = np.concatenate([test for _, test in splits])
    repeats = [len(test) for _, test in splits]
    tests = {
        "labelled": np.repeat(sizes.to_numpy(), repeats),
        "trial": np.repeat(trials.to_numpy(), repeats),
        "image": tested,
        "path": data.names.astype(object)[tested],
        "object": data.groups.astype(object)[tested],
        "class": data.labels.astype(object)[tested],
    }
    answers, tables = np.append(data.classes, "").astype(object), []
    for name, (kind, each) in product(features, classifiers.named(classifier).items()):
        scores = class_scores(features[name], data.labels, data.groups, splits, each, name)
        best, margin = decide(np.concatenate(scores), gives_distances(each))
        method = dict(zip(KEYS, (data.name, name, _detector(features[name]), kind), strict=False))
        tables.append(pd.DataFrame(method | tests | {"predicted": answers[best], "margin": margin}))
    predictions = pd.concat(tables, ignore_index=True)

    designs = {
        size: Design(data.labels, data.groups, [splits[i] for i in positions])
        for size, positions in sizes.groupby(sizes).groups.items()
    }
    summary, per_class, f_measures = _summarised(predictions, designs)
    summary, per_class, predictions = _with_methods([summary, per_class, predictions])
    return Result(
        summary,
        per_class,
        predictions,
        data.rendered,
        {(data.name, n, t): split for n, t, split in zip(sizes, trials, splits, strict=True)},
        {data.name: _protocol(data, splits[0])},
        {data.name: data.classes.tolist()},
        frozenset([data.name] if data.published else []),
        f_measures,
    )


def _summarised(
    predictions: pd.DataFrame, designs: Mapping[Any, Design]
) -> tuple[pd.DataFrame, pd.DataFrame, dict[tuple, Score]]:
    summary, per_class, f_measures = [], [], {}
    for key, rows in predictions.groupby(KEYS, sort=False):
        method = dict(zip(KEYS, key, strict=True))
        design = designs[method["labelled"]]
        predicted = pd.Index(design.classes).get_indexer(rows.predicted)
        f_measures[key] = metrics.mean_f(design, predicted)
        summary.append(
            method
            | _columns(f_measures[key], "f_measure", "ci")
            | _columns(metrics.accuracy(design, predicted), "accuracy", "accuracy")
            | {"trials": design.trials, "unclassified": (rows.predicted == "").sum()}
        )
        f, low, high = metrics.class_f(design, predicted)
        classes = {"class": design.classes, "f_measure": f, "ci_low": low, "ci_high": high}
        per_class.append(pd.DataFrame(method | classes))
    return pd.DataFrame(summary), pd.concat(per_class, ignore_index=True), f_measures


def _with_methods(tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Name each method of the first table by as little as tells it apart, in every table."""
    methods = tables[0][METHOD].drop_duplicates()
    kinds = methods.groupby("features").transform("nunique")
    methods["method"] = (
        methods.features
        + ("@" + methods.detector).where(kinds.detector > 1, "")
        + (" (" + methods.classifier + ")").where(kinds.classifier > 1, "")
    )
    return [
        t.drop(columns="method", errors="ignore").merge(methods, "left", METHOD) for t in tables
    ]


def _detector(features: Any) -> str:
    """Return the name of the features' detectors; "" where they have none, or it is unknown."""
    parts = parts_of(features)
    used = [part.recipe.detector for part in parts if hasattr(part, "recipe")]
    return "+".join(dict.fromkeys(detectors.name_of(each) for each in used if each is not None))


def _protocol(data: Dataset, split: Split) -> str:
    labelled, test = (set(data.groups[side].tolist()) for side in split)
    return "image" if not data.has_objects else "view" if labelled & test else "object"


def _size(data: Dataset, split: Split) -> int:
    """Return how much a split labels in a typical class."""
    labelled, test = (data[indices] for indices in split)
    if set(labelled.groups.tolist()) & set(test.groups.tolist()):
        return int(pd.Series(labelled.families).groupby(labelled.labels).nunique().median())
    return int(labelled.counts().objects.median())


def _columns(score: Score, name: str, prefix: str) -> dict[str, float]:
    low, high = score.interval()
    return {name: float(score.value), f"{prefix}_low": float(low), f"{prefix}_high": float(high)}
