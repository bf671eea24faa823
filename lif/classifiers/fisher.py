"""Improved Fisher vectors (Perronnin, Sanchez & Mensink 2010).

A mixture of diagonal Gaussians is fitted to the labelled images' descriptors. An image is then
the gradient of its descriptors' log-likelihood with respect to the means and the deviations,
and each Gaussian's share of the descriptors.
"""

import numpy as np

from lif.classifiers.vocabulary import OnWords, with_counts

STEPS = 4  # of expectation-maximisation, from the k-means solution
FLOOR = 0.01  # of the mean variance; grey images have constant colour columns


class Fisher(OnWords):
    """Ridge regression on Fisher vectors, of words x (2 min(d, 64) + 1) values.

    Parameters
    ----------
    words : int
        The number of Gaussians; fewer where there are under 100 descriptors for each.
    penalty : float
        As for `Linear`.
    """

    def __init__(self, words: int = 64, penalty: float = 0.1) -> None:
        self.words = words
        self.penalty = penalty

    def _refine(self, points: np.ndarray) -> None:
        shares = np.eye(len(self.words_), dtype=np.float32)[self._nearest_words(points)]
        for step in range(1 + STEPS):
            if step:
                shares = self._posteriors(points)
            count, first, second = _moments(shares, points)
            count += 1e-3
            self.priors_, self.words_ = count / count.sum(), first / count
            self.variances_ = np.maximum(second / count - self.words_**2, FLOOR / points.shape[1])

    def _posteriors(self, points: np.ndarray) -> np.ndarray:
        """Return (points, words) probabilities that each Gaussian made each point."""
        precisions = 1 / self.variances_
        constants = (np.log(precisions) - self.words_**2 * precisions).sum(axis=1) / 2
        logs = points @ (self.words_ * precisions).T - points**2 @ (precisions.T / 2)
        logs += constants + np.log(self.priors_.ravel())
        logs -= logs.max(axis=1, keepdims=True)
        shares = np.exp(np.maximum(logs, -40, out=logs), out=logs)  # subnormal floats are slow
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def _encode(self, array: np.ndarray) -> np.ndarray:
        points, means = self._projected(array), self.words_
        count, first, second = _moments(self._posteriors(points), points)
        by_mean = (first - count * means) / np.sqrt(self.variances_)
        squares = second - 2 * first * means + count * means**2
        by_deviation = (squares / self.variances_ - count) / np.float32(np.sqrt(2))
        return with_counts(np.array([by_mean, by_deviation]) / np.sqrt(self.priors_), count)


def _moments(shares: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each Gaussian's sums of 1, x and x^2, weighted by its shares of the points."""
    return shares.sum(axis=0)[:, None], shares.T @ points, shares.T @ points**2
