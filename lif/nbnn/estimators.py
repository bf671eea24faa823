"""Naive Bayes nearest neighbour classifiers, over one array of descriptors an image."""

from contextlib import suppress
from typing import Any, Self

import faiss
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from lif.errors import LifError
from lif.nbnn import inputs
from lif.nbnn.inputs import Arrays
from lif.nbnn.one_way import LARGE, one_way
from lif.nbnn.tiles import Side
from lif.parallel import parallel_map

BATCH = 8192  # query descriptors a task; more in few dimensions


class ImageToClass(ClassifierMixin, BaseEstimator):
    """What the classifiers share: checks, centring, and choosing the nearest class."""

    def fit(self, X: Arrays, y: ArrayLike) -> Self:
        """Take the labelled images' descriptors `X`, and their classes `y`."""
        arrays = inputs.all_checked(X)
        classes, codes = inputs.encoded(y, len(arrays))
        inputs.require_every_class(classes, codes, [len(array) for array in arrays])
        self.centre_, self.binary_ = inputs.centre_of(arrays), inputs.is_binary(arrays)
        self._fit([[arrays[i] for i in np.flatnonzero(codes == c)] for c in range(len(classes))])
        self.classes_ = classes
        return self

    def image_to_class_distance(self, X: Arrays) -> np.ndarray:
        """Return (images, classes) distances; infinite for an image without descriptors."""
        check_is_fitted(self, "classes_")
        arrays = inputs.all_checked(X, len(self.centre_))
        counts = np.array([len(array) for array in arrays], int)
        distances = np.full((len(arrays), len(self.classes_)), np.inf)
        if len(found := np.flatnonzero(counts)):
            ends, rows = np.cumsum(counts[found]), max(BATCH, 2 * LARGE // len(self.centre_))
            starts = np.flatnonzero(np.diff((ends - 1) * round(ends[-1] / rows) // ends[-1])) + 1
            batches = [[arrays[i] for i in batch] for batch in np.split(found, starts)]
            distances[found] = self._distances(batches)
        return distances

    def predict(self, X: Arrays) -> np.ndarray:
        """Return each image's nearest class.

        An image without descriptors gets a label that is no class: "" among names, and among
        numbers -1, or one below the lowest class.
        """
        distances = self.image_to_class_distance(X)
        none = "" if isinstance(self.classes_[0], str) else min(int(self.classes_[0]), 0) - 1
        nearest = np.where(np.isfinite(distances[:, 0]), distances.argmin(axis=1), -1)
        return np.append(self.classes_, none)[nearest]

    def _fit(self, classes: list[list[np.ndarray]]) -> None:
        raise NotImplementedError

    def _distances(self, batches: list[list[np.ndarray]]) -> np.ndarray:
        raise NotImplementedError

    def _centred(self, arrays: Arrays) -> np.ndarray:
        return (np.concatenate(arrays) - self.centre_).astype(np.float32)

    def _index(self, factory: str, search: str | None, arrays: Arrays) -> faiss.Index:
        """Return a FAISS index of the arrays' rows, trained on a sample of them."""
        total = sum(len(array) for array in arrays)
        try:
            index = faiss.index_factory(len(self.centre_), factory)
            if not index.is_trained:
                lists = getattr(faiss.try_extract_index_ivf(index), "nlist", 0)
                stride = max(1, total // max(40 * lists, 10_000))
                index.train(self._centred([a[i % stride :: stride] for i, a in enumerate(arrays)]))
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


def by_image(values: np.ndarray, arrays: Arrays) -> np.ndarray:
    """Sum rows of `values`, one a descriptor, over each image."""
    starts = np.cumsum([0] + [len(array) for array in arrays[:-1]])
    return np.add.reduceat(values, starts, dtype=float)


class NBNN(ImageToClass):
    """Equation 4: the sum, over an image's descriptors, of the distance to a class's nearest.

    The search is exact unless `index` is a FAISS index-factory string; `search` then sets its
    parameters, as in "nprobe=32". `squared` sums squared distances, as Boiman et al. (2008)
    do. Boolean descriptors are compared by Hamming distance.
    """

    def __init__(
        self, squared: bool = False, index: str | None = None, search: str | None = None
    ) -> None:
        self.squared = squared
        self.index = index
        self.search = search

    def _fit(self, classes: list[list[np.ndarray]]) -> None:
        self.searchers_ = list(parallel_map(self._searcher, classes, local=True))

    def _searcher(self, arrays: Arrays) -> Side | faiss.Index:
        if self.index:
            return self._index(self.index, self.search, arrays)
        return Side.of(arrays, self.centre_, labelled=True)

    def _distances(self, batches: list[list[np.ndarray]]) -> np.ndarray:
        squared = self.squared or self.binary_

        def search(job: tuple[Arrays, Side | np.ndarray, Any]) -> np.ndarray:
            arrays, queries, searcher = job
            if isinstance(queries, Side):
                return one_way(queries, searcher, squared)
            squares = searcher.search(queries, 1)[0][:, 0].clip(min=0)
            if squares.max() > 1e38:
                raise LifError(f"index={self.index!r} found no neighbour; search it more widely")
            return by_image(squares if squared else np.sqrt(squares), arrays)

        exact = isinstance(self.searchers_[0], Side)
        queries = [Side.of(b, self.centre_, False) if exact else self._centred(b) for b in batches]
        jobs = [(*pair, s) for pair in zip(batches, queries, strict=True) for s in self.searchers_]
        sums, width = list(parallel_map(search, jobs, local=True)), len(self.searchers_)
        return np.vstack([np.column_stack(sums[i : i + width]) for i in range(0, len(sums), width)])
