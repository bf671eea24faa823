"""Whether a new image is of the kind that a model was trained on, whatever its class."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from lif.classifiers.inputs import Checked

KEPT = 1500  # labelled images
FOLDS = 8
NARROW = 400  # values; a wider summary is used only if there is no other
SHRINKAGE = 0.3  # added to the variances of the standardised summaries
SHARE = 0.96  # of the labelled images, held out, count as familiar


class Familiarity(BaseEstimator):
    """Two signs of strangeness, measured against held-out labelled images.

    One is the Mahalanobis distance of an image's summary (the mean and deviation of its
    descriptors) from the labelled images'. The other is a low score for its best class. Each counts
    by the square of how many deviations it lies on the strange side.
    """

    def fit(self, parts: list[Checked], objects: np.ndarray, best: np.ndarray) -> Self:
        """`best` has each labelled image's highest held-out score, or NaN."""
        self.dimensions_ = [part.dimension for part in parts]
        self.pooled_ = [bool(part.counts.max() > 1) for part in parts]
        scored = np.flatnonzero(np.isfinite(best))
        spread = np.linspace(0, len(objects) - 1, KEPT).astype(int)
        kept = np.union1d(spread, scored[:: len(scored) // KEPT + 1])
        summaries = self._summaries([part[kept] for part in parts])

        folds = np.unique(objects[kept], return_inverse=True)[1] % FOLDS
        distances = np.empty(len(kept))
        for fold in np.unique(folds):
            own = folds == fold
            self._fit_gaussian(summaries if own.all() else summaries[~own])
            distances[own] = self._log_distances(summaries[own])
        self._fit_gaussian(summaries)

        signs = np.column_stack([distances, -best[kept]])
        signs = signs[np.isfinite(signs[:, 1])] if len(scored) else signs[:, :1]
        self.centre_, self.spread_ = signs.mean(axis=0), signs.std(axis=0) + 0.01
        rank = min(int(np.ceil(SHARE * (len(signs) + 1))), len(signs))
        self.limit_ = float(np.sort(self._strangeness(signs))[rank - 1])
        return self

    def predict(self, parts: list[Checked], best: np.ndarray) -> np.ndarray:
        """Return (images,) bool, given the images' features and highest scores."""
        signs = np.column_stack([self._log_distances(self._summaries(parts)), -best])
        return self._strangeness(signs[:, : len(self.centre_)]) <= self.limit_

    def _summaries(self, parts: list[Checked]) -> np.ndarray:
        widths = np.multiply(self.dimensions_, 1 + np.array(self.pooled_))
        used = np.flatnonzero(widths <= NARROW) if widths.min() <= NARROW else range(len(parts))
        return np.hstack([_moments(parts[p])[:, : widths[p]] for p in used])

    def _fit_gaussian(self, summaries: np.ndarray) -> None:
        deviations = summaries.std(axis=0)
        self.mean_, self.scale_ = (
            summaries.mean(axis=0),
            deviations + 0.02 * deviations.mean() + 1e-12,
        )
        standard = (summaries - self.mean_) / self.scale_
        _, lengths, axes = np.linalg.svd(standard / np.sqrt(len(standard)), full_matrices=False)
        self.axes_ = axes.T * (lengths / np.sqrt(lengths**2 + SHRINKAGE))

    def _log_distances(self, summaries: np.ndarray) -> np.ndarray:
        standard = (summaries - self.mean_) / self.scale_
        squares = (standard**2).sum(axis=1) - ((standard @ self.axes_) ** 2).sum(axis=1)
        return np.log(squares.clip(min=1e-9))

    def _strangeness(self, signs: np.ndarray) -> np.ndarray:
        return (((signs - self.centre_) / self.spread_).clip(min=0) ** 2).sum(axis=1)


def _moments(part: Checked) -> np.ndarray:
    """Return (images, 2 d): the mean and deviation of each image's descriptors; 0 without any."""
    rows = np.zeros((len(part), 2, part.dimension))
    for row, array in zip(rows, part, strict=True):
        if len(array):
            row[:] = array.mean(axis=0), array.std(axis=0)
    return rows.reshape(len(part), -1)
