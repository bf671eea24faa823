"""What every classifier is: a scikit-learn estimator over one array of descriptors per image."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from lif.classifiers import inputs
from lif.classifiers.fusion import combine
from lif.classifiers.inputs import Checked
from lif.errors import LifError
from lif.features.fusion import Fusion, as_fusion


class Classifier(ClassifierMixin, BaseEstimator):
    """Gives each image a score for each class. A subclass writes `_fit` and `_scores`."""

    distances: ClassVar[bool] = False  # whether the scores are minus distances

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from labelled images.

        Parameters
        ----------
        X : sequence of (rows, d) arrays, or Fusion
            Each image's descriptors.
        y : (images,) array_like
            Their classes.
        groups : (images,) array_like, optional
            Their objects. A classifier that holds images out holds these out whole.
        """
        if fusion := as_fusion(X):
            self.parts_ = [clone(self).fit(part, y, groups) for part in fusion.parts]
            self.classes_ = self.parts_[0].classes_
            return self
        arrays = inputs.all_checked(X)
        classes, codes = inputs.encoded(y, len(arrays))
        inputs.require_every_class(classes, codes, arrays.counts)
        objects = np.arange(len(arrays)) if groups is None else inputs.encoded(groups, len(X))[1]
        self._fit(arrays, codes, objects)
        self.parts_, self.dimension_, self.classes_ = [], arrays.dimension, classes
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return (images, classes) scores, highest best; -inf for an image without descriptors."""
        check_is_fitted(self, "classes_")
        if fusion := parts_like(X, len(self.parts_)):
            pairs = zip(self.parts_, fusion.parts, strict=True)
            parts = [fitted.decision_function(part) for fitted, part in pairs]
            return combine(parts, fusion.weights, self.distances)
        arrays = inputs.all_checked(X, self.dimension_)
        scores = np.full((len(arrays), len(self.classes_)), -np.inf)
        if (described := arrays.counts > 0).any():
            scores[described] = self._scores(arrays[described])
        return scores

    def predict(self, X: Any) -> np.ndarray:
        """Return each image's best class.

        An image without descriptors gets a label that is no class: "" among names, and among
        numbers -1, or one below the lowest class.
        """
        best = decide(self.decision_function(X), self.distances)[0]
        none = "" if isinstance(self.classes_[0], str) else min(int(self.classes_[0]), 0) - 1
        return np.append(self.classes_, none)[best]

    def _fit(self, arrays: Checked, codes: np.ndarray, objects: np.ndarray) -> None:
        """Learn from arrays, some perhaps empty, and classes and objects numbered from 0."""
        raise NotImplementedError

    def _scores(self, arrays: Checked) -> np.ndarray:
        """Score checked arrays, none empty."""
        raise NotImplementedError


def parts_like(X: Any, count: int) -> Fusion | None:
    """Return X as a fusion, if the classifier was fitted to one of `count` parts; 0 is none."""
    fusion = as_fusion(X)
    if (given := len(fusion.parts) if fusion is not None else 0) != count and len(X):
        raise LifError(f"fitted to {count or 1} kinds of features, but given {given or 1}")
    return fusion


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
