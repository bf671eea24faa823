"""Equation 4 for many splits, from one pass over each pair of classes."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lif._runtime import cache
from lif._runtime.keys import Source, key
from lif._runtime.parallel import parallel_map
from lif.classifiers import balance, inputs
from lif.classifiers.inputs import Checked, Split
from lif.classifiers.shared.layout import Layout
from lif.classifiers.shared.tiles import between
from lif.errors import LifError
from lif.features.vectors import Arrays

SOURCE = Source(*(Path(__file__).with_name(name) for name in ("layout.py", "tiles.py")))


def image_to_class_distances(
    arrays: Arrays,
    labels: ArrayLike,
    splits: Sequence[Split],
    *,
    squared: bool = False,
    balanced: bool = True,
    resume: bool = False,
    progress: str | None = None,
) -> list[np.ndarray]:
    """Return what an exact `NBNN` fitted to each split would, measuring each pair only once.

    Parameters
    ----------
    arrays : sequence of (regions, d) arrays
        Each image's descriptors.
    labels : (images,) array_like
    splits : sequence of (labelled, test) index arrays
    squared, balanced : bool
        As for `NBNN`.
    resume : bool
        Keep each finished pair of classes in the cache, and use those that are there.
    progress : str, optional
        The label of a progress bar.

    Returns
    -------
    list of (test images, sorted classes) float64
        Infinite for an image without descriptors.

    References
    ----------
    Islam & Sluzek, "An Evaluation of Local Image Features for Object Class Recognition", eq. 4.
    """
    arrays = inputs.all_checked(arrays)
    classes, codes = inputs.encoded(labels, len(arrays))
    described = arrays.counts > 0
    labelled: list[np.ndarray] = []  # a mask per round; unequal classes take several rounds
    tested, plans = [], []
    for number, split in enumerate(splits):
        try:
            known, test = (np.arange(len(arrays))[side] for side in split)
        except IndexError as error:
            raise LifError(f"split {number} does not index {len(arrays)} images") from error
        inputs.require_every_class(classes, codes[known], described[known])
        dealt = balance.parts(codes[known], described[known], balanced)
        plans.append((len(labelled), test, [len(parts) for parts in dealt]))
        for images in balance.rounds(dealt):
            labelled.append(np.isin(np.arange(len(arrays)), known[images]))
            tested.append(np.isin(np.arange(len(arrays)), test))
    if not plans:
        return []

    squared = squared or arrays.binary
    masks = np.array(labelled), np.array(tested)
    table, row = _search(arrays, codes, *masks, squared, resume, progress)
    results = []
    for first, test, counts in plans:
        each = table[row[first : first + max(counts), test]]  # (rounds, test images, classes)
        means = np.column_stack([each[:n, :, c].mean(axis=0) for c, n in enumerate(counts)])
        results.append(np.where(described[test, None], means, np.inf))
    return results


def _search(
    arrays: Checked,
    codes: np.ndarray,
    labelled: np.ndarray,
    tested: np.ndarray,
    squared: bool,
    resume: bool,
    progress: str | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (tests, classes) distances, and the (rounds, images) row of each test."""
    centre = inputs.centre_of(arrays)
    members = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
    layouts = [Layout(list(arrays[i]), centre, labelled[:, i], tested[:, i]) for i in members]

    pairs = [*combinations(range(len(members)), 2), *((c, c) for c in range(len(members)))]
    found: dict[tuple[int, int], np.ndarray | None] = dict.fromkeys(pairs)
    if resume := resume and SOURCE.is_current():
        names = [key(c, x.vectors, x.spans, x.labelled, x.tested) for c, x in enumerate(layouts)]
        keys = {(a, b): f"pairs/{key(SOURCE.key, names[a], names[b], squared)}" for a, b in pairs}
        found = {pair: cache.load(keys[pair]) for pair in pairs}
    missing = [pair for pair in pairs if found[pair] is None]
    jobs = [(layouts[a], layouts[b], squared) for a, b in missing]
    for sums, pair in zip(parallel_map(_both_ways, jobs, progress), missing, strict=True):
        found[pair] = sums
        if resume:
            cache.save(keys[pair], sums)

    row = (np.cumsum(tested) - 1).reshape(tested.shape)
    rows = [row[:, images][tested[:, images]] for images in members]
    table = np.empty((tested.sum(), len(members)))
    for a, b in pairs:
        table[rows[a], b], table[rows[b], a] = np.split(np.asarray(found[a, b]), [len(rows[a])])
    return table, row


def _both_ways(job: tuple[Layout, Layout, bool]) -> np.ndarray:
    """Return the distances of the first class's tests to the second, then the other way."""
    a, b, squared = job
    a_to_b, b_to_a = between(a, b, squared)
    return np.concatenate([a_to_b[a.tested], b_to_a[b.tested]])
