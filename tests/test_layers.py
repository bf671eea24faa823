"""Imports within lif run one way."""

import ast

from support import ROOT

LAYERS = [
    "errors locations paper tables",
    "cache fingerprint images metrics names parallel regions vectors",
    "pictures",
    "pyramid nbnn datasets recipes",
    "patches protocols fusion",
    "histograms",
    "detectors",
    "descriptors",
    "extraction",
    "distances evidence exchange fitting survey timing",
    "evaluation",
    "plots",
    "explorer notebook report reproduce",
    "publish workbench",
    "cli",
    "__init__ __main__",
]
LEVEL = {name: i for i, layer in enumerate(LAYERS) for name in layer.split()}


def test_each_module_imports_only_from_layers_below_it():
    for path in ROOT.glob("lif/**/*.py"):
        own = path.relative_to(ROOT / "lif").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "lif":
                for name in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    assert name == own or LEVEL[name] < LEVEL[own], f"{path.name} imports {name}"
