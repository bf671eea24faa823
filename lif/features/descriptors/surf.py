"""SURF (Bay et al. 2008): sums of Haar responses, read from the integral image.

SURF's scale s is 0.4 region radii. Its 4 x 4 cells are each 5 s wide, and a sample is
shared bilinearly between cells, as in its authors' program.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from lif._runtime.compiled import kernel
from lif.features.histograms import square_cells, unit
from lif.features.pyramid import grey
from lif.features.regions import WINDOW, Regions

# Samples for the descriptor and for the angle, in units of s.
SQUARE = (np.mgrid[-9.5:10, -9.5:10].reshape(2, -1)[::-1] * 1.25).astype(np.float32)
CELLS = (square_cells(*SQUARE / 12.5) * np.exp(-(SQUARE**2).sum(0) / 200)).astype(np.float32)
CIRCLE = np.array([p for p in np.mgrid[-6:7, -6:7].reshape(2, -1).T if p @ p <= 36], "f").T.copy()
CIRCLE_WEIGHTS = np.exp(-(CIRCLE**2).sum(0) / (2 * 2.5**2))


@dataclass(frozen=True)
class SURF:
    """64 values of unit length: the sums of du, dv, |du| and |dv|, each over 16 cells.

    SURF finds its own angle; with `own_angle=False` it takes the regions'. `window` scales
    the square as it does other descriptors' patches: at 3 its half-side is 4 radii.
    """

    window: float = WINDOW
    own_angle: bool = True

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        integral = cv2.integral(grey(image), sdepth=cv2.CV_64F)
        scale = regions.radius * np.float32(0.4 * self.window / WINDOW)
        angle = regions.angle.copy()
        if self.own_angle:
            upright = _haar(integral, regions.xy, scale, np.zeros_like(angle), CIRCLE, 2.0)
            angle = _dominant_angle(upright * CIRCLE_WEIGHTS)
        responses = _haar(integral, regions.xy, scale, angle, SQUARE, 1.65)
        responses = responses.reshape(-1, len(SQUARE.T))
        sums = [(r @ CELLS.T).reshape(-1, 32) for r in (responses, np.abs(responses))]
        return unit(np.hstack(sums))


@kernel(fastmath=True)
def _haar(
    integral: np.ndarray,
    xy: np.ndarray,
    scale: np.ndarray,
    angle: np.ndarray,
    offsets: np.ndarray,
    half_side: float,
) -> np.ndarray:
    """Return (n, 2, samples) responses along and across `angle`; 0 beyond the image."""
    responses = np.zeros((len(xy), 2, offsets.shape[1]), np.float32)
    height, width = integral.shape
    sums, stride = integral.reshape(-1), np.uint64(width)
    for i in range(len(xy)):
        cos, sin = np.cos(angle[i]), np.sin(angle[i])
        h = max(1, round(half_side * scale[i]))
        across, down = np.uint64(h), np.uint64(h * width)
        for p in range(offsets.shape[1]):
            # The nearest pixel corner: corner x lies at x - 0.5.
            u, v = scale[i] * offsets[0, p], scale[i] * offsets[1, p]
            x = int(xy[i, 0] + cos * u - sin * v + np.float32(1))
            y = int(xy[i, 1] + sin * u + cos * v + np.float32(1))
            if h <= x < width - h and h <= y < height - h:
                middle = np.uint64(y) * stride + np.uint64(x)
                top, bottom = middle - down, middle + down
                falling = sums[top - across] - sums[bottom + across]
                rising = sums[bottom - across] - sums[top + across]
                dx = np.float32(rising - falling - 2 * (sums[bottom] - sums[top]))
                dy = -rising - falling - 2 * (sums[middle + across] - sums[middle - across])
                responses[i, 0, p] = cos * dx + sin * np.float32(dy)
                responses[i, 1, p] = cos * np.float32(dy) - sin * dx
    return responses


def _dominant_angle(responses: np.ndarray) -> np.ndarray:
    """Return the direction of the longest sum of the responses within any 60 degrees."""
    return _longest_sum(responses, np.arctan2(responses[:, 1], responses[:, 0]))


@kernel(fastmath=True)
def _longest_sum(responses: np.ndarray, direction: np.ndarray) -> np.ndarray:
    angle = np.zeros(len(responses), np.float32)
    sectors = np.empty((72, 2), np.float32)  # of 5 degrees
    for i in range(len(responses)):
        sectors[:] = 0
        for p in range(direction.shape[1]):
            sector = int(direction[i, p] * 36 / np.pi + 72.5) % 72
            sectors[sector, 0] += responses[i, 0, p]
            sectors[sector, 1] += responses[i, 1, p]
        x, y, longest = sectors[-12:, 0].sum(), sectors[-12:, 1].sum(), (0.0, 1.0, 0.0)
        for s in range(72):
            x += sectors[s, 0] - sectors[s - 12, 0]
            y += sectors[s, 1] - sectors[s - 12, 1]
            if x * x + y * y > longest[0]:
                longest = np.float64(x * x + y * y), np.float64(x), np.float64(y)
        angle[i] = np.arctan2(longest[2], longest[1])
    return angle
