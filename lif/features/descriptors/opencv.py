"""OpenCV's DAISY, VGG and ORB, computed on the normalised patches.

Given keypoints, OpenCV drops those near the border, and some of its descriptors ignore their
size. So the patches are laid out as one mosaic, with a keypoint in the middle of each.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from lif.errors import LifError
from lif.features.detectors.opencv import create
from lif.features.patches import SIZE, grey_patches
from lif.features.regions import WINDOW, Regions

SIDE = 33  # pixels of an enlarged patch
# Each descriptor's factory, its settings, and the rim that keeps one patch from the next.
KINDS: dict[str, tuple[str, dict[str, float], int]] = {
    "daisy": ("DAISY_create", {"radius": 13, "norm": 102}, 16),  # 102: unit length as a whole
    "vgg": ("VGG_create", {"scale_factor": 1.0}, 4),
    "orb": ("ORB_create", {"edgeThreshold": 16, "nlevels": 1}, 4),
}


@dataclass(frozen=True)
class OpenCVDescriptor:
    """The kinds: "daisy" (200 values), "vgg" (120), "orb" (256 bits, for Hamming distance)."""

    kind: str
    window: float = WINDOW

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        if self.kind not in KINDS:
            raise LifError(f"kind must be one of {', '.join(KINDS)}, not {self.kind!r}")
        factory, settings, rim = KINDS[self.kind]
        patches = grey_patches(image, regions, self.window).reshape(-1, SIZE, SIZE)
        tiles = [cv2.resize(patch, (SIDE, SIDE)) for patch in patches] or [np.zeros((SIDE, SIDE))]
        mosaic = np.pad(tiles, ((0, 0), (rim, rim), (rim, rim)), "edge") + 128
        pitch = SIDE + 2 * rim
        points = [
            cv2.KeyPoint(pitch // 2, pitch // 2 + i * pitch, SIDE, 0) for i in range(len(tiles))
        ]
        pixels = mosaic.clip(0, 255).astype(np.uint8).reshape(-1, pitch)
        values = create(factory, **settings).compute(pixels, points)[1][: len(regions)]
        return np.unpackbits(values, axis=1).astype(bool) if self.kind == "orb" else values
