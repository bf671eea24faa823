"""FAISS indexes of descriptors, as the nearest-neighbour classifiers use them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import ClassVar

import faiss
import numpy as np

from lif.classifiers.base import Classifier
from lif.classifiers.inputs import Checked
from lif.errors import LifError
from lif.features.vectors import Arrays

BATCH = 2**19  # values in a task's queries; FAISS is several times slower below 128,000

_lock = threading.Lock()
_thresholds: list[int] = []  # what each open `matrix_products` block found; the user's is first


class ImageToClass(Classifier):
    """A classifier by distance. FAISS sees descriptors less `centre_`, to keep their digits."""

    distances: ClassVar[bool] = True
    centre_: np.ndarray

    def image_to_class_distance(self, X: Arrays) -> np.ndarray:
        """Return (images, classes) distances; infinite for an image without descriptors."""
        return -self.decision_function(X)

    def _centred(self, arrays: Arrays) -> np.ndarray:
        return (np.concatenate(list(arrays)) - self.centre_).astype(np.float32)

    def _index(self, factory: str, search: str | None, arrays: Arrays) -> faiss.Index:
        """Return an index of the arrays' rows, trained on a sample of them."""
        total = sum(len(array) for array in arrays)
        try:
            index = faiss.index_factory(len(self.centre_), factory)
            if not index.is_trained:
                lists = getattr(faiss.try_extract_index_ivf(index), "nlist", 0)
                stride = max(1, total // max(40 * lists, 10_000))
                sample = [array[i % stride :: stride] for i, array in enumerate(arrays)]
                index.train(self._centred(sample))
            for start in range(0, len(arrays), 64):
                index.add(self._centred(arrays[start : start + 64]))
            for setting in ("nprobe=16", "k_factor_rf=8", "efSearch=48"):
                with suppress(RuntimeError):  # each kind of index has only some of them
                    faiss.ParameterSpace().set_index_parameters(index, setting)
            faiss.ParameterSpace().set_index_parameters(index, search or "")
        except RuntimeError as error:
            reason = str(error).rpartition("Error: ")[2]
            raise LifError(
                f"index={factory!r}, search={search!r} does not suit {total} descriptors "
                f"of dimension {len(self.centre_)}: {reason}"
            ) from error
        return index


@contextmanager
def matrix_products() -> Iterator[None]:
    """Have flat indexes search by matrix products even for one image, which is far faster.

    FAISS has one such setting for the whole process, so the last thread to leave puts it back.
    """
    with _lock:
        _thresholds.append(faiss.cvar.distance_compute_blas_threshold)
        faiss.cvar.distance_compute_blas_threshold = 0
    try:
        yield
    finally:
        with _lock:
            faiss.cvar.distance_compute_blas_threshold = _thresholds.pop()


def batches(arrays: Checked) -> list[Checked]:
    """Group consecutive images into equal batches of about BATCH values."""
    count = np.clip(round(arrays.counts.sum() * arrays.dimension / BATCH), 1, len(arrays))
    return [arrays[batch] for batch in np.array_split(np.arange(len(arrays)), count)]


def by_image(values: np.ndarray, arrays: Checked) -> np.ndarray:
    """Sum the rows of `values`, one per descriptor, over each image."""
    return np.add.reduceat(values, np.cumsum(arrays.counts) - arrays.counts, dtype=float)
