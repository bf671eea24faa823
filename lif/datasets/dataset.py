"""A labelled collection of image files."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lif.datasets.pictures import Picture, digest, picture


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Image files with, for each, a class (`labels`) and an object (`groups`).

    An image that is no view of a known object is a group of its own. `names` are the paths
    as tables show them, relative to the dataset. `rendered` marks synthetic images.
    `passed_over` names the other files of a folder.
    """

    name: str
    paths: list[Path]
    names: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    rendered: bool = False
    passed_over: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> "Dataset":
        """Return the subset that a slice, a mask or some indices select."""
        keep = np.atleast_1d(np.arange(len(self))[index])
        columns = {field: getattr(self, field)[keep] for field in ("names", "labels", "groups")}
        return replace(self, paths=[self.paths[i] for i in keep], **columns)

    def __add__(self, other: "Dataset") -> "Dataset":
        """Return both datasets' images, the second's with its name before their names."""
        names = np.concatenate([self.names, f"{other.name}/" + other.names])
        groups = np.concatenate([self.groups, f"/{other.name}/" + other.groups])
        labels = np.concatenate([self.labels, other.labels])
        rendered = self.rendered or other.rendered
        return Dataset(self.name, self.paths + other.paths, names, labels, groups, rendered)

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self)} images in {len(self.classes)} classes>"

    @property
    def classes(self) -> np.ndarray:
        """The distinct labels, sorted."""
        return np.unique(self.labels)

    @property
    def has_objects(self) -> bool:
        """Whether any image is known as a view of some object."""
        return not set(self.groups.tolist()) <= set(self.names.tolist())

    @property
    def digests(self) -> np.ndarray:
        """A hash of each file's content, as it is now."""
        return np.array([digest(path) for path in self.paths])

    @property
    def pictures(self) -> list[Picture]:
        """What reads each image."""
        return [Picture(path) for path in self.paths]

    def image(self, index: int) -> np.ndarray:
        """Return one picture, as (h, w, 3) uint8."""
        return picture(self.paths[index])

    def counts(self) -> pd.DataFrame:
        """Return the numbers of images and of objects in each class."""
        groups = pd.Series(self.groups).groupby(pd.Index(self.labels, name="class"))
        return groups.agg(images="size", objects="nunique")
