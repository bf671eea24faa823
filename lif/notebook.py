"""What every notebook needs around its experiment: sound parameters, and a place for output."""

import ast
import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import Markdown, display
from matplotlib.figure import Figure

from lif import classifiers, datasets, paper, plots
from lif._runtime.outputs import Output
from lif._runtime.parallel import cluster
from lif._runtime.tables import csv
from lif.datasets import Dataset
from lif.errors import LifError, items, sizes, whole
from lif.evaluation.results import Result
from lif.features import detectors
from lif.features.recipes import named, recipes_of
from lif.plots.style import files

_connection = ExitStack()  # to a cluster, for as long as the kernel lives


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str | Path | None):
        raise LifError(f"{name} must be text, not {value!r}; papermill's -r passes it unchanged")
    return str(value or "")


def _names(name: str, value: Any) -> list[str]:
    if not all(isinstance(item, str | Path) for item in items(value)):
        raise LifError(f"{name} must be names, not {type(value).__name__}; see the parameter cell")
    if not (names := [str(item) for item in items(value)]):
        raise LifError(f"{name} must not be empty")
    return names


def _dataset(name: str, value: Any) -> list[str]:
    if not isinstance(value, list | tuple):
        value = _text(name, value)
        if value and Path(value).expanduser().exists():
            return [value]  # a folder's name may have a comma
    return _names(name, value)


def _features(name: str, value: Any) -> list[str]:
    names = list(named(_names(name, value)))
    for each in names:
        recipes_of(each, each)
    return names


def _detector(name: str, value: Any) -> str | None:
    """The usual detector is None to `extract`, so that dense features keep their grid."""
    text = _text(name, value)
    return text if text and detectors.resolve(text) != detectors.HessianLaplace() else None


def _flag(name: str, value: Any) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise LifError(f"{name} must be true or false, not {value!r}")
    return str(value).lower() == "true"


# A new parameter is a line in a notebook's parameter cell, and a line here.
PARSERS: dict[str, Callable[[str, Any], Any]] = {
    "dataset": _dataset,
    "features": _features,
    "learned": lambda name, value: _features(name, value) if value else [],
    "detector": _detector,
    "classifier": lambda name, value: list(classifiers.named(_names(name, value))),
    "labelled": sizes,
    "held_out": whole,
    "per_class": lambda name, value: whole(name, value) if value else None,
    "trials": whole,
    "seed": lambda name, value: whole(name, value, 0),
    "photographs": _flag,
    "out": _text,
    "scheduler": _text,
}


def _assigned(cells: Iterable[str]) -> list[str]:
    nodes = [node for cell in cells for node in ast.walk(ast.parse(cell))]
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


def _refuse_unknown_parameters() -> None:
    """Fail if papermill has set a name that the notebook does not have; it only warns."""
    request = getattr(shell := get_ipython(), "parent_header", None)
    if not shell or not request or request["content"].get("allow_stdin", True):
        return  # a person runs the cells, and may write anything in them
    cells = shell.user_ns["In"]
    for i, cell in enumerate(cells):
        if cell.startswith("# Parameters\n") and (known := _assigned(cells[:i])):
            if unknown := [name for name in _assigned([cell]) if name not in known]:
                raise LifError(f"unknown parameter {unknown[0]!r}; there are: {', '.join(known)}")
            return


