"""Image files as the cache knows them: by their content, and reduced only once."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lif._runtime import cache
from lif._runtime.keys import Source, key
from lif.datasets.images import MAX_SIDE, read_image
from lif.errors import LifError

READER = Source(Path(__file__).with_name("images.py")).key


class Picture(NamedTuple):
    """All that it takes to read one image, in any process."""

    path: Path
    white: float | None = None

    def key(self) -> str:
        """Return a cache key that changes whenever `read` could give other pixels."""
        return key(READER, digest(self.path), self.white)

    def read(self) -> np.ndarray:
        """Return the image, as (h, w, 3) uint8."""
        return picture(self.path)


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


def picture(path: Path) -> np.ndarray:
    """Read an image. A large one is decoded once, and its reduced copy cached."""
    entry = f"pictures/{READER}/{digest(path)}"
    image = cache.load(entry)
    if image is None:
        image = read_image(path)
        if max(image.shape) == MAX_SIDE and path.stat().st_size > 500_000:
            cache.save(entry, image)
    return image
