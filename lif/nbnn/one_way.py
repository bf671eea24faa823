"""The exact search from test images to one labelled set, where no pair is needed twice.

In few dimensions, storing a tile costs as much as computing it. FAISS has a kernel for those
that keeps its minima in registers, but uses it only for large batches. It cancels as a tile
does, so its suspect minima go to the tiles, which find them again.
"""

import faiss
import numpy as np

from lif.nbnn.tiles import SUSPECT, Side, closest

NARROW = 32  # the most dimensions that the kernel takes
LARGE = 128_000  # values in a batch of queries


def one_way(tested: Side, labelled: Side, squared: bool) -> np.ndarray:
    """Return each test image's distance to the labelled images."""
    queries, floors = tested.vectors[:, :-2], SUSPECT * tested.vectors[:, -2]
    large = queries.shape[1] <= NARROW and queries.size >= LARGE
    # Where a sample is often suspect, as with heavy tails, the kernel would only be extra work.
    if large and np.mean(_by_tiles(queries[::64], labelled) < floors[::64]) < 1 / 3:
        best = faiss.knn(queries, labelled.vectors[:, :-2], 1)[0].reshape(1, -1)
        suspect = best[0] < floors
        best[:, suspect] = _by_tiles(queries[suspect], labelled)
    else:
        best = closest(labelled, tested)[1]
    return tested.sums(best, labelled, squared)[0]


def _by_tiles(queries: np.ndarray, labelled: Side) -> np.ndarray:
    return closest(labelled, Side.of([queries], np.zeros(queries.shape[1]), labelled=False))[1]
