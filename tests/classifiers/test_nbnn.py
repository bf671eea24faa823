import tracemalloc

import faiss
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from support import brute_force

import lif
from lif.classifiers.indexes import matrix_products
from lif.classifiers.shared import search
from lif.classifiers.shared.layout import BLOCK

KINDS = {
    "plain": lambda r, n: r.normal(size=(n, 128)).astype("f"),
    "offset": lambda r, n: (1e4 + r.normal(size=(n, 18))).astype("f"),
    "offset beyond float32": lambda r, n: 1e9 + r.normal(size=(n, 18)),
    "two offsets": lambda r, n: (r.choice([0, 3e3], (n, 1)) + r.normal(size=(n, 18))).astype("f"),
    "heavy tails": lambda r, n: (r.standard_cauchy((n, 15)) ** 3).clip(-1e12, 1e12).astype("f"),
    "crowded": lambda r, n: r.random((n, 2)).astype("f"),
    "bytes": lambda r, n: r.integers(256, size=(n, 32), dtype=np.uint8),
}


def problem(kind="plain", images=24, most=700, seed=0, splits=3):
    random = np.random.default_rng(seed)
    arrays = [KINDS[kind](random, random.integers(1, most)) for _ in range(images)]
    labels = np.array(["b", "c", "a"])[np.arange(images) % 3]
    orders = (3 + random.permutation(images - 3) for _ in range(splits))
    half = images // 2
    return arrays, labels, [(np.r_[:3, order[:half]], order[half:]) for order in orders]


def clusters(images=30, rows=400, dimension=16):
    random, labels = np.random.default_rng(0), np.arange(images) % 3
    centres = 2 * random.normal(size=(3, 20, dimension))
    noise = random.normal(size=(images, rows, dimension))
    return [
        centres[c, random.integers(20, size=rows)] + noise[i] for i, c in enumerate(labels)
    ], labels


@pytest.mark.parametrize("kind", KINDS)
def test_both_searches_agree_with_brute_force(kind):
    arrays, labels, splits = problem(kind, splits=2)
    for split, found in zip(
        splits, lif.image_to_class_distances(arrays, labels, splits, balanced=False), strict=True
    ):
        np.testing.assert_allclose(found, expected := brute_force(arrays, labels, split), rtol=5e-5)
    nbnn = lif.NBNN(balanced=False).fit([arrays[i] for i in split[0]], labels[split[0]])
    found = nbnn.image_to_class_distance([arrays[i] for i in split[1]])
    np.testing.assert_allclose(found, expected, rtol=5e-5)


@pytest.mark.parametrize("kind", ["offset", "two offsets", "heavy tails"])
@pytest.mark.parametrize("copies", [0, 1])
def test_large_batches_in_few_dimensions_agree_with_brute_force(kind, copies):
    """A copy of a labelled image is at distance 0, where FAISS's fused kernel is inexact."""
    random = np.random.default_rng(0)
    arrays = [KINDS[kind](random, 500) for _ in range(24)]
    arrays += arrays[:copies]
    labels, split = np.arange(len(arrays)) % 2, (np.arange(4), np.arange(4, len(arrays))[::-1])
    nbnn = lif.NBNN().fit(arrays[:4], labels[:4])
    found = nbnn.image_to_class_distance(arrays[:3:-1])
    np.testing.assert_allclose(found, brute_force(arrays, labels, split), rtol=5e-5)
    assert [type(index) for index in nbnn.indexes_] == [faiss.IndexFlat] * 2


def test_a_larger_class_is_the_mean_of_its_parts_in_both_searches():
    arrays, labels = problem(images=12, most=60)[0], np.array([0] * 6 + [1] * 2 + [0, 1] * 2)
    test = np.arange(8, 12)
    rounds = [([first, first + 3, 6, 7], test) for first in range(3)]
    expected = np.mean([brute_force(arrays, labels, split) for split in rounds], axis=0)
    equal, found = lif.image_to_class_distances(arrays, labels, [rounds[0], (np.arange(8), test)])
    np.testing.assert_allclose(found, expected, rtol=1e-5)
    np.testing.assert_allclose(equal, brute_force(arrays, labels, rounds[0]), rtol=1e-5)
    found = lif.NBNN().fit(arrays[:8], labels[:8]).image_to_class_distance(arrays[8:])
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_a_stopped_search_resumes_with_the_pairs_of_classes_that_are_left(cold, monkeypatch):
    arrays, labels, splits = problem(images=12, most=60)
    expected = lif.image_to_class_distances(arrays, labels, splits, resume=True)
    entries = sorted(cold.glob("*/pairs/*"))
    assert len(entries) == 6
    for entry in entries[:2]:
        entry.unlink()
    searched, original = [], search.between
    monkeypatch.setattr(search, "between", lambda *job: searched.append(1) or original(*job))
    found = lif.image_to_class_distances(arrays, labels, splits, resume=True)
    np.testing.assert_array_equal(found, expected)
    assert len(searched) == 2


