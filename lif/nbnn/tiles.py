"""Exact nearest neighbours between two sets of images, for many splits at once.

Descriptors are cut into blocks, and FAISS gives the squared distances between two blocks
as one tile that fits the processor's cache. The tile's minima along both axes serve both
directions, and are folded at once into running minima, so no tile is kept.

|x - y|^2 is the inner product of (x, |x|^2, 1) with (-2y, 1, |y|^2). FAISS's wheels carry
an old BLAS for their L2 routine, but hand inner products to NumPy's, which is up to four
times as fast. In float32 that sum cancels when x and y are close for their length; such
minima are found again in float64.
"""

from itertools import pairwise
from typing import NamedTuple

import faiss
import numpy as np
from numba import njit

from lif.nbnn.inputs import Arrays

BLOCK = 512  # descriptors
SLACK = 1e-5  # a tile's error is below this fraction of |x|^2
SUSPECT = 2e-3  # below this fraction of |x|^2, a squared distance has too few good digits


class Block(NamedTuple):
    """Some consecutive descriptors of a side, in runs whose images play the same role."""

    rows: slice
    cuts: np.ndarray  # where the runs start and end, within the block
    feeds: np.ndarray  # (runs, slots): the running minima that each run takes part in
    labelled: int  # bit s is set if split s labels any of the block's images
    tested: int


