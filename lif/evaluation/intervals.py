"""How far a score would move if the experiment were run again on new objects.

A score is close to a sum with one term per prediction, its *influence* (the delta method).
Views of an object are right or wrong together, and trials reuse the objects, so the terms are
summed by object. The variance then has two sources: which objects were tested, and which were
labelled. No unbiased estimate of it exists for splits that share objects (Bengio & Grandvalet
2004), so the constants below are set by the simulations in `benchmarks/intervals.py`.

Arrays may have leading axes, for many experiments on the same splits.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from lif.classifiers.inputs import Split

LEVEL = 0.95
MARGIN = 1.2  # on the variance, since a lucky sample also tends to understate its own spread
BOTH_ROLES = 0.5  # added where objects are labelled too: an odd one then costs twice
LABELLED_SHARE = 0.3  # a labelled object's variance over a tested one's, well above chance
PERFECT_SHARE = 0.1  # the same, where no test was wrong
PRIOR_TRIALS = 3  # those shares count as this many trials, against the spread between real ones
PRIOR_OBJECTS = 5  # per class, that vary as much as objects of different classes do


class Design:
    """What some splits test and label, whatever the method.

    Parameters
    ----------
    labels, groups : (images,) arrays
        Each image's class and object.
    splits : sequence of (labelled, test) index arrays
        The trials. The predictions are those of their test images, one trial after another.
    """

    def __init__(self, labels: np.ndarray, groups: np.ndarray, splits: Sequence[Split]) -> None:
        objects = _numbered(groups)
        self.images = np.concatenate([test for _, test in splits])
        self.trials = len(splits)
        self.classes, self.true = np.unique(labels[self.images], return_inverse=True)

        # These number each prediction's object, its trial, and that object in that trial.
        self.object = _numbered(objects[self.images] * len(self.classes) + self.true)
        self.trial = np.repeat(np.arange(self.trials), [len(test) for _, test in splits])
        self.visit = _numbered(self.object * self.trials + self.trial)
        self.class_of_object = self.true[np.unique(self.object, return_index=True)[1]]
        self.class_sizes = np.bincount(self.class_of_object)
        self.tested = len(self.class_of_object)

        labelled = [np.unique(objects[some]) for some, _ in splits]
        ever_labelled = np.unique(np.concatenate(labelled))
        self.labelled = sum(map(len, labelled)) / self.trials
        self.reuse = self.labelled / len(ever_labelled)  # the share of trials that label each
        self.both_roles = np.isin(np.unique(objects[self.images]), ever_labelled).mean()

    @property
    def freedom(self) -> int:
        """The degrees of freedom of a variance."""
        return self.tested + 2

    def tests_as(self, other: "Design") -> bool:
        """Say whether both test the same images of the same objects, in the same trials."""
        fields = "images", "true", "object", "trial"
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in fields)

    def test_variance(self, influence: np.ndarray) -> np.ndarray:
        """Return each class's part of the variance that comes from which objects were tested.

        Classes are fixed, so this is the spread within them. A few objects can all agree by
        luck, so a small class leans on the spread about the mean of all classes.
        """
        by_object = sums(influence, self.object)
        class_means = sums(influence, self.true) / np.bincount(self.true)
        expected = class_means[..., self.class_of_object] * np.bincount(self.object)
        within = (by_object - expected) ** 2
        overall = by_object**2 * self.tested / max(self.tested - 1, 1)
        n = self.class_sizes[self.class_of_object]
        blend = (n * within + PRIOR_OBJECTS * overall) / (n - 1 + PRIOR_OBJECTS)
        return sums(blend, self.class_of_object)

    def variance(self, influence: np.ndarray, level: np.ndarray) -> np.ndarray:
        """Return the variance of a sum of (..., predictions) influences, for scores near `level`.

        What the labelled objects add is a weighted mean of a prior and of the trials' spread.
        Trials average it down to `reuse` of that of one trial, and show only the rest of it.
        """
        by_class = self.test_variance(influence)
        of_objects = LABELLED_SHARE * (by_class * self.class_sizes).sum(axis=-1)
        # With few labelled objects, a class that stands out may just have had an odd one.
        of_classes = (sums(influence, self.true) ** 2).sum(axis=-1)
        prior = len(self.classes) * np.maximum(of_objects, of_classes) * self._prior_weight(level)
        seen = self.reuse * self.trials**2 * self._between_trials(influence) / self._worth_in_trials
        return MARGIN * (1 + BOTH_ROLES * self.both_roles) * (by_class.sum(axis=-1) + prior + seen)

    def discount(self, level: np.ndarray) -> np.ndarray:
        """Return what a tested object is worth in a perfect score, which may be labelled luck."""
        return 1 / (1 + PERFECT_SHARE * self.tested * self._prior_weight(level))

    @property
    def _worth_in_trials(self) -> float:
        return PRIOR_TRIALS + self.trials * (1 - self.reuse)

    def _prior_weight(self, level: np.ndarray) -> np.ndarray:
        """Return how much of one labelled object's assumed variance reaches the score.

        At chance it hardly matters what was labelled, so this grows with the score's `level`.
        """
        chance = 1 / max(len(self.classes), 2)
        skill = np.maximum(level - chance, 0) / (1 - chance)
        unseen = PRIOR_TRIALS / self._worth_in_trials
        return np.minimum(0.1 + 3 * skill, 1) * unseen * self.reuse / self.labelled

    def _between_trials(self, influence: np.ndarray) -> np.ndarray:
        """Return the trials' sum of squares, less what their objects and noise explain."""
        object_means = sums(influence, self.object) / np.bincount(self.object)
        rest = influence - object_means[..., self.object]
        noise = (sums(rest, self.visit) ** 2).sum(axis=-1)
        return np.maximum((sums(rest, self.trial) ** 2).sum(axis=-1) - noise, 0)


