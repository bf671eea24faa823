"""From a fitted classifier's scores to probabilities, by labelled images that are held out."""

from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import clone

from lif.classifiers import Auto, Classifier, balance, stacking
from lif.datasets import Dataset
from lif.errors import LifError
from lif.evaluation.scores import subset

FOLDS = 8
ENOUGH = 200  # held-out images


def comparable(scores: np.ndarray, classifier: Classifier) -> np.ndarray:
    """Return centred scores. Distances grow with an image's regions, so they are made relative."""
    if classifier.distances:
        scores = np.where(np.isfinite(scores), scores, 0)
        scores = scores / np.maximum(-scores.mean(axis=1, keepdims=True), np.finfo(float).tiny)
    return stacking.centred(scores)


def calibrate(classifier: Classifier, features: Any, data: Dataset) -> tuple[float, np.ndarray]:
    """Return the factor that makes `comparable` scores log-probabilities.

    With it comes each labelled image's highest held-out score, times that factor; or NaN.
    """
    codes = np.unique(data.labels, return_inverse=True)[1]
    folds = balance.folds(codes, data.groups, FOLDS)
    held_out = getattr(classifier, "held_out_", None)
    if held_out is None:
        held_out = _by_refitting(classifier, features, codes, folds)
    usable = (folds >= 0) & np.isfinite(held_out[:, 0])
    scores, sharpness = comparable(held_out, classifier), 1.0
    if usable.any() and not isinstance(classifier, Auto):  # whose weights are calibrated already
        sharpness = float(stacking.stacking_weights(scores[None, usable], codes[usable])[0])
    return sharpness, np.where(usable, sharpness * scores.max(axis=1), np.nan)


def _by_refitting(
    classifier: Classifier, features: Any, codes: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    held_out = np.full((len(codes), codes.max() + 1), np.nan)
    for fold in range(folds.max() + 1):
        if np.isfinite(held_out[:, 0]).sum() >= ENOUGH:
            break
        known, own = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        own = own[:: len(own) // (2 * ENOUGH) + 1]
        with suppress(LifError):  # the fold may hold a class's only images with descriptors
            fitted = clone(classifier).fit(subset(features, known), codes[known])
            held_out[own] = fitted.decision_function(subset(features, own))
    return held_out