class Side:
    """Images laid out for the search, given (splits, images) masks of their roles.

    A slot is a set of labelled images whose nearest descriptor is tracked. There is one for
    each split or, if that is fewer, one for each group of images that are always labelled
    together; `uses` (splits, slots) says which slots make up each split.
    """

    def __init__(
        self, arrays: Arrays, centre: np.ndarray, labelled: np.ndarray, tested: np.ndarray
    ) -> None:
        groups, group = np.unique(labelled.T, axis=0, return_inverse=True)
        if len(groups) < len(labelled):
            feeds, self.uses = np.eye(len(groups), dtype=bool)[group.ravel()], groups.T.copy()
        else:
            feeds, self.uses = labelled.T, np.eye(len(labelled), dtype=bool)
        role = np.unique(np.vstack([labelled, tested]).T, axis=0, return_inverse=True)[1].ravel()
        order = np.argsort(role, kind="stable")
        counts = np.array([len(array) for array in arrays])
        ends = np.cumsum(counts[order])
        self.spans = np.column_stack([ends - counts[order], ends])[np.argsort(order)]
        self.tested = np.ascontiguousarray(tested)
        self.vectors = np.empty((ends[-1], len(centre) + 2), np.float32)
        for array, (start, end) in zip(arrays, self.spans, strict=True):
            _augment(
                np.ascontiguousarray(array, np.result_type(array, "f")),
                centre,
                self.vectors[start:end],
            )

        runs = []  # of (start, end, an image with that role)
        _, firsts = np.unique(role, return_index=True)
        for image, total in zip(firsts, np.bincount(role, counts).astype(int), strict=True):
            edges = np.linspace(0, total, -(-total // BLOCK) + 1).astype(int) + self.spans[image, 0]
            runs += [(start, end, image) for start, end in pairwise(edges.tolist())]
        packed: list[list[tuple[int, int, int]]] = []
        for run in runs:
            if not packed or run[1] - packed[-1][0][0] > BLOCK:
                packed.append([])
            packed[-1].append(run)
        self.blocks = []
        for block in packed:
            starts, stops, images = (list(column) for column in zip(*block, strict=True))
            cuts = np.array([*starts, stops[-1]]) - starts[0]
            roles = _bits(labelled[:, images]), _bits(tested[:, images])
            self.blocks.append(Block(slice(starts[0], stops[-1]), cuts, feeds[images], *roles))

    @classmethod
    def of(cls, arrays: Arrays, centre: np.ndarray, labelled: bool) -> "Side":
        """Lay out images that are all labelled, or all tested, in one split."""
        mask = np.full((1, len(arrays)), labelled)
        return cls(arrays, centre, mask, ~mask)

    def sums(self, best: np.ndarray, other: "Side", squared: bool) -> np.ndarray:
        """Add up, for each split and image, this side's `closest` against the other."""
        return _sums(best, other.uses, self.spans, self.tested, squared)


def _bits(mask: np.ndarray) -> int:
    return int.from_bytes(np.packbits(mask.any(axis=1)).tobytes())


def between(a: Side, b: Side, squared: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances of a's test images to b's labelled ones, and of b's to a's.

    Each is (splits, images), and 0 where the split does not test the image.
    """
    a_best, b_best = closest(a, b)
    return a.sums(a_best, b, squared), b.sums(b_best, a, squared)


def closest(a: Side, b: Side) -> tuple[np.ndarray, np.ndarray]:
    """Return, for a and then b, (the other's slots, descriptors) least squared distances."""
    a_best = np.full((b.uses.shape[1], len(a.vectors)), np.inf, np.float32)
    b_best = a_best if a is b else np.full((a.uses.shape[1], len(b.vectors)), np.inf, np.float32)
    for j, q in enumerate(b.blocks):
        y = b.vectors[q.rows]
        partner = np.column_stack([-2 * y[:, :-2], y[:, -1], y[:, -2]])
        for p in a.blocks[: j + 1] if a is b else a.blocks:
            forth, back = bool(p.tested & q.labelled), bool(q.tested & p.labelled) and p is not q
            if forth or back:
                x = a.vectors[p.rows]
                tile = faiss.pairwise_distances(x, partner, faiss.METRIC_INNER_PRODUCT)
                _fold(
                    tile, forth, back,
                    x, p.cuts, p.feeds, a_best, p.rows.start,
                    y, q.cuts, q.feeds, b_best, q.rows.start,
                )  # fmt: skip
    return a_best, b_best


@njit(cache=True, nogil=True, fastmath=True)
def _augment(array: np.ndarray, centre: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(array)):
        square = 0.0
        for k in range(len(centre)):
            out[i, k] = array[i, k] - centre[k]
            square += np.float64(out[i, k]) ** 2
        out[i, -2], out[i, -1] = square, 1


@njit(cache=True, nogil=True)
def _fold(
    tile: np.ndarray, forth: bool, back: bool,
    x: np.ndarray, x_cuts: np.ndarray, x_feeds: np.ndarray, x_best: np.ndarray, x_start: int,
    y: np.ndarray, y_cuts: np.ndarray, y_feeds: np.ndarray, y_best: np.ndarray, y_start: int,
) -> None:  # fmt: skip
    # Positive floats order as their bits do, and integer minima vectorise. A negative value
    # comes out below them all, and is suspect anyway.
    bits, top = tile.view(np.int32), np.int32(0x7F000000)
    if forth:
        minima = np.empty((len(y_cuts) - 1, len(x)), np.int32)
        for run in range(len(minima)):
            start, end = np.uint64(y_cuts[run]), np.uint64(y_cuts[run + 1])
            for i in range(len(x)):
                least = top
                for j in range(start, end):
                    least = min(least, bits[i, j])
                minima[run, i] = least
        _keep(tile, minima.view(np.float32), x, y, y_cuts, y_feeds, x_best, x_start)
    if back:
        minima = np.full((len(x_cuts) - 1, len(y)), top, np.int32)
        for run in range(len(minima)):
            lowest = minima[run]
            for i in range(x_cuts[run], x_cuts[run + 1]):
                row = bits[i]
                for j in range(len(y)):
                    lowest[j] = min(lowest[j], row[j])
        _keep(tile.T, minima.view(np.float32), y, x, x_cuts, x_feeds, y_best, y_start)


@njit(cache=True, nogil=True)
def _keep(
    tile: np.ndarray, minima: np.ndarray, queries: np.ndarray, labelled: np.ndarray,
    cuts: np.ndarray, feeds: np.ndarray, best: np.ndarray, start: int,
) -> None:  # fmt: skip
    """Lower `best` (slots, descriptors) to `minima` (runs, queries), made exact if suspect."""
    for run in range(len(minima)):
        slots, found = np.flatnonzero(feeds[run]), minima[run]
        for i in range(len(queries)):
            if found[i] >= SUSPECT * queries[i, -2]:
                continue
            slack, worst = SLACK * queries[i, -2], 0.0
            for slot in slots:
                worst = max(worst, best[slot, start + i])
            limit, exact = max(found[i], 0.0) + 2 * slack, np.inf
            if found[i] - slack < worst:
                for j in range(cuts[run], cuts[run + 1]):
                    if tile[i, j] <= limit:
                        square = 0.0
                        for k in range(queries.shape[1] - 2):
                            square += (np.float64(queries[i, k]) - labelled[j, k]) ** 2
                        exact = min(exact, square)
            found[i] = exact
        for slot in slots:
            lowest = best[slot, start:]
            for i in range(len(queries)):
                lowest[i] = min(lowest[i], found[i])


@njit(cache=True, nogil=True)
def _sums(
    best: np.ndarray, uses: np.ndarray, spans: np.ndarray, tested: np.ndarray, squared: bool
) -> np.ndarray:
    """Equation 4, for each split and each image that it tests."""
    sums = np.zeros(tested.shape)
    for split in range(len(tested)):
        slots = np.flatnonzero(uses[split])
        for image in np.flatnonzero(tested[split]):
            start, end = spans[image]
            nearest = np.full(end - start, np.inf, np.float32)
            for slot in slots:
                found = best[slot, start:end]
                for i in range(len(nearest)):
                    nearest[i] = min(nearest[i], found[i])
            for square in nearest:
                sums[split, image] += square if squared else np.sqrt(square)
    return sums