class Run:
    """A notebook's checked parameters, as attributes; its datasets; and its output folder.

    Parameters
    ----------
    variables
        The notebook's `globals()`. A parameter is read there each time that it is used, so
        running the parameter cell again takes effect at once.
    **fixed
        Parameters that keep the given value.
    """

    def __init__(self, variables: dict[str, Any] | None = None, /, **fixed: Any) -> None:
        _refuse_unknown_parameters()
        self._values = ChainMap(fixed, variables or {}, {"out": "", "scheduler": ""})
        self._loaded: tuple[list[str], str] | None = None
        for name in PARSERS:
            if isinstance(self._values.get(name), str | int | float | list):
                getattr(self, name)
        Output(self.folder).check()

    def __getattr__(self, name: str) -> Any:
        if name not in PARSERS or name not in self._values:
            raise AttributeError(f"this notebook has no parameter {name!r}")
        return PARSERS[name](name, self._values[name])

    @property
    def datasets(self) -> list[Dataset]:
        """The datasets that `dataset` names. They are loaded on the cluster of `scheduler`."""
        if self._loaded != (self.dataset, self.scheduler):
            _connection.close()
            _connection.enter_context(cluster(self.scheduler))
            self._datasets = [datasets.load(name) for name in self.dataset]
            self._loaded = self.dataset, self.scheduler
        return self._datasets

    @property
    def data(self) -> Dataset:
        """The dataset, for a notebook that takes one."""
        if len(self.datasets) > 1:
            raise LifError(f"dataset must name one dataset here, not {', '.join(self.dataset)}")
        return self.datasets[0]

    @property
    def rendered(self) -> bool:
        """Whether any of the datasets is the demo set."""
        return any(data.rendered for data in self.datasets)

    @property
    def folder(self) -> Path:
        """Where output goes: `out`, or else `runs/DATASET` in the working directory."""
        usual = Path("runs", "-".join(data.name for data in self.datasets))
        return Path(self.out or usual).expanduser().absolute()

    def figure(self, figure: Figure, name: str, kind: str = "figures") -> Figure:
        """Save a figure as PNG and PDF, and return it to be shown."""
        self._write({f"{kind}/{name}.{suffix}": file for suffix, file in files(figure).items()})
        return figure

    def table(self, table: pd.DataFrame, name: str) -> None:
        """Save a table as CSV."""
        self._write({f"results/{name}.csv": csv(table)})

    def result(self, result: Result, name: str) -> None:
        """Save a result's table of classes as `name`, and its summary beside it."""
        tables = {name: result.per_class, f"{name}_summary": result.summary}
        self._write({f"results/{stem}.csv": csv(table) for stem, table in tables.items()})

    def _write(self, contents: Mapping[str, bytes | str]) -> None:
        """Write files that belong together: none, if one of the user's is in the way."""
        output = Output(self.folder)
        output.check(contents)
        for name, content in contents.items():
            output.write(name, content)


def say(*paragraphs: str) -> None:
    """Show prose that is made from the results."""
    display(Markdown("\n\n".join(paragraphs)))


def literal(name: str) -> str:
    """Return a user's name for a class, file or dataset as Markdown that shows it unchanged."""
    return re.sub(r"[^\w +,.-]|(?<!\w)_", lambda match: f"&#{ord(match[0])};", name)


def method(name: str) -> str:
    """Return a method's name as Markdown, with lif's own acronyms in capitals."""
    return literal(plots.shown(name))


def link(path: Path) -> str:
    """Return a Markdown link that opens a file from a notebook in the working directory."""
    relative = Path(os.path.relpath(path)).as_posix()
    return f"[{literal(relative)}]({quote(relative)})"


def verdict(row: Any) -> str:
    """Put one row of `lif.compare` into words."""
    outcome = {row.a: "beats", row.b: "loses to"}.get(row.verdict, "is not distinguished from")
    interval = f"95 % interval {row.ci_low:+.3f} to {row.ci_high:+.3f}"
    return f"{method(row.a)} **{outcome}** {method(row.b)} ({row.difference:+.3f}, {interval})"


def against_paper(result: Result) -> list[str]:
    """Say of each score that the paper also gives whether it is below, near or above that."""
    rows = list(paper.beside(result).dropna(subset="paper").itertuples())
    if not rows:
        return ["The paper gives no value for this experiment."]
    lines = [
        f"- {method(row.features)} is **{paper.standing(row)}** the paper's "
        f"{paper.printed(row.paper)}: {row.f_measure:.3f} ({row.ci_low:.2f} to {row.ci_high:.2f})"
        for row in rows
    ]
    return [f"Against the paper, where near is within our interval or within {paper.NEAR}:", *lines]


def subset(data: Dataset, views: int = 4, classes: int = 3) -> tuple[Dataset, int]:
    """Return a part of a dataset that is quick to search, and how much of a class to label.

    It has one in `views` of each object's views; without objects, 20 images of one in `classes`.
    """
    if data.has_objects:
        return data[pd.Series(data.groups).groupby(data.groups).cumcount() % views == 0], 9
    first = pd.Series(data.labels).groupby(data.labels).cumcount() < 20
    return data[first & pd.Series(data.labels).isin(data.classes[::classes])], 15
