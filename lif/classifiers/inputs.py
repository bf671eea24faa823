"""Checks on the descriptors and labels that a search is given."""

import numpy as np
from numpy.typing import ArrayLike

from lif.errors import LifError
from lif.features.vectors import Arrays, checked

Split = tuple[np.ndarray, np.ndarray]  # indices of the labelled and of the test images


def all_checked(arrays: Arrays, dimension: int | None = None) -> list[np.ndarray]:
    """Check every image's descriptors, and give the images without any the others' shape."""
    result = []
    for i, values in enumerate(arrays):
        result.append(array := checked(values, f"descriptors of image {i}", dimension))
        dimension = array.shape[1] if len(array) else dimension
    empty = np.empty((0, dimension or 1), bool)
    return [array if len(array) else empty for array in result]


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
    return np.quantile(
        np.concatenate([array[::stride] for array in arrays], dtype=float), 0.5, 0, method="lower"
    )


def is_binary(arrays: Arrays) -> bool:
    """Say whether these are bits. Their squared distance is their Hamming distance."""
    return all(array.dtype == bool for array in arrays)
