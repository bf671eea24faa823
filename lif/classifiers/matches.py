"""Which descriptor is the nearest, for showing matches."""

import faiss
import numpy as np

from lif.classifiers.inputs import Arrays, centre_of


def nearest(queries: np.ndarray, arrays: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each query's distance to its nearest row in `arrays`, that array, and that row."""
    centre = centre_of(arrays)
    rows = np.concatenate(arrays) - centre
    found = faiss.knn((queries - centre).astype("f"), rows.astype("f"), 1)[1][:, 0]
    squares = ((queries - centre - rows[found]) ** 2).sum(axis=1)
    starts = np.cumsum([0] + [len(array) for array in arrays])
    owner = np.searchsorted(starts, found, side="right") - 1
    return squares if queries.dtype == bool else np.sqrt(squares), owner, found - starts[owner]
