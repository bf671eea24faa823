"""Shape context as in Mikolajczyk & Schmid 2005: Canny edges in 9 log-polar cells."""

from dataclasses import dataclass

import cv2
import numpy as np

from lif.features.descriptors.gloh import log_polar_cells
from lif.features.histograms import Cells, capped, pool
from lif.features.patches import HALF, SIZE, gradients
from lif.features.regions import WINDOW, Regions

CELLS = Cells.of(log_polar_cells(4))
THRESHOLDS = 100 / HALF, 300 / HALF  # 5 and 15 on the conventional 41-sample patch


@dataclass(frozen=True)
class SC:
    """36 values: edge strength by cell and by 4 orientations, whatever the edge's sign."""

    window: float = WINDOW

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        if not len(regions):
            return np.empty((0, 36), np.float32)
        gradient = gradients(image, regions, self.window)
        # One tall image of all the patches: their frames have no gradient, so no edge crosses.
        u, v = (g.astype(np.int16).reshape(-1, SIZE) for g in (gradient.u, gradient.v))
        edges = cv2.Canny(u, v, *THRESHOLDS, L2gradient=True).reshape(len(regions), -1) > 0
        return capped(pool(gradient.magnitude * edges, 2 * gradient.direction, CELLS, 4))
