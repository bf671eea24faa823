"""A result as a folder: CSV tables, figures, its settings, and one self-contained HTML page."""

import base64
import importlib.metadata
import json
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import faiss
import jinja2
import numba
import numpy as np
import PIL

from lif import plots
from lif._runtime.tables import write_csv
from lif.datasets import Dataset
from lif.evaluation.comparison import compare
from lif.evaluation.results import Result


def versions() -> dict[str, str]:
    """Return the versions of what the numbers depend on."""
    own = {"lif": importlib.metadata.version("lif"), "python": platform.python_version()}
    return own | {module.__name__: module.__version__ for module in (cv2, faiss, numba, np, PIL)}


def write_report(
    result: Result,
    data: Dataset,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    findings: Sequence[str] = (),
) -> Path:
    """Write everything about `result` into the folder `out`, and return the page's path."""
    out = Path(out).expanduser()
    (out / "figures").mkdir(parents=True, exist_ok=True)
    differences = compare(result)
    tables = {name: getattr(result, name) for name in ("summary", "per_class", "predictions")}
    for name, table in (tables | {"differences": differences}).items():
        write_csv(table, out / f"{name}.csv")
    settings = {**(settings or {}), "versions": versions()}
    record = json.dumps(settings, indent=2, default=str, ensure_ascii=False)
    (out / "settings.json").write_text(record + "\n", "utf-8", "backslashreplace")

    best = result.summary.sort_values(["labelled", "f_measure"]).iloc[-1]
    figures = {"ranking": plots.ranking(result)}
    if result.summary.labelled.nunique() > 1:
        figures["curves"] = plots.curves(result, "objects" if data.has_objects else "images")
    if len(differences):
        figures["differences"] = plots.differences(compare(result, b=best.features), data.rendered)
    figures["per_class"] = plots.per_class(result)
    figures["confusion"] = plots.confusion(result, best.features)
    figures["errors"] = plots.errors(result, data, best.features)
    pictures = {}
    for name, figure in figures.items():
        plots.save(figure, out / "figures" / name)
        pictures[name] = base64.b64encode((out / "figures" / f"{name}.png").read_bytes()).decode()

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("lif.workbench", ""), autoescape=True
    )
    page = templates.get_template("report.html").render(
        data=data, best=best, findings=findings, pictures=pictures, settings=record,
        summary=result.summary, differences=differences,
    )  # fmt: skip
    (out / "report.html").write_text(page, "utf-8", "backslashreplace")
    return out / "report.html"
