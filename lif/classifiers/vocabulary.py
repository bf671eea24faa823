"""Visual words: k-means centres of the labelled images' descriptors, found by FAISS."""

from typing import ClassVar

import faiss
import numpy as np

from lif.classifiers.inputs import Checked
from lif.classifiers.ridge import Ridge, signed_root
from lif.errors import whole

SAMPLE = 20_000  # descriptors
COUNTS = 0.5  # the length of the words' counts in an encoding, beside residuals of length 1
DIMENSION = 64  # the most principal components to keep


class OnWords(Ridge):
    """A classifier that encodes descriptors by `words` centres, on their principal axes."""

    words: int
    per_word: ClassVar[int] = 100  # descriptors; with fewer, the words would fit noise

    def _learn(self, arrays: Checked, codes: np.ndarray) -> None:
        """Every class gives as many descriptors, or a large one would own the words."""
        classes = [arrays[codes == code] for code in np.unique(codes)]
        usual = np.median([own.counts.sum() for own in classes])
        each = min(usual, max(SAMPLE, self.per_word * whole("words", self.words)) / len(classes))
        sample = np.concatenate([own.sample(int(np.ceil(each))) for own in classes], dtype=float)
        self.centre_ = sample.mean(axis=0)
        covariance = np.atleast_2d(np.cov(sample.T, bias=True))
        spread = np.sqrt(np.trace(covariance)) or 1
        axes = np.linalg.eigh(covariance)[1][:, ::-1][:, :DIMENSION]
        self.axes_ = (axes / spread).astype(np.float32)

        points = self._projected(sample)
        count = int(np.clip(len(points) // self.per_word, 1, self.words))
        kmeans = faiss.Kmeans(points.shape[1], count, niter=8, min_points_per_centroid=1, seed=0)
        kmeans.train(points)
        self.words_ = kmeans.centroids
        self._refine(points)

    def _refine(self, points: np.ndarray) -> None:
        """Learn anything further from the projected sample."""

    def _projected(self, array: np.ndarray) -> np.ndarray:
        return (array - self.centre_).astype(np.float32) @ self.axes_

    def _nearest_words(self, points: np.ndarray) -> np.ndarray:
        half_squares = np.einsum("ij,ij->i", self.words_, self.words_) / 2
        return (points @ self.words_.T - half_squares).argmax(axis=1)


def with_counts(residuals: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the words' residuals and counts as one vector, each after a signed square root.

    Residuals alone say nothing where classes share no words, as they then average 0 in each.
    """
    return np.append(signed_root(residuals), COUNTS * signed_root(counts.astype(np.float32)))
