"""The F-measure (equation 6) and the accuracy, with what each prediction adds to them.

`predicted` is always a (..., predictions) array of indices into `design.classes`, with -1 for
an image that is unclassified, or is given to a class that is never tested.
"""

import numpy as np

from lif.evaluation.intervals import Design, Score, sums, wilson


def f_measure(tp: np.ndarray, fp: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Return 2 TP / (P + TP + FP). Sums over trials give the same as the paper's averages."""
    return 2 * tp / np.maximum(positives + tp + fp, 1e-12)


def accuracy(design: Design, predicted: np.ndarray) -> Score:
    """Return the share of the predictions that are right."""
    right = predicted == design.true
    value = right.mean(axis=-1)
    influence = (right - value[..., None]) / len(design.true)
    return Score(value, influence, right, design.tested, design)


def mean_f(design: Design, predicted: np.ndarray) -> Score:
    """Return the mean of the tested classes' F-measures."""
    right = predicted == design.true
    f, totals = _by_class(design, predicted)
    # The mean stands in for each class's own F-measure, which a small class fits too closely.
    mean = f.mean(axis=-1, keepdims=True)
    as_true = (2 * right - mean) / totals[..., design.true]
    as_predicted = np.where(predicted < 0, 0, mean / np.take_along_axis(totals, predicted, -1))
    classes = len(design.classes)
    objects = classes**2 / (1 / design.class_sizes).sum()
    return Score(mean[..., 0], (as_true - as_predicted) / classes, right, objects, design)


def class_f(design: Design, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each class's F-measure and the ends of its 95 % interval, as (..., classes) arrays.

    The variance from the tested objects is the class's own. The labelled objects raise it in
    the same proportion as they raise that of the mean.
    """
    mean = mean_f(design, predicted)
    f, totals = _by_class(design, predicted)
    own = f[..., design.true]
    by_object = sums(mean.right * (2 - own) - own, design.object)
    of_others = np.apply_along_axis(_squared_false_positives, -1, predicted, design)
    variance = (sums(by_object**2, design.class_of_object) + f**2 * of_others) / totals**2

    level = np.array(1.0)  # which class gets the errors is labelled luck even at chance
    tested = np.maximum(design.test_variance(mean.influence).sum(axis=-1), 1e-30)
    variance *= np.maximum(design.variance(mean.influence, level) / tested, 1)[..., None]
    sizes = design.class_sizes
    return f, *wilson(f, variance, sizes * design.discount(level), sizes + 2)


def _by_class(design: Design, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each class's F-measure, and its denominator."""
    positives, tp = np.bincount(design.true), sums(predicted == design.true, design.true)
    given = np.apply_along_axis(np.bincount, -1, predicted + 1, minlength=len(positives) + 1)
    return f_measure(tp, given[..., 1:] - tp, positives), positives + given[..., 1:]


def _squared_false_positives(predicted: np.ndarray, design: Design) -> np.ndarray:
    """Return, for each class, the sum over objects of their false positives' number, squared."""
    classes = len(design.classes)
    wrong = (predicted != design.true) & (predicted >= 0)
    pairs, counts = np.unique((design.object * classes + predicted)[wrong], return_counts=True)
    return np.bincount(pairs % classes, counts**2, classes).astype(float)
