"""The explorer agrees with the result that it explores, and its evidence with equation 4."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import lif
from lif.workbench import explorer


@pytest.fixture(scope="module")
def data(demo):
    """Three classes of four objects, one view each."""
    first_views = np.sort(np.unique(demo.groups, return_index=True)[1])
    views = demo[first_views]
    return views[np.concatenate([np.flatnonzero(views.labels == c)[:4] for c in demo.classes[:3]])]


@pytest.fixture(scope="module")
def features(data):
    return lif.extract(data, ["gm", "hog", "gm+sf"])


@pytest.fixture(scope="module")
def result(features, data):
    return lif.evaluate(features, data, lif.protocols.by_image(data, 1, 4), ["nbnn", "local"])


@pytest.fixture
def drawn(monkeypatch):
    """The figures that the explorer shows, kept instead of being rendered."""
    figures = []
    monkeypatch.setattr(explorer.plots, "png", lambda figure: figures.append(figure) or b"png")
    return figures


def errors_of(result, method):
    rows = result.predictions.query("method == @method and predicted != `class`")
    return rows.sort_values("margin", ascending=False).drop_duplicates("image")


def test_errors_come_first_and_are_explained_on_their_own_split(features, data, result, drawn):
    widget, wrong = lif.explore(features, data, result), errors_of(result, "gm (nbnn)")
    assert len(wrong) > 1
    assert [image for _, image in widget.image.options[: len(wrong)]] == list(wrong.image)
    for row in wrong.head(3).to_dict("records"):
        widget.image.value = row["image"]
        assert (
            f"for {row['predicted']}, but its true class is {row['class']}" in widget.verdict.value
        )
        evidence, matches = drawn[-2:]
        ends = [label.get_text() for label in evidence.axes[1].get_yticklabels()[::2]]
        assert ends == [f"for {row['class']}\n(true class)", f"for {row['predicted']}\n(predicted)"]
        (known,) = (i for i in result.splits[data.name, 1, row["trial"]][0]
                    if data.labels[i] == row["predicted"])  # fmt: skip
        np.testing.assert_array_equal(matches.axes[1].images[0].get_array(), data.image(known))


def test_the_menus_filter_by_class_and_outcome(features, data, result, drawn):
    widget, wrong = lif.explore(features, data, result), errors_of(result, "gm (nbnn)")
    label = wrong["class"].iloc[-1]
    widget.true_class.value, widget.outcome.label = label, "wrong"
    assert {image for _, image in widget.image.options} == set(wrong.image[wrong["class"] == label])
    widget.true_class.value, widget.outcome.label = None, "right"
    assert widget.verdict.value.startswith("<b>Right: GM (NBNN) takes")


@pytest.mark.parametrize(
    ("method", "neighbours"), [("gm (local)", "gm"), ("hog (nbnn)", "hog"), ("gm+sf (nbnn)", "gm")]
)
def test_regions_are_shown_only_where_they_decided(
    features, data, result, drawn, method, neighbours
):
    widget = lif.explore(features, data, result)
    widget.descriptor.value = method
    worst = errors_of(result, method).iloc[0]
    assert f"takes {worst.path} for {worst.predicted}," in widget.verdict.value
    titles = [axes.get_title("left").split("\n")[0] for axes in drawn[-1].axes]
    others = [f"true: {worst['class']}", f"predicted: {worst.predicted}"]
    assert titles == ["query", *others]
    assert f"nearest labelled images by {neighbours}." in widget.verdict.value
    assert not widget.pictures[1].value


def test_other_features_of_the_same_name_give_no_evidence(data, result, drawn):
    widget = lif.explore(lif.extract(data, {"gm": "sf"}), data, result)
    assert f"for {errors_of(result, 'gm (nbnn)').predicted.iloc[0]}," in widget.verdict.value
    assert "cannot be split among regions" in widget.verdict.value


def test_without_a_result_the_other_objects_are_labelled(features, data, drawn):
    widget, arrays = lif.explore(features, data), features["gm"]
    widget.image.value = 5
    others = np.arange(len(data)) != 5
    predicted = lif.NBNN().fit(arrays[others], data.labels[others]).predict([arrays[5]])[0]
    assert f"gm takes {data.names[5]} for {predicted}" in widget.verdict.value


def test_a_plain_picture_is_displayed_beside_the_widget(features, data, result, monkeypatch):
    outputs = []
    monkeypatch.setattr(explorer, "display", lambda bundle, **_: outputs.append(bundle))
    lif.explore(features, data, result)._ipython_display_()
    live, words, picture = outputs
    assert "application/vnd.jupyter.widget-view+json" in live
    assert words["text/plain"].startswith("Wrong: GM (NBNN) takes")
    assert picture["image/png"].startswith(b"\x89PNG")


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
def test_evidence_sums_to_the_gap_between_unequal_classes(features, data, metric):
    arrays, parts = features["gm"], [[[0], [1], [2]], [[4]], [[8], [9]]]
    distances = {
        name: np.mean([cdist(arrays[3], arrays[i], metric).min(axis=1) for (i,) in own], axis=0)
        for name, own in zip(data.classes, parts, strict=True)
    }
    winner, _, last = sorted(distances, key=lambda name: distances[name].sum())
    why = lif.explain(arrays, data, 3, [0, 1, 2, 4, 8, 9], last, squared=metric == "sqeuclidean")
    assert (why.winner, why.rival) == (winner, last)
    np.testing.assert_allclose(why.support, distances[last] - distances[winner], atol=1e-3)
