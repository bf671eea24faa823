import zlib

import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def pixels():
    """Return a function that gives a smooth (48, 64, 3) picture of its own for each name."""

    def make(name=""):
        random = np.random.default_rng(zlib.crc32(name.encode()))
        coarse = Image.fromarray(random.integers(0, 256, (6, 8, 3), np.uint8))
        return np.array(coarse.resize((64, 48), Image.Resampling.BICUBIC))

    return make


@pytest.fixture
def tree(tmp_path, pixels):
    """Return a function that writes a distinct image under each name, and returns their folder."""

    def write(*names):
        for name in names:
            (path := tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels(name)).save(path, "JPEG" if name.endswith(".jpg") else "PNG")
        return tmp_path / "photos"

    return write
