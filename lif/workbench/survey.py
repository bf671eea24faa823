"""What a dataset holds and how long work on it will take, said before the work starts."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lif._runtime.parallel import threads
from lif.classifiers import LocalNBNN
from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.errors import listed
from lif.features.extraction import Wanted, extract, missing, plan
from lif.features.recipes import describe
from lif.features.regions import Regions

# One core's pace, roughly: multiply-adds a second in the exact search, and seconds for each
# descriptor that an inverted file stores or looks up.
EXACT_PACE, INDEXED_TIME = 6e10, 1.2e-5
ESTIMATE = "Estimated time"


def findings(data: Dataset) -> list[str]:
    """Describe the classes, the copies, and the files that are not used."""
    counts = data.counts()
    objects = data.has_objects
    sizes = (f"{c} {n}" + (f" ({k} objects)" if objects else "") for c, n, k in counts.itertuples())
    lines = [f"{data.name}: {len(data)} images in {len(counts)} classes: {listed(sizes, 20)}"]
    copies = defaultdict(list)
    for name, digest in zip(data.names, data.digests, strict=True):
        copies[digest].append(name)
    if repeated := [" = ".join(names) for names in copies.values() if len(names) > 1]:
        lines.append(f"Duplicates, never both labelled and tested: {listed(repeated)}")
    if names := listed(data.passed_over):
        lines.append(f"Passed over, as no image at class/ or class/object/: {names}")
    return lines


def _count(image: np.ndarray, regions: Regions) -> np.ndarray:
    return np.ones((len(regions), 1), bool)


def outlook(
    data: Dataset,
    wanted: Iterable[Wanted],
    splits: Sequence[Split],
    classifier: Any = None,
    **options: Any,
) -> list[str]:
    """Name the images without regions, and estimate the time of a run with no search cached.

    `wanted` and `options` are as for `extract`.
    """
    if not (planned := plan(data, wanted, **options)[1]):
        return []
    counts: list[np.ndarray] = []
    for i, features in enumerate(planned):
        first = [other.recipe.detector for other in planned].index(features.recipe.detector)
        if first < i:
            counts.append(counts[first])
        else:
            found = extract(data, {"regions": _count}, features.recipe.detector)["regions"]
            counts.append(np.array([len(array) for array in found], float))
    lines = []
    if len(blank := data.names[np.any(np.equal(counts, 0), axis=0)]):
        lines.append(f"Featureless, so unclassified where no region is found: {listed(blank)}")

    typical = int(np.argsort(counts[0])[len(data) // 2])
    recipes, seconds = [features.recipe for features in planned], 0.0
    if waiting := len(missing(planned)):
        describe(data.paths[typical], recipes)  # the first call loads code and models
        start = time.perf_counter()
        arrays = describe(data.paths[typical], recipes)
        seconds = (time.perf_counter() - start) * waiting
    else:
        arrays = [features[typical] for features in planned]
    for recipe, count, array in zip(recipes, counts, arrays, strict=True):
        count = count * (1 + recipe.mirror)
        sizes = np.array([[count[side].sum() for side in split] for split in splits])
        if isinstance(classifier, LocalNBNN) or getattr(classifier, "index", None):
            seconds += sizes.sum() * INDEXED_TIME
        else:
            pairs = min(sizes.prod(axis=1).sum(), count.sum() ** 2 / 2)
            seconds += pairs * (array.shape[1] + 16) / EXACT_PACE
    return [*lines, f"{ESTIMATE}: about {duration(seconds / threads())}, or less if cached"]


def duration(seconds: float) -> str:
    """Return a rough length of time in words."""
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
