import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import f1_score
from sklearn.svm import SVC
from support import brute_force

import lif
from lif.classifiers.fusion import combine
from lif.evaluation import scores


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
    monkeypatch.setattr(scores.cache, "save", None)
    again = lif.evaluate(
        lif.extract(data, "sift"), data, lif.protocols.by_object(data, 8, trials=5)
    )
    assert again.summary.f_measure[0] == result.summary.f_measure[1]


def test_fusion_ignores_units_and_heeds_weights():
    a, b = np.array([[1.0, 2, 3]]), np.array([[3.0, 1.1, 1]])

    def fused(*distances, weight=1):
        return combine([-np.array(each) for each in distances], [1, weight], distances=True)

    np.testing.assert_allclose(fused(a, 1e6 * b), fused(a, b))
    assert [fused(a, b, weight=weight).argmax() for weight in (0.1, 1, 99)] == [0, 1, 2]
    assert fused(a * np.inf, b).argmax() == 2
    assert fused([[1, 1.001]], [[1.1, 1]]).argmax() == 1


def test_results_of_any_classifiers_and_detectors_join(data):
    splits = lif.protocols.by_object(data, 7, trials=2)
    features = lif.extract(data, ["hog", "sf"])
    result = lif.evaluate(features, data, splits, ["nbnn", SVC()])
    result += lif.evaluate(lif.extract(data, "sf", "grid-small"), data, splits)
    assert result.summary[["features", "detector", "classifier", "method"]].to_numpy().tolist() == [
        ["hog", "", "nbnn", "hog (nbnn)"],
        ["hog", "", "SVC()", "hog (SVC())"],
        ["sf", "hessian-laplace", "nbnn", "sf@hessian-laplace (nbnn)"],
        ["sf", "hessian-laplace", "SVC()", "sf@hessian-laplace (SVC())"],
        ["sf", "grid-small", "nbnn", "sf@grid-small (nbnn)"],
    ]
    assert result.predictions.margin.between(0, 1).all()
    assert len(lif.compare(result)) == 10
    (known, test), vectors = splits[0], np.vstack(features["hog"][:])
    expected = SVC().fit(vectors[known], data.labels[known]).decision_function(vectors[test])
    rows = result.predictions.query("method == 'hog (SVC())' and trial == 0")
    assert rows.predicted.tolist() == data.classes[expected.argmax(axis=1)].tolist()
    with pytest.raises(lif.LifError, match="same method"):
        result + result


def test_a_user_s_classifier_is_never_served_from_the_cache(data):
    class Contrary(lif.Linear):
        sign = 1

        def _scores(self, arrays):
            return self.sign * super()._scores(arrays)

    features, splits = lif.extract(data, "hog"), lif.protocols.by_object(data, 7, trials=1)
    assert lif.evaluate(features, data, splits, Contrary()).summary.accuracy[0] > 0.6
    Contrary.sign = -1
    assert lif.evaluate(features, data, splits, Contrary()).summary.accuracy[0] < 0.1


def test_more_views_of_one_class_s_objects_lower_no_score(demo):
    view = np.arange(len(demo)) % 6
    equal, unequal = demo[view < 2], demo[(view < 2) | (demo.labels == demo.classes[0])]
    found = []
    for data in (equal, unequal):
        splits = lif.protocols.by_object(data, 5, trials=4)
        splits = [(known, test[np.isin(data.names[test], equal.names)]) for known, test in splits]
        found.append(lif.evaluate(lif.extract(data, "gm"), data, splits).summary.f_measure[0])
    assert found[1] > found[0] - 0.02


def test_evidence_sums_to_the_winning_gap(data):
    features, (split,) = lif.extract(data, "sift")["sift"], lif.protocols.by_object(data, 5, 1)
    why = lif.explain(features, data, query := split[1][0], split[0])
    first, second = np.sort(brute_force(features[:], data.labels, (split[0], [query]))[0])[:2]
    assert why.support.sum() == pytest.approx(second - first, rel=1e-4)
    matches = [features[i][j] for i, j in zip(why.match_image, why.match_region, strict=True)]
    assert np.linalg.norm(features[query] - matches, axis=1).sum() == pytest.approx(first, 1e-4)
    assert set(data.labels[why.match_image]) == {why.winner}
