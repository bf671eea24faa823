"""Notebooks in kernels of their own, through papermill and `lif reproduce`."""

import sys

import nbformat
import pandas as pd
import pytest
from papermill import PapermillExecutionError
from papermill.cli import papermill as papermill_command
from support import ROOT
from typer.testing import CliRunner

import lif
from lif import cli
from lif._publishing import lab, reproduce


@pytest.fixture
def papermill(tmp_path, monkeypatch):
    """Runs papermill's command on notebook 5."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_PATH", f"{sys.prefix}/share/jupyter")
    arguments = [str(ROOT / "notebooks/05_figure2.ipynb"), "out.ipynb", "--no-progress-bar"]
    return lambda given: papermill_command([*arguments, *given.split()], standalone_mode=False)


def test_plain_papermill_from_any_folder(papermill, toys, tmp_path):
    papermill("-p dataset toys -p features sift,surf -p labelled 1,3 -p trials 3 -p out here")
    assert "Warning" not in (tmp_path / "out.ipynb").read_text("utf-8")
    table = pd.read_csv(tmp_path / "here/results/figure2_summary.csv")
    assert table[["features", "labelled", "trials"]].to_numpy().tolist() == [
        [name, size, 3] for name in ("sift", "surf") for size in (1, 3)
    ]


def test_a_misspelt_parameter_fails_the_run_with_one_line(papermill, tmp_path):
    with pytest.raises(PapermillExecutionError):
        papermill("-p dataset demo -p labeled 5")
    cells = nbformat.read(tmp_path / "out.ipynb", 4).cells
    (error,) = (o for cell in cells for o in cell.get("outputs", []) if o.output_type == "error")
    assert error.traceback == [
        "LifError: unknown parameter 'labeled'; there are: "
        "dataset, features, detector, labelled, trials, seed, out, scheduler"
    ]


def test_the_kernel_is_this_interpreters_and_leaves_the_working_folder_alone(
    written, tmp_path, monkeypatch
):
    (impostor := tmp_path / "kernels/python3").mkdir(parents=True)
    (impostor / "kernel.json").write_text(
        '{"argv": ["false"], "display_name": "x", "language": "python"}'
    )
    source = """
import os, pathlib
assert os.listdir() == []  # where it is read-only, the kernel could not have started
pathlib.Path(out, "results").mkdir(parents=True)
table = "dataset,method,labelled,f_measure\\nd,gm,3,.25"
pathlib.Path(out, "results/t_summary.csv").write_text(table)
"""
    (here := tmp_path / "here").mkdir()
    path, out = written(tmp_path / "{mine}.ipynb", source), tmp_path / "{out}"
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.chdir(here)
    arguments = ["reproduce", str(path), "--out", str(out)]
    done = CliRunner().invoke(cli.app, arguments, catch_exceptions=False)
    assert done.stderr == "[1/1] {mine}\n"
    assert "t: F-measure" in done.stdout and "0.250" in done.stdout
    assert str(out / "figures") in done.stdout
    assert nbformat.read(out / "notebooks/{mine}.ipynb", 4).cells[-1].execution_count == 3


@pytest.mark.parametrize(
    "name", ["notebooks/05_figure2.ipynb", "figures/figure2.pdf", "results/figure2_summary.csv"]
)
def test_a_file_of_the_users_stops_the_run_before_any_notebook(name, tmp_path):
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(lif.LifError, match=f"{name} would be replaced"):
        reproduce.run(reproduce.find(["01", "05"]), tmp_path, dataset="demo")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / name]
    assert (tmp_path / name).read_text() == "mine"


def test_a_missing_dataset_stops_the_run_before_any_notebook(tmp_path):
    with pytest.raises(lif.LifError, match="lif download caltech101"):
        reproduce.run(reproduce.find(["02", "06"]), tmp_path)
    assert not list(tmp_path.iterdir())


def test_working_copies_are_the_users(tmp_path, monkeypatch):
    load = lif.datasets.load
    monkeypatch.setattr(lif.datasets, "load", lambda name: name == "eth80" or load(name))
    folder, (table1, figure3) = tmp_path / "notebooks", reproduce.find(["04", "06"])
    assert len(lab.copy_notebooks(folder)) == len(reproduce.find([]))
    assert nbformat.read(folder / table1.name, 4) == nbformat.read(table1, 4)
    assert reproduce.defaults(folder / figure3.name) == (
        reproduce.defaults(figure3) | {"dataset": '"demo"'}
    )
    note, *cells = nbformat.read(folder / figure3.name, 4).cells
    assert "`lif download caltech101`" in note.source
    assert '`dataset = "caltech101"`' in note.source
    assert not any(cell.get("outputs") for cell in cells)

    with pytest.raises(lif.LifError, match="would be replaced"):
        reproduce.run([table1], tmp_path, dataset="demo")
    (folder / table1.name).write_text("edited")
    (folder / figure3.name).unlink()
    assert lab.copy_notebooks(folder, keep=True) == [folder / figure3.name]
    assert (folder / table1.name).read_text() == "edited"
