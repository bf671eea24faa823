"""The classifiers that make an image one vector, against other libraries."""

import numpy as np
import pytest
from scipy import special
from scipy.spatial.distance import cdist, pdist
from skimage.feature import fisher_vector
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.mixture import GaussianMixture

import lif
from lif.classifiers import ridge, stacking

RANDOM = np.random.default_rng(0)
LABELS = np.arange(30) % 3
ARRAYS = [RANDOM.normal(label, [1, 2, 3, 4], (50, 4)) for label in LABELS]
MEANS = np.array([array.mean(axis=0) for array in ARRAYS])


def test_fisher_vectors_are_scikit_image_s():
    fisher = lif.Fisher(words=5).fit(ARRAYS, LABELS)
    mixture = GaussianMixture(5, covariance_type="diag")
    mixture.weights_, mixture.means_ = fisher.priors_.ravel(), fisher.words_
    mixture.covariances_, mixture.precisions_cholesky_ = fisher.variances_, fisher.variances_**-0.5
    expected = fisher_vector(fisher._projected(ARRAYS[0]), mixture, improved=True)[5:]
    expected[20:] *= -1  # it has the opposite sign for the deviations, and first the priors
    np.testing.assert_allclose(
        fisher._encode(ARRAYS[0])[:-5], expected / np.linalg.norm(expected), atol=1e-3
    )


def test_words_and_residuals_by_brute_force():
    bag, vlad = (kind(words=6).fit(ARRAYS, LABELS) for kind in (lif.BagOfWords, lif.VLAD))
    points = bag._projected(ARRAYS[0])
    nearest = cdist(points, bag.words_).argmin(axis=1)
    np.testing.assert_allclose(50 * bag._encode(ARRAYS[0]) ** 2, np.bincount(nearest, minlength=6))
    sums = np.ravel([(points[nearest == w] - vlad.words_[w]).sum(axis=0) for w in range(6)])
    found = vlad._encode(ARRAYS[0])[:-6]
    np.testing.assert_allclose(found * abs(found), sums / abs(sums).sum(), atol=1e-5)


def test_linear_and_kernel_ridge_are_scikit_learn_s():
    targets, variance = np.eye(3)[LABELS], MEANS.var(axis=0).sum()
    expected = Ridge(0.1 * variance).fit(MEANS, targets).predict(MEANS + 1)
    moved = [array + 1 for array in ARRAYS]
    found = lif.Linear().fit(ARRAYS, LABELS).decision_function(moved)
    np.testing.assert_allclose(found, expected, atol=1e-3)

    mean_square = 2 * pdist(MEANS, "sqeuclidean").sum() / 30**2
    gram, new = (np.exp(-cdist(x, MEANS, "sqeuclidean") / mean_square) for x in (MEANS, MEANS + 1))
    theirs = KernelRidge(0.1, kernel="precomputed").fit(gram + ridge.OFFSET, targets)
    found = lif.Kernel().fit(ARRAYS, LABELS).decision_function(moved)
    np.testing.assert_allclose(found, theirs.predict(new + ridge.OFFSET), atol=1e-3)


def test_held_out_scores_are_those_of_a_fit_without_the_objects():
    objects = np.arange(30) // 6 * 3 + LABELS  # two views each
    found = lif.Linear().fit(ARRAYS, LABELS, objects).held_out_[:6]
    without = Ridge(0.1 * MEANS.var(axis=0).sum()).fit(MEANS[6:], np.eye(3)[LABELS[6:]])
    np.testing.assert_allclose(found, without.predict(MEANS[:6]), atol=1e-3)


def test_a_large_set_is_solved_in_rounds_of_bounded_size(monkeypatch):
    sizes, solve = [], ridge._solve
    monkeypatch.setattr(ridge, "ROUND", 12)
    monkeypatch.setattr(ridge, "_solve", lambda g, *rest: sizes.append(len(g)) or solve(g, *rest))
    assert lif.Linear().fit(ARRAYS, LABELS).score(ARRAYS, LABELS) > 0.8
    assert sizes == [12] * 3


def test_stacking_finds_the_weights_that_made_the_labels():
    random = np.random.default_rng(0)
    scores = stacking.centred(random.normal(size=(3, 4000, 4)))
    chances = special.softmax(2 * scores[0] + 0.5 * scores[1], axis=1)
    codes = (random.random((4000, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    np.testing.assert_allclose(stacking.stacking_weights(scores, codes), [2, 0.5, 0], atol=0.12)


@pytest.mark.parametrize("rows", [20, 800], ids=["flat", "inverted file"])
def test_auto_gives_no_say_to_a_cue_that_only_remembers_objects(rows):
    random, objects = np.random.default_rng(0), np.arange(48) // 2
    labels, marks = objects % 2, 5 * random.normal(size=(24, 8))
    remembers = [marks[o] + random.normal(size=(rows, 8)) for o in objects]
    tells = [random.normal(2.5 * label, 1, (1, 2)) for label in labels]
    fusion = lif.Fusion([remembers, tells], [1, 1], ["marks", "shape"])
    weights = lif.Auto().fit(fusion, labels, objects).weights_
    assert weights.index.tolist() == ["marks (Fisher)", "shape (Kernel)", "marks (LocalNBNN)"]
    assert weights["shape (Kernel)"] > 0.5
    shuffled = random.permutation(48)  # an object's views now fall into different folds
    assert lif.Auto().fit(fusion[shuffled], labels[shuffled]).weights_["shape (Kernel)"] < 0.5
