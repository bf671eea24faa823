"""What a method costs: the processor time to describe and classify one new image."""

import platform
import time
from typing import Any

import numpy as np
from sklearn.base import clone

from lif._runtime import cache
from lif._runtime.fingerprint import fingerprint
from lif._runtime.parallel import parallel_map
from lif.classifiers.fusion import Fusion
from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.features.extraction import Features
from lif.features.recipes import describe

SAMPLE = 12  # test images


def seconds_per_image(
    features: Features | Fusion, data: Dataset, split: Split, classifier: Any
) -> float:
    """Time some of a split's test images, once on each machine. A fusion costs its parts' sum."""
    if isinstance(features, Fusion):
        parts: Any = features.parts
        return sum(seconds_per_image(part, data, split, classifier) for part in parts)
    labelled, test = split
    paths = data[test[:: max(1, len(test) // SAMPLE)]].paths

    def measure(fitted: Any) -> np.ndarray:
        fitted.predict(describe(paths[-1], [features.recipe]))  # loads code and models
        start = time.process_time()
        fitted.predict([describe(path, [features.recipe])[0] for path in paths])
        return np.array((time.process_time() - start) / len(paths))

    def compute() -> np.ndarray:
        fitted = clone(classifier).fit(features[labelled], data.labels[labelled])
        return list(parallel_map(measure, [fitted], local=True))[0]

    work = features.recipe.key, features.digests, split, classifier
    key = fingerprint(work, measure.__code__.co_code, platform.node())
    return float(cache.cached(f"timings/{key}", compute))
