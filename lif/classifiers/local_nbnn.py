"""Local NBNN (McCann & Lowe 2012): one index for all classes, searched once a descriptor."""

import numpy as np

from lif._runtime.compiled import kernel
from lif._runtime.parallel import parallel_map
from lif.classifiers import inputs
from lif.classifiers.indexes import ImageToClass, batches, by_image
from lif.classifiers.inputs import Checked
from lif.errors import whole

EXACT_BELOW = 20_000  # labelled descriptors


class LocalNBNN(ImageToClass):
    """NBNN on squared distances, in which only a descriptor's `k` nearest neighbours count.

    A class that is not among them is charged the distance of neighbour k + 1. A large class
    would own most neighbours by its size alone, so what a class saves on that charge is divided
    by its number of descriptors to the power `balance`; 0 is the published method.

    `index` is a FAISS index-factory string, and `search` its parameters. By default a small set
    is searched exactly ("Flat"), and a large one through an inverted file.
    """

    def __init__(
        self,
        k: int = 15,
        balance: float = 0.75,
        index: str | None = None,
        search: str | None = None,
    ) -> None:
        self.k = k
        self.balance = balance
        self.index = index
        self.search = search

    def _fit(self, arrays: Checked, codes: np.ndarray, objects: np.ndarray) -> None:
        self.centre_ = inputs.centre_of(arrays)
        classes = [[arrays[i] for i in np.flatnonzero(codes == c)] for c in np.unique(codes)]
        whole("k", self.k)
        counts = [sum(len(array) for array in arrays) for arrays in classes]
        self.owners_ = np.repeat(np.arange(len(classes), dtype=np.int32), counts)
        self.weights_ = (min(counts) / np.array(counts)) ** self.balance
        factory, search = self.index, self.search
        if not factory:
            factory, usual = _suited(len(self.owners_), len(self.centre_))
            search = search or usual
        arrays = [array for members in classes for array in members]
        self.index_ = self._index(factory, search, arrays)

    def _scores(self, arrays: Checked) -> np.ndarray:
        def search(arrays: Checked) -> np.ndarray:
            squares, neighbours = self.index_.search(self._centred(arrays), self.k + 1)
            return by_image(_charges(squares, neighbours, self.owners_, self.weights_), arrays)

        return -np.vstack(list(parallel_map(search, batches(arrays), local=True)))


def _suited(total: int, dimension: int) -> tuple[str, str]:
    """Return an index and its search parameters for `total` descriptors."""
    if total < EXACT_BELOW:
        return "Flat", ""
    lists = 2 ** int(np.log2(total) / 2 + 0.5)
    codes = f"PQ{dimension // 2 if dimension % 2 == 0 else dimension}x4fs,RFlat"
    coarse = f"({codes})" if lists >= 1024 else ""  # so many centroids merit an index too
    return f"IVF{lists}{coarse},{codes}", "nprobe=8,k_factor_rf=3"


@kernel()
def _charges(
    squares: np.ndarray, neighbours: np.ndarray, owners: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return each descriptor's squared distance to each class, as far as its neighbours tell."""
    charges = np.zeros((len(squares), len(weights)), np.float32)
    for i in range(len(squares)):
        found = (neighbours[i] >= 0).sum()  # FAISS pads with -1
        if found:
            charges[i] = furthest = squares[i, found - 1]
            for j in range(found - 2, -1, -1):  # the nearest of a class comes last, and stays
                owner = owners[neighbours[i, j]]
                charges[i, owner] = furthest - weights[owner] * (furthest - squares[i, j])
    return charges
