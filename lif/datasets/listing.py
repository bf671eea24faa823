"""The files under a folder, and their names as text."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from lif.datasets.dataset import HIDDEN
from lif.datasets.images import SUFFIXES, starts_as_image
from lif.errors import LifError

CLUTTER = {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini"}
CLUTTER |= {"system volume information", "lost+found", "lif-cache"}
NO_IMAGE = "not an image by its name"


def walk(root: Path, depth: int = 100, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, str]]:
    """Yield what is under `root` in sorted order, each with a reason to pass it over, or ""."""
    try:
        items = sorted(os.scandir(root), key=lambda item: item.name)
    except OSError as error:
        raise LifError(f"{root}: {error.strerror}") from error
    above = (*above, root.resolve())
    for item in items:
        path = root / item.name
        if item.name.startswith(".") or item.name.lower() in CLUTTER:
            yield path, HIDDEN
        elif not item.is_dir():
            yield path, ""
        elif item.is_symlink() and any(f.is_relative_to(path.resolve()) for f in above):
            yield path, "a link to a folder above it"
        elif depth > 1:
            yield from walk(path, depth - 1, above)


def files(root: Path, depth: int = 100) -> Iterator[Path]:
    """Yield the files down to `depth` levels in sorted order, but for hidden ones and clutter."""
    return (path for path, reason in walk(root, depth) if not reason)


def is_image(path: Path) -> bool:
    """Say whether a file is named as an image, or has no extension and starts as one."""
    return path.suffix.lower() in SUFFIXES if path.suffix else starts_as_image(path)


def printable(path: Path) -> str:
    """Return a path as text that can be printed, whatever bytes it holds."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def text(path: Path) -> str:
    """Return a path as text that is the same on every system, however it stores accents."""
    return unicodedata.normalize("NFC", printable(path))
