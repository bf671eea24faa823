"""What is drawn, against the tables that it is drawn from."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import planted
import pytest
from matplotlib.colors import to_hex
from matplotlib.font_manager import FontProperties, findfont, get_font
from sklearn.metrics import confusion_matrix, f1_score

import lif
from lif import plots
from lif.plots.labels import methods, wrapped
from lif.plots.style import looks


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return planted.dataset(tmp_path_factory.mktemp("plots") / "gm crops")


@pytest.fixture(scope="module")
def result(data):
    return lif.evaluate(planted.features(data), data, planted.splits(data))


def texts(artists):
    return [each.get_text() for each in artists]


def dotted(axes):
    (line,) = (line for line in axes.lines if line.get_linestyle() == ":")
    return line


def like_figure2(result, **changes):
    """Return the result as if SIFT had been run on ETH-80 with nine labelled objects."""
    method = {"dataset": "eth80", "features": "sift", "method": "sift"}
    method |= {"detector": "hessian-laplace"} | changes.pop("method", {})
    tables = {
        name: table.query("method == 'good' and labelled == 6").assign(labelled=9, **method)
        for name, table in (("summary", result.summary), ("per_class", result.per_class))
    }
    facts = {"protocols": {"eth80": "object"}, "published": {"eth80"}} | changes
    return replace(result, **tables, classes={"eth80": planted.NAMES}, **facts)


def test_ranking_has_the_summary_best_first(result):
    (axes,) = plots.ranking(result).axes
    rows = result.summary.query("labelled == 6").set_index("method").loc[["good", "noise"]]
    assert texts(axes.get_yticklabels()) == ["good", "noise"]
    bars = [(bar.get_center()[1], bar.get_width()) for bar in axes.patches]
    np.testing.assert_allclose(bars, list(enumerate(rows.f_measure)), atol=1e-9)
    intervals = [segment[:, 0] for segment in axes.collections[0].get_segments()]
    np.testing.assert_allclose(intervals, rows[["ci_low", "ci_high"]])
    assert dotted(axes).get_xdata()[0] == pytest.approx(1 / 6)


def test_curves_have_each_size_and_follow_the_protocol(result):
    figure = plots.curves(result)
    (axes,) = figure.axes
    for bars, name in zip(axes.containers, ["good", "noise"], strict=True):
        rows = result.summary[result.summary.method == name]
        np.testing.assert_allclose(bars.lines[0].get_xdata().astype(float), [2, 6], atol=0.1)
        np.testing.assert_allclose(bars.lines[0].get_ydata().astype(float), rows.f_measure)
        intervals = [segment[:, 1] for segment in bars.lines[2][0].get_segments()]
        np.testing.assert_allclose(intervals, rows[["ci_low", "ci_high"]])
    assert figure.get_suptitle() == "gm crops: tested on held-out images"
    assert axes.get_xlabel() == "Labelled images per class"


def test_chance_is_what_guessing_scores_when_two_classes_of_six_are_tested(data):
    known, test = planted.splits(data)[-1]
    result = lif.evaluate(planted.features(data), data, [(known, test[:4])])
    random = np.random.default_rng(0)
    guessing = f1_score(
        *random.integers([[2], [6]], size=(2, 50000)), labels=[0, 1], average="macro"
    )
    assert dotted(plots.ranking(result).axes[0]).get_xdata()[0] == pytest.approx(guessing, abs=0.01)


def test_each_class_is_drawn_at_its_score(result):
    (axes,) = plots.per_class(result).axes
    rows = result.per_class.query("labelled == 6 and method == 'noise'")
    scores = {
        wrapped(name, 24, 2): f for name, f in zip(rows["class"], rows.f_measure, strict=True)
    }
    drawn = dict(zip(texts(axes.get_yticklabels()), axes.lines[1].get_xdata(), strict=True))
    assert drawn == scores


def test_confusion_has_the_shares_of_each_class(result):
    axes = plots.confusion(result, "noise").axes[0]
    rows = result.predictions.query("labelled == 6 and method == 'noise'")
    shares = confusion_matrix(rows["class"], rows.predicted, normalize="true")
    np.testing.assert_allclose(axes.collections[0].get_array().filled(0), 100 * shares)
    assert texts(axes.get_yticklabels())[:3] == planted.NAMES[:3]


def test_the_errors_are_the_most_confident(result, data):
    figure = plots.errors(result, data, "good")
    drawn = [axes for axes in figure.axes if axes.images]
    assert [axes.get_title("left") for axes in drawn] == [
        "$x$\ntaken for <i>duck",
        "$x$\ntaken for =1+1",
    ]
    np.testing.assert_array_equal(drawn[1].images[0].get_array(), data.image(1))


def test_differences_take_their_colour_from_the_verdict():
    table = pd.DataFrame({"a": list("xyz"), "verdict": ["x", "tie", "b"], "b": "b"})
    table = table.assign(dataset="d", labelled=1, difference=[0.3, 0.2, -0.3])
    figure = plots.differences(table.eval("ci_low = difference - .1\nci_high = difference + .1"))
    (key,) = figure.legends
    meaning = dict(zip((h.get_color() for h in key.legend_handles), texts(key.texts), strict=True))
    points = [bars.lines[0] for bars in figure.axes[0].containers]
    assert {meaning[line.get_color()]: line.get_xydata().tolist() for line in points} == {
        "first is better": [[0.3, 0]],
        "not distinguished": [[0.2, 1]],
        "second is better": [[-0.3, 2]],
    }


def test_trade_off_has_milliseconds_against_scores(result):
    timed = replace(result, summary=result.summary.assign(seconds=[1, 0.002, 1, 0.05]))
    points = [line.get_xydata()[0] for line in plots.trade_off(timed).axes[0].lines]
    scores = result.summary.query("labelled == 6").f_measure
    np.testing.assert_allclose(points, list(zip([2, 50], scores, strict=True)))


def test_a_method_keeps_its_look_whatever_its_rank_and_company(result, data):
    alone = lif.evaluate({"noise": planted.features(data)["noise"]}, data, planted.splits(data))
    lines = [
        plots.curves(result).axes[0].containers[1].lines[0],
        plots.curves(alone).axes[0].containers[0].lines[0],
        plots.per_class(result).axes[0].lines[1],
    ]
    ((colour, _),) = {(line.get_color(), line.get_marker()) for line in lines}
    assert to_hex(plots.ranking(result).axes[0].patches[1].get_facecolor()) == colour


def test_no_two_methods_look_alike():
    names = [f"mine {i}" for i in range(30)]
    table = pd.DataFrame({"method": names, "features": names, "detector": "", "classifier": "nbnn"})
    assert len({tuple(look.values()) for look in looks(table).values()}) == 30


def test_the_papers_value_stands_in_a_panel_of_its_own(result):
    figure = plots.curves(like_figure2(result))
    assert figure.get_suptitle() == "ETH-80: tested on unseen objects"
    assert figure.axes[1].collections[0].get_offsets()[0, 1] == 0.84


@pytest.mark.parametrize(
    "change",
    [
        {"published": set()},
        {"protocols": {"eth80": "view"}},
        {"method": {"classifier": "local"}},
        {"method": {"detector": "grid"}},
    ],
)
def test_only_the_papers_experiment_gets_its_values(result, change):
    other = like_figure2(result, **change)
    assert lif.paper.beside(other).paper.isna().all()
    title = plots.ranking(other).get_suptitle()
    assert title.startswith("eth80" if "published" in change else "ETH-80")


def test_labels_name_what_is_unusual_and_respell_nothing_else():
    rows = [
        ("sift", "hessian-laplace", "nbnn", "SIFT (NBNN)"),
        ("sift", "grid", "fisher", "SIFT@grid (Fisher vectors)"),
        ("sift@grid", "grid", "nbnn", "SIFT@grid (NBNN)"),
        ("dense+0.5*cmi", "grid+hessian-laplace", "nbnn", "dense+0.5*CMI (NBNN)"),
        ("gm crops", "hessian-laplace", "SVC()", "gm crops (SVC())"),
        ("akaze detector", "akaze", "nbnn", "akaze detector (NBNN)"),
        ("squared distance", "hessian-laplace", "squared", "squared distance"),
    ]
    table = pd.DataFrame(rows, columns=["features", "detector", "classifier", "method"])
    assert list(methods(table.assign(method=list("abcdefg"))).label) == list(table.method)


def test_long_names_wrap_and_keep_their_ends():
    assert wrapped("one two three", 8) == "one two\nthree"
    assert wrapped("鸭" * 10, 10) == "鸭" * 5 + "\n" + "鸭" * 5
    assert wrapped("x" * 300 + "7", 6, 2) == "xxxxxx\n…xxxx7"


def test_chinese_and_arabic_are_drawn_in_installed_fonts_without_a_warning(result, caplog):
    with warnings.catch_warnings(action="error"):
        figure = plots.confusion(result)
        plots.png(figure)
    families = figure.axes[0].get_yticklabels()[-1].get_fontfamily()[:2]
    fonts = [get_font(findfont(FontProperties(family=[family]))) for family in families]
    assert all(any(font.get_char_index(ord(letter)) for font in fonts) for letter in "بطة鸭子")
    assert not [record for record in caplog.records if record.levelname == "WARNING"]
