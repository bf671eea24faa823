"""How far two pictures are from being one, once they are aligned.

Pictures are grey and squeezed into squares, so a change of size or of aspect is no change. A
*pose* is a (2, 3) affine map from one picture's square into another's, in which the squares run
from -0.5 to 0.5, x to the right and y downwards.
"""

from contextlib import suppress

import cv2
import numpy as np

SIDE = 96  # pixels: the most that a comparison sees
CENTRE = 0.75  # the part of a side that is compared; a turned copy has blank corners beyond it
ROUGH = 48  # pixels: the side at which poses are refined
CELLS = 4  # per side
NOISE = 60  # squared grey levels: fainter detail is changed by saving a picture again
BLANK = 0.25  # squared grey levels: a picture that varies less is a copy of nothing


def thumbnail(image: np.ndarray) -> np.ndarray:
    """Return an (h, w, 3) uint8 image in grey, with each side shrunk to at most `SIDE`."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    size = [min(side, SIDE) for side in grey.shape[::-1]]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


def square(picture: np.ndarray, side: int) -> np.ndarray:
    """Return a grey picture as (side, side) float32."""
    method = cv2.INTER_AREA if min(picture.shape) >= side else cv2.INTER_CUBIC
    return cv2.resize(picture.astype(np.float32), (side, side), interpolation=method)


def mismatch(picture: np.ndarray, other: np.ndarray, pose: np.ndarray) -> float:
    """Align two thumbnails, give them the same tones, and return how much their detail differs.

    Detail is the band-passed pixels, a and b. Each cell has mean (a - b)² / (mean a² + mean b²
    + `NOISE`), and the cells' root mean square is returned. So a shared outline or background
    cannot outweigh a part that differs. It is at least a tenth of the same ratio over the whole
    picture without `NOISE`, so that two faint pictures must still have their detail in common.

    Parameters
    ----------
    picture, other : (h, w) uint8 arrays
    pose : (2, 3) array
        Roughly where `other` lies in `picture`.

    Returns
    -------
    float
        0 for equal pictures, and up to about 1 for unrelated ones.
    """
    with suppress(cv2.error):  # how OpenCV says that no better pose is found
        pose = _refined(picture, other, pose)
    side = max(min(*picture.shape, *other.shape), ROUGH // 2)
    inner = side - 2 * round(side * (1 - CENTRE) / 2)
    first = _centre(square(picture, side), pose, inner)
    second = _centre(square(other, side), np.eye(2, 3), inner)
    before, after = first.var(), second.var()
    if min(before, after) < BLANK:
        return 1.0
    noise = NOISE * min(1, after / before)  # taking fainter tones hides no difference
    first.ravel()[first.argsort(axis=None)] = np.sort(second, axis=None)  # histogram matching
    a, b = _detail(first), _detail(second)
    difference, energy = square((a - b) ** 2, CELLS), square(a**2 + b**2, CELLS)
    by_cell = np.sqrt(np.mean((difference / (energy + noise)) ** 2))
    overall = difference.mean() / (energy.mean() + BLANK)
    return float(max(by_cell, overall / 10))


def _refined(picture: np.ndarray, other: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Maximise the correlation over affine maps (Evangelidis & Psarakis 2008)."""
    inner = round(ROUGH * CENTRE)
    a, b = (cv2.GaussianBlur(square(each, ROUGH), (0, 0), 0.7) for each in (picture, other))
    margin = (ROUGH - inner) // 2
    template = b[margin:-margin, margin:-margin]
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 2e-4
    start = _in_pixels(pose, ROUGH, inner)
    _, warp = cv2.findTransformECC(template, a, start, cv2.MOTION_AFFINE, stop, None, 1)
    middle = warp @ [(inner - 1) / 2, (inner - 1) / 2, 1]
    return np.column_stack([warp[:, :2], (middle + 0.5) / ROUGH - 0.5])


def _centre(picture: np.ndarray, pose: np.ndarray, side: int) -> np.ndarray:
    """Return (side, side) pixels of a square picture: where `pose` puts another's centre."""
    warp = _in_pixels(pose, len(picture), side)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, warp, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _in_pixels(pose: np.ndarray, side: int, inner: int) -> np.ndarray:
    """Return a pose as a map from `inner` pixels of a centre to the `side` pixels of a square."""
    linear = pose[:, :2] * CENTRE * side / inner
    shift = (pose[:, 2] + 0.5) * side - 0.5 - linear.sum(axis=1) * (inner - 1) / 2
    return np.column_stack([linear, shift]).astype(np.float32)


def _detail(picture: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), 0.8) - cv2.GaussianBlur(picture, (0, 0), 2.4)
