"""What is wrong with a dataset or its features, in plain sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lif import classifiers
from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.errors import listed
from lif.evaluation import scores
from lif.features.extraction import extract
from lif.features.fusion import parts_of
from lif.features.recipes import Several
from lif.workbench.findings import findings as contents
from lif.workbench.splitting import copy_findings

SEVERAL_FOLD = 3


def findings(data: Dataset) -> list[str]:
    """Describe a dataset's classes, its copies, and the files that are not used."""
    return contents(data) + copy_findings(data)


def outlook(
    data: Dataset,
    features: Several,
    splits: Sequence[Split] = (),
    classifier: Any = None,
    **options: Any,
) -> list[str]:
    """Extract features, with `extract`'s options, and return their `weaknesses`."""
    return weaknesses(extract(data, features, **options), data, classifier)


def weaknesses(features: Mapping[str, Any], data: Dataset, classifier: Any = None) -> list[str]:
    """Name the images without descriptors, and the features for which equation 4 is biased."""
    chosen = classifiers.named(classifier).values()
    uses_nbnn = any(isinstance(each, classifiers.NBNN) for each in chosen)
    blank, lines = np.zeros(len(data), bool), []
    for name, arrays in features.items():
        counts = pd.Series(sum(map(scores.counts, parts_of(arrays))))
        blank |= (counts == 0).to_numpy()
        means = counts.groupby(data.labels).mean()
        if uses_nbnn and means.max() >= SEVERAL_FOLD * means.min():
            lines.append(
                f"Equation 4 is biased for {name}: it favours classes with more regions, and "
                f"{means.idxmax()} has {means.max():.0f} per image where {means.idxmin()} has "
                f"{means.min():.0f}. The classifier fisher has no such bias."
            )
    if blank.any():
        names = listed(data.names[blank])
        lines.append(f"No descriptors, and so no class, for {blank.sum()} of the images: {names}")
    return lines
