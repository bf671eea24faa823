"""Local NBNN (McCann & Lowe 2012): one index for all classes, searched once per descriptor."""

from typing import Any

import faiss
import numpy as np

from lif._runtime.compiled import kernel
from lif._runtime.parallel import parallel_map
from lif.classifiers import inputs
from lif.classifiers.indexes import ImageToClass, batches, by_image
from lif.classifiers.inputs import Checked
from lif.errors import whole

EXACT_BELOW = 20_000  # labelled descriptors
WIDEST = 4  # times k: the most neighbours that unequal classes call for


class LocalNBNN(ImageToClass):
    """NBNN on squared distances, in which only a descriptor's `k` nearest neighbours count.

    A class that is not among them is charged the distance of neighbour k + 1.

    Parameters
    ----------
    k : int
    balance : float
        A large class would own most neighbours by its size alone. So each class is charged its
        expected distance were it thinned, by whole images, to the smallest class's number of
        descriptors. `balance` is the power of that thinning: 0 gives the published method.
    index, search : str, optional
        A FAISS index-factory string, and its parameters. By default a small set is searched
        exactly ("Flat"), and a large one through an inverted file.
    """

    def __init__(
        self,
        k: int = 15,
        balance: float = 1.0,
        index: str | None = None,
        search: str | None = None,
    ) -> None:
        self.k = k
        self.balance = balance
        self.index = index
        self.search = search

    def _fit(self, arrays: Checked, codes: np.ndarray, objects: np.ndarray) -> None:
        totals = np.bincount(codes, arrays.counts)
        self.centre_ = inputs.centre_of(arrays)
        self.images_ = np.repeat(np.arange(len(codes), dtype=np.int32), arrays.counts)
        self.codes_ = codes
        self.kept_ = (totals.min() / totals) ** self.balance
        crowding = totals.sum() / (totals @ self.kept_)
        self.neighbours_ = round(whole("k", self.k) * min(crowding, WIDEST)) + 1
        factory, search = self.index, self.search
        if not factory:
            factory, usual = _suited(len(self.images_), arrays.dimension)
            search = search or usual
        self.index_ = self._index(factory, search, arrays)

    def _scores(self, arrays: Checked, among: np.ndarray | None = None) -> np.ndarray:
        """`among` is a mask of the labelled descriptors that may be found."""

        def distances(batch: Checked) -> np.ndarray:
            only = None if among is None else _restricted(self.index_, among)
            found = self.index_.search(self._centred(batch), self.neighbours_, params=only)
            return by_image(_charges(*found, self.images_, self.codes_, self.kept_), batch)

        return -np.vstack(list(parallel_map(distances, batches(arrays), local=True)))


def _suited(total: int, dimension: int) -> tuple[str, str]:
    """Return an index and its search parameters for `total` descriptors."""
    if total < EXACT_BELOW:
        return "Flat", ""
    lists = 2 ** int(np.log2(total) / 2 + 0.5)
    codes = f"PQ{dimension // 2 if dimension % 2 == 0 else dimension}x4fs,RFlat"
    coarse = f"({codes})" if lists >= 1024 else ""  # so many centroids merit an index too
    return f"IVF{lists}{coarse},{codes}", "nprobe=8,k_factor_rf=3"


def _restricted(index: faiss.Index, among: np.ndarray) -> Any:
    """Return search parameters that keep an index from `_suited` to some of its rows."""
    selector = faiss.IDSelectorBitmap(np.packbits(among, bitorder="little"))
    if isinstance(index, faiss.IndexFlat):
        return faiss.SearchParameters(sel=selector)
    lists = faiss.SearchParametersIVF(sel=selector, nprobe=faiss.extract_index_ivf(index).nprobe)
    return faiss.IndexRefineSearchParameters(k_factor=index.k_factor, base_index_params=lists)


@kernel()
def _charges(
    squares: np.ndarray, neighbours: np.ndarray,
    images: np.ndarray, codes: np.ndarray, kept: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Return each descriptor's squared distance to each class, as far as its neighbours tell.

    Going outwards, a labelled image's first neighbour is its class's nearest with the chance that
    this image is `kept`, and none before it.
    """
    charges = np.zeros((len(squares), len(kept)), np.float32)
    met_by = np.full(len(codes), -1)  # the last descriptor to meet each image
    none_yet = np.empty(len(kept))
    for i in range(len(squares)):
        found = (neighbours[i] >= 0).sum()  # FAISS pads with -1
        if not found:
            continue
        farthest = squares[i, found - 1]
        charges[i], none_yet[:] = farthest, 1
        for j in range(found - 1):
            image = images[neighbours[i, j]]
            if met_by[image] != i:
                met_by[image], code = i, codes[image]
                charges[i, code] -= none_yet[code] * kept[code] * (farthest - squares[i, j])
                none_yet[code] *= 1 - kept[code]
    return charges
