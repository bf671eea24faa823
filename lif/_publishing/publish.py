"""The one step that rewrites a checkout's results, figures, notebook outputs and quoted numbers."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import nbformat
import pandas as pd

from lif import paper
from lif._publishing import reproduce
from lif.errors import LifError
from lif.plots.labels import CLASSIFIERS, shown

DOCUMENTS = "README.md", "docs/paper.md", "docs/beyond.md"
BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
COLUMNS = {
    ("eth80", 370): "ETH-80, new views (Table 1)",
    ("eth80", 9): "ETH-80, 9 objects",
    ("caltech101", 30): "Caltech-101, 30 images",
}
HEADLINE = {
    **{(name, "nbnn"): shown(name) for name in ("sift", "surf", "gloh", "gm", "cmi")},
    ("hog", "kernel"): "HOG, one vector per image",
    ("auto", "auto"): "lif's `auto`: seven cues together",
    ("dinov2", "linear"): "DINOv2, a pretrained network",
}


def publish(checkout: Path, notebooks: Sequence[Path], scheduler: str = "") -> None:
    """Run notebooks on the full datasets and, only if all succeed, put their output in place."""
    sources = {path: path.read_bytes() for path in notebooks}
    with tempfile.TemporaryDirectory(prefix=".publish-", dir=checkout) as scratch:
        out = Path(scratch)
        reproduce.run(notebooks, out, photographs=False, scheduler=scheduler)
        if edited := [path for path, source in sources.items() if path.read_bytes() != source]:
            raise LifError(f"nothing was published: {edited[0]} was edited during the run")
        new = {checkout / "figures" / path.name: path for path in out.glob("figures/*")}
        new |= {checkout / "data/results" / path.name: path for path in out.glob("results/*")}
        for path in out.glob("notebooks/*"):
            _tidy(path, out.name)
            new[checkout / "notebooks" / path.name] = path
        results = {p.name: p for p in (*checkout.glob("data/results/*"), *out.glob("results/*"))}
        for i, name in enumerate(DOCUMENTS):
            (draft := out / f"{i}.md").write_text(
                filled((checkout / name).read_text("utf-8"), results), "utf-8"
            )
            new[checkout / name] = draft
        for target, source in new.items():
            source.replace(target)


def _tidy(path: Path, scratch: str) -> None:
    """Remove what belongs to one run: parameters, times, progress bars and links to `scratch`."""
    notebook = nbformat.read(path, 4)
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.tags]
    notebook.metadata = {
        "kernelspec": notebook.metadata.kernelspec,
        "language_info": {"name": "python"},
    }
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.tags else {}
    for count, cell in enumerate((c for c in notebook.cells if c.cell_type == "code"), start=1):
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        cell.outputs = [output for output in cell.outputs if scratch not in str(output)]
        for counted in (item for item in (cell, *cell.outputs) if "execution_count" in item):
            counted.execution_count = count
        for output in cell.outputs:  # a widget needs its kernel; its picture does not
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(notebook, path)


def filled(document: str, results: dict[str, Path]) -> str:
    """Return Markdown with each marked table made afresh from the files in `results`."""
    return BLOCK.sub(lambda match: match[1] + _table(match[2], results) + match[3], document)


def _table(kind: str, results: dict[str, Path]) -> str:
    """Return the "headline" table, that of the "paper", or that of "beyond" it."""
    sources = ["table1", "figure2", "figure3"] * (kind != "beyond") + ["beyond"] * (kind != "paper")
    rows = pd.concat(paper.beside(pd.read_csv(results[f"{name}_summary.csv"])) for name in sources)
    rows = rows.drop_duplicates(["dataset", "features", "classifier", "labelled"])
    cells = rows.f_measure.map("{:.3f}".format)
    if kind == "headline":
        cells += rows.paper.map(lambda p: f" (paper {paper.printed(p)})" if p > 0 else "")
    else:
        cells += rows.ci_low.map(" ({:.2f}–".format) + rows.ci_high.map("{:.2f})".format)
    table = rows.assign(cell=cells).pivot(
        index=["features", "classifier"], columns=["dataset", "labelled"], values="cell"
    )
    names = HEADLINE
    if kind != "headline":
        names = {key: _name(*key) for key in zip(rows.features, rows.classifier, strict=True)}
    if missing := [name for key, name in names.items() if key not in table.index]:
        raise LifError(f"nothing was published: the results lack {', '.join(missing)}")
    columns = [column for column in COLUMNS if column in table]
    lines = [["F-measure", *(COLUMNS[column] for column in columns)], ["---"] * (1 + len(columns))]
    lines += [[name, *table.loc[key, columns].fillna("")] for key, name in names.items()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _name(features: str, classifier: str) -> str:
    """Name a method, and its classifier unless that is the paper's."""
    if classifier in ("nbnn", features):
        return shown(features)
    return f"{shown(features)} ({CLASSIFIERS.get(classifier, classifier)})"
