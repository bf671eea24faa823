"""SIFT (Lowe 2004): gradient directions in 8 bins, over 4 x 4 cells of the patch."""

from dataclasses import dataclass

import numpy as np

from lif.features.histograms import Cells, capped, pool, square_cells
from lif.features.patches import GAUSSIAN, U, V, gradients
from lif.features.regions import WINDOW, Regions

CELLS = Cells.of(square_cells(U, V) * GAUSSIAN)


@dataclass(frozen=True)
class SIFT:
    """128 values of unit length, ordered by row, column and direction."""

    window: float = WINDOW

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        gradient = gradients(image, regions, self.window)
        return capped(pool(gradient.magnitude, gradient.direction, CELLS, 8))


def rooted(histograms: np.ndarray, faint: float = 1e-12) -> np.ndarray:
    """Map histograms so that Euclidean distance between them is Hellinger distance."""
    return np.sqrt(histograms / (histograms.sum(axis=1, keepdims=True) + faint))


@dataclass(frozen=True)
class RootSIFT(SIFT):
    """SIFT compared by Hellinger distance (Arandjelovic & Zisserman 2012)."""

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        return rooted(super().__call__(image, regions))
