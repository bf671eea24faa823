"""A result's summary as a LaTeX table that needs no package."""

import re

from lif.evaluation.results import Result
from lif.plots.labels import methods

SPECIAL = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def escaped(text: str) -> str:
    """Return LaTeX that prints some text. The braces keep a leading [ or * from the row above."""
    return "{" + re.sub(r"\s", " ", text).translate(str.maketrans(SPECIAL)) + "}"


def summary_table(result: Result) -> str:
    """Return a `tabular` with a row for each method and labelled size, best first."""
    rows = result.summary.sort_values(["labelled", "f_measure"], ascending=False, kind="stable")
    columns = {
        "Method": rows.method.map(methods(rows).label).map(escaped),
        "Labelled": rows.labelled.map(str),
        "F-measure": rows.f_measure.map("{:.3f}".format),
        r"95\,\% interval": rows.ci_low.map("{:.3f}--".format) + rows.ci_high.map("{:.3f}".format),
        "Accuracy": rows.accuracy.map("{:.3f}".format),
    }
    if "dimension" in rows:
        columns["Dim."] = rows.dimension.map("{:.0f}".format).replace("nan", "")
    if "seconds" in rows:
        columns["ms"] = (1000 * rows.seconds).map("{:.1f}".format).replace("nan", "")
    head, *body = (
        " & ".join(row) + r" \\" for row in [columns, *zip(*columns.values(), strict=True)]
    )
    start = r"\begin{tabular}{l" + "r" * (len(columns) - 1) + "}"
    return "\n".join([start, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])
