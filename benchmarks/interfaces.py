"""Whole jobs, start-up included, through Python, the command line and a notebook."""

import contextlib
import tempfile
from pathlib import Path

import lif
from benchmarks.workbench import LIF, cold, copied, timed
from lif._runtime.locations import NOTEBOOKS

SCRIPT = """
import lif
data = lif.datasets.folder("images")
lif.evaluate(lif.extract(data, "sift"), data, lif.protocols.by_image(data, 3))
"""
NOTEBOOK = "-m", "papermill", NOTEBOOKS / "06_figure3.ipynb", "out.ipynb"
PARAMETERS = {"dataset": "images", "features": "sift", "detector": "hessian-laplace", "labelled": 3}
JOBS = {
    "lif --help": [*LIF, "--help"],
    "evaluate, Python": ["-c", SCRIPT],
    "evaluate, command": [*LIF, "evaluate", "images", "--features=sift", "--labelled=3", "--out=o"],
    "evaluate, notebook 6": [*NOTEBOOK, "--parameters_yaml", PARAMETERS],
    "train, command": [*LIF, "train", "images", "--out=model.lif"],
    "classify 20, command": [*LIF, "classify", "model.lif", "new"],
}


def run() -> None:
    spare = lif.datasets.caltech101_spare()
    for data in (spare[:60:3], spare[:300]):
        with tempfile.TemporaryDirectory() as root, contextlib.chdir(root):
            copied(data, Path("images"))
            copied(spare[-20:], Path("new"))
            for name, arguments in JOBS.items():
                first, again = cold(*arguments), timed(*arguments)
                times = f"{first.seconds:5.2f} s, again {again.seconds:5.2f} s"
                print(f"  {len(data):3} images, {name:22} {times}", flush=True)
