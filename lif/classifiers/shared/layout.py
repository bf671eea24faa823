"""One class's descriptors, ordered and cut into blocks for the shared search.

An image's role is the set of splits that label it and the set that test it. Images of one role
lie next to each other, so that their descriptors' minima are taken together.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lif.features.vectors import Arrays

BLOCK = 1024  # descriptors; smaller tiles cost more calls, larger ones leave the processor's cache


class Run(NamedTuple):
    """Consecutive descriptors whose images have the same role as `image`."""

    start: int
    stop: int
    image: int


class Block(NamedTuple):
    """Consecutive runs."""

    rows: slice
    cuts: np.ndarray  # where the runs start and stop, within the block
    in_pool: np.ndarray  # (runs, pools)
    labelled: int  # bit s is set if split s labels any of the block's images
    tested: int


class Layout:
    """The images of one class, given (splits, images) masks of the labelled and the tested.

    A pool is a set of labelled images whose nearest descriptor the search tracks.

    Attributes
    ----------
    vectors : (descriptors, d + 2) float32
        Each centred descriptor x as (x, |x|^2, 1).
    spans : (images, 2) int
        Where each image's descriptors start and stop in `vectors`.
    pools : (splits, pools) bool
        The pools that make up each split's labelled images.
    """

    def __init__(
        self, arrays: Arrays, centre: np.ndarray, labelled: np.ndarray, tested: np.ndarray
    ) -> None:
        self.labelled, self.tested = np.ascontiguousarray(labelled), np.ascontiguousarray(tested)
        self.pools, in_pool = _pools(labelled)
        role = _distinct_columns(np.vstack([labelled, tested]))[1]
        counts = np.array([len(array) for array in arrays])
        order = np.argsort(role, kind="stable")
        stops = np.empty_like(counts)
        stops[order] = np.cumsum(counts[order])
        self.spans = np.column_stack([stops - counts, stops])

        self.vectors = np.ones((counts.sum(), len(centre) + 2), np.float32)
        for array, (start, stop) in zip(arrays, self.spans, strict=True):
            rows = self.vectors[start:stop]
            rows[:, :-2] = array - centre
            rows[:, -2] = np.einsum("ij,ij->i", rows[:, :-2], rows[:, :-2], dtype=float)
        self.blocks = [self._block(runs, in_pool) for runs in _packed(_runs(role, self.spans))]

    def _block(self, runs: list[Run], in_pool: np.ndarray) -> Block:
        start, stop = runs[0].start, runs[-1].stop
        cuts = np.array([run.start for run in runs] + [stop]) - start
        images = [run.image for run in runs]
        labelled, tested = _bits(self.labelled[:, images]), _bits(self.tested[:, images])
        return Block(slice(start, stop), cuts, in_pool[images], labelled, tested)


def _distinct_columns(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask's distinct columns, and which of them each column is."""
    distinct, which = np.unique(mask, axis=1, return_inverse=True)
    return np.ascontiguousarray(distinct), which.ravel()


def _pools(labelled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the (splits, pools) and (images, pools) memberships.

    There is a pool for each split or, if that makes fewer, for each group of images that are
    always labelled together, such as an object's views.
    """
    groups, group = _distinct_columns(labelled)
    if groups.shape[1] < len(labelled):
        return groups, np.eye(groups.shape[1], dtype=bool)[group]
    return np.eye(len(labelled), dtype=bool), labelled.T


def _runs(role: np.ndarray, spans: np.ndarray) -> list[Run]:
    """Cut each role's descriptors evenly into runs of at most BLOCK."""
    runs = []
    for value in np.unique(role):
        images = np.flatnonzero(role == value)
        start, stop = spans[images[0], 0], spans[images[-1], 1]
        pieces = int(np.ceil((stop - start) / BLOCK))
        edges = np.linspace(start, stop, pieces + 1).astype(int).tolist()
        runs += [Run(first, last, images[0]) for first, last in pairwise(edges)]
    return runs


def _packed(runs: list[Run]) -> list[list[Run]]:
    """Group consecutive runs into blocks of at most BLOCK descriptors."""
    blocks: list[list[Run]] = []
    for run in runs:
        if not blocks or run.stop - blocks[-1][0].start > BLOCK:
            blocks.append([])
        blocks[-1].append(run)
    return blocks


def _bits(mask: np.ndarray) -> int:
    return int.from_bytes(np.packbits(mask.any(axis=1)).tobytes())
