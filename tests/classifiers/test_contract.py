"""What every classifier in the table does."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import lif
from lif.classifiers import CLASSIFIERS, balance, resolve
from lif.classifiers.base import decide

EVERY = [*CLASSIFIERS, SVC(), KNeighborsClassifier(3), RandomForestClassifier(10, random_state=0)]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def drawn(counts, rows=12, shift=3.0, seed=0, dimension=6):
    """Return images whose descriptors scatter about their own centre, near their class's."""
    random, labels = np.random.default_rng(seed), np.repeat(np.arange(len(counts)), counts)
    centres = shift * np.eye(dimension)[labels] + 0.5 * random.normal(size=(len(labels), dimension))
    return [centre + random.normal(size=(rows, dimension)) for centre in centres], labels


@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize("name", EVERY, ids=str)
def test_scores_and_answers(name, rows):
    (known, labels), (new, truth) = drawn([30] * 3, rows, 8), drawn([5] * 3, rows, 8, seed=1)
    known[0], names = known[0][:0], np.array(["b", "c", "a"])
    fitted = resolve(name).fit(known, names[labels])
    scores = fitted.decision_function([*new, np.empty((0, 6))])
    assert scores.shape == (16, 3)
    assert np.isneginf(scores[-1]).all()
    assert fitted.classes_[scores[:-1].argmax(axis=1)].tolist() == names[truth].tolist()
    assert fitted.predict([new[0], np.empty((0, 6))]).tolist() == ["b", ""]
    np.testing.assert_allclose(fitted.decision_function(new[3:5]), scores[3:5], 1e-3, 1e-3)
    with pytest.raises(lif.LifError, match=r"\(regions, 6\), not \(2, 4\)"):
        fitted.predict([np.ones((2, 4))])


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_one_labelled_image_per_class_and_two_classes(name):
    """The classes share their kinds of patch, and each shifts them its own way."""
    random, labels = np.random.default_rng(0), np.arange(10) % 2
    kinds, shifts = 3 * random.normal(size=(4, 16)), 0.5 * random.normal(size=(2, 16))
    images = [np.tile(kinds, (50, 1)) + random.normal(shifts[c], 1, (200, 16)) for c in labels]
    assert resolve(name).fit(images[:2], labels[:2]).score(images[2:], labels[2:]) == 1


@pytest.mark.parametrize("name", EVERY, ids=str)
def test_extra_labelled_images_draw_no_answers_to_their_class_nor_away(name):
    new, truth = drawn([30] * 4, shift=1.0, seed=99)
    shares, unequal, equal = [], [], []
    for seed in range(3):
        known, labels = drawn([80, 8, 8, 8], shift=1.0, seed=seed)
        answers = resolve(name).fit(known, labels).predict(new)
        shares.append(np.mean(answers == 0))
        unequal.append(np.mean(answers == truth))
        equal.append(resolve(name).fit(known[72:], labels[72:]).score(new, truth))
    assert 0.17 < np.mean(shares) < 0.36  # a quarter are of that class
    assert np.mean(unequal) > np.mean(equal) - 0.03


def test_without_balance_the_large_class_takes_the_answers():
    (known, labels), (new, _) = drawn([80, 8, 8, 8], shift=1.0), drawn([30] * 4, shift=1, seed=9)
    for classifier in (lif.NBNN(balanced=False), lif.LocalNBNN(balance=0)):
        assert np.mean(classifier.fit(known, labels).predict(new) == 0) > 0.7


@pytest.mark.parametrize("name", ["nbnn", "kernel", "auto", SVC()], ids=str)
def test_a_fusion_is_fitted_like_anything_else(name):
    """Each half tells only one class from the rest."""
    arrays, labels = drawn([24] * 3, rows=1, shift=10)
    fusion = lif.Fusion([[a[:, [0, 3]] for a in arrays], [a[:, [1, 4]] for a in arrays]], [1, 1])
    assert cross_val_score(resolve(name), fusion.parts[0], labels, cv=3).mean() < 0.8
    assert cross_val_score(resolve(name), fusion, labels, cv=3).mean() > 0.9
    fitted = resolve(name).fit(fusion[::2], labels[::2])
    assert fitted.score(fusion[1::2], labels[1::2]) > 0.9
    with pytest.raises(lif.LifError, match="fitted to 2 kinds of features, but given 1"):
        fitted.predict(fusion.parts[0])


def test_a_scikit_learn_classifier_gives_its_own_answers():
    (known, labels), (new, _) = drawn([10] * 3, 1, 1), drawn([10] * 3, 1, 1, seed=1)
    expected = SVC().fit(np.vstack(known), labels).decision_function(np.vstack(new))
    np.testing.assert_allclose(resolve(SVC()).fit(known, labels).decision_function(new), expected)


@pytest.mark.parametrize("seed", range(10))
def test_parts_are_equal_and_use_every_image(seed):
    random = np.random.default_rng(seed)
    codes = random.permutation(np.repeat(np.arange(3), random.integers(1, 40, 3)))
    for most, size in ((None, np.bincount(codes).min()), (3, 1)):
        for code, parts in enumerate(balance.parts(codes, most=most)):
            assert {len(set(part)) for part in parts} == {size}
            assert set(np.concatenate(parts)) == set(np.flatnonzero(codes == code))


def test_decisions_and_margins_on_paper():
    best, margin = decide(-np.array([[4, 1, 2], [0, 0, 0], [np.inf] * 3]), distances=True)
    assert best.tolist() == [1, 0, -1]
    np.testing.assert_array_equal(margin, [0.5, 0, np.nan])
    best, margin = decide(np.log([[0.1, 0.6, 0.3]]) + [[-9], [0.9], [9]], distances=False)
    assert best.tolist() == [1, 1, 1]
    np.testing.assert_allclose(margin, (0.6 - 0.3) / (0.6 + 0.3))
