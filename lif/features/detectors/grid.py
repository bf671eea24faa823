"""Dense sampling: upright regions on a regular grid, whatever the image shows."""

from dataclasses import dataclass

import numpy as np

from lif.errors import whole
from lif.features.regions import Regions

SMALLEST = 16  # pixels; an image with a shorter side has no regions


@dataclass(frozen=True)
class Grid:
    """`side` x `side` regions for each radius, so that every image has equally many.

    `radii` are fractions of the square root of the image's area. An image of one flat
    colour has no regions.
    """

    side: int = 16
    radii: tuple[float, ...] = (0.032, 0.05, 0.08)

    def __call__(self, image: np.ndarray) -> Regions:
        height, width = image.shape[:2]
        steps = (np.arange(whole("side", self.side)) + 0.5) / self.side
        radius, y, x = np.meshgrid(self.radii, steps * height, steps * width, indexing="ij")
        xy = np.column_stack([x.ravel(), y.ravel()]) - 0.5
        regions = Regions(xy, radius.ravel() * np.sqrt(height * width))
        flat = (image == image[0]).all() and (image[0] == image[0, 0]).all()
        return regions[:0] if flat or min(height, width) < SMALLEST else regions
