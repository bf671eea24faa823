"""What the report says and writes. The browser tests look at the page."""

import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import planted
import pytest

import lif
from lif.workbench import page, report
from lif.workbench.answer import answer, command, program
from lif.workbench.latex import summary_table


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return planted.dataset(tmp_path_factory.mktemp("report") / "photos")


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    """Skip the rendering of figures, which takes most of a report's time."""
    monkeypatch.setattr(report, "files", lambda figure: {"png": b"", "pdf": b""})
    monkeypatch.setattr(report.plots, "png", lambda figure, dpi: b"")


def evaluated(data, classifier=None, sizes=slice(8, None), **methods):
    features = planted.features(data)
    chosen = {name: features[kind] for name, kind in methods.items()}
    return lif.evaluate(chosen, data, planted.splits(data)[sizes], classifier)


def words(result, data, out):
    text = lif.write_report(result, data, out).read_text("utf-8")
    for tag in ("<b>", "</b>", "<bdi>", "</bdi>"):
        text = text.replace(tag, "")
    return " ".join(text.split())


def test_a_tie_at_the_top_is_said_with_what_it_beats_and_costs(data, tmp_path):
    result = evaluated(data, a="noise", b="good", c="good")
    result.summary["seconds"] = [0.001, 0.25, 0.004]
    text = words(result, data, tmp_path)
    assert "Use b or c: these tests do not show which is best." in text
    assert "It beats a. <li>It is not distinguished from c." in text
    assert "It takes 250&nbsp;ms" in text
    assert "c is the fastest, at 4&nbsp;ms" in text


def test_a_method_that_may_be_guessing_is_not_recommended(data, tmp_path):
    result = evaluated(data, a="noise", b="good", c="good")
    result.summary["seconds"] = [0.001, 0.25, 0.004]
    result.summary.loc[2, "ci_low"] = 0.1
    text = words(result, data, tmp_path)
    assert "Use b. </p>" in text
    assert "But c is not shown to beat chance." in text
    assert "fastest" not in text


@pytest.mark.parametrize(
    ("kind", "headline"), [("good", "No winner"), ("noise", "No method is shown to beat chance")]
)
def test_no_winner_is_named_among_equals_or_at_chance(data, tmp_path, kind, headline):
    text = words(evaluated(data, a=kind, b=kind), data, tmp_path)
    assert f'<p class="headline"> {headline}' in text
    assert ("lif.train(" in text) == (kind == "good")


def test_the_lead_is_the_best_minus_the_other_in_either_order(data):
    result = evaluated(data, first="noise", second="good")
    (lead,) = answer(result, lif.compare(result)).leads.itertuples()
    (direct,) = lif.compare(result, "second", "first").itertuples()
    for column in ("difference", "ci_low", "ci_high"):
        assert getattr(lead, column) == pytest.approx(getattr(direct, column))


def test_a_lucky_best_of_many_does_not_beat_chance(data):
    result = evaluated(data, **dict.fromkeys("abcdefgh", "noise"))
    summary = result.summary.assign(f_measure=0.28, ci_low=0.18)  # chance is 0.167
    differences = lif.compare(result, "a", "b")
    assert answer(replace(result, summary=summary[:1]), differences).above_chance
    assert not answer(replace(result, summary=summary), differences).above_chance


def test_the_command_names_that_very_method_and_survives_a_shell(data):
    result = evaluated(data, "local", **{"sift+0.5*cmi": "good"})
    settings = {"folder": "-it's $HOME", "detector": "grid", "mirror": True, "index": "HNSW32"}
    settings |= {"exclude": ["*.png", "a b"], "per_class": 5, "white": None}
    train, classify = command(result, "sift+0.5*cmi", settings).splitlines()
    assert shlex.split(train) == [
        *("lif", "train", "./-it's $HOME", "--features", "sift+0.5*cmi", "--classifier", "local"),
        *("--detector", "grid", "--mirror", "--index", "HNSW32", "--per-class", "5"),
        *("--exclude", "*.png", "--exclude", "a b", "--out", "model.lif"),
    ]
    assert classify == "lif classify model.lif NEW_IMAGES"


