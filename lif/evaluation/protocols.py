"""Seeded splits into labelled and test images: a list of (labelled, test) index arrays.

Trials take turns through a shuffled order, so that images are tested about equally often:
with nine labelled objects of ten, ten trials test each object once. Copies of one photograph
are never both labelled and tested, whichever classes they are in.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.datasets.copies import grouped, joined
from lif.errors import LifError, listed, whole

Sizes = int | Iterable[int]
MOST_TRIALS = 1000


def by_object(data: Dataset, labelled: Sizes = 9, trials: int = 10, seed: int = 0) -> list[Split]:
    """Label every view of some objects in each class, and test the other objects.

    Parameters
    ----------
    data : Dataset
        Where no objects are known, each photograph is one, with its copies.
    labelled : int or several
        Objects per class. Several sizes give the splits of each, one size after another.
    trials : int
        Splits per size, at most 1,000.
    seed : int
        With the size, it alone decides the splits.

    Returns
    -------
    list of (labelled, test)
        Indices into `data`.
    """
    return _label(data, data.groups, _noun(data), labelled, trials, seed)


def by_image(data: Dataset, labelled: Sizes = 30, trials: int = 10, seed: int = 0) -> list[Split]:
    """Label `labelled` images per class, whichever objects they show, and test the others.

    A photograph and its copies count as one image. The rest is as for `by_object`.
    """
    return _label(data, photographs(data), "images", labelled, trials, seed)


def by_view(data: Dataset, held_out: int = 4, trials: int = 10, seed: int = 0) -> list[Split]:
    """Test `held_out` views of each object, and label its other views.

    A photograph and its copies count as one view. The rest is as for `by_object`.
    """
    chosen = _choose(data.groups, photographs(data), "views", "held_out", held_out, trials, seed)
    return _apart(data, [(~mask, mask) for mask in chosen])


def fixed(
    data: Dataset, test: Dataset, labelled: Sizes | None = None, trials: int = 10, seed: int = 0
) -> list[Split]:
    """Return splits of `data + test` that test `test`, and label all or part of `data`.

    The two are searched for copies of each other's images. The rest is as for `by_mask`.
    """
    tested = np.arange(len(data) + len(test)) >= len(data)
    return by_mask(grouped(data + test), tested, labelled, trials, seed)


def by_mask(
    data: Dataset,
    tested: np.ndarray,
    labelled: Sizes | None = None,
    trials: int = 10,
    seed: int = 0,
) -> list[Split]:
    """Test the images that a mask selects, and label all or part of the others.

    A test image is left out of the splits that label a copy of it. But where the copy is in
    another class, and is not the same file, it may be a mere look-alike and so a hard case:
    then the image is tested, and the copy is never labelled.

    Parameters
    ----------
    data : Dataset
    tested : (n,) bool array
        Such as `data.subsets == "test"`.
    labelled : int, several, or None
        Objects per class. None gives one split, which labels them all.
    trials, seed : int
        As for `by_object`.

    Returns
    -------
    list of (labelled, test)
        Indices into `data`.
    """
    require_trials(trials)
    usable = ~tested & ~disputed(data, tested)
    if unknown := np.setdiff1d(data.labels[tested], data.labels[usable]).tolist():
        raise LifError(f"the test images have classes that the labelled ones lack: {unknown}")
    if labelled is None:
        return _apart(data, [(usable, tested)])
    labels, groups, masks = data.labels[usable], data.groups[usable], []
    for size in _sizes(labelled):
        for chosen in _choose(labels, groups, _noun(data), "labelled", size, trials, seed, spare=0):
            mask = usable.copy()
            mask[usable] = chosen
            masks.append((mask, tested))
    return _apart(data, masks)


def photographs(data: Dataset) -> np.ndarray:
    """Return an (n,) array that numbers the images in order, giving copies one number."""
    return joined(data.families, data.digests)


def disputed(data: Dataset, tested: np.ndarray) -> np.ndarray:
    """Return an (n,) mask of the untested images whose family is tested under another label."""
    photograph, digests = photographs(data), data.digests
    same_class = np.char.add(np.char.add(photograph.astype(str), "/"), data.labels.astype(str))
    repeated = np.isin(same_class, same_class[~tested]) | np.isin(digests, digests[~tested])
    return ~tested & np.isin(photograph, photograph[tested & ~repeated])


def require_trials(trials: int) -> None:
    """Refuse a number of trials that is not from 1 to `MOST_TRIALS`."""
    if whole("trials", trials) > MOST_TRIALS:
        raise LifError(f"trials must be at most {MOST_TRIALS}, not {trials}")


def _sizes(sizes: Sizes) -> list[int]:
    return list(dict.fromkeys(sizes)) if isinstance(sizes, Iterable) else [sizes]


def _noun(data: Dataset) -> str:
    return "objects" if data.has_objects else "images"


def _label(
    data: Dataset, units: np.ndarray, noun: str, sizes: Sizes, trials: int, seed: int
) -> list[Split]:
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
    """Return, for each trial, a mask of `size` units from each stratum, leaving `spare`.

    A unit in several strata takes its turn in the one with the fewest units. The others follow,
    and make up their number from their own units.
    """
    require_trials(trials)
    random = np.random.default_rng([whole("seed", seed, 0), whole(parameter, size)])
    distinct, unit = np.unique(units, return_inverse=True)
    members = {name: np.unique(unit[strata == name]) for name in np.unique(strata).tolist()}
    if small := [f"{name} has {len(m)}" for name, m in members.items() if len(m) < size + spare]:
        listing = listed(small, 10)
        raise LifError(
            f"{parameter}={size} needs at least {size + spare} {noun} each, but {listing}"
        )
    generators = dict(zip(members, random.spawn(len(members)), strict=True))
    chosen = np.zeros((trials, len(distinct)), bool)
    settled = np.zeros(len(distinct), bool)
    for name in sorted(members, key=lambda name: len(members[name])):
        own = members[name]
        for mask, order in zip(chosen, _turns(len(own), size, generators[name]), strict=False):
            waiting = own[order][~settled[own[order]]]
            mask[waiting[: max(size - mask[own].sum(), 0)]] = True
        settled[own] = True
    return list(chosen[:, unit])


def _turns(total: int, size: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield orders of `total` units, in which they take turns to be among the first `size`."""
    step = min(size, total - size) or total
    while True:
        order = np.argsort(random.permutation(total))
        for start in range(0, total - step + 1, step):
            yield np.roll(order, -start)


def _apart(data: Dataset, masks: list[tuple[np.ndarray, np.ndarray]]) -> list[Split]:
    """Turn masks into indices, without the test images that are copies of labelled ones."""
    photograph = photographs(data)
    splits = []
    for labelled, test in masks:
        unseen = ~np.isin(photograph, photograph[labelled])
        splits.append((np.flatnonzero(labelled), np.flatnonzero(test & unseen)))
    if not all(len(test) for _, test in splits):
        raise LifError("nothing is left to test: every test image is a copy of a labelled file")
    return splits
