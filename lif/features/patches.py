"""Normalised patches: regions resampled to one size and turned to their angle.

A patch is SIZE x SIZE samples and spans the measurement circle. Its coordinates U (right)
and V (down) run from -1 to 1. Beyond the image, the border pixels repeat.
"""

from typing import NamedTuple

import cv2
import numpy as np

from lif._runtime.compiled import kernel
from lif.features.pyramid import LEVELS, grey, pyramid, rgb, shared
from lif.features.regions import WINDOW, Regions

HALF = 10
SIZE = 2 * HALF + 1
BLUR = 0.065  # in measurement radii; with interpolation, the 0.073 of Mikolajczyk's patches
CONTRAST = 50.0  # the standard deviation of a normalised patch
V, U = np.mgrid[-HALF : HALF + 1, -HALF : HALF + 1].reshape(2, -1) / HALF
DISC = np.hypot(U, V) < 1
GAUSSIAN = DISC * np.exp(-(U**2 + V**2) / 0.9)


class Gradients(NamedTuple):
    """Central differences of patches, each (n, SIZE * SIZE), zero on the outer frame."""

    u: np.ndarray
    v: np.ndarray
    magnitude: np.ndarray
    direction: np.ndarray  # 0 to 2 pi


@shared
def grey_patches(image: np.ndarray, regions: Regions, window: float = WINDOW) -> np.ndarray:
    """Return (n, SIZE * SIZE) patches with mean 0 and spread CONTRAST within the disc."""
    return _normalise(_resample(grey(image), regions, window)[:, 0], DISC.astype(np.float32))


@shared
def colour_patches(image: np.ndarray, regions: Regions, window: float = WINDOW) -> np.ndarray:
    """Return (n, 3, SIZE * SIZE) patches of the bands as they are, 0 to 255."""
    return _resample(rgb(image), regions, window)


@shared
def gradients(image: np.ndarray, regions: Regions, window: float = WINDOW) -> Gradients:
    """Return the gradients of the grey patches."""
    u, v = _differences(grey_patches(image, regions, window))
    return Gradients(u, v, *(cv2.cartToPolar(u, v) if len(regions) else (u, v)))


def _resample(image: np.ndarray, regions: Regions, window: float) -> np.ndarray:
    return _sample(pyramid(image), regions.xy, regions.radius * np.float32(window), regions.angle)


@kernel(fastmath=True)
def _sample(
    levels: tuple[np.ndarray, ...], xy: np.ndarray, reach: np.ndarray, angle: np.ndarray
) -> np.ndarray:
    bands = np.uint32(levels[0].shape[2])
    patches = np.empty((len(xy), levels[0].shape[2], SIZE * SIZE), np.float32)
    u, v = U.astype(np.float32), V.astype(np.float32)
    corner = np.empty(SIZE * SIZE, np.uint32)
    across, down = np.empty_like(u), np.empty_like(u)
    for i in range(len(xy)):
        k = min(max(round(2 * np.log2(BLUR * reach[i]) + 1), 0), LEVELS - 1)
        height, width, _ = levels[k].shape
        pixels = levels[k].reshape(-1)
        scale = np.float32(0.5 ** (k // 2))
        cos, sin = scale * reach[i] * np.cos(angle[i]), scale * reach[i] * np.sin(angle[i])
        x0, y0 = scale * xy[i, 0], scale * xy[i, 1]
        # Stopping just short of the last pixel keeps all four neighbours inside the level.
        zero, inside = np.float32(0), np.float32(1 - 1e-6)
        x1, y1 = inside * np.float32(width - 1), inside * np.float32(height - 1)
        right = np.uint32(bands if width > 1 else 0)
        below = np.uint32(bands * width if height > 1 else 0)
        for p in range(SIZE * SIZE):
            x = min(max(x0 + cos * u[p] - sin * v[p], zero), x1)
            y = min(max(y0 + sin * u[p] + cos * v[p], zero), y1)
            across[p], down[p] = x - np.floor(x), y - np.floor(y)
            corner[p] = np.uint32(y) * below + np.uint32(x) * right
        for band in range(bands):
            plane, patch = pixels[band:], patches[i, band]
            for p in range(SIZE * SIZE):
                a, b = plane[corner[p]], plane[corner[p] + right]
                c, d = plane[corner[p] + below], plane[corner[p] + below + right]
                top, bottom = a + across[p] * (b - a), c + across[p] * (d - c)
                patch[p] = top + down[p] * (bottom - top)
    return patches


@kernel(fastmath=True)
def _normalise(patches: np.ndarray, disc: np.ndarray) -> np.ndarray:
    area, limit = disc.sum(), np.float32(128)
    for i in range(len(patches)):
        mean = variance = np.float32(0)
        for p in range(SIZE * SIZE):
            mean += disc[p] * patches[i, p] / area
        for p in range(SIZE * SIZE):
            variance += disc[p] * (patches[i, p] - mean) ** 2 / area
        gain = np.float32(CONTRAST / np.sqrt(variance) if variance > 1e-4 else 0)
        for p in range(SIZE * SIZE):
            patches[i, p] = min(max(gain * (patches[i, p] - mean), -limit), limit)
    return patches


@kernel(fastmath=True)
def _differences(patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    u, v = np.zeros_like(patches), np.zeros_like(patches)
    inner = (np.abs(U) < 1).astype(np.float32)
    for i in range(len(patches)):
        for p in range(SIZE, SIZE * SIZE - SIZE):
            u[i, p] = inner[p] * (patches[i, p + 1] - patches[i, p - 1])
            v[i, p] = inner[p] * (patches[i, p + SIZE] - patches[i, p - SIZE])
    return u, v
