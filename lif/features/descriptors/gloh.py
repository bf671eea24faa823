"""GLOH (Mikolajczyk & Schmid 2005): 16 directions in 17 log-polar cells, reduced by PCA."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lif.features.descriptors.projection import principal, project
from lif.features.histograms import Cells, capped, pool, tent
from lif.features.patches import GAUSSIAN, U, V, gradients
from lif.features.regions import WINDOW, Regions


def log_polar_cells(sectors: int) -> np.ndarray:
    """Return the weights of a disc and two rings that end at 6, 11 and 15 twentieths."""
    radius = 20 * np.hypot(U, V)
    ring = np.interp(radius, [3, 8.5, 13], [0, 1, 2])
    turns = np.arctan2(V, U) / (2 * np.pi) - np.arange(sectors)[:, None] / sectors
    sector = tent(sectors * ((turns + 0.5) % 1 - 0.5))
    cells = np.vstack([tent(ring), tent(ring - 1) * sector, tent(ring - 2) * sector])
    return cells * (radius <= 15)


CELLS = Cells.of(log_polar_cells(8) * GAUSSIAN)


@dataclass(frozen=True)
class GLOH:
    """The 128 principal components of the 272-bin histogram."""

    window: float = WINDOW
    projection: ClassVar[str] = "gloh"

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        return project(self.projection, self.raw(image, regions))

    def raw(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        gradient = gradients(image, regions, self.window)
        return capped(pool(gradient.magnitude, gradient.direction, CELLS, 16))

    def fit(self, sample: np.ndarray) -> np.ndarray:
        return principal(sample, 128)
