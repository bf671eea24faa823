"""From samples of more than 8 bits to 8, by a white level.

A file's type does not give that level: cameras store 10, 12 or 14 bits in 16.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from lif.errors import LifError

HOT = 16  # pixels in one cluster; scattered ones do not count, however many they are
NOISE = 0.1  # how far below zero noise may go, as a share of the white level


class Deep(NamedTuple):
    """An image of more than 8 bits: (h, w, 1 or 3) values, and (h, w) uint8 opacity if any."""

    values: np.ndarray
    alpha: np.ndarray | None = None

    def level(self) -> float:
        """Return the white level of this image alone: the fewest bits that hold its values.

        That is 255, 511, 1023 and so on; for smaller floats, a power of two such as 1.
        """
        smooth = cv2.medianBlur(np.nan_to_num(self.values.astype(np.float32)), 3).ravel()
        skipped = min(HOT * self.values.shape[2], len(smooth) // 100)
        smooth.partition([skipped, -1 - skipped])
        low, high = float(smooth[skipped]), float(smooth[-1 - skipped])
        if self.values.dtype.kind == "f" and high <= 128:
            level = 2.0 ** math.ceil(math.log2(high)) if high > 0 else 1.0
        else:
            level = 2.0 ** math.ceil(math.log2(max(high, 255) + 1)) - 1
        if low < -NOISE * level:
            raise LifError(
                f"{bands(self.values.shape[2], self.values.dtype)} from {low:g} to {high:g}, "
                "which is no picture; shift the values so that black is 0"
            )
        return level

    def scaled(self, white: float) -> Image.Image:
        """Return the 8-bit image in which `white` and all above it is 255, and NaN is 0."""
        values = np.nan_to_num(self.values.astype(np.float32), copy=False).clip(0, white)
        pixels = (values * np.float32(255.999 / white)).astype(np.uint8)
        image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
        if self.alpha is not None:
            image.putalpha(Image.fromarray(self.alpha))
        return image


def shared(white: float, level: float) -> float:
    """Return a dataset's `white` for an image of `level`, unless one is counts and one 0 to 1."""
    if level <= 1 and white >= 255:
        return 1.0
    return level if white <= 1 and level >= 255 else white


def bands(count: int, kind: object) -> str:
    """Name an image's bands and type, for a message."""
    return f"{count} band{'s' * (count != 1)} of {kind}"
