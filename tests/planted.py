"""A tiny dataset whose features are written by hand, so that every error is known."""

import numpy as np
from PIL import Image

import lif

LONG = "a very long name for the class of things that nobody could sort anywhere else"
NAMES = ["$x$", "<i>duck", "=1+1", LONG, "بطة", "鸭子"]
PER_CLASS = 8
MISLABELLED = [0, 1]  # files of "$x$" that look like "<i>duck" and like "=1+1"


def dataset(root, names=NAMES, per_class=PER_CLASS):
    random = np.random.default_rng(0)
    for name in names:
        (root / name).mkdir(parents=True)
        for i in range(per_class):
            noise = random.integers(256, size=(24, 24, 3), dtype=np.uint8)
            Image.fromarray(noise).save(root / name / f"{i}.png")
    return lif.datasets.folder(root)


def features(data):
    """Return "good", which is wrong on MISLABELLED alone, and "noise", which knows nothing."""
    random = np.random.default_rng(0)
    corners = np.eye(len(data.classes))
    codes = np.unique(data.labels, return_inverse=True)[1]
    good = corners[codes] + random.normal(0, 0.01, (len(data), len(corners)))
    good[MISLABELLED] = [2 * corners[1], 3 * corners[2]]
    return {"good": good[:, None], "noise": random.normal(size=(len(data), 1, 4))}


def splits(data):
    """With six labelled images per class, each image is tested twice."""
    return lif.protocols.by_image(data, [2, 6], trials=8)
