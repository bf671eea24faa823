"""Working copies of the notebooks, and JupyterLab on them."""

import os
import re
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import nbformat

from lif import datasets
from lif._publishing import reproduce
from lif._runtime.outputs import Output
from lif.datasets.published import SOURCES
from lif.errors import LifError


def copy_notebooks(folder: Path, keep: bool = False) -> list[Path]:
    """Put editable copies of the notebooks into `folder`, and return the new ones.

    Nothing is replaced: a copy that exists is an error, or with `keep` is left as it is.
    """
    targets = {source: folder / source.name for source in reproduce.find([])}
    taken = [target for target in targets.values() if os.path.lexists(target)]
    if taken and not keep:
        raise LifError(f"{taken[0]} exists already; choose another folder")
    targets = {source: target for source, target in targets.items() if target not in taken}
    present = cache(_present)
    for source, target in targets.items():
        notebook = nbformat.read(source, 4)
        if missing := [name for name in reproduce.needed(source) if not present(name)]:
            _use_demo(notebook, missing)
        # The copy is the user's, so it gets no line in the folder's record of lif's own files.
        Output(folder).check()
        folder.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, target)
    return list(targets.values())


def _present(name: str) -> bool:
    try:
        datasets.load(name)
    except LifError:
        return False
    return True


def _use_demo(notebook: nbformat.NotebookNode, missing: list[str]) -> None:
    """Set a notebook to the demo set, say so at its top, and drop the real datasets' outputs."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in code:
        cell.outputs, cell.execution_count = [], None
    line = re.findall(r"^dataset = [^#\n]*", code[0].source, re.MULTILINE)[0].strip()
    demo = f'dataset = "demo"  # published with {line.removeprefix("dataset = ")}'
    code[0].source = re.sub(r"^dataset = .*", lambda _: demo, code[0].source, flags=re.MULTILINE)
    if set(missing) <= set(SOURCES):
        remedy = f"run `lif download {' '.join(missing)}` in a terminal"
    else:
        remedy = "get the images as `data/README.md` says"
    note = (
        f"> **This copy uses the rendered demo set, because lif did not find "
        f"{' or '.join(f'`{name}`' for name in missing)}.** Its scores are not the published ones. "
        f"For those, {remedy}, set `{line}` below, and run all cells."
    )
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell(note))


def launch(folder: Path, flags: Sequence[str]) -> None:
    """Serve JupyterLab on `folder`, with this environment's kernel and `lif` before any other."""
    from jupyterlab.labapp import LabApp

    first = {"JUPYTER_PATH": Path(sys.prefix, "share/jupyter"), "PATH": Path(sys.executable).parent}
    for variable, path in first.items():
        os.environ[variable] = os.pathsep.join(filter(None, [str(path), os.getenv(variable)]))
    for variable in ("LIF_DATA", "LIF_CACHE"):  # kernels start in the notebooks' folder
        if value := os.getenv(variable):
            os.environ[variable] = str(Path(value).expanduser().absolute())
    LabApp.launch_instance([f"--ServerApp.root_dir={folder.absolute()}", *flags])
