import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import f1_score
from support import brute_force

import lif
from lif.evaluation import scores as distances


@pytest.fixture(scope="module")
def data(demo):
    return demo[::3]


@pytest.fixture(scope="module")
def result(data):
    features = lif.extract(data, {"sift": "sift", "twin": "sift", "random": "random"})
    return lif.evaluate(features, data, lif.protocols.by_object(data, [2, 8], trials=5))


def test_scores_are_those_of_brute_force_and_scikit_learn(data):
    features, splits = lif.extract(data, "gm"), lif.protocols.by_object(data, 3, trials=2)
    found = np.vstack([brute_force(features["gm"][:], data.labels, split) for split in splits])
    truth = np.concatenate([data.labels[test] for _, test in splits])
    expected = f1_score(truth, data.classes[found.argmin(axis=1)], average=None)
    for classifier in (None, lif.NBNN(index="Flat")):
        result = lif.evaluate(features, data, splits, classifier)
        np.testing.assert_allclose(result.per_class.f_measure, expected)
        assert result.summary[["labelled", "trials"]].to_numpy().tolist() == [[3, 2]]


def test_the_random_control_is_at_chance(result):
    control = result.summary.query("features == 'random'")
    assert (control.accuracy_low < 1 / 8).all()
    assert (control.f_measure < 0.17).all()


def test_compare_is_paired(result):
    table = lif.compare(result).set_index(["labelled", "a", "b"])
    twins = table.loc[8, "sift", "twin"]
    assert (twins.difference, twins.verdict) == (0, "tie") and 0 < twins.ci_high < 0.03
    scores = result.summary.query("labelled == 8").set_index("features").f_measure
    row = lif.compare(result, "random", "sift").iloc[-1]
    assert row.ci_low < row.difference == pytest.approx(scores["random"] - scores["sift"])
    assert row.verdict == "sift"
    with pytest.raises(lif.LifError, match="no features called 'surf'"):
        lif.compare(result, "surf")


def test_a_featureless_image_counts_in_p_and_for_no_class(toys):
    Image.new("RGB", (80, 80)).save(toys / "duck/duck1/zzz.png")
    data = lif.datasets.folder(toys)
    blank = data.names.tolist().index("duck/duck1/zzz.png")
    others = np.delete(np.arange(len(data)), blank)
    result = lif.evaluate(
        lif.extract(data, ["sift", "sift+gm"]), data, [(others, np.arange(len(data)))]
    )
    assert result.per_class.f_measure.tolist() == [1, 2 * 12 / (13 + 12), 1] * 2
    assert result.summary.unclassified.tolist() == [1, 1]


def test_a_search_is_not_repeated(data, result, monkeypatch):
    monkeypatch.setattr(distances.cache, "save", None)
    again = lif.evaluate(
        lif.extract(data, "sift"), data, lif.protocols.by_object(data, 8, trials=5)
    )
    assert again.summary.f_measure[0] == result.summary.f_measure[1]


def test_fusion_ignores_units_and_heeds_weights():
    a, b = np.array([[1.0, 2, 3]]), np.array([[3.0, 1.1, 1]])
    even = lif.Fusion([], [1, 1])
    np.testing.assert_allclose(even.combine([a, 1e6 * b]), even.combine([a, b]))
    winners = [lif.Fusion([], [1, weight]).combine([a, b]).argmin() for weight in (0.1, 1, 99)]
    assert winners == [0, 1, 2]
    assert even.combine([a * np.inf, b]).argmin() == 2
    assert even.combine([np.array([[1, 1.001]]), np.array([[1.1, 1]])]).argmin() == 1


def test_evidence_sums_to_the_winning_gap(data):
    features, (split,) = lif.extract(data, "sift")["sift"], lif.protocols.by_object(data, 5, 1)
    why = lif.explain(features, data, query := split[1][0], split[0])
    first, second = np.sort(brute_force(features[:], data.labels, (split[0], [query]))[0])[:2]
    assert why.support.sum() == pytest.approx(second - first, rel=1e-4)
    matches = [features[i][j] for i, j in zip(why.match_image, why.match_region, strict=True)]
    assert np.linalg.norm(features[query] - matches, axis=1).sum() == pytest.approx(first, 1e-4)
    assert set(data.labels[why.match_image]) == {why.winner}
