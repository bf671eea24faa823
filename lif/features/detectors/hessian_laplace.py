"""Hessian-Laplace blobs (Mikolajczyk & Schmid 2004).

In a Gaussian scale space L, a blob's position is a spatial maximum of
sigma^4 (Lxx Lyy - Lxy^2), and its scale is an extremum over sigma of sigma^2 (Lxx + Lyy).
"""

from dataclasses import dataclass

import cv2
import numpy as np

from lif._runtime.compiled import kernel
from lif.errors import whole
from lif.features.histograms import oriented
from lif.features.pyramid import grey, pyramid
from lif.features.regions import Regions

STEPS = 4  # scales per octave
MARGIN = 2  # more scales at each end, so that no comparison crosses octaves
SIGMAS = 1.6 * 2 ** (np.arange(-MARGIN, STEPS + MARGIN) / STEPS)  # in the octave's pixels
BLURS = np.sqrt(np.diff(SIGMAS**2, prepend=0.5))


@dataclass(frozen=True)
class HessianLaplace:
    """Find blobs, strongest first.

    `threshold` is the least determinant, in squared grey levels; the default matches
    Mikolajczyk's program. `max_regions` keeps the strongest, which bounds the cost of the
    search on busy photographs. `upright` leaves every angle 0.
    """

    threshold: float = 23.0
    max_regions: int | None = 400
    upright: bool = False

    def __call__(self, image: np.ndarray) -> Regions:
        found = [np.empty((0, 4))]
        for octave, level in enumerate(pyramid(grey(image))[2::2], start=1):
            if min(level.shape[:2]) < 8:
                break
            stack = np.empty((len(SIGMAS), *level.shape[:2]), np.float32)
            for blur, smooth in zip(BLURS, stack, strict=True):
                side = 2 * int(np.ceil(3.5 * blur)) + 1
                level = cv2.GaussianBlur(level, (side, side), blur, dst=smooth)
            blobs = _blobs(*_responses(stack), float(self.threshold))
            found.append(blobs * [2**octave, 2**octave, 1.5 * 2**octave, 1])
        blobs = np.concatenate(found)
        most = None if self.max_regions is None else whole("max_regions", self.max_regions)
        blobs = blobs[np.argsort(-blobs[:, 3], kind="stable")[:most]]
        regions = Regions(blobs[:, :2], blobs[:, 2])
        return regions if self.upright else oriented(image, regions)


@kernel(fastmath=True)
def _responses(stack: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the scale-normalised determinant and trace of the Hessian."""
    determinant, trace = np.zeros_like(stack), np.zeros_like(stack)
    two, quarter = np.float32(2), np.float32(0.25)
    for k in range(len(stack)):
        gain = np.float32(SIGMAS[k] ** 2)
        for y in range(1, stack.shape[1] - 1):
            above, row, below = stack[k, y - 1], stack[k, y], stack[k, y + 1]
            for x in range(stack.shape[2] - 2):
                xx = gain * (row[x] + row[x + 2] - two * row[x + 1])
                yy = gain * (above[x + 1] + below[x + 1] - two * row[x + 1])
                xy = gain * quarter * (above[x] - above[x + 2] - below[x] + below[x + 2])
                determinant[k, y, x + 1], trace[k, y, x + 1] = xx * yy - xy * xy, xx + yy
    return determinant, trace


@kernel()
def _vertex(before: float, peak: float, after: float) -> float:
    """Return where the parabola through three values peaks, relative to the middle one."""
    return (after - before) / (2 * (2 * peak - before - after))


@kernel()
def _blobs(determinant: np.ndarray, trace: np.ndarray, threshold: float) -> np.ndarray:
    """Return rows of x, y, sigma and strength."""
    blobs = []
    for k in range(MARGIN, MARGIN + STEPS):
        h = determinant[k]
        for y in range(2, h.shape[0] - 2):
            for x in range(2, h.shape[1] - 2):
                peak = h[y, x]
                if peak <= threshold:
                    continue
                earlier = max(h[y - 1, x - 1], h[y - 1, x], h[y - 1, x + 1], h[y, x - 1])
                later = max(h[y + 1, x - 1], h[y + 1, x], h[y + 1, x + 1], h[y, x + 1])
                if peak <= earlier or peak < later:  # of two equal pixels, the first wins
                    continue
                for j in (k, k - 1, k + 1):
                    finer, here = abs(trace[j - 1, y, x]), abs(trace[j, y, x])
                    coarser = abs(trace[j + 1, y, x])
                    if finer < here >= coarser:
                        dx = _vertex(h[y, x - 1], peak, h[y, x + 1])
                        dy = _vertex(h[y - 1, x], peak, h[y + 1, x])
                        sigma = SIGMAS[j] * 2 ** (_vertex(finer, here, coarser) / STEPS)
                        blobs.extend([x + dx, y + dy, sigma, np.float64(peak)])
                        break
    return np.array(blobs).reshape(-1, 4)
