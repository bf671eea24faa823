"""The class scores of each split's test images, by any features and classifier, cached."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from lif import classifiers
from lif._runtime import cache
from lif._runtime.keys import Source, key
from lif._runtime.parallel import parallel_map
from lif.classifiers import NBNN, Classifier, image_to_class_distances, inputs
from lif.classifiers.fusion import combine
from lif.classifiers.inputs import Split
from lif.errors import LifError
from lif.features.fusion import Fusion
from lif.features.storage import Cached
from lif.features.vectors import Arrays

SOURCE = Source(Path(classifiers.__file__).parent, __file__)


def gives_distances(classifier: Any) -> bool:
    """Say whether a classifier's scores are minus distances."""
    return hasattr(classifier, "image_to_class_distance")


def class_scores(
    features: Arrays | Fusion,
    labels: np.ndarray,
    groups: np.ndarray,
    splits: Sequence[Split],
    classifier: Any,
    name: str = "features",
) -> list[np.ndarray]:
    """Return (test images, sorted classes) scores for each split, highest best.

    Exact `NBNN` serves all splits from one shared search; any other classifier is fitted to each.
    The scores of lif's own classifiers are cached by the features' values.
    """
    if isinstance(features, Fusion) and not getattr(classifier, "takes_fusion", False):
        parts = [class_scores(p, labels, groups, splits, classifier, name) for p in features.parts]
        distances = gives_distances(classifier)
        return [combine(split, features.weights, distances) for split in zip(*parts, strict=True)]
    if len(features) != len(labels):
        raise LifError(f"{name} describes {len(features)} images, but there are {len(labels)}")
    splits = [(np.asarray(labelled), np.asarray(test)) for labelled, test in splits]
    codes, objects = (np.unique(values, return_inverse=True)[1] for values in (labels, groups))
    found: list[Any] = [None] * len(splits)
    if settings := settings_of(classifier):
        folder = key(SOURCE.key, settings, content(features), codes, objects)
        keys = [f"scores/{folder}/{key(*split)}" for split in splits]
        found = [cache.load(each) for each in keys]
    missing = [s for s, scores in enumerate(found) if scores is None]
    if not missing:
        return found
    try:
        if type(classifier) is NBNN and not classifier.index:
            missing = list(range(len(splits)))  # it costs little more, and rounds the same
            new = _shared_search(features, labels, splits, classifier, f"searching {name}")
        else:
            sound = checked(features)
            jobs = [(classifier, *_sides(sound, labels, objects, splits[s])) for s in missing]
            new = parallel_map(_fit_and_score, jobs, f"classifying {name}", serial=not settings)
        for scores, s in zip(new, missing, strict=True):
            if scores.shape[1] != codes.max() + 1:
                raise LifError(f"split {s} leaves a class without labelled images")
            found[s] = scores
            if settings:
                cache.save(keys[s], scores)
    except LifError as error:
        raise LifError(f"{name}: {error}") from error
    return found


def _shared_search(
    features: Any, labels: np.ndarray, splits: Sequence[Split], nbnn: NBNN, progress: str
) -> Iterable[np.ndarray]:
    options = {"squared": nbnn.squared, "balanced": nbnn.balanced, "resume": True}
    distances = image_to_class_distances(features, labels, splits, progress=progress, **options)
    return (-table for table in distances)


def checked(features: Arrays | Fusion) -> Any:
    """Check features once, so that their subsets need not be checked again."""
    if isinstance(features, Fusion):
        return Fusion(
            list(map(inputs.all_checked, features.parts)), features.weights, features.names
        )
    return inputs.all_checked(features)


def counts(features: Arrays) -> np.ndarray:
    """Return each image's number of descriptors."""

    def compute() -> np.ndarray:
        return np.array([len(array) for array in features])

    if isinstance(features, Cached):
        return cache.cached(f"counts/{features.key()}", compute)
    return compute()


def subset(sound: Any, images: np.ndarray) -> Any:
    """Return some images of `checked` features, without reading them."""
    if isinstance(sound, Fusion):
        parts: Any = sound.parts
        return Fusion([part[images] for part in parts], sound.weights, sound.names)
    return sound[images]


def _sides(sound: Any, labels: np.ndarray, objects: np.ndarray, split: Split) -> tuple[Any, ...]:
    labelled, test = split
    return subset(sound, labelled), labels[labelled], objects[labelled], subset(sound, test)


def _fit_and_score(job: tuple[Any, ...]) -> np.ndarray:
    classifier, labelled, labels, objects, test = job
    if isinstance(classifier, Classifier):
        return clone(classifier).fit(labelled, labels, objects).decision_function(test)
    return -clone(classifier).fit(list(labelled), labels).image_to_class_distance(list(test))


def settings_of(classifier: Any) -> str | None:
    """Return what, with SOURCE, settles a classifier's scores; None if it holds others' code."""
    kinds = {type(known) for known in classifiers.CLASSIFIERS.values()}
    if type(classifier) in kinds and SOURCE.is_current():
        return f"{type(classifier).__name__} {classifier.get_params()}"
    return None


def content(features: Arrays | Fusion) -> str:
    """Return a hash of the values, so that an edit which changes none repeats no search."""

    def compute() -> np.ndarray:
        return np.array(key(*(key(np.asarray(array)) for array in features)))

    if isinstance(features, Fusion):
        return key(*map(content, features.parts))
    if isinstance(features, Cached):
        return str(cache.cached(f"contents/{features.key()}", compute))
    return str(compute())
