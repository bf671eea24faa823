"""Late fusion: a weighted sum of the class scores of several kinds of features."""

from collections.abc import Sequence

import numpy as np

FLOOR = 0.02


def combine(scores: Sequence[np.ndarray], weights: Sequence[float], distances: bool) -> np.ndarray:
    """Add the parts' (images, classes) scores. A part that finds nothing in an image has no say.

    Distances are in their descriptors' units, so each image's are first divided by their spread
    over the classes. That gives the parts equal voices, and involves no image but the query. The
    spread counts as at least FLOOR of the mean, or two classes would always be equally far apart.
    """
    stack = np.array(scores)
    seen = np.isfinite(stack)
    stack[~seen] = 0
    if distances:
        spread = np.hypot(stack.std(axis=2), FLOOR * stack.mean(axis=2))
        stack /= np.maximum(spread, np.finfo(float).tiny)[..., None]
    return np.where(seen.any(axis=0), np.tensordot(np.array(weights), stack, 1), -np.inf)