@pytest.mark.parametrize("seed", range(12))
def test_any_splits_agree_with_brute_force(seed):
    """Few or many splits, tests that repeat or are labelled too, images that no split uses."""
    arrays, labels, splits = problem("offset", 12, [4, 90, 1200][seed % 3], seed, 1 + seed**2 // 4)
    random = np.random.default_rng(seed)
    splits = [(known, random.integers(12, size=3)) for known, _ in splits]
    results = lif.image_to_class_distances(arrays, labels, splits, squared=True, balanced=False)
    for split, found in zip(splits, results, strict=True):
        np.testing.assert_allclose(found, brute_force(arrays, labels, split, "sqeuclidean"), 1e-4)


def test_equation_4_on_paper():
    nbnn = lif.NBNN().fit([[[0, 0], [10, 0]], [[3, 8]]], ["near", "far"])
    query = [[[3, 4], [9, 0]]]
    np.testing.assert_allclose(nbnn.image_to_class_distance(query), [[4 + 10, 5 + 1]], rtol=1e-6)
    assert nbnn.predict(query).tolist() == ["near"]


def test_bits_are_compared_by_hamming_distance():
    arrays, labels, splits = problem(images=12, most=50)
    bits = [array > 0 for array in arrays]
    found = lif.image_to_class_distances(bits, labels, splits, balanced=False)[0]
    np.testing.assert_array_equal(found, 128 * brute_force(bits, labels, splits[0], "hamming"))


@pytest.mark.parametrize("classifier", [lif.NBNN(), lif.NBNN(index="Flat"), lif.LocalNBNN()])
@pytest.mark.parametrize("labels", [["a", "b"], [0, 1], [-1, 1]])
def test_an_image_without_regions_gets_no_class(classifier, labels):
    fitted = clone(classifier).fit([np.zeros((1, 2)), np.ones((20, 2))], labels)
    first, none = fitted.predict([np.zeros((3, 2)), np.empty((0, 2))])
    assert first == labels[0]
    assert none not in labels


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e20])
def test_non_finite_descriptors_are_refused(bad):
    arrays, labels, splits = problem(images=12, most=9)
    fitted = lif.NBNN().fit(arrays, labels)
    arrays[5][0, 0] = bad
    for call in (
        lambda: lif.NBNN().fit(arrays, labels),
        lambda: fitted.predict(arrays),
        lambda: lif.image_to_class_distances(arrays, labels, splits),
    ):
        with pytest.raises(lif.LifError, match="image 5: non-finite"):
            call()


def test_empty_classes_and_wrong_dimensions_are_refused():
    full, empty = np.ones((2, 3)), np.empty((0, 3))
    with pytest.raises(lif.LifError, match="class 'b' is empty"):
        lif.NBNN().fit([full, empty], ["a", "b"])
    with pytest.raises(lif.LifError, match="class 'b' is empty"):
        lif.image_to_class_distances([full, full], ["a", "b"], [([0], [1])])
    with pytest.raises(lif.LifError, match=r"\(regions, 3\), not \(2, 4\)"):
        lif.NBNN().fit([full, full], ["a", "b"]).predict([np.ones((2, 4))])


def test_work_follows_the_pairs_that_the_splits_need(monkeypatch):
    pairs, original = [], faiss.pairwise_distances
    monkeypatch.setattr(
        faiss,
        "pairwise_distances",
        lambda x, y, m: pairs.append(len(x) * len(y)) or original(x, y, m),
    )
    arrays, labels = clusters()
    lif.image_to_class_distances(arrays, labels, [(np.arange(24), np.arange(24, 30))])
    assert sum(pairs) == 24 * 400 * 6 * 400
    pairs.clear()
    lif.image_to_class_distances(arrays, labels, problem(images=30, most=2, splits=50)[2])
    assert sum(pairs) <= 30 * 400 * (30 * 400 + BLOCK) / 2  # a block meets itself whole


