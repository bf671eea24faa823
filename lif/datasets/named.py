"""From what a user types to a dataset: a registered name, a folder or a table."""

from collections.abc import Callable
from pathlib import Path

from lif._runtime.locations import data_folder
from lif.datasets import selection
from lif.datasets.dataset import Dataset
from lif.datasets.demo.rendered import demo
from lif.datasets.folders import folder
from lif.datasets.others import SAMPLES
from lif.datasets.published import SOURCES
from lif.datasets.selection import Globs, Paths
from lif.datasets.tables import table
from lif.errors import LifError, listed

NAMED: dict[str, Callable[[], Dataset]] = {name: source.find for name, source in SOURCES.items()}
NAMED["demo"] = demo
NAMED |= {sample.name: sample.find for sample in SAMPLES}
BUILT_IN = "lif:"  # before a name, it rules out a folder of that name


def load(
    place: str | Path,
    *,
    pattern: str | None = None,
    exclude: Globs = None,
    per_class: int | None = None,
    white: float | None = None,
    without: Paths = (),
) -> Dataset:
    """Return a registered dataset, a folder's or a table's.

    Parameters
    ----------
    place : str or Path
        "eth80", "caltech101", "demo", or a path. Where a folder has such a name, write "./demo"
        for the folder and "lif:demo" for the registered dataset.
    pattern, exclude, per_class, white, without
        As for `folder`. A registered dataset takes no `pattern`.

    Returns
    -------
    Dataset
    """
    path = Path(place).expanduser()
    if isinstance(place, str) and (name := place.removeprefix(BUILT_IN)) in NAMED:
        is_download = name in SOURCES and path.resolve().is_relative_to(data_folder().resolve())
        if path.is_dir() and not is_download:
            raise LifError(
                f"{name} is both a built-in dataset and the folder {path.absolute()}; "
                f"write ./{name} for the folder, or {BUILT_IN}{name} for the built-in one"
            )
        if pattern is not None:
            raise LifError(f"{name} has its own classes, and takes no pattern")
        data = NAMED[name]()
        files = dict(zip(data.names.tolist(), data.paths, strict=True))
        data = selection.left_out(data, selection.unwanted(data_folder(), files, exclude, without))
        selection.require_images(data, f"{name}: no images are left")
        return selection.sampled(data, per_class)
    if not path.exists():
        raise LifError(f"{place}: no such folder or table, and not one of {listed(NAMED)}")
    read = folder if path.is_dir() else table
    return read(
        place, pattern=pattern, exclude=exclude, per_class=per_class, white=white, without=without
    )
