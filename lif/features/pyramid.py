"""The grey image and its Gaussian pyramid, made once for every detector and descriptor."""

import functools
import threading
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from lif.errors import LifError
from lif.features.regions import Regions

LEVELS = 14
BINOMIAL = np.array([0.25, 0.5, 0.25], np.float32)  # variance 1/2


class shared:
    """Decorate a function to remember each thread's last call, by the arguments' content.

    Callers share the result, and must not write to it.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.last = threading.local()

    def __call__(self, *arguments: Any) -> Any:
        key = [_content(argument) for argument in arguments]
        if getattr(self.last, "key", None) != key:
            self.last.result = self.function(*arguments)
            self.last.key = key
        return self.last.result


def _content(value: Any) -> Any:
    if isinstance(value, Regions):
        return value.xy.tobytes(), value.radius.tobytes(), value.angle.tobytes()
    return (value.shape, value.dtype, value.tobytes()) if isinstance(value, np.ndarray) else value


def rgb(image: np.ndarray) -> np.ndarray:
    """Return `image`, which is RGB or grey uint8, as (h, w, 3)."""
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise LifError(f"an image must be (h, w, 3) uint8, not {image.shape} {image.dtype}")
    return image if image.ndim == 3 else np.dstack([image] * 3)


def grey(image: np.ndarray) -> np.ndarray:
    """Return the BT.601 luma of an image, (h, w) uint8."""
    return cv2.cvtColor(rgb(image), cv2.COLOR_RGB2GRAY)


@shared
def pyramid(image: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return float32 levels (h, w, bands) of a grey or colour image.

    Level k is blurred by sigma = 2 ** ((k - 1) / 2) image pixels, and keeps one pixel in
    2 ** (k // 2) along each side. Binomial kernels give exactly these variances.
    """

    def blur(level: np.ndarray) -> np.ndarray:
        return cv2.sepFilter2D(level, cv2.CV_32F, BINOMIAL, BINOMIAL)

    levels = [blur(image)]
    while len(levels) < LEVELS:
        levels.append(blur(levels[-1]) if len(levels) % 2 else cv2.pyrDown(levels[-1]))
    return tuple(level.reshape(*level.shape[:2], -1) for level in levels)
