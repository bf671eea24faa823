"""OpenCV's detectors, with their keypoints brought to lif's geometry."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from lif.errors import LifError, whole
from lif.features.detectors.grid import SMALLEST
from lif.features.histograms import oriented
from lif.features.pyramid import grey
from lif.features.regions import Regions

# Each detector's factory, and the region radius per unit of its keypoints' size.
KINDS = {
    "sift": ("SIFT_create", 0.75),
    "akaze": ("AKAZE_create", 0.75),
    "harris-laplace": ("HarrisLaplaceFeatureDetector_create", 0.25),
}
# Their default thresholds, by the factories' own names.
THRESHOLDS = {
    "sift": {"contrastThreshold": 0.04},
    "akaze": {"threshold": 0.001},
    "harris-laplace": {"corn_thresh": 0.01, "DOG_thresh": 0.01},
}


def create(factory: str, **settings: Any) -> Any:
    """Call one of OpenCV's factories, which move between modules from version to version."""
    return getattr(cv2 if hasattr(cv2, factory) else cv2.xfeatures2d, factory)(**settings)


@dataclass(frozen=True)
class OpenCVDetector:
    """The strongest keypoints of "sift", "akaze" or "harris-laplace".

    `threshold` multiplies OpenCV's default thresholds. Angles are found as for Hessian-Laplace, so
    that only the regions differ.
    """

    kind: str = "sift"
    max_regions: int = 400
    threshold: float = 1.0

    def __call__(self, image: np.ndarray) -> Regions:
        if self.kind not in KINDS:
            raise LifError(f"kind must be one of {', '.join(KINDS)}, not {self.kind!r}")
        factory, radius = KINDS[self.kind]
        large = min(image.shape[:2]) >= 2 * SMALLEST
        settings = {name: self.threshold * usual for name, usual in THRESHOLDS[self.kind].items()}
        points = create(factory, **settings).detect(grey(image), None) if large else ()
        rows = sorted({(-p.response, *p.pt, radius * p.size) for p in points})
        table = np.reshape(rows[: whole("max_regions", self.max_regions)], (-1, 4))
        return oriented(image, Regions(table[:, 1:3], table[:, 3]))
