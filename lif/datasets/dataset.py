"""A labelled collection of image files."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lif.datasets.pictures import Picture, digest

HIDDEN = "hidden, or the system's"  # the reason for not using such a file
UNKNOWN: Any = None  # the default of a field that `__post_init__` fills in


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Image files, each with a class. Index it as an array, and join two with `+`.

    Attributes
    ----------
    name : str
    paths : list of n Path
    names : (n,) str
        The paths as tables show them, relative to the dataset.
    labels : (n,) str
        Each image's class.
    groups : (n,) str
        What a split keeps on one side: an object's views, or a photograph's copies.
    rendered : bool
        Whether the images are synthetic.
    unused : dict
        The reason why each other file of the folder is not used, by its name.
    has_objects : bool
        Whether the images are views of known objects. Unless it is given: whether some group
        is not named after an image.
    published : bool
        Whether this is one of the datasets that lif knows by name.
    subsets : (n,) str or None
        "train", "validation" or "test", if the dataset comes divided.
    white : float or None
        The value that is white in the images of more than 8 bits, if there are any.
    families : (n,) str
        Equal for copies of one photograph. Unless it is given: `names`.
    """

    name: str
    paths: list[Path]
    names: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    rendered: bool = False
    _: KW_ONLY
    unused: Mapping[str, str] = field(default_factory=dict)
    has_objects: bool = UNKNOWN
    published: bool = False
    subsets: np.ndarray | None = None
    white: float | None = None
    families: np.ndarray = UNKNOWN

    def __post_init__(self) -> None:
        if self.has_objects is None:
            object.__setattr__(self, "has_objects", not set(self.groups) <= set(self.names))
        if self.families is None or len(self.families) != len(self):
            object.__setattr__(self, "families", self.names)

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> "Dataset":
        """Return the images that a slice, a mask or some indices select."""
        keep = np.atleast_1d(np.arange(len(self))[index])
        return replace(
            self,
            paths=[self.paths[i] for i in keep],
            names=self.names[keep],
            labels=self.labels[keep],
            groups=self.groups[keep],
            subsets=None if self.subsets is None else self.subsets[keep],
            families=self.families[keep],
        )

    def __add__(self, other: "Dataset") -> "Dataset":
        """Return both datasets' images, the second's with its name before their names.

        All take the first's white level, or the second's if the first has none. If only one
        has subsets, the other counts as "train" if it is the first, and as "test" if not.
        """
        subsets = None
        if self.subsets is not None or other.subsets is not None:
            first = ["train"] * len(self) if self.subsets is None else self.subsets
            second = ["test"] * len(other) if other.subsets is None else other.subsets
            subsets = np.array([*first, *second])
        return replace(
            self,
            paths=self.paths + other.paths,
            names=np.concatenate([self.names, f"{other.name}/" + other.names]),
            labels=np.concatenate([self.labels, other.labels]),
            groups=np.concatenate([self.groups, f"/{other.name}/" + other.groups]),
            rendered=self.rendered or other.rendered,
            unused={**self.unused, **{f"{other.name}/{n}": why for n, why in other.unused.items()}},
            has_objects=self.has_objects or other.has_objects,
            published=self.published and other.published,
            subsets=subsets,
            white=self.white or other.white,
            families=np.concatenate([self.families, f"{other.name}/" + other.families]),
        )

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self)} images in {len(self.classes)} classes>"

    @property
    def classes(self) -> np.ndarray:
        """The distinct labels, sorted."""
        return np.unique(self.labels)

    @property
    def passed_over(self) -> tuple[str, ...]:
        """The names of the unused files, but for hidden ones."""
        return tuple(name for name, reason in self.unused.items() if reason != HIDDEN)

    @property
    def digests(self) -> np.ndarray:
        """A hash of each file's content, as it is now."""
        return np.array([digest(path) for path in self.paths])

    @property
    def pictures(self) -> list[Picture]:
        """What reads each image."""
        return [Picture(path, self.white) for path in self.paths]

    def image(self, index: int) -> np.ndarray:
        """Return one picture, as (h, w, 3) uint8."""
        return Picture(self.paths[index], self.white).read()

    def counts(self) -> pd.DataFrame:
        """Return the numbers of images and of objects in each class."""
        groups = pd.Series(self.groups).groupby(pd.Index(self.labels, name="class"))
        return groups.agg(images="size", objects="nunique")
