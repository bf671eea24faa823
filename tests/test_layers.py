"""Imports within lif run one way, and change nothing outside it."""

import ast
import subprocess
import sys

import pytest
from support import ROOT

LAYERS = [
    "errors paper",
    "_runtime",
    "datasets",
    "features",
    "classifiers",
    "evaluation",
    "plots",
    "workbench",
    "notebook _publishing",
    "cli",
    "__init__ __main__",
]
LEVEL = {name: i for i, layer in enumerate(LAYERS) for name in layer.split()}


def imported(source):
    """Return the parts of lif that some code imports, however it spells the import."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return {(name.split(".") + ["cli"])[1] for name in names if name.split(".")[0] == "lif"}


@pytest.mark.parametrize(
    "source", ["import lif.plots", "from lif import plots", "def f():\n from lif.plots.a import b"]
)
def test_every_spelling_of_an_import_is_seen(source):
    assert imported(source) == {"plots"}


def test_each_module_imports_only_from_layers_below_it():
    for path in ROOT.glob("lif/**/*.py"):
        own = path.relative_to(ROOT / "lif").parts[0].removesuffix(".py")
        for name in imported(path.read_text("utf-8")):
            assert name == own or LEVEL[name] < LEVEL[own], f"{path.name} imports {name}"


def test_importing_changes_no_other_library_s_settings():
    code = """
import logging, warnings, faiss, numba, pandas, pooch, sklearn.base, scipy.optimize, scipy.sparse
from PIL import Image
Image.init()
state = lambda: (list(warnings.filters), sorted(Image.OPEN), logging.root.level)
before = state()
import lif
lif.extract, lif.evaluate, lif.train
assert state() == before
"""
    subprocess.run([sys.executable, "-c", code], check=True)
