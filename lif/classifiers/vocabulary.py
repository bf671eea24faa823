"""Visual words: k-means centres of the labelled images' descriptors, found by FAISS."""

import faiss
import numpy as np

from lif.classifiers.inputs import Checked
from lif.classifiers.ridge import Ridge
from lif.errors import whole

SAMPLE = 20_000  # descriptors
DIMENSION = 64  # the most principal components to keep


class OnWords(Ridge):
    """A classifier that encodes descriptors by `words` centres, on their principal axes."""

    words: int

    def _learn(self, arrays: Checked) -> None:
        sample = arrays.sample(max(SAMPLE, 20 * whole("words", self.words))).astype(float)
        self.centre_ = sample.mean(axis=0)
        covariance = np.atleast_2d(np.cov(sample.T, bias=True))
        spread = np.sqrt(np.trace(covariance)) or 1
        axes = np.linalg.eigh(covariance)[1][:, ::-1][:, :DIMENSION]
        self.axes_ = (axes / spread).astype(np.float32)

        points = self._projected(sample)
        count = int(np.clip(len(points) // 10, 1, self.words))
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
