"""Coverage and width of the intervals, in experiments that draw every object anew.

    python -m benchmarks.intervals [REPEATS [CSV]]

Each experiment runs three methods on the protocols' own splits: nearest neighbour, nearest
neighbour on other features that are just as good, and nearest mean on those. The truth is the
mean over the experiments, and the ideal width is 3.92 of their standard deviations. The objects
are Gaussian points, and in a last group of settings handwritten digits.
"""

import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import product

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.evaluation import intervals, metrics, protocols

BATCH = 100  # experiments at a time
ALIKE = 0.7  # the correlation of the two kinds of features


@dataclass(frozen=True)
class Setting:
    """Counts are per class. `skill` is nearest neighbour's accuracy, from chance (0) to 1."""

    classes: int
    objects: int
    labelled: int
    views: int = 1
    trials: int = 10
    skill: float | str = 0.5  # or "digits", to draw those
    fixed: int = 0  # further objects, which are the test set of every trial
    by_view: bool = False  # then `labelled` counts each object's views
    dimension: int = 8
    unequal: bool = False  # the first class has five times the objects
    tails: bool = False  # objects follow Student's t with 3 degrees of freedom


class Imagined(Dataset):
    """A dataset without files."""

    @property
    def digests(self) -> np.ndarray:
        """No two images are the same."""
        return self.names


def layout(setting: Setting) -> tuple[np.ndarray, np.ndarray, list[Split]]:
    """Return each image's class and object, and the splits."""
    sizes = np.full(setting.classes, setting.objects + setting.fixed)
    sizes[0] *= 5 if setting.unequal else 1
    objects = np.repeat(np.arange(sizes.sum()), setting.views)
    labels = np.repeat(np.arange(setting.classes), sizes * setting.views)
    names = np.arange(len(labels)).astype(str)
    data = Imagined("imagined", list(names), names, labels.astype(str), objects.astype(str))
    if setting.by_view:
        splits = protocols.by_view(data, setting.views - setting.labelled, setting.trials)
    elif setting.fixed:
        tested = objects >= np.cumsum(sizes)[labels] - setting.fixed
        splits = protocols.by_mask(data, tested, setting.labelled, setting.trials)
    else:
        splits = protocols.by_object(data, setting.labelled, setting.trials)
    return labels, objects, splits


def draw(setting: Setting, objects: np.ndarray, n: int, random: np.random.Generator) -> np.ndarray:
    """Return (n, images, dimension) departures from the classes' centres."""
    points = random.standard_normal((n, objects.max() + 1, setting.dimension), np.float32)
    if setting.tails:
        points /= np.sqrt(random.chisquare(3, (*points.shape[:2], 1)) / 3)
    if setting.views == 1:
        return points
    points = points[:, objects]
    return 0.8 * points + 0.6 * random.standard_normal(points.shape, np.float32)


