import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from lif.evaluation import metrics
from lif.evaluation.intervals import Design


def one_trial(truth):
    """Test these images, each an object, after labelling a thousand others."""
    n = len(truth)
    splits = [(n + np.arange(1000), np.arange(n))]
    return Design(np.resize(truth, n + 1000), np.arange(n + 1000), splits)


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.choice(5, 300, p=[0.5, 0.2, 0.1, 0.1, 0.1])
    predicted = np.where(random.random(300) < 0.5, truth, random.integers(-1, 5, 300))
    design, expected = one_trial(truth), f1_score(truth, predicted, labels=range(5), average=None)
    np.testing.assert_allclose(metrics.class_f(design, predicted)[0], expected)
    assert metrics.mean_f(design, predicted).value == pytest.approx(expected.mean())
    assert metrics.accuracy(design, predicted).value == accuracy_score(truth, predicted)


def test_the_tested_objects_variance_is_that_of_new_tests():
    random, truth = np.random.default_rng(0), np.repeat(range(3), [300, 60, 30])
    guesses = random.integers(-1, 3, (2000, len(truth)))
    predicted = np.where(random.random(guesses.shape) < 0.6, truth, guesses)
    design = one_trial(truth)
    for score in metrics.mean_f(design, predicted), metrics.accuracy(design, predicted):
        estimate = design.test_variance(score.influence).sum(axis=1).mean()
        assert estimate**0.5 == pytest.approx(score.value.std(), rel=0.15)


def test_many_experiments_at_once_give_what_each_gives_alone():
    truth = np.repeat(range(4), 6)
    predicted, design = np.random.default_rng(0).integers(-1, 4, (3, 24)), one_trial(truth)
    for ends in (
        lambda classes: metrics.mean_f(design, classes).interval(),
        lambda classes: metrics.class_f(design, classes),
    ):
        np.testing.assert_allclose(np.array(ends(predicted))[:, 1], ends(predicted[1]))
