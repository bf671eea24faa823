"""Colour and coarse spectrum: what a surface looks like, which SIFT normalises away."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import fft

from lif.features.detectors import Grid
from lif.features.histograms import tent
from lif.features.patches import GAUSSIAN, SIZE, colour_patches
from lif.features.regions import WINDOW, Regions

OPPONENT = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]], "f") / np.array([[3], [1], [2]], "f")
TAPER = np.outer(np.hanning(SIZE), np.hanning(SIZE)).ravel().astype("f")
MEAN = (GAUSSIAN / GAUSSIAN.sum()).astype("f")


def _bands() -> np.ndarray:
    """Return the weights of the frequencies in 3 octaves x 4 orientations."""
    frequency = (fft.rfftfreq(SIZE) + 1j * fft.fftfreq(SIZE)[:, None]).ravel() * SIZE
    octave = tent(np.log2(np.abs(frequency) + 1e-6) - np.array([[1], [2], [3]]))
    turns = np.angle(frequency) / np.pi - np.arange(4)[:, None] / 4
    weights = octave[:, None] * tent(4 * ((turns + 0.5) % 1 - 0.5))
    return (weights.reshape(12, -1).T / (SIZE**2 * (TAPER**2).sum())).astype("f")


BANDS = _bands()


@dataclass(frozen=True)
class Texture:
    """18 values: the mean and log spread of 3 opponent colours, and 12 log band energies."""

    window: float = WINDOW
    detector: ClassVar[Grid] = Grid(16, (0.02,))

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        bands = OPPONENT @ colour_patches(image, regions, self.window)
        mean = bands @ MEAN
        bands -= mean[..., None]
        spectrum = fft.rfft2((bands[:, 0] * TAPER).reshape(-1, SIZE, SIZE)).reshape(-1, len(BANDS))
        variances = np.hstack([bands**2 @ MEAN, np.abs(spectrum) ** 2 @ BANDS])
        return np.hstack([mean / [60, 20, 20], np.log(variances + 0.25) / 2], dtype="f")
