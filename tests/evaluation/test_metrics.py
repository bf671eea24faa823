import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from lif.evaluation import metrics

CLASSES = np.array(list("abcdefgh"))


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.choice(CLASSES[:5], 300)
    predicted = np.where(random.random(300) < 0.5, truth, random.choice([*CLASSES, ""], 300))
    each, mean, accuracy = metrics.scores(truth, predicted, np.arange(300))
    expected = f1_score(truth, predicted, labels=CLASSES[:5], average=None)
    np.testing.assert_allclose([score.value for score in each.values()], expected)
    assert mean.value == pytest.approx(expected.mean())
    assert accuracy.value == pytest.approx(accuracy_score(truth, predicted))


def test_decisions_and_margins_on_paper():
    nearest, margin = metrics.decide(np.array([[4, 1, 2], [0, 0, 0], [np.inf] * 3]))
    assert nearest.tolist() == [1, 0, -1]
    np.testing.assert_array_equal(margin, [0.5, 0, np.nan])


def simulate(random, skill, objects, views, methods=1):
    """Objects differ in difficulty, so their views are right or wrong together."""
    unit = np.repeat(np.arange(8 * objects), views)
    true, ease = unit % 8, random.beta(skill / (1 - skill), 1, 8 * objects)[unit]
    for _ in range(methods):
        chance = (ease + random.beta(skill / (1 - skill), 1, 8 * objects)[unit]) / 2
        predicted = np.where(random.random(len(unit)) < chance, true, (true + 1) % 8)
        yield CLASSES[true], CLASSES[predicted], unit


@pytest.mark.parametrize(
    "skill, objects, views",
    [(0.5, 10, 41), (0.9, 10, 41), (0.97, 10, 4), (0.7, 3, 10), (0.7, 30, 1)],
)
def test_intervals_cover_the_truth_95_times_in_100(skill, objects, views):
    """The errors are symmetric, so the true F-measure is `skill`, and two methods' difference 0."""
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        a, b = (metrics.scores(*tests)[1] for tests in simulate(random, skill, objects, views, 2))
        (low, high), (below, above) = a.interval(), (a - b).difference_interval()
        covered.append((low <= skill <= high, below <= 0 <= above))
    assert ((np.mean(covered, axis=0) >= 0.91) & (np.mean(covered, axis=0) <= 0.99)).all()


def test_repeating_views_does_not_narrow_an_interval():
    (tests,) = simulate(np.random.default_rng(0), 0.7, 10, 1)
    once, often = (metrics.scores(*(np.tile(t, n) for t in tests))[1].interval() for n in (1, 20))
    assert once == pytest.approx(often)


def test_a_perfect_score_on_few_objects_is_still_uncertain():
    low, high = metrics.scores(CLASSES, CLASSES, np.arange(8))[1].interval()
    assert low < 0.75 < high == 1
