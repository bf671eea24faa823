"""Running the notebooks headless, with papermill."""

import logging
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from lif import datasets
from lif._runtime.locations import NOTEBOOKS
from lif.errors import LifError


class OwnKernel(AsyncKernelManager):
    """Starts kernels from the running interpreter, whichever kernels are registered."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
        if sys.platform != "win32":
            self.transport = "ipc"  # sockets that are files: nothing listens on a port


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


def copy_notebooks(folder: Path) -> list[Path]:
    """Put editable copies of the notebooks into `folder`, replacing nothing."""
    targets = {source: folder / source.name for source in find([])}
    if taken := [target for target in targets.values() if target.exists()]:
        raise LifError(f"{taken[0]} exists already; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    return [shutil.copyfile(source, target) for source, target in targets.items()]


def run(notebooks: Sequence[Path], out: Path, **parameters: Any) -> None:
    """Execute notebooks into `out`, giving each those of `parameters` that it has."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    out = out.absolute()
    if any(path.resolve() == (out / "notebooks" / path.name).resolve() for path in notebooks):
        raise LifError(f"--out {out} would overwrite the notebooks themselves; choose another")
    known = [papermill.inspect_notebook(path) for path in notebooks]
    demo = parameters.get("dataset") == "demo"
    for name in [] if demo else ("eth80", "caltech101"):  # find out now, not in an hour
        if any(name in own.get("dataset", {}).get("default", "") for own in known):
            datasets.load(name)
    (out / "notebooks").mkdir(parents=True, exist_ok=True)
    for i, (path, own) in enumerate(zip(notebooks, known, strict=True)):
        print(f"[{i + 1}/{len(notebooks)}] {path.stem}", file=sys.stderr, flush=True)
        given = {name: v for name, v in (parameters | {"out": str(out)}).items() if name in own}
        target = out / "notebooks" / path.name
        try:
            executed = papermill.execute_notebook(
                path,
                str(target).replace("{", "{{").replace("}", "}}"),  # it formats this name
                given,
                kernel_name="python3",
                kernel_manager_class=OwnKernel,
                shutdown_kernel="immediate",
                progress_bar=False,
                stderr_file=sys.stderr,
            )
        except papermill.PapermillExecutionError as error:
            raise LifError(f"{path.stem} failed: {error.evalue}") from error
        if any(cell.metadata.papermill.status != "completed" for cell in executed.cells):
            raise KeyboardInterrupt  # papermill swallows it


def tables(out: Path, since: float = 0) -> str:
    """Return the F-measures that were written under `out` after the time `since`, as text."""
    blocks = []
    for path in sorted(out.glob("results/*_summary.csv"), key=lambda path: path.stat().st_mtime):
        if path.stat().st_mtime >= since:
            table = pd.read_csv(path).pivot_table(
                "f_measure", "features", ["dataset", "labelled"], sort=False
            )
            title = path.stem.removesuffix("_summary")
            blocks.append(f"{title}: F-measure\n{table.to_string(float_format='%.3f', na_rep='')}")
    return "\n\n".join(blocks)
