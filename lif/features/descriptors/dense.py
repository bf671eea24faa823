"""Dense RootSIFT, whitened, with colour and position as further coordinates.

All regions of one size share their filters: the image is scaled so that a cell is a few pixels,
its gradient is split into 8 direction maps, and one triangular filter pools them. A descriptor
is then 4 x 4 reads of the maps. Regions are taken upright, and sizes to a quarter octave.
"""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from lif.features.descriptors.projection import project, whitening
from lif.features.descriptors.sift import rooted
from lif.features.detectors import Grid
from lif.features.histograms import tent
from lif.features.pyramid import grey, rgb, shared
from lif.features.regions import WINDOW, Regions

CENTRES = np.mgrid[:4, :4].reshape(2, -1)[::-1].T - 1.5  # of the cells, in cells
# The place of each of the 128 values in the mirror image: columns reversed, directions reflected.
MIRROR = np.arange(128).reshape(4, 4, 8)[:, ::-1, (4 - np.arange(8)) % 8].ravel()
RIGHTWARD = np.tile(np.cos(np.arange(8) * np.pi / 4), 16).astype(np.float32)
FAINT = 25.0  # total gradient, in grey levels, below which a patch fades towards zero


@dataclass(frozen=True)
class DenseSIFT:
    """60 whitened components of RootSIFT, of about unit length; then colour and position.

    `colour` weighs the Lab a and b of the region's middle, in units of 50. `position` weighs
    x and y, as fractions of the image. A weight of 0 leaves those coordinates out.
    `whiten=False` gives the 128 values of RootSIFT instead of the 60. `cell` is the pixels
    to which a cell is scaled. `either_way` mirrors each region whose net gradient points left, so
    that an image and its mirror image look alike.
    """

    colour: float = 0.25
    position: float = 1.5
    whiten: bool = True
    cell: int = 8
    either_way: bool = False
    detector: Grid = Grid()
    projection: ClassVar[str] = "dense"

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        shape = self.raw(image, regions)
        if self.whiten:
            shape = project(self.projection, shape)
            shape /= np.sqrt(np.einsum("ij,ij->i", shape, shape) + 0.01)[:, None]
        where = (regions.xy + 0.5) / image.shape[1::-1] - 0.5
        if self.either_way:
            where[:, 0] = np.abs(where[:, 0])
        extras = (self.colour, _cells(image, regions, self.cell)[1] / 50), (self.position, where)
        return np.hstack([shape, *(weight * v for weight, v in extras if weight)], dtype="f")

    def raw(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        histograms = _cells(image, regions, self.cell)[0]
        if self.either_way:
            leftward = histograms @ RIGHTWARD < 0
            histograms = np.where(leftward[:, None], histograms[:, MIRROR], histograms)
        return rooted(histograms, FAINT)

    def fit(self, sample: np.ndarray) -> np.ndarray:
        return whitening(sample, 60, power=0.75)


@shared
def _cells(image: np.ndarray, regions: Regions, cell: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each region's 128 mean gradients, and its middle's mean a and b."""
    histograms, colours = np.empty((len(regions), 128), "f"), np.empty((len(regions), 2), "f")
    shrink = np.round(4 * np.log2(regions.radius * WINDOW / 2.5 / cell)).clip(-8) / 4  # octaves
    original = np.array(image.shape[1::-1])
    for octaves in np.unique(shrink):
        size = np.maximum(np.round(original / 2**octaves), 1).astype(int)
        maps = _maps(cv2.resize(rgb(image), size, interpolation=cv2.INTER_AREA), cell)
        chosen = shrink == octaves
        at = np.round((regions.xy[chosen, None] + 0.5) * size / original - 0.5 + cell * CENTRES)
        inside = at.clip(0, size - 1).astype(int)
        values = maps[inside[..., 1], inside[..., 0]]
        histograms[chosen] = (values[..., :8] * (at == inside).all(2, keepdims=True)).reshape(
            -1, 128
        )
        colours[chosen] = values[:, [5, 6, 9, 10], 8:].mean(axis=1) - 128
    return histograms, colours


def _maps(image: np.ndarray, cell: int) -> np.ndarray:
    """Return (h, w, 10) local means: of the gradient in 8 directions, and of Lab's a and b."""
    dx, dy = (cv2.Sobel(grey(image), cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    magnitude, direction = (array.ravel() for array in cv2.cartToPolar(dx, dy))
    position = direction * np.float32(4 / np.pi)
    low, first = position.astype(int), 10 * np.arange(len(position))
    upper = magnitude * (position - np.floor(position))
    maps = np.zeros((*image.shape[:2], 10), np.float32)
    maps.ravel()[first + (low & 7)] = magnitude - upper
    maps.ravel()[first + (low + 1 & 7)] = upper
    maps[..., 8:] = cv2.cvtColor(image, cv2.COLOR_RGB2Lab)[..., 1:]
    triangle = (tent(np.arange(1 - cell, cell) / cell) / cell).astype(np.float32)
    return cv2.sepFilter2D(maps, -1, triangle, triangle)
