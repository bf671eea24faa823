"""The vector of locally aggregated descriptors (Jegou, Douze, Schmid & Perez 2010)."""

import numpy as np

from lif.classifiers.vocabulary import OnWords, with_counts


class VLAD(OnWords):
    """Ridge regression on each word's summed residuals and its count, after a signed square root.

    Parameters
    ----------
    words, penalty
        As for `BagOfWords`.
    """

    def __init__(self, words: int = 128, penalty: float = 0.1) -> None:
        self.words = words
        self.penalty = penalty

    def _encode(self, array: np.ndarray) -> np.ndarray:
        points = self._projected(array)
        nearest = self._nearest_words(points)
        members = np.equal.outer(np.arange(len(self.words_)), nearest).astype(np.float32)
        return with_counts(members @ (points - self.words_[nearest]), members.sum(axis=1))
