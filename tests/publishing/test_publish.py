"""Publishing, and the agreement of what is committed."""

import re
import shutil

import nbformat
import pandas as pd
import pytest
from support import ROOT

import lif
from lif._publishing import publish, reproduce

RESULTS = {path.name: path for path in ROOT.glob("data/results/*.csv")}
WRITER = """
import pathlib, sys, pandas
print("progress", file=sys.stderr)
print("The report is in", out)
table = pandas.read_csv(SOURCE)
table.loc[table.features == "gloh", "f_measure"] = 0.123
pathlib.Path(out, "results").mkdir()
table.to_csv(f"{out}/results/figure2_summary.csv", index=False)
"""


@pytest.fixture
def checkout(tmp_path):
    for name in ("data/results", "docs"):
        shutil.copytree(ROOT / name, tmp_path / "checkout" / name)
    shutil.copy(ROOT / "README.md", tmp_path / "checkout")
    (tmp_path / "checkout/notebooks").mkdir()
    return tmp_path / "checkout"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_publishing_is_all_or_nothing_and_may_be_of_one_notebook(checkout, written):
    source = WRITER.replace("SOURCE", repr(str(RESULTS["figure2_summary.csv"])))
    good = written(checkout / "notebooks/good.ipynb", source)
    bad = written(checkout / "notebooks/bad.ipynb", "1 / 0")
    before = contents(checkout)
    with pytest.raises(lif.LifError, match="bad failed: division by zero"):
        publish.publish(checkout, [good, bad])
    assert contents(checkout) == before

    publish.publish(checkout, [good])
    assert {name for name, content in contents(checkout).items() if content != before[name]} <= {
        "data/results/figure2_summary.csv",
        "notebooks/good.ipynb",
        *publish.DOCUMENTS,
    }
    assert "| 0.123 |" in (checkout / "README.md").read_text("utf-8")
    assert [cell.outputs for cell in nbformat.read(good, 4).cells] == [[], []]
    assert str(checkout) not in good.read_text()


def test_a_notebook_that_is_edited_during_the_run_is_kept(checkout, written, monkeypatch):
    path = written(checkout / "notebooks/a.ipynb", "1")
    monkeypatch.setattr(reproduce, "run", lambda *_, **__: written(path, "2"))
    with pytest.raises(lif.LifError, match=r"a\.ipynb was edited"):
        publish.publish(checkout, [path])


@pytest.mark.parametrize("name", publish.DOCUMENTS)
def test_quoted_numbers_are_those_of_the_results(name):
    text = (ROOT / name).read_text("utf-8")
    assert publish.BLOCK.search(text)
    assert publish.filled(text, RESULTS) == text


@pytest.mark.parametrize("name", ["table1", "figure2", "figure3", "beyond", "global", "drop"])
def test_results_are_from_the_full_datasets_and_agree_with_their_summaries(name):
    keys = ["dataset", "method", "labelled"]
    classes = pd.read_csv(RESULTS[f"{name}.csv"]).groupby(keys, sort=False).f_measure
    summary = pd.read_csv(RESULTS[f"{name}_summary.csv"])
    assert classes.mean().tolist() == pytest.approx(summary.f_measure.tolist(), abs=1e-5)
    assert classes.size().tolist() == summary.dataset.map({"eth80": 8, "caltech101": 85}).tolist()
    assert set(summary.trials) == {10}


@pytest.mark.parametrize("path", reproduce.find([]), ids=lambda path: path.stem)
def test_committed_notebooks_are_executed_and_hold_no_local_path(path):
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert code[0].metadata.tags == ["parameters"]
    text = re.sub(r'"image/png": "[^"]*"', "", path.read_text("utf-8"))
    assert not re.search(r"(?<![\w/<])/(home|root|tmp|work|Users)/", text)


def test_the_gallery_shows_every_figure():
    gallery = (ROOT / "figures/README.md").read_text("utf-8")
    for path in ROOT.glob("figures/*.png"):
        assert f"({path.name})" in gallery
        assert path.with_suffix(".pdf").exists()


def test_the_notebooks_save_every_published_figure():
    saved = {name for path in reproduce.find([]) for name in reproduce.saved(path)}
    assert {f"figures/{path.name}" for path in ROOT.glob("figures/*.p??")} <= saved
