"""What every notebook needs around its experiment: sound parameters, and a place for output."""

import ast
import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import Markdown, display
from matplotlib.figure import Figure

from lif import datasets, plots
from lif._runtime.locations import runs_folder
from lif._runtime.parallel import cluster
from lif._runtime.tables import write_csv
from lif.errors import LifError, items, sizes, whole
from lif.evaluation.results import Result
from lif.features.recipes import named, recipes_of

_connection = ExitStack()  # to a cluster, for as long as the kernel lives


def _features(name: str, value: Any) -> list[str]:
    names = list(named(map(str, items(value))))
    if not names and name == "features":
        raise LifError("features must name at least one descriptor")
    for each in names:
        recipes_of(each, each)
    return names


def _flag(name: str, value: Any) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise LifError(f"{name} must be true or false, not {value!r}")
    return str(value).lower() == "true"


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str | Path | None):
        raise LifError(f"{name} must be text, not {value!r}; papermill's -r passes it unchanged")
    return str(value or "")


PARSERS: dict[str, Callable[[str, Any], Any]] = {
    "dataset": _text,
    "features": _features,
    "learned": _features,
    "labelled": sizes,
    "held_out": whole,
    "trials": whole,
    "seed": lambda name, value: whole(name, value, 0),
    "photographs": _flag,
    "out": _text,
    "scheduler": _text,
}


def _injected() -> list[str]:
    """Return the names that papermill has set in this kernel."""
    cells = shell.user_ns["In"] if (shell := get_ipython()) else []
    sources = [cell for cell in cells if cell.startswith("# Parameters\n")]
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


class Run:
    """A notebook's checked parameters, as attributes; `datasets`; and its output folder.

    `dataset` is a name or a folder. Several of the names may be joined by commas.
    """

    dataset: str
    out: str
    scheduler: str

    def __init__(self, **parameters: Any) -> None:
        if unknown := [name for name in _injected() if name not in parameters]:
            raise LifError(f"unknown parameter {unknown[0]!r}; there are: {', '.join(parameters)}")
        for name, value in ({"out": "", "scheduler": ""} | parameters).items():
            setattr(self, name, PARSERS[name](name, value))
        _connection.close()
        _connection.enter_context(cluster(self.scheduler))
        if not (names := items(self.dataset)):
            raise LifError("dataset must be eth80, caltech101, demo or a folder")
        names = names if set(names) <= set(datasets.NAMED) else [self.dataset]
        self.datasets = [datasets.load(name) for name in names]
        self.rendered = any(data.rendered for data in self.datasets)
        usual = runs_folder() / "-".join(data.name for data in self.datasets)
        self.folder = Path(self.out).expanduser() if self.out else usual

    @property
    def data(self) -> datasets.Dataset:
        """The dataset, for a notebook that takes one."""
        if len(self.datasets) > 1:
            raise LifError(f"dataset must name one dataset here, not {self.dataset!r}")
        return self.datasets[0]

    def path(self, kind: str, name: str) -> Path:
        """Return a path in a subfolder of the output folder, which is made if need be."""
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        return self.folder / kind / name

    def figure(self, figure: Figure, name: str, kind: str = "figures") -> Figure:
        """Save a figure as PNG and PDF, and return it to be shown."""
        plots.save(figure, self.path(kind, name))
        return figure

    def table(self, table: pd.DataFrame, name: str) -> None:
        """Save a table as CSV."""
        write_csv(table, self.path("results", f"{name}.csv"))

    def result(self, result: Result, name: str) -> None:
        """Save a result's table of classes as `name`, and its summary beside it."""
        self.table(result.per_class, name)
        self.table(result.summary, f"{name}_summary")


def say(*paragraphs: str) -> None:
    """Show prose that is made from the results."""
    display(Markdown("\n\n".join(paragraphs)))


def literal(name: str) -> str:
    """Return a class's or a method's name as Markdown that shows it unchanged."""
    return re.sub(r"[^\w +,.-]|(?<!\w)_", lambda match: f"&#{ord(match[0])};", plots.shown(name))


def verdict(row: Any) -> str:
    """Put one row of `lif.compare` into words."""
    a, b = literal(row.a), literal(row.b)
    outcome = "ties with" if row.verdict == "tie" else "beats" if row.ci_low > 0 else "loses to"
    interval = f"95 % interval {row.ci_low:+.3f} to {row.ci_high:+.3f}"
    return f"{a} **{outcome}** {b} ({row.difference:+.3f}, {interval})"
