"""A bag of visual words (Csurka, Dance, Fan, Willamowski & Bray 2004)."""

import numpy as np

from lif.classifiers.ridge import signed_root
from lif.classifiers.vocabulary import OnWords


class BagOfWords(OnWords):
    """Ridge regression on the square roots of how often each word is the nearest.

    Parameters
    ----------
    words : int
        The vocabulary's size; fewer where there are under 20 descriptors for each.
    penalty : float
        As for `Linear`.
    """

    per_word = 20

    def __init__(self, words: int = 1024, penalty: float = 0.1) -> None:
        self.words = words
        self.penalty = penalty

    def _encode(self, array: np.ndarray) -> np.ndarray:
        nearest = self._nearest_words(self._projected(array))
        return signed_root(np.bincount(nearest, minlength=len(self.words_)))
