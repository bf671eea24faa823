"""Gradient moments (Van Gool et al. 1996; Mikolajczyk & Schmid 2005).

The mean over the patch of u^p v^q g^a, for each gradient component g, a = 1 and 2, and
p + q = 1 and 2.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lif.features.descriptors.projection import project, standardising
from lif.features.patches import U, V, gradients
from lif.features.regions import WINDOW, Regions

MONOMIALS = (np.column_stack([V, U, U * V, V**2, U**2]) / len(U)).astype(np.float32)


@dataclass(frozen=True)
class GM:
    """20 moments, each scaled to unit spread."""

    window: float = WINDOW
    projection: ClassVar[str] = "gm"

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        return project(self.projection, self.raw(image, regions))

    def raw(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        u, v, _, _ = gradients(image, regions, self.window)
        return np.hstack([g @ MONOMIALS for g in (u, u * u, v, v * v)])

    def fit(self, sample: np.ndarray) -> np.ndarray:
        return standardising(sample)
