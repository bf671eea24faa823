"""`auto` against 0.1.0's default and its own cues; and a model's probability and familiarity.

Without folders it uses the five sets of docs/classifiers.md. A folder gets 40 images per class,
of which 10 are labelled, or half of the smallest class.
"""

import sys

import numpy as np
import pandas as pd

import lif

SINGLES = {
    "dense+0.1*texture": "local",
    "dense": ["local", "fisher"],
    "dense-fine": "fisher",
    "texture": "fisher",
    "hog": "kernel",
    "colour": "kernel",
    "lbp": "kernel",
}


def five_sets() -> list[tuple[lif.datasets.Dataset, int]]:
    sizes = {"neu-40": 20, "trashnet-40": 20, "orl-10": 2, "scenes-40": 20}
    sets = [(lif.datasets.load(name), size) for name, size in sizes.items()]
    return [*sets, (lif.datasets.caltech101_spare(), 15)]


def scores(data: lif.datasets.Dataset, labelled: int) -> dict[str, object]:
    splits = lif.protocols.by_object(data, labelled, trials=4)
    result = lif.evaluate(lif.extract(data, "auto"), data, splits, "auto")
    for name, classifier in SINGLES.items():
        result += lif.evaluate(lif.extract(data, name), data, splits, classifier)
    f = result.summary.set_index("method").f_measure
    best = f.drop(["auto", "dense+0.1*texture"]).idxmax()
    verdict = lif.compare(result, "auto", best).verdict[0]
    row = {"auto": f["auto"], "0.1.0": f["dense+0.1*texture"]}
    return row | {"best single": f[best], "which": best, "verdict": verdict}


def models(sets: list[tuple[lif.datasets.Dataset, int]]) -> pd.DataFrame:
    """Train on each set, and classify its own test images and 50 of each other set's."""
    rows = {}
    for data, labelled in sets:
        ((known, test),) = lif.protocols.by_object(data, labelled, trials=1)
        model = lif.train(data[known])
        table = model.classify(data[test])
        rows[data.name] = {
            "accuracy": np.mean(table["class"] == data.labels[test]),
            "probability": table.probability.mean(),
        }
        for other, _ in sets:
            found = table if other is data else model.classify(other[:: len(other) // 50])
            rows[data.name][f"familiar: {other.name}"] = found.familiar.mean()
    return pd.DataFrame(rows).T


def run(folders: tuple[str, ...] = ()) -> None:
    given = [lif.datasets.folder(folder, per_class=40) for folder in folders]
    sets = [(data, min(10, data.counts().objects.min() // 2)) for data in given] or five_sets()
    table = pd.DataFrame([scores(*each) for each in sets], [data.name for data, _ in sets])
    print(table.to_string(float_format="%.3f"), table.mean(numeric_only=True), sep="\n", flush=True)
    print(models(sets).to_string(float_format="%.3f"))


if __name__ == "__main__":
    run(tuple(sys.argv[1:]))
