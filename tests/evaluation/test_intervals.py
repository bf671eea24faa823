import time

import numpy as np
import pytest
from scipy import stats

import lif
from benchmarks.intervals import Imagined, Setting, experiments, measure
from lif.evaluation import intervals, metrics


@pytest.mark.parametrize(
    "setting",
    [
        Setting(2, 20, 1),
        Setting(2, 20, 1, trials=1),
        Setting(2, 6, 5, views=4),
        Setting(8, 10, 1, views=4, skill=0.05),
        Setting(8, 10, 5, skill=0.9),
        Setting(8, 10, 9),
        Setting(40, 4, 1, trials=1),
        Setting(40, 4, 3, skill=0.9),
        Setting(4, 10, 1, fixed=3),
        Setting(4, 10, 10, fixed=3, trials=1),
        Setting(4, 10, 5, fixed=50, dimension=2),
        Setting(5, 8, 1, trials=1, skill=0.9, tails=True),
        Setting(5, 8, 7, unequal=True),
    ],
    ids=str,
)
def test_intervals_cover_90_times_in_100_at_under_twice_the_ideal_width(setting):
    table = measure(setting, 400).set_index("interval")
    assert table.coverage.min() >= 0.9, table
    assert table.width.drop("F of one class").max() < 2, table


def test_equal_methods_with_one_labelled_image_seldom_have_a_winner():
    design, (first, second, _) = experiments(Setting(4, 20, 1), 1000)
    found = intervals.difference(metrics.mean_f(design, first), metrics.mean_f(design, second))
    assert 0.01 < np.mean(found.p_value < 0.05) < 0.07
    np.testing.assert_array_equal(found.p_value < 0.05, (found.low > 0) | (found.high < 0))


def test_holm_on_paper():
    adjusted = intervals.holm(np.array([0.04, 0.01, 0.6, 0.011, 0.7]))
    np.testing.assert_allclose(adjusted, [0.12, 0.05, 1, 0.05, 1])


def test_wilson_s_interval_is_scipy_s():
    expected = stats.binomtest(7, 20).proportion_ci(method="wilson")
    assert intervals.wilson(0.35, 0.35 * 0.65 / 20, 20, 10**9) == pytest.approx(expected)


def evaluated(wrong, classes=4, tested=12, views=1, trials=1):
    """Return the result of methods, by name, that mistake the given test objects, and no other."""
    objects = np.repeat(np.arange(tested + 10 * classes), views)
    labels = np.where(objects < tested, objects * classes // tested, objects % classes)
    names = np.arange(len(objects)).astype(str)
    data = Imagined("set", list(names), names, labels.astype(str), objects.astype(str))
    splits = lif.protocols.by_mask(data, objects < tested, 5, trials)
    features = {
        name: list(np.eye(classes)[(labels + np.isin(objects, some)) % classes, None])
        for name, some in wrong.items()
    }
    return lif.evaluate(features, data, splits)


@pytest.mark.parametrize("classes", [2, 4, 12])
@pytest.mark.parametrize("trials", [1, 10])
def test_twelve_images_in_classes_all_right_or_all_wrong_are_only_twelve(classes, trials):
    (row,) = evaluated({"half": range(6)}, classes, trials=trials).summary.itertuples()
    low, high = stats.binomtest(6, 12).proportion_ci(method="wilson")
    assert row.accuracy == 0.5
    for width in row.accuracy_high - row.accuracy_low, row.ci_high - row.ci_low:
        assert 0.85 < width / (high - low) < 1.5


def test_two_perfect_scores_may_yet_differ():
    result = evaluated({"a": [], "b": []})
    assert result.summary.ci_low.between(0.65, 0.8).all()
    assert (result.summary.ci_high == 1).all()
    (row,) = lif.compare(result).itertuples()
    assert (row.difference, row.p_value, row.verdict) == (0, 1, "tie")
    assert -row.ci_low == row.ci_high > 2 / 12


def test_repeating_views_does_not_narrow_an_interval():
    once, often = (evaluated({"a": [0, 4, 5]}, views=views) for views in (1, 7))
    for table in "summary", "per_class":
        ends = (getattr(result, table)[["ci_low", "ci_high"]] for result in (once, often))
        np.testing.assert_allclose(*ends)


def test_verdicts_are_corrected_for_the_number_of_pairs():
    wrong = {"best": [], "near": range(0, 100, 7), "far": range(0, 100, 2)}
    result = evaluated(wrong | {f"best{i}": [] for i in range(3)}, tested=100)
    (alone,) = lif.compare(result, "near", "best").itertuples()
    table = lif.compare(result).set_index(["a", "b"])
    among = table.loc["best", "near"]
    assert (alone.verdict, among.verdict) == ("best", "tie")
    assert among.ci_low == pytest.approx(-alone.ci_high)
    assert among.p_value == pytest.approx(10 * alone.p_value)  # of 15 pairs, 5 are clearer
    assert table.verdict["best", "far"] == "best"

    both_ways = lif.compare(result, ["best", "near"]).set_index(["a", "b"])
    assert both_ways.p_value["near", "best"] == pytest.approx(7 * alone.p_value)  # of 9, 2 are


def test_results_join_for_comparison_only_on_the_same_splits():
    wrong = {"a": [0, 4], "b": [1]}
    apart = evaluated({"a": wrong["a"]}) + evaluated({"b": wrong["b"]})
    assert lif.compare(apart).equals(lif.compare(evaluated(wrong)))
    with pytest.raises(lif.LifError, match="a and c were not tested on the same splits"):
        lif.compare(apart + evaluated({"c": []}, tested=8))


def test_twenty_thousand_images_in_ten_trials_take_under_a_second_per_method():
    random, images = np.random.default_rng(0), np.arange(20_000)
    splits = [np.split(random.permutation(images), [1000]) for _ in range(10)]
    start = time.process_time()
    design = intervals.Design(images % 100, images, splits)
    first, second = random.integers(100, size=(2, len(design.true)))
    metrics.class_f(design, first)
    intervals.difference(metrics.mean_f(design, first), metrics.mean_f(design, second))
    assert time.process_time() - start < 2
