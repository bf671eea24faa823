"""The F-measure (equation 6), and its uncertainty.

Views of one object are right or wrong together, and trials reuse the same images. So the
unit of resampling is the object, with all its views in all trials.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

RESAMPLES = 1000
LEVEL = 0.95


def f_measure(tp: np.ndarray, fp: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Return 2 TP / (P + TP + FP). Sums over trials give the same as the paper's averages."""
    return 2 * tp / np.maximum(positives + tp + fp, 1e-12)


def decide(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's nearest class, -1 if it has none, and its margin.

    The margin is 1 - nearest / second nearest: 0 for a tie, and at most 1.
    """
    two = np.sort(distances, axis=1)[:, :2]
    found = np.isfinite(two[:, 0])
    ratio = np.divide(two[:, 0], two[:, -1], out=np.ones(len(two)), where=found & (two[:, -1] > 0))
    return np.where(found, distances.argmin(axis=1), -1), np.where(found, 1 - ratio, np.nan)


@dataclass(frozen=True)
class Resampled:
    """A score on the test images, and on each resampling of their objects."""

    value: float
    draws: np.ndarray
    objects: int
    freedom: int  # degrees of freedom of the draws' variance

    def __sub__(self, other: "Resampled") -> "Resampled":
        return Resampled(
            self.value - other.value, self.draws - other.draws, self.objects, self.freedom
        )

    def _quantile(self) -> float:
        return special.stdtrit(max(self.freedom, 1), (1 + LEVEL) / 2)

    def interval(self) -> tuple[float, float]:
        """Return Wilson's interval, for the sample size that has the resampled variance.

        Unlike percentiles, it stays honest near 0 and 1, where every draw is the same.
        """
        p, variance, t = self.value, self.draws.var(), self._quantile()
        n = p * (1 - p) / variance if variance > 1e-12 and 0 < p < 1 else self.objects
        half = t * np.sqrt(p * (1 - p) / n + t**2 / (4 * n**2))
        low, high = (p + t**2 / (2 * n) + np.array([-half, half])) / (1 + t**2 / n)
        return float(np.clip(low, 0, p)), float(np.clip(high, p, 1))

    def difference_interval(self) -> tuple[float, float]:
        """Return Student's interval, for a difference of two scores on the same draws."""
        half = self._quantile() * self.draws.std() if self.freedom else 1
        return max(self.value - half, -1), min(self.value + half, 1)


def scores(
    truth: np.ndarray, predicted: np.ndarray, objects: np.ndarray
) -> tuple[dict[str, Resampled], Resampled, Resampled]:
    """Return the F-measure of each tested class, their mean, and the accuracy.

    Each argument has one entry a prediction. The same tests always get the same draws, so
    the scores of two methods can be subtracted.
    """
    classes, true = np.unique(truth, return_inverse=True)
    _, first, unit = np.unique(objects, return_index=True, return_inverse=True)
    weights, freedom = _weights(true[first])
    right, wrong = predicted == truth, (predicted != truth) & np.isin(predicted, classes)

    def count(which: np.ndarray, column: np.ndarray) -> np.ndarray:
        entries = np.ones(which.sum(), np.float32), (column[which], unit[which])
        return (sparse.csr_array(entries, (len(classes), len(first))) @ weights).astype(float)

    tp, positives = count(right, true), count(np.ones_like(right), true)
    f = f_measure(tp, count(wrong, np.searchsorted(classes, predicted)), positives)
    each = {
        name: Resampled(row[0], row[1:], n, n - 1)
        for name, row, n in zip(classes.tolist(), f, np.bincount(true[first]), strict=True)
    }
    mean, accuracy = f.mean(axis=0), tp.sum(axis=0) / positives.sum(axis=0)
    overall = [Resampled(row[0], row[1:], len(first), freedom) for row in (mean, accuracy)]
    return each, overall[0], overall[1]


def _weights(strata: np.ndarray) -> tuple[np.ndarray, int]:
    """Return (objects, 1 + RESAMPLES) weights, the first all 1, and the degrees of freedom.

    Each class draws n - 1 of its n objects (Rao & Wu 1988), since drawing n understates the
    variance. Classes with a single object are drawn from together.
    """
    strata = np.where(np.bincount(strata)[strata] == 1, -1, strata)
    weights, random = np.ones((len(strata), 1 + RESAMPLES), np.float32), np.random.default_rng(0)
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        if (n := len(members)) > 1:
            drawn = random.integers(n, size=(n - 1, RESAMPLES)) * RESAMPLES + np.arange(RESAMPLES)
            times = np.bincount(drawn.ravel(), minlength=n * RESAMPLES).reshape(n, -1)
            weights[members, 1:] = times * n / (n - 1)
    return weights, len(strata) - len(np.unique(strata))
