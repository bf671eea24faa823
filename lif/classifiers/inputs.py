"""Checks on the descriptors and labels that a classifier is given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lif.errors import LifError
from lif.features.vectors import Arrays, checked

Split = tuple[np.ndarray, np.ndarray]  # indices of the labelled and of the test images
IN_MEMORY = 300 * 2**20  # bytes of one kind of features; more are read again at each use


@dataclass(frozen=True, eq=False)
class Checked(Sequence[np.ndarray]):
    """Some `images` of `source`, known to be sound, and read only when they are asked for."""

    source: Arrays
    images: np.ndarray
    counts: np.ndarray  # of each image's descriptors
    dimension: int
    binary: bool  # bits, whose squared distance is their Hamming distance
    stride: int = 1  # one row in so many is read

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice) or np.ndim(index):
            return replace(self, images=self.images[index], counts=self.counts[index])
        if not self.counts[index]:
            return np.empty((0, self.dimension), bool)
        return np.asarray(self.source[self.images[index]])[:: self.stride]

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to a cluster with the arrays themselves."""
        return Checked, (list(self), np.arange(len(self)), self.counts, self.dimension, self.binary)

    def thinned(self, stride: int) -> "Checked":
        """Return every `stride`th descriptor of each image."""
        return replace(self, counts=np.ceil(self.counts / stride).astype(int), stride=stride)

    def sample(self, size: int) -> np.ndarray:
        """Return about `size` descriptors, drawn evenly from up to 500 of the images."""
        random, described = np.random.default_rng(0), np.flatnonzero(self.counts)
        images = described[:: int(np.ceil(len(described) / 500))]
        each = int(np.ceil(size / len(images)))
        return np.concatenate([self[i][random.permutation(self.counts[i])[:each]] for i in images])


def all_checked(arrays: Arrays, dimension: int | None = None) -> Checked:
    """Check every image's descriptors in one pass, and keep them in memory if they are few."""
    if isinstance(arrays, Checked) and dimension in (None, arrays.dimension):
        return arrays
    source: Any = arrays if isinstance(arrays, Sequence | np.ndarray) else list(arrays)
    counts, binary, kept, size = np.zeros(len(source), int), True, [], 0
    for i, values in enumerate(source):
        if len(array := checked(values, f"descriptors of image {i}", dimension)):
            counts[i], dimension = array.shape
            binary &= array.dtype == bool
        size += array.nbytes
        if size <= IN_MEMORY:
            kept.append(array)
    source = kept if size <= IN_MEMORY else source
    return Checked(source, np.arange(len(source)), counts, dimension or 1, binary)


def encoded(labels: ArrayLike, images: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each image's position among them."""
    if np.shape(labels) != (images,) or not images:
        raise LifError(f"expected one label for each of {images} images, not {np.shape(labels)}")
    return np.unique(np.asarray(labels), return_inverse=True)


def require_every_class(classes: np.ndarray, codes: np.ndarray, counts: ArrayLike) -> None:
    """Refuse labelled images, with `counts` descriptors each, that leave a class empty."""
    empty = classes[np.bincount(codes, counts, len(classes)) == 0]
    if len(empty):
        names = ", ".join(repr(name) for name in empty.tolist())
        raise LifError(f"class {names} is empty: it has no labelled image with descriptors")


def centre_of(arrays: Arrays) -> np.ndarray:
    """Return the median of some of the descriptors; a mean would follow heavy tails."""
    stride = max(1, sum(len(array) for array in arrays) // 2000)
    sample = np.concatenate([array[::stride].astype(float) for array in arrays])
    return np.quantile(sample, 0.5, axis=0, method="lower")
