"""Ridge regression on one-hot classes, for classifiers that first make each image one vector.

It is solved through the Gram matrix, whose inverse also gives the scores that each image would
get had it been held out. A large or unequal labelled set is dealt into balanced rounds whose
solutions are averaged (Zhang, Duchi & Wainwright 2013), so the time grows linearly.
"""

import numpy as np
from scipy import linalg

from lif._runtime.parallel import parallel_map
from lif.classifiers import balance
from lif.classifiers.base import Classifier
from lif.classifiers.inputs import Checked

ROUND = 3000  # images
OFFSET = 10.0  # added to the Gram matrix: a constant feature so large that it is hardly penalised
CHUNK = 64  # images per task


class Ridge(Classifier):
    """A subclass writes `_encode` and, if that needs any fitted numbers, `_learn`.

    Attributes
    ----------
    held_out_ : (labelled images, classes)
        Each labelled image's scores from a fit without its fold; NaN where it has no descriptors.
        An image that cannot be held out has its targets.
    """

    penalty: float

    def _learn(self, arrays: Checked, codes: np.ndarray) -> None:
        pass

    def _encode(self, array: np.ndarray) -> np.ndarray:
        """Return one vector of an image's (rows, d) descriptors."""
        raise NotImplementedError

    def _fit(self, arrays: Checked, codes: np.ndarray, objects: np.ndarray) -> None:
        described = arrays.counts > 0
        self._learn(arrays, codes)
        vectors = self._vectors(arrays[described])
        self.mean_ = vectors.mean(axis=0, dtype=float).astype(np.float32)
        vectors -= self.mean_
        self.variance_ = float(np.einsum("ij,ij->i", vectors, vectors).mean(dtype=float)) or 1.0

        codes, folds = codes[described], balance.folds(codes, objects)[described]
        targets = np.eye(codes.max() + 1)[codes]
        coefficients, held_out = np.zeros((2, *targets.shape))
        rounds = balance.rounds(balance.parts(codes, most=ROUND))
        for images in rounds:
            gram = self._gram(vectors[images]).astype(float) + OFFSET
            found, scores = _solve(gram, targets[images], self.penalty, folds[images])
            coefficients[images] += found / len(rounds)
            held_out[images] += scores
        self.intercept_ = OFFSET * coefficients.sum(axis=0)
        self._keep(vectors, coefficients.astype(np.float32))
        self.held_out_ = np.full((len(arrays), targets.shape[1]), np.nan)
        self.held_out_[described] = held_out / np.bincount(np.concatenate(rounds))[:, None]

    def _scores(self, arrays: Checked) -> np.ndarray:
        def scores(chunk: Checked) -> np.ndarray:
            return self._apply(self._encoded(chunk) - self.mean_) + self.intercept_

        return np.vstack(list(parallel_map(scores, _chunks(arrays), local=True)))

    def _encoded(self, arrays: Checked) -> np.ndarray:
        return np.array([self._encode(array) for array in arrays], np.float32)

    def _vectors(self, arrays: Checked) -> np.ndarray:
        vectors = np.empty((len(arrays), self._encoded(arrays[:1]).shape[1]), np.float32)
        for i, chunk in enumerate(parallel_map(self._encoded, _chunks(arrays), local=True)):
            vectors[i * CHUNK : (i + 1) * CHUNK] = chunk
        return vectors

    def _gram(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ vectors.T / self.variance_

    def _keep(self, vectors: np.ndarray, coefficients: np.ndarray) -> None:
        self.weights_ = vectors.T @ coefficients / self.variance_

    def _apply(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.weights_


def _chunks(arrays: Checked) -> list[Checked]:
    return [arrays[start : start + CHUNK] for start in range(0, len(arrays), CHUNK)]


def _solve(
    gram: np.ndarray, targets: np.ndarray, penalty: float, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the dual coefficients, and each image's scores from a fit without its fold."""
    inverse = linalg.inv(gram + penalty * np.eye(len(gram)), check_finite=False)
    coefficients, held_out = inverse @ targets, targets.copy()
    for fold in np.unique(folds[folds >= 0]):
        own = np.flatnonzero(folds == fold)
        held_out[own] -= np.linalg.solve(inverse[np.ix_(own, own)], coefficients[own])
    return coefficients, held_out


def signed_root(vector: np.ndarray) -> np.ndarray:
    """Return the signed square roots, as one vector of unit length."""
    roots = np.copysign(np.sqrt(np.abs(vector)), vector).ravel()
    return roots / (np.linalg.norm(roots) + 1e-20)
