"""Any scikit-learn classifier of vectors, such as `SVC()`, as a classifier of images."""

from typing import Any

import numpy as np
from sklearn.base import clone

from lif.classifiers import balance
from lif.classifiers.base import Classifier
from lif.classifiers.inputs import Checked
from lif.errors import LifError


class OnVectors(Classifier):
    """Fit `estimator` to one vector per image: a global feature, or the mean of local ones.

    Unequal classes are dealt into equal parts, and the scores averaged over a fit for each.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _fit(self, arrays: Checked, codes: np.ndarray, objects: np.ndarray) -> None:
        described = arrays.counts > 0
        vectors, codes = means(arrays[described]), codes[described]
        rounds = balance.rounds(balance.parts(codes))
        try:
            self.fitted_ = [
                clone(self.estimator).fit(vectors[i], codes[i]) for i in map(np.sort, rounds)
            ]
        except ValueError as error:
            raise LifError(f"{type(self.estimator).__name__} cannot be fitted: {error}") from error

    def _scores(self, arrays: Checked) -> np.ndarray:
        vectors = means(arrays)
        return np.mean([_scores(fitted, vectors) for fitted in self.fitted_], axis=0)


def means(arrays: Checked) -> np.ndarray:
    """Return each image's mean descriptor, (images, d) float64."""
    return np.array([array.mean(axis=0, dtype=float) for array in arrays])


def _scores(fitted: Any, vectors: np.ndarray) -> np.ndarray:
    if hasattr(fitted, "decision_function"):
        scores = fitted.decision_function(vectors)
        return np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(vectors)
    return np.equal.outer(fitted.predict(vectors), fitted.classes_).astype(float)
