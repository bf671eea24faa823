"""Seeded splits into labelled and test images: a list of (labelled, test) index arrays.

Trials take turns through a shuffled order, so that images are tested about equally often:
with nine labelled objects of ten, ten trials test each object once. A test image that is
a copy of a labelled file is left out of that split.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.errors import LifError, listed, whole

Sizes = int | Iterable[int]


def by_object(data: Dataset, labelled: Sizes = 9, trials: int = 10, seed: int = 0) -> list[Split]:
    """Label every view of `labelled` objects a class, and test the other objects.

    Where no objects are known, each image is one. Several sizes give the splits of each.
    """
    return _label(data, data.groups, "objects", labelled, trials, seed)


def by_image(data: Dataset, labelled: Sizes = 30, trials: int = 10, seed: int = 0) -> list[Split]:
    """Label `labelled` images a class, whichever objects they show, and test the others."""
    return _label(data, _distinct(data), "images", labelled, trials, seed)


def by_view(data: Dataset, held_out: int = 4, trials: int = 10, seed: int = 0) -> list[Split]:
    """Test `held_out` views of each object, and label its other views."""
    chosen = _choose(data.groups, _distinct(data), "views", "held_out", held_out, trials, seed)
    return _apart(data, [(~mask, mask) for mask in chosen])


def fixed(
    data: Dataset, test: Dataset, labelled: Sizes | None = None, trials: int = 10, seed: int = 0
) -> list[Split]:
    """Return splits of `data + test` that test `test`, and label all or part of `data`."""
    if unknown := sorted(set(test.labels.tolist()) - set(data.labels.tolist())):
        raise LifError(f"the test images have classes that the labelled ones lack: {unknown}")
    chosen = [np.ones(len(data), bool)] if labelled is None else []
    for size in [] if labelled is None else _sizes(labelled):
        chosen += _choose(data.labels, data.groups, "objects", "labelled", size, trials, seed, 0)
    tested = np.arange(len(data) + len(test)) >= len(data)
    return _apart(data + test, [(np.pad(mask, (0, len(test))), tested) for mask in chosen])


def _sizes(sizes: Sizes) -> list[int]:
    return list(dict.fromkeys(sizes)) if isinstance(sizes, Iterable) else [sizes]


def _distinct(data: Dataset) -> np.ndarray:
    """Number the images in order, giving copies of a file one number."""
    _, first, copy = np.unique(data.digests, return_index=True, return_inverse=True)
    return first[copy]


def _label(
    data: Dataset, units: np.ndarray, noun: str, sizes: Sizes, trials: int, seed: int
) -> list[Split]:
    noun = noun if data.has_objects else "images"
    chosen = (_choose(data.labels, units, noun, "labelled", n, trials, seed) for n in _sizes(sizes))
    return _apart(data, [(mask, ~mask) for masks in chosen for mask in masks])


def _choose(
    strata: np.ndarray,
    units: np.ndarray,
    noun: str,
    parameter: str,
    size: int,
    trials: int,
    seed: int,
    spare: int = 1,
) -> list[np.ndarray]:
    """Return, for each trial, a mask of `size` units from each stratum, leaving `spare`."""
    random = np.random.default_rng([whole("seed", seed, 0), whole(parameter, size)])
    masks = np.zeros((whole("trials", trials), len(units)), bool)
    names = np.unique(strata).tolist()
    small = []
    for name, generator in zip(names, random.spawn(len(names)), strict=True):
        members = np.flatnonzero(strata == name)
        distinct, unit = np.unique(units[members], return_inverse=True)
        if len(distinct) < size + spare:
            small.append(f"{name} has {len(distinct)}")
            continue
        for mask, turn in zip(masks, _turns(len(distinct), size, generator), strict=False):
            mask[members] = turn[unit]
    if small:
        listing = listed(small, 10)
        raise LifError(
            f"{parameter}={size} needs at least {size + spare} {noun} each, but {listing}"
        )
    return list(masks)


def _turns(total: int, size: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    step = min(size, total - size) or total
    while True:
        rank = random.permutation(total)
        for start in range(0, total - step + 1, step):
            yield (rank - start) % total < size


def _apart(data: Dataset, masks: list[tuple[np.ndarray, np.ndarray]]) -> list[Split]:
    file = _distinct(data)
    splits = [
        (np.flatnonzero(labelled), np.flatnonzero(test & ~np.isin(file, file[labelled])))
        for labelled, test in masks
    ]
    if not all(len(test) for _, test in splits):
        raise LifError("nothing is left to test: every test image is a copy of a labelled file")
    return splits
