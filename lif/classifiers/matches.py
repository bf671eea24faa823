"""Which descriptor is the nearest, for showing matches."""

import faiss
import numpy as np

from lif.classifiers.inputs import Arrays, centre_of


def nearest(queries: np.ndarray, arrays: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find each descriptor's nearest neighbour among those of several images.

    Parameters
    ----------
    queries : (n, d) array
    arrays : sequence of (rows, d) arrays

    Returns
    -------
    distance : (n,) float
        Euclidean; or Hamming, for bits.
    image, row : (n,) int
        The neighbour is `arrays[image][row]`.
    """
    centre = centre_of(arrays)
    rows, centred = np.concatenate(arrays) - centre, queries - centre
    _, neighbours = faiss.knn(centred.astype("f"), rows.astype("f"), 1)
    found = neighbours[:, 0]
    squares = ((centred - rows[found]) ** 2).sum(axis=1)
    starts = np.cumsum([0] + [len(array) for array in arrays])
    image = np.searchsorted(starts, found, side="right") - 1
    return squares if queries.dtype == bool else np.sqrt(squares), image, found - starts[image]
