"""Which pictures might be copies of one, and roughly in what pose.

A picture's signature is the lowest frequencies of its centre. FAISS holds the signature of each
picture in its eight orientations, and is asked for those of a picture's crops and slight turns.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import cv2
import faiss
import numpy as np
import pandas as pd

from lif.datasets.copies.alignment import CENTRE, square

SIDE, WINDOW = 32, 16  # pixels: a picture's square, and the centre that is sampled from it
FREQUENCIES = 64
ORIENTATIONS = 8


class Candidate(NamedTuple):
    """Another picture, which resembles one once it is `oriented` and put in `pose`."""

    number: int
    orientation: int
    pose: np.ndarray
    similarity: float


class Candidates:
    """An inverted file of the signatures of some (h, w) uint8 thumbnails."""

    def __init__(self, pictures: Sequence[np.ndarray]) -> None:
        self.pictures = pictures
        centres = np.array([_windows(picture, _grids()[:1])[0] for picture in pictures])
        signatures = np.vstack([_signatures(oriented(centres, k)) for k in range(ORIENTATIONS)])
        lists = max(1, min(len(signatures) // 64, int(2 * np.sqrt(len(signatures)))))
        self.index = faiss.index_factory(
            FREQUENCIES, f"IVF{lists},Flat", faiss.METRIC_INNER_PRODUCT
        )
        self.index.cp.min_points_per_centroid, self.index.cp.max_points_per_centroid = 1, 64
        self.index.nprobe = 2
        self.index.train(signatures)
        self.index.add(signatures)

    def nearest(self, number: int, count: int) -> list[Candidate]:
        """Return up to `count` other pictures, the most similar first."""
        queries = _signatures(_windows(self.pictures[number], _grids()))
        similarities, entries = self.index.search(queries, count)
        orientations, others = np.divmod(entries.ravel(), len(self.pictures))
        places = np.flatnonzero((entries.ravel() >= 0) & (others != number))
        places = places[np.argsort(-similarities.ravel()[places])]
        best = places[~pd.Index(others[places]).duplicated()][:count]  # one place per picture
        return [
            Candidate(others[i], orientations[i], _poses()[i // count], similarities.flat[i])
            for i in best
        ]


def oriented(pictures: np.ndarray, orientation: int) -> np.ndarray:
    """Return (..., h, w) pictures turned by quarters (0 to 3), or also mirrored (4 to 7)."""
    mirrored = pictures[..., ::-1] if orientation >= 4 else pictures
    return np.rot90(mirrored, orientation, axes=(-2, -1))


def _windows(picture: np.ndarray, grids: np.ndarray) -> np.ndarray:
    """Sample a picture on (n, WINDOW, WINDOW, 2) grids of points."""
    blurred = cv2.GaussianBlur(square(picture, SIDE), (0, 0), 0.7)
    points = grids.reshape(-1, WINDOW, 2)
    windows = cv2.remap(blurred, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return windows.reshape(-1, WINDOW, WINDOW)


def _signatures(windows: np.ndarray) -> np.ndarray:
    """Return (n, FREQUENCIES) unit vectors, or zeros for blank windows."""
    signatures = windows.reshape(len(windows), -1) @ _waves().T
    return signatures / (np.linalg.norm(signatures, axis=1, keepdims=True) + 0.1)


@cache
def _poses() -> list[np.ndarray]:
    """Return the poses that are tried: none at all, then crops, then turns."""
    shifts = {
        1.0: (0, -0.05, 0.05),
        0.92: (0, -0.035, 0.035),
        0.84: (0, -0.035, 0.035, -0.07, 0.07),
    }
    spans = [(length, shift) for length in shifts for shift in shifts[length]]
    poses = [np.array([[w, 0, x], [0, h, y]]) for (w, x), (h, y) in product(spans, spans)]
    for scale, steps in ((0.8, (-0.1, -0.05, 0, 0.05, 0.1)), (0.73, (-0.05, 0, 0.05))):
        poses += [np.array([[scale, 0, x], [0, scale, y]]) for x, y in product(steps, steps)]
    for degrees, scale in product((-15, -10, -5, 5, 10, 15), (1, 0.9, 0.8)):
        poses.append(cv2.getRotationMatrix2D((0, 0), degrees, scale))
    return poses


@cache
def _grids() -> np.ndarray:
    """Return, for each pose, the points of a square's pixels at which its centre is sampled."""
    steps = ((np.arange(WINDOW) + 0.5) / WINDOW - 0.5) * CENTRE
    points = np.dstack([*np.meshgrid(steps, steps), np.ones((WINDOW, WINDOW))])
    return np.array([(points @ pose.T + 0.5) * SIDE - 0.5 for pose in _poses()], np.float32)


@cache
def _waves() -> np.ndarray:
    """Return (FREQUENCIES, WINDOW²) cosines, tapered towards the edges and of zero sum."""
    x = np.pi * (np.arange(WINDOW) + 0.5) / WINDOW
    lowest = sorted(product(range(WINDOW), repeat=2), key=np.linalg.norm)[1 : FREQUENCIES + 1]
    # A photograph's amplitudes fall as 1 / frequency; this weight gives each an equal say.
    waves = np.array([np.outer(np.cos(u * x), np.cos(v * x)) * np.hypot(u, v) for u, v in lowest])
    taper = np.sqrt(np.outer(np.sin(x), np.sin(x))).ravel()
    waves = waves.reshape(FREQUENCIES, -1)
    return ((waves - np.average(waves, 1, taper, keepdims=True)) * taper).astype(np.float32)
