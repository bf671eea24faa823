"""Running the notebooks headless, with papermill."""

import ast
import logging
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from lif import datasets
from lif._runtime.locations import NOTEBOOKS
from lif._runtime.outputs import Output
from lif.errors import LifError, items

# The files that each of `lif.notebook.Run`'s methods writes for a name.
SAVED = {
    "figure": ["figures/{}.png", "figures/{}.pdf"],
    "table": ["results/{}.csv"],
    "result": ["results/{}.csv", "results/{}_summary.csv"],
}


class OwnKernel(AsyncKernelManager):
    """Starts kernels from the running interpreter, whichever kernels are registered."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
        self._sockets = tempfile.TemporaryDirectory(prefix="lif-")
        if sys.platform != "win32":
            self.transport = "ipc"  # sockets that are files: nothing listens on a port
            self.ip = f"{self._sockets.name}/kernel"

    def cleanup_ipc_files(self) -> None:
        self._sockets.cleanup()


def find(names: Sequence[str]) -> list[Path]:
    """Return notebooks by path, number or name: `05`, `figure2` or `05_figure2`; or all."""
    known = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
    found = []
    for name in names:
        stem = name.removesuffix(".ipynb")
        matches = [p for p in known if stem.zfill(2) in (p.stem, *p.stem.split("_", 1))]
        found += [Path(name)] if Path(name).is_file() else matches
        if not matches and not Path(name).is_file():
            raise LifError(f"no notebook {name!r}; there are: {', '.join(p.stem for p in known)}")
    return found or known


def defaults(path: Path) -> dict[str, str]:
    """Return a notebook's parameters, each with the source of its default."""
    try:
        found = papermill.inspect_notebook(_unformatted(path))
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise LifError(f"{path} is not a Python notebook: {error}") from error
    return {name: parameter["default"] for name, parameter in found.items()}


def needed(path: Path) -> list[str]:
    """Return the datasets that a notebook uses by default, other than the demo set."""
    return [name for name in items(defaults(path).get("dataset", "")) if name != "demo"]


def saved(path: Path) -> Iterator[str]:
    """Yield the files that running a notebook writes, as far as its source spells them out."""
    yield f"notebooks/{path.name}"
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type != "code":
            continue
        try:
            calls = [
                node for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Call)
            ]
        except SyntaxError:  # IPython's own syntax
            continue
        for call in calls:
            match call:
                case ast.Call(ast.Attribute(ast.Name("run"), method), [_, ast.Constant(name)], []):
                    yield from (pattern.format(name) for pattern in SAVED.get(method, []))


def run(notebooks: Sequence[Path], out: Path, **parameters: Any) -> None:
    """Execute notebooks into `out`, giving each those of `parameters` that it has."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    output = Output(out.expanduser().absolute())
    if any(p.resolve() == (output.folder / "notebooks" / p.name).resolve() for p in notebooks):
        raise LifError(f"--out {out} would overwrite the notebooks themselves; choose another")
    known = [defaults(path) for path in notebooks]
    output.check(name for path in notebooks for name in saved(path))
    if "dataset" not in parameters:  # find out now, not in an hour
        for name in dict.fromkeys(name for path in notebooks for name in needed(path)):
            datasets.load(name)
    parameters["out"] = str(output.folder)
    for number, (path, own) in enumerate(zip(notebooks, known, strict=True), start=1):
        print(f"[{number}/{len(notebooks)}] {path.stem}", file=sys.stderr, flush=True)
        executed = _execute(path, {name: v for name, v in parameters.items() if name in own})
        output.write(f"notebooks/{path.name}", nbformat.writes(executed) + "\n")


def _execute(path: Path, parameters: dict[str, Any]) -> nbformat.NotebookNode:
    try:
        executed = papermill.execute_notebook(
            _unformatted(path),
            None,
            parameters,
            kernel_name="python3",
            kernel_manager_class=OwnKernel,
            shutdown_kernel="immediate",
            progress_bar=False,
            stderr_file=sys.stderr,
        )
    except papermill.PapermillExecutionError as error:
        if len(error.traceback) > 1:  # a fault in the notebook's code, and not a LifError
            print(*error.traceback, sep="\n", file=sys.stderr)
        raise LifError(f"{path.stem} failed: {error.evalue}") from error
    if any(cell.metadata.papermill.status != "completed" for cell in executed.cells):
        raise KeyboardInterrupt  # papermill swallows it
    return executed


def _unformatted(path: Path) -> str:
    """Return a path in which papermill will not take braces for a template."""
    return str(path).replace("{", "{{").replace("}", "}}")


def tables(out: Path, since: float = 0) -> str:
    """Return the F-measures that were written under `out` after the time `since`, as text."""
    blocks = []
    for path in sorted(out.glob("results/*_summary.csv"), key=lambda path: path.stat().st_mtime):
        if path.stat().st_mtime >= since:
            table = pd.read_csv(path).pivot_table(
                "f_measure", "method", ["dataset", "labelled"], sort=False
            )
            title = path.stem.removesuffix("_summary")
            blocks.append(f"{title}: F-measure\n{table.to_string(float_format='%.3f', na_rep='')}")
    return "\n\n".join(blocks)
