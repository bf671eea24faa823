"""Where the datasets, the cache and the notebooks are."""

import os
from pathlib import Path

import platformdirs

CACHE = "lif-cache"
PACKAGE = Path(__file__).resolve().parents[1]
CHECKOUT = None if (PACKAGE / "_notebooks").is_dir() else PACKAGE.parent
NOTEBOOKS = CHECKOUT / "notebooks" if CHECKOUT else PACKAGE / "_notebooks"


def _folder(variable: str) -> Path:
    default = CHECKOUT / "data" if CHECKOUT else platformdirs.user_cache_path("lif")
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def data_folder() -> Path:
    """Return the folder that holds the datasets."""
    return _folder("LIF_DATA")


def cache_folder() -> Path:
    """Return the cache: a folder of its own, so that clearing it touches nothing else."""
    folder = _folder("LIF_CACHE") / CACHE
    if folder.is_symlink():  # to a moved cache, or to a disk that holds other things too
        target = folder.resolve()
        return target if target.name == CACHE else target / CACHE
    return folder


def runs_folder() -> Path:
    """Return where runs write unless told otherwise."""
    return (CHECKOUT or Path.cwd()) / "runs"
