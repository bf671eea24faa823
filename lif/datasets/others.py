"""Small samples of four public datasets of other kinds of image; data/README.md credits them."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lif._runtime.locations import data_folder
from lif.datasets.copies import grouped
from lif.datasets.dataset import Dataset
from lif.datasets.listing import files
from lif.errors import LifError


class Sample(NamedTuple):
    """The first `per_class` images of each class, by the number in their names."""

    name: str
    github: str
    pattern: str  # of a file's path, with the groups `label` and `number`
    per_class: int

    def find(self) -> Dataset:
        """Return the sample, from a copy of the repository anywhere under the data folder."""
        classes: dict[str, dict[int, Path]] = {}
        for path in files(data_folder(), 6) if data_folder().is_dir() else ():
            if match := re.search(f"/{self.pattern}$", path.as_posix()):
                classes.setdefault(match["label"], {})[int(match["number"])] = path
        if not classes or min(map(len, classes.values())) < self.per_class:
            raise LifError(
                f"{self.name} is not in {data_folder()}, or is incomplete. Clone "
                f"https://github.com/{self.github} there, or run `make other-datasets`."
            )
        paths, labels = [], []
        for label, images in sorted(classes.items()):
            paths += [images[number] for number in sorted(images)[: self.per_class]]
            labels += [label] * self.per_class
        names = np.array([f"{label}/{p.name}" for label, p in zip(labels, paths, strict=True)])
        return grouped(Dataset(self.name, paths, names, np.array(labels), names))


SAMPLES = [
    Sample(
        "neu-40",
        "siddhartamukherjee/NEU-DET-Steel-Surface-Defect-Detection",
        r"IMAGES/(?P<label>[a-z_-]+)_(?P<number>\d+)\.jpg",
        40,
    ),
    Sample(
        "trashnet-40",
        "congduytran12/Trash-Classification-",
        r"dataset-resized/(?P<label>\w+)/[a-z]+(?P<number>\d+)\.jpg",
        40,
    ),
    Sample(
        "orl-10", "surabhiiyer/CreepyTeddy-", r"att_faces/(?P<label>s\d+)/(?P<number>\d+)\.pgm", 10
    ),
    Sample(
        "scenes-40",
        "TrungTVo/spatial-pyramid-matching-scene-recognition",
        r"data/train/(?P<label>\w+)/image_(?P<number>\d+)\.jpg",
        40,
    ),
]
