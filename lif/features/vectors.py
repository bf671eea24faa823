"""What one image's descriptors must be, wherever they come from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lif.errors import LifError

Arrays = Sequence[np.ndarray]  # one (rows, dimension) array per image
LARGEST = 1e15  # sums of squares must fit float32


def checked(values: ArrayLike, owner: str, dimension: int | None = None) -> np.ndarray:
    """Return one image's descriptors as an array; `owner` names them in an error."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise LifError(f"{owner}: the rows differ in length") from error
    if array.dtype.kind not in "biuf":
        raise LifError(f"{owner}: expected an array of numbers, not {values!r:.60}")
    if array.shape[:1] == (0,):
        return array.reshape(0, dimension or array.shape[-1])
    if array.ndim != 2 or not array.size or dimension not in (None, array.shape[1]):
        raise LifError(f"{owner}: expected shape (regions, {dimension or 'd'}), not {array.shape}")
    if not -LARGEST <= float(array.min()) <= float(array.max()) <= LARGEST:
        raise LifError(f"{owner}: non-finite values (NaN, infinity, or beyond {LARGEST:g})")
    return array
