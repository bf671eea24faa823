"""A result as a folder: tables, figures, its settings, and one self-contained HTML page."""

import importlib.metadata
import json
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import faiss
import numba
import numpy as np
import pandas as pd
import PIL
from matplotlib.figure import Figure

from lif import plots
from lif._runtime.outputs import Output
from lif._runtime.tables import csv
from lif.datasets import Dataset
from lif.evaluation.comparison import compare
from lif.evaluation.results import Result
from lif.plots.style import files
from lif.plots.tables import require_same_images, tests
from lif.workbench.answer import Answer, answer, command, program
from lif.workbench.latex import summary_table
from lif.workbench.page import misclassified, page

TABLES = ["summary", "per_class", "predictions", "differences", "errors", "unused"]
FIGURES = ["ranking", "curves", "differences", "per_class", "confusion", "errors"]
FILES = ["report.html", "settings.json", "summary.tex", *(f"{name}.csv" for name in TABLES)]
FILES += [f"figures/{name}.{suffix}" for name in FIGURES for suffix in ("png", "pdf")]


def versions() -> dict[str, str]:
    """Return the versions of what the numbers depend on."""
    own = {"lif": importlib.metadata.version("lif"), "python": platform.python_version()}
    return own | {module.__name__: module.__version__ for module in (cv2, faiss, numba, np, PIL)}


def check_report(out: str | Path) -> None:
    """Raise LifError if a report cannot be written to `out`, or would replace a user's file."""
    Output(out).check(FILES)


def write_report(
    result: Result,
    data: Dataset,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    findings: Sequence[str] = (),
) -> Path:
    """Write everything about a result into a folder, in place of any earlier report there.

    Parameters
    ----------
    result : Result
        On one dataset.
    data : Dataset
        The dataset that was evaluated.
    out : path
        The folder. Files that lif did not write, or that were changed since, are never replaced.
    settings : dict, optional
        Recorded in `settings.json`. With a `folder`, the page gives the `lif train` command.
    findings : sequence of str
        Sentences about the data.

    Returns
    -------
    Path
        The page, `report.html`.
    """
    require_same_images(result, data)
    check_report(out)
    settings = {**(settings or {}), "versions": versions()}
    differences = compare(result)
    found = answer(result, differences)
    errors = misclassified(tests(result, found.best.method))

    tables = {name: getattr(result, name) for name in ("summary", "per_class", "predictions")}
    tables |= {"differences": differences, "errors": errors.drop(columns="image")}
    if data.unused:
        tables["unused"] = pd.DataFrame(data.unused.items(), columns=["path", "reason"])
    texts = {f"{name}.csv": csv(table) for name, table in tables.items()}
    texts["summary.tex"] = summary_table(result)
    texts["settings.json"] = json.dumps(settings, indent=2, default=str, ensure_ascii=False) + "\n"

    figures = _comparisons(result, found, narrow=False)
    figures["confusion"] = plots.confusion(result, found.best.method)
    figures["errors"] = plots.errors(result, data, found.best.method)
    drawn = {name: files(figure) for name, figure in figures.items()}
    narrow = _comparisons(result, found, narrow=True)
    texts["report.html"] = page(
        result,
        data,
        found,
        errors,
        command=command(result, found.best.method, settings),
        python=program(result, found.best.method, settings),
        findings=findings,
        differences=differences,
        files=list(texts),
        settings=texts["settings.json"],
        charts={name: formats["png"] for name, formats in drawn.items()},
        narrow_charts={name: plots.png(figure, 180) for name, figure in narrow.items()},
    )

    output = Output(out)
    for name, formats in drawn.items():
        for suffix, content in formats.items():
            output.write(f"figures/{name}.{suffix}", content)
    for name, text in texts.items():
        output.write(name, text.encode(errors="backslashreplace"))
    output.clear(*FILES)
    return output.folder / "report.html"


def _comparisons(result: Result, found: Answer, narrow: bool) -> dict[str, Figure]:
    """Return the charts that compare the methods."""
    figures = {
        "ranking": plots.ranking(result, narrow),
        "per_class": plots.per_class(result, narrow),
    }
    if result.summary.labelled.nunique() > 1:
        figures["curves"] = plots.curves(result, narrow=narrow)
    if len(found.leads):
        figures["differences"] = plots.differences(found.leads, result, narrow)
    return figures
