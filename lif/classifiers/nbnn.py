"""Naive Bayes nearest neighbour, the paper's classifier: a FAISS index for each class.

delta(Q, class) = sum over Q's descriptors d of |d - NN(d, class)|            (equation 4)
"""

from itertools import product

import faiss
import numpy as np

from lif._runtime.parallel import parallel_map
from lif.classifiers import balance, inputs
from lif.classifiers.indexes import ImageToClass, batches, by_image, matrix_products
from lif.classifiers.inputs import Checked
from lif.errors import LifError

SUSPECT = 2e-3  # below this fraction of |x|^2, FAISS's squared distance has too few good digits


class NBNN(ImageToClass):
    """Give an image the class at the least image-to-class distance.

    Parameters
    ----------
    squared : bool
        Sum squared distances, as Boiman et al. do. Boolean descriptors always sum Hamming
        distances.
    index : str, optional
        A FAISS index-factory string, for approximate search. By default "Flat", which is exact.
    search : str, optional
        The index's search parameters, as in "nprobe=32".
    balanced : bool
        Give a class with more images than the smallest an index for each of its parts of that
        size, and average over them. For equal classes it changes nothing.

    References
    ----------
    Boiman, Shechtman & Irani, "In Defense of Nearest-Neighbor Based Image Classification", 2008.

    Examples
    --------
    >>> nbnn = NBNN().fit([[[0, 0], [10, 0]], [[3, 8]]], ["a", "b"])
    >>> nbnn.image_to_class_distance([[[3, 4], [9, 0]]]).round()
    array([[ 6., 14.]])
    """

    def __init__(
        self,
        squared: bool = False,
        index: str | None = None,
        search: str | None = None,
        balanced: bool = True,
    ) -> None:
        self.squared = squared
        self.index = index
        self.search = search
        self.balanced = balanced

    def _fit(self, arrays: Checked, codes: np.ndarray, objects: np.ndarray) -> None:
        def index(images: np.ndarray) -> faiss.Index:
            return self._index(self.index or "Flat", self.search, list(arrays[images]))

        self.centre_, self.binary_ = inputs.centre_of(arrays), arrays.binary
        dealt = balance.parts(codes, arrays.counts > 0, self.balanced)
        self.owners_ = np.repeat(np.arange(len(dealt)), [len(parts) for parts in dealt])
        every_part = [images for parts in dealt for images in parts]
        self.indexes_ = list(parallel_map(index, every_part, local=True))

    def _scores(self, arrays: Checked) -> np.ndarray:
        def distances(job: tuple[faiss.Index, Checked]) -> np.ndarray:
            index, batch = job
            squares = self._least_squares(index, self._centred(batch))
            terms = squares if self.squared or self.binary_ else np.sqrt(squares)
            return by_image(terms, batch)

        jobs = list(product(self.indexes_, batches(inputs.all_checked(list(arrays)))))
        with matrix_products():
            to_parts = np.concatenate(list(parallel_map(distances, jobs, local=True)))
        to_parts = to_parts.reshape(len(self.indexes_), len(arrays))
        classes = np.unique(self.owners_)
        return -np.column_stack([to_parts[self.owners_ == c].mean(axis=0) for c in classes])

    def _least_squares(self, index: faiss.Index, queries: np.ndarray) -> np.ndarray:
        """Return each query's squared distance to its nearest neighbour.

        A flat index expands |x - y|^2 for speed, which cancels where x and y are close for their
        length. Those queries are asked again with a selector, which makes it subtract instead.
        """
        squares, neighbours = (column[:, 0] for column in index.search(queries, 1))
        if neighbours.min() < 0:
            raise LifError(f"index={self.index!r} found no neighbour; search it more widely")
        if isinstance(index, faiss.IndexFlat):
            suspect = squares < SUSPECT * np.einsum("ij,ij->i", queries, queries)
            directly = faiss.SearchParameters(sel=faiss.IDSelectorAll())
            squares[suspect] = index.search(queries[suspect], 1, params=directly)[0][:, 0]
        return squares.clip(min=0)
