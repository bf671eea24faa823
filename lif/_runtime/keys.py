"""Cache keys. They are made of values and of lif's own source files, and never guess at code."""

import hashlib
import importlib.metadata
from functools import cache
from pathlib import Path

import cv2
import faiss
import numpy as np


def key(*values: object) -> str:
    """Return 32 hexadecimal digits that change with any of some arrays, texts or numbers."""
    digest = hashlib.sha256()
    for value in values:
        if isinstance(value, np.ndarray):
            digest.update(f"{value.dtype}{value.shape}".encode())
            digest.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        else:
            digest.update(repr(value).encode() + b"\0")
    return digest.hexdigest()[:32]


@cache
def _libraries() -> list[str]:
    names = "numba", "numpy", "pillow", "scikit-learn", "scipy"
    return [cv2.__version__, faiss.__version__, *map(importlib.metadata.version, names)]


class Source:
    """Some of lif's files and folders as they were on import, and the libraries that they use."""

    def __init__(self, *places: str | Path) -> None:
        self.places = [Path(place) for place in places]
        self.key = self._read()

    def is_current(self) -> bool:
        """Say whether the files are unedited. If not, either version may be the one that runs."""
        return self._read() == self.key

    def _read(self) -> str:
        files = [file for place in self.places for file in (place, *sorted(place.rglob("*")))]
        code = [file.read_bytes() for file in files if file.suffix in (".py", ".npy")]
        return key(*_libraries(), hashlib.sha256(b"".join(code)).hexdigest())
