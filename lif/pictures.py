"""Image files as the cache knows them: by their content, and reduced only once."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np

from lif import cache
from lif.errors import LifError
from lif.fingerprint import fingerprint
from lif.images import MAX_SIDE, read_image

READER = fingerprint(read_image)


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
    key = f"pictures/{READER}/{digest(path)}"
    image = cache.load(key)
    if image is None:
        image = read_image(path)
        if max(image.shape) == MAX_SIDE and path.stat().st_size > 500_000:
            cache.save(key, image)
    return image
