"""Image-to-class distances of any features, by any classifier, cached."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from lif._runtime import cache
from lif._runtime.fingerprint import fingerprint
from lif._runtime.parallel import parallel_map
from lif.classifiers import NBNN, image_to_class_distances
from lif.classifiers.fusion import Fusion
from lif.classifiers.inputs import Arrays, Split
from lif.errors import LifError
from lif.features.extraction import Features


def distances(
    arrays: Arrays | Fusion,
    labels: np.ndarray,
    splits: Sequence[Split],
    classifier: Any = None,
    name: str = "features",
) -> list[np.ndarray]:
    """Return (test images, sorted classes) distances for each split.

    Exact `NBNN`, the default, serves all splits from one search. Any other classifier with
    `fit` and `image_to_class_distance` is fitted to each split.
    """
    if isinstance(arrays, Fusion):
        parts = [distances(part, labels, splits, classifier, name) for part in arrays.parts]
        return [arrays.combine(split) for split in zip(*parts, strict=True)]
    if len(arrays) != len(labels):
        raise LifError(f"{name} describes {len(arrays)} images, but the dataset has {len(labels)}")
    classifier = classifier or NBNN()
    classes, codes = np.unique(labels, return_inverse=True)
    splits = [(np.asarray(labelled), np.asarray(test)) for labelled, test in splits]
    shared = type(classifier) is NBNN and not classifier.index
    method = (image_to_class_distances, classifier.squared) if shared else (_one, clone(classifier))
    search = fingerprint(_content(arrays), codes, method)
    keys = [f"distances/{search}/{fingerprint(split)}" for split in splits]
    found: dict[int, Any] = {s: cache.load(key) for s, key in enumerate(keys)}
    if not (missing := [s for s in found if found[s] is None]):
        return list(found.values())
    new: Iterable[np.ndarray]
    label = f"searching {name}"
    try:
        if shared:  # all again: it costs little more, and rounds as an unbroken run would
            missing, squared = list(found), classifier.squared
            new = image_to_class_distances(arrays, labels, splits, squared=squared, progress=label)
        else:
            loaded = list(arrays)
            new = parallel_map(
                _one, [(classifier, loaded, labels, splits[s]) for s in missing], label
            )
        for table, s in zip(new, missing, strict=True):
            if table.shape[1] != len(classes):
                raise LifError(f"split {s} leaves a class without labelled images")
            cache.save(keys[s], table)
            found[s] = table
    except LifError as error:
        raise LifError(f"{name}: {error}") from error
    return list(found.values())


def _one(job: tuple[Any, Arrays, np.ndarray, Split]) -> np.ndarray:
    classifier, arrays, labels, (labelled, test) = job
    fitted = clone(classifier).fit([arrays[i] for i in labelled], labels[labelled])
    return fitted.image_to_class_distance([arrays[i] for i in test])


def _content(arrays: Arrays) -> np.ndarray:
    """Return a hash of the values, so that an edit which changes none repeats no search."""

    def compute() -> np.ndarray:
        digest = hashlib.sha256()
        for array in map(np.ascontiguousarray, arrays):
            digest.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
        return np.frombuffer(digest.digest(), np.uint8)

    if isinstance(arrays, Features):
        return cache.cached(f"contents/{fingerprint(arrays.recipe.key, arrays.digests)}", compute)
    return compute()