def test_the_command_for_auto_needs_no_option(data):
    result = evaluated(data, {"auto": lif.NBNN()}, auto="good")
    train = command(result, "auto", {"folder": "photos", "index": "HNSW32"}).splitlines()[0]
    assert train == "lif train photos --out model.lif"


def test_a_method_without_a_name_gets_python(data):
    result = evaluated(data, thumbnail="good")
    assert command(result, "thumbnail", {"folder": "photos"}) is None
    assert "lif.train(data, features=FEATURES, classifier='nbnn')" in program(
        result, "thumbnail", {}
    )


def test_only_files_that_are_always_and_repeatedly_wrong_are_suspects():
    outcomes = {0: "bb", 1: "ab", 2: "b", 3: "bc", 4: "aa", 5: ["", ""]}
    rows = pd.DataFrame(
        [(image, predicted) for image in outcomes for predicted in outcomes[image]],
        columns=["image", "predicted"],
    )
    rows = rows.assign(**{"class": "a"}, path="p", margin=0.5, right=rows.predicted == "a")
    errors = page.misclassified(rows)[["image", "predicted", "times", "possibly_mislabelled"]]
    assert list(errors.itertuples(index=False, name=None)) == [
        *((0, "b", 2, True), (3, "b", 1, True), (3, "c", 1, True)),
        *((1, "b", 1, False), (2, "b", 1, False), (5, "", 2, False)),
    ]


def test_past_the_stated_count_errors_are_left_to_the_csv(data, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MOST_ERRORS", 5)
    result = evaluated(data, a="noise")
    text = words(result, data, tmp_path)
    wrong = result.predictions.query("predicted != `class`")
    assert text.count("<figure") == 5
    assert f"misclassified {wrong.path.nunique()} files at least once. This page pictures 5" in text
    listed = pd.read_csv(tmp_path / "errors.csv")
    assert set(listed.path.str.removeprefix("'")) == set(wrong.path)
    assert listed.times.sum() == len(wrong)


def test_a_second_report_replaces_the_first_and_nothing_of_the_users(data, tmp_path):
    (tmp_path / "notes.csv").write_text("mine")
    untidy = replace(data, unused={"=a.txt": "not an image"})
    lif.write_report(evaluated(data, sizes=slice(None), a="good", b="noise"), untidy, tmp_path)
    assert (tmp_path / "unused.csv").read_text() == "path,reason\n'=a.txt,not an image\n"
    before = {path.name for path in tmp_path.rglob("*")}
    lif.write_report(result := evaluated(data, a="good"), data, tmp_path)
    gone = before - {path.name for path in tmp_path.rglob("*")}
    assert gone == {"unused.csv", "curves.png", "curves.pdf", "differences.png", "differences.pdf"}

    (tmp_path / "summary.csv").write_text("edited")
    with pytest.raises(lif.LifError, match="summary.csv would be replaced"):
        lif.write_report(result, data, tmp_path)
    assert (tmp_path / "summary.csv").read_text() == "edited"


def test_other_images_than_the_results_are_refused(data, tmp_path):
    with pytest.raises(lif.LifError, match="not the dataset of this result"):
        lif.write_report(evaluated(data, a="good"), data[np.arange(len(data))[::-1]], tmp_path)


def test_the_latex_table_prints_names_as_they_are(data):
    result = evaluated(data, **{r"[a_b] & 5% \input{x}": "good"})
    result.summary[["dimension", "seconds"]] = 128, 0.0123
    (row,) = result.summary.itertuples()
    assert summary_table(result).splitlines()[4] == (
        r"{[a\_b] \& 5\% \textbackslash{}input\{x\}} & 6 & "
        rf"{row.f_measure:.3f} & {row.ci_low:.3f}--{row.ci_high:.3f} & 0.958 & 128 & 12.3 \\"
    )
