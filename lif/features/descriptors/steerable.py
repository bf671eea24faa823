"""Steerable filters (Freeman & Adelson 1991): Gaussian derivatives of orders 1 to 4.

They are steered by turning the patch. The Gaussian's sigma is a third of the patch radius.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.polynomial import HermiteE

from lif.features.descriptors.projection import project, standardising
from lif.features.patches import U, V, grey_patches
from lif.features.regions import WINDOW, Regions


def _derivative(order: int, sigmas: np.ndarray) -> np.ndarray:
    return (-1) ** order * HermiteE.basis(order)(sigmas) * np.exp(-(sigmas**2) / 2)


FILTERS = np.column_stack(
    [_derivative(n - j, 3 * U) * _derivative(j, 3 * V) for n in range(1, 5) for j in range(n + 1)]
).astype(np.float32)


@dataclass(frozen=True)
class SF:
    """14 responses (u, v, uu, uv, ... vvvv), each scaled to unit spread."""

    window: float = WINDOW
    projection: ClassVar[str] = "sf"

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        return project(self.projection, self.raw(image, regions))

    def raw(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        return grey_patches(image, regions, self.window) @ FILTERS

    def fit(self, sample: np.ndarray) -> np.ndarray:
        return standardising(sample)