@dataclass(frozen=True)
class Score:
    """A mean F-measure or an accuracy.

    Attributes
    ----------
    value : (...) array
    influence, right : (..., predictions) arrays
        What each prediction adds to the value, about its mean; and whether it is right.
    objects : float
        The number of equally weighted objects that the tested ones are worth.
    design : Design
    """

    value: np.ndarray
    influence: np.ndarray
    right: np.ndarray
    objects: float
    design: Design

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the ends of the 95 % interval."""
        variance = self.design.variance(self.influence, self.value)
        objects = self.objects * self.design.discount(self.value)
        return wilson(self.value, variance, objects, self.design.freedom)


@dataclass(frozen=True)
class Difference:
    """One score minus another on the same splits, with its 95 % interval and two-sided p-value."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_value: np.ndarray


def difference(a: Score, b: Score) -> Difference:
    """Return `a` minus `b`, with Student's interval on their paired influences.

    Methods that agree on every object may yet differ on the next one. So one object's worth of
    spread is added, which fades as objects that tell them apart are seen. Likewise, a few
    objects may all favour one method by luck, so one that favours neither is added too.
    """
    design, value, level = a.design, a.value - b.value, (a.value + b.value) / 2
    apart = np.count_nonzero(sums(a.right != b.right, design.object), axis=-1)
    unseen = 1 / ((a.objects * (1 + apart)) ** 2 * design.discount(level))
    neutral = (value / a.objects) ** 2
    error = np.sqrt(design.variance(a.influence - b.influence, level) + unseen + neutral)
    half = _quantile(design.freedom) * error
    p_value = 2 * special.stdtr(design.freedom, -np.abs(value) / error)
    return Difference(value, np.maximum(value - half, -1), np.minimum(value + half, 1), p_value)


def wilson(
    p: np.ndarray, variance: np.ndarray, objects: np.ndarray, freedom: np.ndarray | int
) -> tuple[np.ndarray, np.ndarray]:
    """Return Wilson's interval about `p`, for the sample size that has this variance.

    At 0 and 1 there is no variance to go by, and the size tends to the number of `objects`.
    Above 0.5 the upper end is Agresti and Coull's, since Wilson's is too low after one error.
    """
    unseen = 0.25 / objects  # what one more object, half right, adds to p (1 - p)
    n = (p * (1 - p) + unseen) / (variance + unseen / objects)
    pull = _quantile(freedom) ** 2 / n
    centre = (p + pull / 2) / (1 + pull)
    half = np.sqrt(pull * p * (1 - p) + pull**2 / 4) / (1 + pull)
    above = np.where(p > 0.5, np.sqrt(pull * centre * (1 - centre) / (1 + pull)), half)
    return np.clip(centre - half, 0, p), np.clip(centre + above, p, 1)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Return (n,) p-values adjusted for their number, by Holm's (1979) step-down method."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def sums(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the (..., groups) sums of (..., n) values, whose (n,) groups are numbered from 0."""
    n = len(groups)
    members = sparse.csr_array((np.ones(n), groups, np.arange(n + 1)), (n, groups.max() + 1))
    return values @ members


def _quantile(freedom: np.ndarray | int) -> np.ndarray:
    return special.stdtrit(freedom, (1 + LEVEL) / 2)


def _numbered(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]
