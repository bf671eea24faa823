"""Classifiers for global features, and for local ones pooled by their mean."""

import numpy as np

from lif.classifiers.inputs import Checked
from lif.classifiers.ridge import Ridge


class Linear(Ridge):
    """Ridge regression on each image's mean descriptor.

    Parameters
    ----------
    penalty : float
        On the squared weights, for vectors scaled to a total variance of 1.
    """

    def __init__(self, penalty: float = 0.1) -> None:
        self.penalty = penalty

    def _learn(self, arrays: Checked, codes: np.ndarray) -> None:
        self.centre_ = np.median(arrays.sample(500).astype(float), axis=0)  # keeps float32's digits

    def _encode(self, array: np.ndarray) -> np.ndarray:
        return array.mean(axis=0, dtype=float) - self.centre_


class Kernel(Linear):
    """As `Linear`, with the Gaussian kernel exp(-|x - y|^2 / the mean of that square).

    It suits histograms. It keeps every labelled vector, and compares each new image with them.
    """

    def _gram(self, vectors: np.ndarray) -> np.ndarray:
        return self._similarities(vectors, vectors)

    def _keep(self, vectors: np.ndarray, coefficients: np.ndarray) -> None:
        self.vectors_, self.weights_ = vectors, coefficients

    def _apply(self, vectors: np.ndarray) -> np.ndarray:
        return self._similarities(vectors, self.vectors_) @ self.weights_

    def _similarities(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        a_squares, b_squares = (np.einsum("ij,ij->i", x, x) for x in (a, b))
        squares = a_squares[:, None] + b_squares - 2 * a @ b.T
        return np.exp(squares / (-2 * self.variance_))
