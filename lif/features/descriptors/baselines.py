"""Three classic global features. Each is one row, whose Euclidean distances are meaningful.

An image of one flat colour has a colour histogram, but no HOG or LBP.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from lif.features.descriptors.sift import rooted
from lif.features.histograms import capped
from lif.features.pyramid import grey, rgb


@dataclass(frozen=True)
class HOG:
    """Histograms of oriented gradients (Dalal & Triggs 2005), of the image made square.

    Each of `cells` x `cells` cells of 8 pixels has 9 unsigned orientations. Every 2 x 2 block of
    cells is normalised as SIFT is, which gives (cells - 1)^2 x 36 values.
    """

    cells: int = 8

    def __call__(self, image: np.ndarray) -> np.ndarray:
        side, bins = 8 * self.cells, 9
        square = cv2.resize(grey(image).astype("f"), (side, side), interpolation=cv2.INTER_AREA)
        dx, dy = (cv2.Sobel(square, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
        magnitude, direction = cv2.cartToPolar(dx, dy)
        low, share = np.divmod(direction * (bins / np.pi), 1)
        row, column = np.mgrid[:side, :side] // 8
        cell = (row * self.cells + column) * bins
        histograms = np.zeros(self.cells**2 * bins)
        for step, weight in ((0, 1 - share), (1, share)):
            places = cell + (low.astype(int) + step) % bins
            histograms += np.bincount(places.ravel(), (weight * magnitude).ravel(), len(histograms))
        grid = histograms.reshape(self.cells, self.cells, bins)
        blocks = np.dstack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]])
        row = capped(blocks.reshape(-1, 4 * bins)).reshape(1, -1) / (self.cells - 1)
        return row.astype(np.float32)[: int(np.ptp(grey(image)) > 0)]


@dataclass(frozen=True)
class ColourHistogram:
    """The square root of the RGB histogram (Swain & Ballard 1991), with `bins` per axis."""

    bins: int = 8

    def __call__(self, image: np.ndarray) -> np.ndarray:
        pixels = np.ascontiguousarray(rgb(image))
        counts = cv2.calcHist([pixels], [0, 1, 2], None, [self.bins] * 3, [0, 256] * 3)
        return rooted(counts.reshape(1, -1))


RING = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]  # of a 3 x 3 square
BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
UNIFORM = (np.roll(BITS, 1, axis=1) != BITS).sum(axis=1) <= 2  # at most one run of ones
PATTERN_BIN = np.where(UNIFORM, np.cumsum(UNIFORM) - 1, UNIFORM.sum())


@dataclass(frozen=True)
class LBP:
    """Local binary patterns (Ojala, Pietikainen & Maenpaa 2002) of the 8 neighbours of a pixel.

    There is a bin for each of the 58 uniform patterns and one for the rest, at each of `octaves`
    sizes of the image. The values are the square roots of the shares.
    """

    octaves: int = 3

    def __call__(self, image: np.ndarray) -> np.ndarray:
        level, histograms = grey(image), []
        for _ in range(self.octaves):
            height, width = level.shape
            padded, patterns = np.pad(level, 1, "edge"), np.zeros_like(level)
            for y, x in RING:
                patterns = 2 * patterns + (padded[y : y + height, x : x + width] >= level)
            counts = cv2.calcHist([patterns], [0], None, [256], [0, 256]).ravel()
            histograms.append(np.bincount(PATTERN_BIN, counts) / level.size)
            level = cv2.pyrDown(level)
        row = rooted(np.reshape(histograms, (1, -1)))
        return row.astype(np.float32)[: int(np.ptp(grey(image)) > 0)]
