import os
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from support import ROOT, command

import lif
from lif import notebook
from lif._publishing import reproduce

NOTEBOOKS = reproduce.find([])


def papermill(parameters, cwd):
    figure2 = ROOT / "notebooks/05_figure2.ipynb"
    arguments = [sys.executable, "-m", "papermill", figure2, "out.ipynb", *parameters.split()]
    environment = os.environ | {"JUPYTER_PATH": f"{sys.prefix}/share/jupyter"}
    return subprocess.run(arguments, cwd=cwd, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_runs_alone_on_the_demo_set(path, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reproduce.run([path], tmp_path / "{out}", dataset="demo", trials=2)
    cells = nbformat.read(tmp_path / "{out}/notebooks" / path.name, 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not any("Warning" in output.get("text", "") for output in outputs)
    for table in map(pd.read_csv, tmp_path.glob("*/results/*_summary.csv")):
        assert set(table.dataset) == {"demo"}
        assert table.f_measure.max() > 0.6


def test_plain_papermill_from_any_folder(demo, tmp_path):
    done = papermill(
        "-p dataset demo -p features sift,surf -p labelled 1,5 -p trials 3 -p out here", tmp_path
    )
    assert done.returncode == 0, done.stderr
    table = pd.read_csv(tmp_path / "here/results/figure2_summary.csv")
    assert table[["features", "labelled", "trials"]].to_numpy().tolist() == [
        [name, size, 3] for name in ("sift", "surf") for size in (1, 5)
    ]


def test_a_misspelt_parameter_fails_the_run(tmp_path):
    done = papermill("-p dataset demo -p labeled 5", tmp_path)
    assert done.returncode
    assert "unknown parameter 'labeled'" in done.stderr


@pytest.mark.parametrize("value", ["1,5", "[1, 5]", [1, 5]])
def test_lists_come_in_any_form(value, demo):
    run = notebook.Run(dataset="demo", labelled=value, photographs="false")
    assert (run.labelled, run.photographs) == ([1, 5], False)


@pytest.mark.parametrize(
    "name, value",
    [
        ("labelled", "1,x"),
        ("labelled", ""),
        ("trials", 0),
        ("trials", 2.5),
        ("features", "sfit"),
        ("features", ""),
        ("dataset", 7),
        ("dataset", ""),
        ("photographs", "no"),
    ],
)
def test_an_invalid_parameter_is_named(name, value):
    with pytest.raises(lif.LifError, match=name):
        notebook.Run(**{"dataset": "demo", name: value})


def test_kernels_start_from_the_running_interpreter(demo, tmp_path):
    (impostor := tmp_path / "kernels/python3").mkdir(parents=True)
    (impostor / "kernel.json").write_text(
        '{"argv": ["false"], "display_name": "x", "language": "python"}'
    )
    environment = os.environ | {"JUPYTER_PATH": str(tmp_path)}
    done = command("reproduce", "table1", "--demo", "--out", tmp_path, env=environment)
    assert done.returncode == 0, done.stderr
    assert "table1: F-measure" in done.stdout
    assert str(tmp_path / "figures") in done.stdout
