"""Image files as the cache knows them: by their content, and reduced only once."""

import hashlib
import importlib.metadata
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lif._runtime import cache
from lif._runtime.keys import Source, key
from lif.datasets.images import MAX_SIDE, decode
from lif.errors import LifError

READER = key(
    Source(*(Path(__file__).with_name(f) for f in ("images.py", "levels.py", "tiff.py"))).key,
    *map(importlib.metadata.version, ("imagecodecs", "pillow-heif", "tifffile")),
)


class Picture(NamedTuple):
    """All that it takes to read one image, in any process."""

    path: Path
    white: float | None = None

    def key(self) -> str:
        """Return a cache key that changes whenever `read` could give other pixels."""
        white = float(self.white) if self.white and white_level(self.path) else None
        return key(READER, digest(self.path), white)

    def read(self) -> np.ndarray:
        """Return the image, as (h, w, 3) uint8. A large one is decoded once, and cached."""
        image = cache.load(f"pictures/{self.key()}")
        if image is None:
            image, _ = decode(self.path, MAX_SIDE, self.white)
            _keep(self, image)
        return image


def _keep(picture: Picture, image: np.ndarray) -> None:
    if max(image.shape) == MAX_SIDE and picture.path.stat().st_size > 500_000:
        cache.save(f"pictures/{picture.key()}", image)


def white_level(path: Path) -> float:
    """Check that a file decodes whole, and return its own white level: 0 if it has 8 bits."""
    entry = f"levels/{READER}/{digest(path)}"
    if (known := cache.load(entry)) is not None:
        return float(known)
    image, level = decode(path, MAX_SIDE, None)
    cache.save(entry, np.array(level))
    _keep(Picture(path, level), image)
    return level


def digest(path: Path) -> str:
    """Return a hash of a file's content."""
    try:
        status = path.stat()
        return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise LifError(f"{path}: {error.strerror}") from error


@lru_cache(maxsize=2**18)
def _digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
