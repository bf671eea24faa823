"""Exact nearest neighbours between two classes, for many splits at once.

A tile holds the squared distances between two blocks of descriptors. Its minima along both axes
serve both directions, and go at once into running minima, so no tile is kept.

|x - y|^2 is the inner product of (x, |x|^2, 1) with (-2y, 1, |y|^2). We ask FAISS for those
products, and FAISS hands them to NumPy's matrix product: no FAISS index takes part. In float32
the sum cancels when x and y are close for their length; such minima are found again in float64.
"""

import faiss
import numpy as np

from lif._runtime.compiled import kernel
from lif.classifiers.shared.layout import Block, Layout

SLACK = 1e-5  # a tile's error is below this fraction of |x|^2
SUSPECT = 2e-3  # below this fraction of |x|^2, a squared distance has too few good digits
FAR = np.int32(0x7F000000)  # the bits of a float32 above any distance


def between(a: Layout, b: Layout, squared: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return equation 4 from a's test images to b's labelled ones, and from b's to a's.

    Each is (splits, images), and 0 where the split does not test the image.
    """
    a_best, b_best = _least_squares(a, b)
    a_to_b = _sums(a_best, b.pools, a.spans, a.tested, squared)
    b_to_a = _sums(b_best, a.pools, b.spans, b.tested, squared)
    return a_to_b, b_to_a


def _least_squares(a: Layout, b: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Return, for a and then b, (the other's pools, descriptors) least squared distances."""
    a_best = np.full((b.pools.shape[1], len(a.vectors)), np.inf, np.float32)
    b_best = a_best if a is b else np.full((a.pools.shape[1], len(b.vectors)), np.inf, np.float32)
    for j, b_block in enumerate(b.blocks):
        y = b.vectors[b_block.rows]
        partner = np.column_stack([-2 * y[:, :-2], y[:, -1], y[:, -2]])
        for a_block in a.blocks[: j + 1] if a is b else a.blocks:
            forth = _needs(a_block, b_block)
            back = _needs(b_block, a_block) and a_block is not b_block
            if not (forth or back):
                continue
            x = a.vectors[a_block.rows]
            tile = faiss.pairwise_distances(x, partner, faiss.METRIC_INNER_PRODUCT)
            if forth:
                _along_rows(tile, x, y, b_block.cuts, b_block.in_pool, a_best, a_block.rows.start)
            if back:
                _down_columns(tile, y, x, a_block.cuts, a_block.in_pool, b_best, b_block.rows.start)
    return a_best, b_best


def _needs(queries: Block, labelled: Block) -> bool:
    """Say whether some split tests an image of the one block and labels one of the other."""
    return bool(queries.tested & labelled.labelled)


# Positive floats order as their bits do, and minima of integers vectorise. A negative value comes
# out below them all, and is suspect anyway.


@kernel()
def _along_rows(
    tile: np.ndarray, queries: np.ndarray, labelled: np.ndarray,
    cuts: np.ndarray, in_pool: np.ndarray, best: np.ndarray, start: int,
) -> None:  # fmt: skip
    """Lower `best` by a (queries, labelled) tile."""
    bits, minima = tile.view(np.int32), np.empty(len(queries), np.int32)
    for run in range(len(in_pool)):
        first, last = np.uint64(cuts[run]), np.uint64(cuts[run + 1])
        for i in range(len(queries)):
            least = FAR
            for j in range(first, last):
                least = min(least, bits[i, j])
            minima[i] = least
        squares = minima.view(np.float32)
        _keep(squares, tile, queries, labelled, cuts[run : run + 2], in_pool[run], best, start)


@kernel()
def _down_columns(
    tile: np.ndarray, queries: np.ndarray, labelled: np.ndarray,
    cuts: np.ndarray, in_pool: np.ndarray, best: np.ndarray, start: int,
) -> None:  # fmt: skip
    """Lower `best` by a (labelled, queries) tile."""
    bits = tile.view(np.int32)
    for run in range(len(in_pool)):
        first, last = cuts[run], cuts[run + 1]
        minima = np.full(len(queries), FAR, np.int32)
        for j in range(first, last):
            row = bits[j]
            for i in range(len(queries)):
                minima[i] = min(minima[i], row[i])
        squares = minima.view(np.float32)
        _keep(squares, tile.T, queries, labelled, cuts[run : run + 2], in_pool[run], best, start)


@kernel()
def _keep(
    minima: np.ndarray, tile: np.ndarray, queries: np.ndarray, labelled: np.ndarray,
    run: np.ndarray, in_pool: np.ndarray, best: np.ndarray, start: int,
) -> None:  # fmt: skip
    """Lower `best`, from column `start` on, to one run's `minima`, made exact where suspect."""
    pools = np.flatnonzero(in_pool)
    for i in range(len(queries)):
        squared_length = queries[i, -2]
        if minima[i] >= SUSPECT * squared_length:
            continue
        error, to_beat = SLACK * squared_length, 0.0
        for pool in pools:
            to_beat = max(to_beat, best[pool, start + i])
        limit, exact = max(minima[i], 0.0) + 2 * error, np.inf
        if minima[i] - error < to_beat:
            for j in range(run[0], run[1]):
                if tile[i, j] <= limit:  # it may be the nearest
                    square = 0.0
                    for k in range(queries.shape[1] - 2):
                        square += (np.float64(queries[i, k]) - labelled[j, k]) ** 2
                    exact = min(exact, square)
        minima[i] = exact
    for pool in pools:
        lowest = best[pool, start:]
        for i in range(len(queries)):
            lowest[i] = min(lowest[i], minima[i])


@kernel()
def _sums(
    best: np.ndarray, pools: np.ndarray, spans: np.ndarray, tested: np.ndarray, squared: bool
) -> np.ndarray:
    """Equation 4, for each split and each image that it tests."""
    sums = np.zeros(tested.shape)
    for split in range(len(tested)):
        own_pools = np.flatnonzero(pools[split])
        for image in np.flatnonzero(tested[split]):
            start, stop = spans[image]
            nearest = np.full(stop - start, np.inf, np.float32)
            for pool in own_pools:
                found = best[pool, start:stop]
                for i in range(len(nearest)):
                    nearest[i] = min(nearest[i], found[i])
            for square in nearest:
                sums[split, image] += square if squared else np.sqrt(square)
    return sums