def test_memory_stays_far_below_the_distance_matrix(monkeypatch):
    monkeypatch.setenv("LIF_THREADS", "2")
    arrays, labels = clusters(images=30, rows=1000)
    splits = problem(images=30, most=2, splits=300)[2]
    lif.image_to_class_distances(arrays[:6], labels[:6], [([0, 1, 2], [3])])  # compiles
    tracemalloc.start()
    lif.image_to_class_distances(arrays, labels, splits)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # one pair of classes has 400 MB of distances


def test_searches_in_several_threads_leave_faiss_s_setting_as_it_was():
    before = faiss.cvar.distance_compute_blas_threshold
    first, second = matrix_products(), matrix_products()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert faiss.cvar.distance_compute_blas_threshold == 0
    second.__exit__(None, None, None)
    assert faiss.cvar.distance_compute_blas_threshold == before > 0


@pytest.mark.parametrize("classifier", [lif.NBNN(), lif.LocalNBNN()])
def test_scikit_learn_can_drive_the_classifiers(classifier):
    arrays, labels = clusters(images=18, rows=30)
    assert cross_val_score(classifier, arrays, labels, cv=3).tolist() == [1, 1, 1]
    grid = GridSearchCV(classifier, {"index": [None, "HNSW8"]}, cv=2).fit(arrays, labels)
    assert grid.best_score_ == 1


def test_an_approximate_index_is_close_and_never_nearer():
    arrays, labels = clusters()
    exact, rough = (
        lif.NBNN(index=index).fit(arrays[:24], labels[:24]).image_to_class_distance(arrays[24:])
        for index in (None, "IVF32,PQ8x4fs,RFlat")
    )
    assert (rough >= exact * (1 - 1e-5)).all()
    assert (exact < rough).any()
    np.testing.assert_allclose(rough, exact, rtol=0.05)


@pytest.mark.parametrize("index", ["nonsense", "IVF4096,Flat"])
def test_an_unfit_index_is_named(index):
    with pytest.raises(lif.LifError, match=index):
        lif.NBNN(index=index).fit(*clusters(images=3, rows=10))


def test_local_nbnn_follows_its_definition():
    arrays, labels, _ = problem("offset", images=9, most=40)
    owners = np.repeat(labels[:6], [len(array) for array in arrays[:6]])
    found = (
        lif.LocalNBNN(k=4, balance=0)
        .fit(arrays[:6], labels[:6])
        .image_to_class_distance(arrays[6:])
    )
    for query, row in zip(arrays[6:], found, strict=True):
        squares = cdist(query, np.vstack(arrays[:6]), "sqeuclidean")
        fifth = np.sort(squares)[:, 4]
        expected = [np.minimum(squares[:, owners == c].min(1), fifth).sum() for c in "abc"]
        np.testing.assert_allclose(row, expected, rtol=1e-5)


def test_local_nbnn_thins_a_large_class_by_whole_images():
    """Half its images are kept: the nearest is 1 at chance 1/2, 4 at 1/4, and else the last, 25."""
    arrays = [[[1.0], [1.0]], [[2.0], [2.0]], [[3.0], [5.0]]]
    fitted = lif.LocalNBNN(k=9).fit(arrays, ["large", "large", "small"])
    np.testing.assert_allclose(fitted.image_to_class_distance([[[0.0]]]), [[7.75, 9]], rtol=1e-5)


def test_balance_keeps_a_small_class_from_being_swamped():
    random = np.random.default_rng(0)
    arrays = [random.normal(0.4 * c, 1, (200, 8)) for c in [0] * 20 + [1] * 12]
    labels = [0] * 20 + [1] * 2
    assert lif.LocalNBNN(balance=0).fit(arrays[:22], labels).predict(arrays[22:]).mean() < 0.2
    assert lif.LocalNBNN().fit(arrays[:22], labels).predict(arrays[22:]).mean() > 0.8


@pytest.mark.parametrize("classifier", [lif.NBNN(), lif.LocalNBNN()])
def test_the_thread_count_changes_nothing(classifier, monkeypatch):
    arrays, labels = clusters(images=75)  # enough for an inverted file
    results, before = [], faiss.omp_get_max_threads()
    for threads in (1, 3):
        monkeypatch.setenv("LIF_THREADS", str(threads))
        faiss.omp_set_num_threads(threads)
        fitted = clone(classifier).fit(arrays[:51], labels[:51])
        results.append(fitted.image_to_class_distance(arrays[51:]))
    faiss.omp_set_num_threads(before)
    np.testing.assert_array_equal(*results)
    assert (results[0].argmin(axis=1) == labels[51:]).all()
