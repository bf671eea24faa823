"""Disposable storage of arrays by key.

An entry is a `.npy` file followed by its CRC-32, moved into place whole. So runs can be
killed or share the cache, and a damaged entry reads as a missing one.
"""

import io
import math
import os
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from lif._runtime.locations import cache_folder
from lif.errors import LifError


class CacheError(LifError):
    """The cache cannot be written."""


def entry(key: str) -> Path:
    """Return the file that holds `key`, a relative path."""
    return cache_folder() / key


def holds(folder: str, names: Iterable[str]) -> list[bool]:
    """Say which of the keys `folder/name` have an entry, sound or not."""
    root = entry(folder)
    return [os.access(f"{root}/{name}", os.F_OK) for name in names]


def write(path: Path, content: bytes) -> None:
    """Put a file into the cache, whole or not at all."""
    draft = Path(f"{path}.{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise CacheError(
            f"cannot write to the cache in {cache_folder()}: {error.strerror}. "
            "Make room (`lif cache --clear`) or point LIF_CACHE at another folder."
        ) from error


def save(key: str, array: np.ndarray) -> None:
    """Store `array` under `key`."""
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    buffer.write(zlib.crc32(buffer.getbuffer()).to_bytes(4))
    write(entry(key), buffer.getvalue())


def load(key: str) -> np.ndarray | None:
    """Return the array stored under `key`, or None if there is no sound one."""
    try:
        content = entry(key).read_bytes()
    except OSError:
        return None
    if len(content) <= 4 or zlib.crc32(memoryview(content)[:-4]).to_bytes(4) != content[-4:]:
        return None
    start = content.index(b"\n", 10) + 1  # the header ends its line
    shape, by_column, dtype = _header(content[:start])
    values = np.frombuffer(content, dtype, math.prod(shape), start)
    return values.reshape(shape, order="F" if by_column else "C").copy()


@lru_cache(maxsize=4096)
def _header(line: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    """Parsing a header takes longer than reading an image's features, and most headers repeat."""
    np.lib.format.read_magic(file := io.BytesIO(line))
    return np.lib.format.read_array_header_1_0(file)


def cached(key: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """Return the array under `key`, computing and storing it if need be."""
    array = load(key)
    if array is None:
        save(key, array := compute())
    return array


def write_png(path: Path, pixels: np.ndarray) -> None:
    """Put an image file into the cache, for a dataset that lif makes itself."""
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG", compress_level=1)
    write(path, buffer.getvalue())


def holds_png(path: Path) -> bool:
    """Say whether a sound image file is there."""
    try:
        with Image.open(path) as image:
            image.verify()
    except (OSError, SyntaxError):
        return False
    return True


def size() -> int:
    """Return the bytes that the cache holds."""
    return sum(path.stat().st_size for path in cache_folder().rglob("*") if path.is_file())


def clear() -> None:
    """Delete every entry."""
    if cache_folder().exists():
        shutil.rmtree(cache_folder())
