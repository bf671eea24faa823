"""Anyone's images: `class/image` or `class/object/image`."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from lif._runtime import cache
from lif._runtime.parallel import parallel_map
from lif.datasets.dataset import Dataset
from lif.datasets.images import SUFFIXES
from lif.datasets.pictures import READER, digest, picture
from lif.errors import LifError

CLUTTER = {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini"}
CLUTTER |= {"system volume information", "lost+found", "lif-cache"}


def files(root: Path, depth: int = 8) -> Iterator[Path]:
    """Yield the files down to `depth` levels in sorted order, but for hidden ones and clutter."""
    for item in sorted(os.scandir(root), key=lambda item: item.name):
        if item.name.startswith(".") or item.name.lower() in CLUTTER:
            continue
        if not item.is_dir():
            yield root / item.name
        elif depth > 1:
            yield from files(root / item.name, depth - 1)


def is_image(path: Path) -> bool:
    """Say whether a file is named as an image."""
    return path.suffix.lower() in SUFFIXES


def _printable(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def text(path: Path) -> str:
    """Return a path as text that is the same on every system, however it stores accents."""
    return unicodedata.normalize("NFC", _printable(path))


def folder(path: str | Path) -> Dataset:
    """List `class/image` and `class/object/image` under `path`, and check that all decode."""
    root = Path(path).expanduser().absolute()
    if not root.is_dir():
        raise LifError(f"{path}: no such folder")
    found = {file: text(file.relative_to(root)) for file in files(root, 4)}
    paths = [file for file, name in found.items() if is_image(file) and name.count("/") in (1, 2)]
    if not paths:
        raise LifError(f"{path}: found no images as class/image or class/object/image")
    require_readable(paths)
    names = [found.pop(file) for file in paths]
    labels, groups = [], []
    first_copy: dict[tuple[str, str], str] = {}
    for file, name in zip(paths, names, strict=True):
        label, *rest = name.split("/")
        alone = first_copy.setdefault((label, digest(file)), name)  # copies are one group
        labels.append(label)
        groups.append(f"{label}/{rest[0]}" if len(rest) == 2 else alone)
    title = text(Path(root.resolve().name))
    columns = np.array(names), np.array(labels), np.array(groups)
    unused = dict.fromkeys(found.values(), "no image at class/ or class/object/")
    return Dataset(title, paths, *columns, unused=unused)


def loose(places: Sequence[str | Path], white: float | None = None) -> Dataset:
    """List unlabelled images, given as files and folders, and check that all decode."""
    given: list[Path] = []
    for place in (Path(place).expanduser() for place in places):
        given += filter(is_image, files(place)) if place.is_dir() else [place]
    if not given:
        raise LifError(f"found no images in {', '.join(map(str, places))}")
    require_readable(paths := [path.absolute() for path in given])
    names = np.array([_printable(path) for path in given])
    return Dataset("queries", paths, names, np.full(len(paths), ""), names, white=white)


def require_readable(paths: Sequence[Path]) -> None:
    """Raise one error that names every file which does not decode whole."""
    problems = [p for p in parallel_map(_problem, paths, "checking images") if p]
    if problems:
        listing = "\n  ".join(problems)
        raise LifError(f"{len(problems)} unreadable; remove them or save them again:\n  {listing}")


def _problem(path: Path) -> str | None:
    try:
        key = f"readable/{READER}/{digest(path)}"
        if not cache.entry(key).exists():
            picture(path)
            cache.write(cache.entry(key), b"")
    except cache.CacheError:
        raise
    except LifError as error:
        return str(error)
    return None
