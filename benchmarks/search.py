"""The exact search beside FAISS as it is usually used, on parts of the paper's experiments.

Each part keeps the classes' full sizes, so the peers' batches are as large as in the whole.
"""

from collections.abc import Sequence

import faiss
import numpy as np
from scipy.spatial import KDTree

import lif
from benchmarks.timing import best, cores, show, threads, two_against_one
from lif.classifiers.inputs import Split

Arrays = list[np.ndarray]


def pools(arrays: Arrays, labels: np.ndarray, known: np.ndarray) -> Arrays:
    return [np.vstack([arrays[i] for i in known if labels[i] == c]) for c in np.unique(labels)]


def flat_index(pool: np.ndarray) -> faiss.IndexFlatL2:
    index = faiss.IndexFlatL2(pool.shape[1])
    index.add(pool)
    return index


def flat(arrays: Arrays, labels: np.ndarray, splits: Sequence[Split]) -> Arrays:
    """One flat index per class and split, searched with all the test descriptors at once."""
    results = []
    for known, test in splits:
        queries = np.vstack([arrays[i] for i in test])
        starts = np.cumsum([0] + [len(arrays[i]) for i in test[:-1]])
        squares = [flat_index(pool).search(queries, 1)[0] for pool in pools(arrays, labels, known)]
        results.append(np.add.reduceat(np.sqrt(np.hstack(squares)), starts))
    return results


def part(name: str, classes: int, features: str) -> tuple[lif.datasets.Dataset, Arrays]:
    data = lif.datasets.load(name)
    data = data[np.isin(data.labels, data.classes[:: len(data.classes) // classes][:classes])]
    return data, lif.extract(data, features)[features][:]


def against_flat(work: str, arrays: Arrays, labels: np.ndarray, splits: list[Split]) -> float:
    """Time all the splits; the peer's trials cost the same, so it runs one in ten."""
    found, expected, sample = [], [], splits[::10]
    repeats = 1 if len(splits) > 1 else 2
    ours = best(lambda: found.append(lif.image_to_class_distances(arrays, labels, splits)), repeats)
    theirs = best(lambda: expected.append(flat(arrays, labels, sample)), repeats)
    np.testing.assert_allclose(found[0][0], expected[0][0], rtol=1e-2)
    show(work, ours, "FAISS flat", theirs * len(splits) / len(sample))
    return ours


def run() -> None:
    data, arrays = part("caltech101", 4, "sift")
    splits = lif.protocols.by_image(data, [10, 20, 30])
    known, test = splits[-1]
    nbnn = lif.NBNN().fit([arrays[i] for i in known], data.labels[known])
    nbnn.predict(arrays[:1])
    with threads(2):
        ours = against_flat("Figure 3, SIFT, 4 classes", arrays, data.labels, splits)
        against_flat("Figure 3, one split", arrays, data.labels, splits[-1:])
        pool, query = pools(arrays, data.labels, splits[10][0])[0], arrays[splits[10][1][0]]
        tree, queries = KDTree(pool), sum(len(arrays[i]) for _, test in splits for i in test)
        each = best(lambda: tree.query(query, workers=2), 1) / len(query)
        show("Figure 3, SIFT, 4 classes", ours, "k-d trees, from 1 image", each * queries * 4)
        for name in ("sf", "gm", "sc", "surf", "sift"):
            figure2(name)
        for name, classes, size in (("eth80", 8, 9), ("caltech101", 17, 30)):
            data, arrays = part(name, classes, "sift")
            one_image(data, arrays, lif.protocols.by_object(data, size, 1)[0])


def figure2(name: str) -> None:
    data, arrays = part("eth80", 2, name)
    splits, work = lif.protocols.by_object(data, [1, 5, 9]), f"{name}, {arrays[0].shape[1]}-D"
    against_flat(f"Figure 2, {work}, 2 classes", arrays, data.labels, splits)
    against_flat(f"Figure 2, {work}, one split", arrays, data.labels, splits[-1:])


def indexes() -> None:
    """`NBNN`'s FAISS indexes on one split, against the shared search and plain FAISS."""
    data, arrays = part("caltech101", 4, "sift")
    splits = lif.protocols.by_image(data, 30, trials=1)
    ((known, test),) = splits

    def nbnn() -> None:
        fitted = lif.NBNN().fit([arrays[i] for i in known], data.labels[known])
        fitted.predict([arrays[i] for i in test])

    with threads(2):
        ours = best(nbnn)
        shared = best(lambda: lif.image_to_class_distances(arrays, data.labels, splits))
        show("NBNN, one split of 4 classes", ours, "shared search", shared)
        show("", ours, "FAISS flat", best(lambda: flat(arrays, data.labels, splits)))


def two_cores() -> None:
    data, arrays = part("caltech101", 12, "sift")
    splits = lif.protocols.by_image(data, [10, 20, 30])

    def search(count: int) -> float:
        with cores(count):
            return best(lambda: lif.image_to_class_distances(arrays, data.labels, splits), 1)

    two_against_one("Figure 3, SIFT, 12 classes", search)


def one_thread() -> None:
    """Up to 32 dimensions FAISS has a fused kernel, which is far faster on one thread than two."""
    with threads(1):
        figure2("sf")
        figure2("gm")


def one_image(data: lif.datasets.Dataset, arrays: Arrays, split: Split) -> None:
    known, test = split
    nbnn = lif.NBNN().fit([arrays[i] for i in known], data.labels[known])
    indexes = [flat_index(pool) for pool in pools(arrays, data.labels, known)]
    queries = [arrays[i] for i in test[:: len(test) // 8]]
    ours = best(lambda: [nbnn.predict([query]) for query in queries], 2)
    theirs = best(lambda: [index.search(query, 1) for query in queries for index in indexes], 2)
    work = f"predict one image, {data.name}, {len(indexes)} classes"
    show(work, 1e3 * ours / len(queries), "IndexFlatL2.search", 1e3 * theirs / len(queries), "ms")


def approximate(index: str = "IVF256,PQ64x4fs,RFlat") -> None:
    """The recommended index against the exact search, on one split of all of ETH-80."""
    data, arrays = part("eth80", 8, "sift")
    known, test = lif.protocols.by_object(data, 5, 1)[0]
    times, decisions = [], []
    for nbnn in (lif.NBNN(index=index), lif.NBNN()):

        def work(nbnn: lif.NBNN = nbnn) -> None:
            nbnn.fit([arrays[i] for i in known], data.labels[known])
            decisions.append(nbnn.predict([arrays[i] for i in test]))

        with threads(2):
            times.append(best(work, 1))
    show(f"{index}, fit and predict", times[0], "exact", times[1])
    right = ", ".join(f"{(d == data.labels[test]).mean():.3f}" for d in decisions)
    print(f"  changes {np.not_equal(*decisions).sum()} of {len(test)} decisions; accuracy {right}")
