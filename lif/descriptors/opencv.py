"""OpenCV's DAISY, VGG and ORB, computed on the normalised patches.

Given keypoints, OpenCV drops those near the border, and some of its descriptors ignore their
size. So the patches are laid out as one mosaic, with a keypoint in the middle of each.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from lif.detectors.opencv import create
from lif.errors import LifError
from lif.patches import SIZE, grey_patches
from lif.regions import WINDOW, Regions

SIDE, MARGIN = 33, 4  # pixels: an enlarged patch, and the rim that keeps patches apart
KINDS = {
    "daisy": ("DAISY_create", {"radius": 13, "norm": 102}),  # 102: the whole has unit length
    "vgg": ("VGG_create", {"scale_factor": 1.0}),
    "orb": ("ORB_create", {"edgeThreshold": 16, "nlevels": 1}),
}


@dataclass(frozen=True)
class OpenCVDescriptor:
    """ "daisy" (200 values), "vgg" (120) or "orb" (256 booleans, for Hamming distance)."""

    kind: str
    window: float = WINDOW

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        if self.kind not in KINDS:
            raise LifError(f"kind must be one of {', '.join(KINDS)}, not {self.kind!r}")
        patches = grey_patches(image, regions, self.window).reshape(-1, SIZE, SIZE)
        tiles = [cv2.resize(patch, (SIDE, SIDE)) for patch in patches] or [np.zeros((SIDE, SIDE))]
        mosaic = np.pad(tiles, ((0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN)), "edge") + 128
        pitch = SIDE + 2 * MARGIN
        points = [
            cv2.KeyPoint(pitch // 2, pitch // 2 + i * pitch, SIDE, 0) for i in range(len(tiles))
        ]
        factory, settings = KINDS[self.kind]
        pixels = mosaic.clip(0, 255).astype(np.uint8).reshape(-1, pitch)
        values = create(factory, **settings).compute(pixels, points)[1][: len(regions)]
        return np.unpackbits(values, axis=1).astype(bool) if self.kind == "orb" else values