def classify(points: np.ndarray, classes: int, splits: list[Split], means: bool) -> np.ndarray:
    """Return the (n, predictions) classes of the nearest labelled points, or class means."""
    predicted = []
    for labelled, test in splits:
        known = points[:, labelled]  # class after class, equally many of each
        if means:
            known = known.reshape(len(points), classes, -1, points.shape[-1]).mean(axis=2)
        nearness = points[:, test] @ known.transpose(0, 2, 1)
        nearness -= (known**2).sum(axis=2)[:, None] / 2
        predicted.append(nearness.argmax(axis=2) // (known.shape[1] // classes))
    return np.concatenate(predicted, axis=1)


def experiments(setting: Setting, repeats: int, seed: int = 3) -> tuple[intervals.Design, list]:
    """Return the design, and each of the three methods' (repeats, predictions) classes."""
    random, classes = np.random.default_rng(seed), setting.classes
    labels, objects, splits = layout(setting)
    centres = random.standard_normal((classes, setting.dimension), np.float32)[labels]

    truth = labels[splits[0][1]]
    pilot = draw(setting, objects, max(4000 // len(truth), 20), random)
    wanted, low, high = (1 + setting.skill * (classes - 1)) / classes, 0.0, 32.0
    for _ in range(11):  # bisect the distance between the classes
        spread = (low + high) / 2
        found = np.mean(classify(spread * centres + pilot, classes, splits[:1], False) == truth)
        low, high = (spread, high) if found < wanted else (low, spread)

    batches = []
    for _ in range(repeats // BATCH):
        first, noise = (draw(setting, objects, BATCH, random) for _ in range(2))
        second = ALIKE * first + (1 - ALIKE**2) ** 0.5 * noise
        methods = [(first, False), (second, False), (second, True)]
        batches.append([classify(spread * centres + x, classes, splits, m) for x, m in methods])
    return intervals.Design(labels, objects, splits), list(np.concatenate(batches, axis=1))


def on_digits(setting: Setting, repeats: int, seed: int = 3) -> tuple[intervals.Design, list]:
    """As `experiments`, on scikit-learn's digits: the features are their even and odd pixels."""
    random, digits = np.random.default_rng(seed), load_digits()
    labels, objects, splits = layout(setting)
    chosen = [
        random.permuted(np.tile(np.flatnonzero(digits.target == digit), (repeats, 1)), axis=1)[
            :, :n
        ]
        for digit, n in enumerate(np.bincount(labels))
    ]
    points = digits.data.astype(np.float32)[np.concatenate(chosen, axis=1)]
    even, odd = points[..., ::2].copy(), points[..., 1::2].copy()
    methods = [(even, False), (odd, False), (odd, True)]
    predicted = [classify(x, setting.classes, splits, means) for x, means in methods]
    return intervals.Design(labels, objects, splits), predicted


def measure(setting: Setting, repeats: int) -> pd.DataFrame:
    """Return the truth, the coverage, and the mean width over the ideal, of each interval."""
    design, predicted = (on_digits if setting.skill == "digits" else experiments)(setting, repeats)
    neighbour, twin, mean = (metrics.mean_f(design, classes) for classes in predicted)
    scores = {
        "F, nearest neighbour": neighbour,
        "F, nearest mean": mean,
        "accuracy": metrics.accuracy(design, predicted[0]),
    }
    found = {name: (score.value, *score.interval()) for name, score in scores.items()}
    found["F of one class"] = tuple(part[:, -1] for part in metrics.class_f(design, predicted[0]))
    for name, other in {"difference of features": neighbour, "of classifiers": mean}.items():
        difference = intervals.difference(twin, other)
        found[name] = difference.value, difference.low, difference.high
    rows = [
        {
            "interval": name,
            "tested": design.tested,
            "truth": value.mean(),
            "coverage": np.mean((low <= value.mean()) & (value.mean() <= high)),
            "width": np.mean(high - low) / (3.92 * value.std()),
        }
        for name, (value, low, high) in found.items()
        if value.std() > 0  # with one labelled image, the two classifiers are the same
    ]
    return pd.DataFrame(rows).assign(**asdict(setting))


def grid() -> Iterator[Setting]:
    """Yield every setting."""
    for skill, trials in product((0.05, 0.5, 0.9, 0.97), (1, 10)):
        common = {"skill": skill, "trials": trials}
        for views in (1, 4):
            for classes, n in ((2, 6), (2, 20), (8, 10), (40, 6 if views == 1 else 4)):
                yield from (Setting(classes, n, k, views, **common) for k in (1, n // 2, n - 1))
        for classes, k in product((2, 4, 12), (1, 5, 10)):
            yield Setting(classes, 10, k, fixed=12 // classes, **common)
        for k in (1, 5, 10):
            yield Setting(4, 10, k, fixed=50, **common)
        for counts in ((2, 60, 1), (8, 40, 1), (4, 60, 5), (4, 60, 30)):
            yield Setting(*counts, **common)
        for dimension, counts in product((2, 32), ((2, 10, 1), (8, 10, 1), (8, 10, 9))):
            yield Setting(*counts, dimension=dimension, **common)
        yield Setting(8, 5, 4, views=6, by_view=True, **common)
        for k in (1, 7):
            yield Setting(5, 8, k, unequal=True, **common)
            yield Setting(5, 8, k, tails=True, **common)
            yield Setting(3, 8, k, views=12, **common)
    for trials, k in product((1, 10), (1, 3, 9)):
        yield Setting(10, 10, k, trials=trials, skill="digits")
        yield Setting(6, 10, k, trials=trials, skill="digits", fixed=2)


def main(repeats: str = "1000", csv: str | None = None) -> None:
    """Print the worst and the median of the grid, and optionally save every setting's row."""
    table = pd.concat([measure(setting, int(repeats)) for setting in grid()])
    if csv:
        table.to_csv(csv, index=False)
    summary = table.groupby(["skill", "interval"], sort=False).agg(
        settings=("coverage", "size"),
        least_coverage=("coverage", "min"),
        median_coverage=("coverage", "median"),
        median_width=("width", "median"),
        most_width=("width", "max"),
        over_twice=("width", lambda width: (width >= 2).sum()),
    )
    print(summary.round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
