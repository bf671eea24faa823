"""What a method costs: the processor time to describe and classify one new image."""

import platform
import time
from typing import Any

import numpy as np

from lif import classifiers
from lif._runtime import cache
from lif._runtime.keys import key
from lif._runtime.parallel import parallel_map
from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.evaluation import scores
from lif.features.fusion import Fused, Fusion, parts_of
from lif.features.recipes import describe_images
from lif.features.storage import Features

SAMPLE = 12  # test images


def seconds_per_image(
    features: Features | Fusion, data: Dataset, split: Split, classifier: Any
) -> float:
    """Return one core's seconds to read, describe and classify a test image of a split.

    It is the mean over about a dozen images, measured once on each machine; NaN for features
    that were loaded from files.
    """
    classifier = classifiers.resolve(classifier)
    parts: Any = parts_of(features)
    if not all(isinstance(part, Features) for part in parts):
        return np.nan
    labelled, test = split
    recipes = [part.recipe for part in parts]
    pictures = data[test[:: max(1, len(test) // SAMPLE)]].pictures

    def classify(fitted: Any, pictures: list[Any]) -> None:
        images = [picture.read() for picture in pictures]
        found = describe_images(images, [picture.path for picture in pictures], recipes)
        if isinstance(features, Fusion):
            fitted.predict([Fused(tuple(arrays), features.weights) for arrays in found])
        else:
            fitted.predict([arrays[0] for arrays in found])

    def measure(fitted: Any) -> np.ndarray:
        classify(fitted, pictures[-1:])  # loads code and models
        start = time.process_time()
        classify(fitted, pictures)
        return np.array((time.process_time() - start) / len(pictures))

    def compute() -> np.ndarray:
        known = scores.subset(scores.checked(features), labelled)
        fitted = classifier.fit(known, data.labels[labelled])
        return list(parallel_map(measure, [fitted], local=True))[0]  # libraries on one thread

    settings, folders = scores.settings_of(classifier), [recipe.key() for recipe in recipes]
    if not (settings and all(folders)):
        return float(compute())
    work = scores.SOURCE.key, settings, folders, scores.content(features), labelled, test
    return float(cache.cached(f"timings/{key(*work, platform.node())}", compute))
