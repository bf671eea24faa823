"""What every classifier is: a scikit-learn estimator over one array of descriptors per image."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from lif.classifiers import inputs
from lif.features.vectors import Arrays


class Classifier(ClassifierMixin, BaseEstimator):
    """Gives each image a score for each class. A subclass writes `_fit` and `_scores`."""

    distances: ClassVar[bool] = False  # whether the scores are minus distances

    def fit(self, X: Arrays, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from labelled images.

        Parameters
        ----------
        X : sequence of (rows, d) arrays
            Each image's descriptors.
        y : (images,) array_like
            Their classes.
        groups : (images,) array_like, optional
            Their objects. A classifier that holds images out holds these out whole.
        """
        arrays = inputs.all_checked(X)
        classes, codes = inputs.encoded(y, len(arrays))
        inputs.require_every_class(classes, codes, [len(array) for array in arrays])
        self.dimension_ = arrays[0].shape[1]
        self._fit(arrays, codes)
        self.classes_ = classes
        return self

    def decision_function(self, X: Arrays) -> np.ndarray:
        """Return (images, classes) scores, highest best; -inf for an image without descriptors."""
        check_is_fitted(self, "classes_")
        arrays = inputs.all_checked(X, self.dimension_)
        scores = np.full((len(arrays), len(self.classes_)), -np.inf)
        if described := [i for i, array in enumerate(arrays) if len(array)]:
            scores[described] = self._scores([arrays[i] for i in described])
        return scores

    def predict(self, X: Arrays) -> np.ndarray:
        """Return each image's best class.

        An image without descriptors gets a label that is no class: "" among names, and among
        numbers -1, or one below the lowest class.
        """
        best = decide(self.decision_function(X), self.distances)[0]
        none = "" if isinstance(self.classes_[0], str) else min(int(self.classes_[0]), 0) - 1
        return np.append(self.classes_, none)[best]

    def _fit(self, arrays: list[np.ndarray], codes: np.ndarray) -> Any:
        """Learn from checked arrays, some perhaps empty, and classes numbered from 0."""
        raise NotImplementedError

    def _scores(self, arrays: list[np.ndarray]) -> np.ndarray:
        """Score checked arrays, none empty."""
        raise NotImplementedError


def decide(scores: np.ndarray, distances: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return each image's best class, -1 if it has none, and the margin over the second best.

    The margin runs from 0, for equal scores, to 1. For distances it is 1 - nearest / second
    nearest. Other scores are read as log-probabilities, and it is (p1 - p2) / (p1 + p2).
    """
    scored = np.isfinite(scores).any(axis=1)
    top = np.sort(scores[scored], axis=1)[:, -2:]
    second, first = top[:, 0], top[:, -1]
    margin = np.full(len(scores), np.nan)
    if distances:
        margin[scored] = 1 - np.divide(first, second, out=np.ones(len(top)), where=second < 0)
    else:
        margin[scored] = np.tanh((first - second) / 2)
    return np.where(scored, scores.argmax(axis=1), -1), margin
