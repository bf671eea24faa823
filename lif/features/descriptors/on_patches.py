"""Descriptors that are a function of the normalised patches, and two controls."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lif.features.histograms import unit
from lif.features.patches import DISC, SIZE, colour_patches, grey_patches
from lif.features.regions import WINDOW, Regions


@dataclass(frozen=True)
class OnPatches:
    """Make a descriptor of `function(patches) -> (n, d)`. It also works as a decorator.

    The patches are (n, 21, 21) float32, turned to the regions' angles, with mean 0 and spread
    50. With `colour` they are (n, 21, 21, 3), from 0 to 255.
    """

    function: Callable[[np.ndarray], np.ndarray]
    colour: bool = False
    window: float = WINDOW

    @property
    def __name__(self) -> str:
        return getattr(self.function, "__name__", "patches")

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        if self.colour:
            bands = colour_patches(image, regions, self.window).reshape(-1, 3, SIZE, SIZE)
            return self.function(np.moveaxis(bands, 1, 3).copy())
        return self.function(
            grey_patches(image, regions, self.window).reshape(-1, SIZE, SIZE).copy()
        )


def raw_patch(patches: np.ndarray) -> np.ndarray:
    """The control that any descriptor should beat: every other sample of the disc."""
    return unit(patches[:, ::2, ::2][:, DISC.reshape(SIZE, SIZE)[::2, ::2]])


@dataclass(frozen=True)
class Random:
    """The control that shows chance: 16 random numbers per region, seeded by the image."""

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        random = np.random.default_rng(zlib.crc32(image.tobytes()))
        return random.standard_normal((len(regions), 16), np.float32)
