"""The global features of Leibe & Schiele (CVPR 2003), for one object on a plain background.

Black pixels count as outside the object's mask, as `lif.datasets.masked` paints them. Histograms
are given as square roots, so that Euclidean distance is Hellinger's, a close bound on chi-squared.
"""

import cv2
import numpy as np

from lif.features.descriptors.sift import rooted
from lif.features.pyramid import grey, rgb

SCALES = 1, 2, 4  # pixels
SIGNED, POSITIVE = [-6, -1.5, 1.5, 6], [1.5, 3, 6, 12]  # edges of 5 bins, in grey levels
SIDE = 32  # of a crop
POINTS, RINGS, SECTORS = 100, 5, 12  # of the shape contexts


def colour(image: np.ndarray) -> np.ndarray:
    """Return the RGB histogram, with 16 bins per axis."""
    return _histogram(list(np.moveaxis(rgb(image) // 16, 2, 0)), 16, image)


def dx_dy(image: np.ndarray) -> np.ndarray:
    """Return the joint histogram of the x and y derivatives at three scales."""
    axes = []
    for dx, dy, _ in (_derivatives(image, scale) for scale in SCALES):
        axes += [np.digitize(dx, SIGNED), np.digitize(dy, SIGNED)]
    return _histogram(axes, 5, image)


def mag_lap(image: np.ndarray) -> np.ndarray:
    """Return the joint histogram of the gradient's magnitude and the Laplacian at three scales."""
    axes = []
    for dx, dy, laplacian in (_derivatives(image, scale) for scale in SCALES):
        axes += [np.digitize(cv2.magnitude(dx, dy), POSITIVE), np.digitize(laplacian, SIGNED)]
    return _histogram(axes, 5, image)


def mask_crop(image: np.ndarray) -> np.ndarray:
    """Return the silhouette in the least square around it, as SIDE x SIDE values from 0 to 1."""
    shape = silhouette(image)
    return _crop(shape, shape)


def grey_crop(image: np.ndarray) -> np.ndarray:
    """Return the grey image in the same square."""
    return _crop(grey(image) / 255, silhouette(image))


def contour(image: np.ndarray) -> np.ndarray:
    """Return the shape contexts (Belongie, Malik & Puzicha 2002) of 100 points of the outline.

    They follow the outline from above its centre, so distance matches the points in that order.
    """
    outline = _outline(silhouette(image))
    if len(outline) < 3:
        return np.empty(0)
    centred = outline - outline.mean()
    start = np.argmin(np.abs(centred + 1j * np.abs(centred).max()))
    outline = np.append(np.roll(outline, -start), outline[start])
    travelled = np.cumsum(np.abs(np.diff(outline, prepend=outline[0])))
    points = np.interp(np.arange(POINTS) / POINTS * travelled[-1], travelled, outline)

    offsets = points - points[:, None]
    ring = np.digitize(np.abs(offsets) / np.abs(offsets).mean(), 2.0 ** np.arange(2 - RINGS, 1))
    sector = np.round(np.angle(offsets) / (2 * np.pi) * SECTORS).astype(int) % SECTORS
    counts = np.zeros((POINTS, RINGS, SECTORS))
    np.add.at(counts, (np.arange(POINTS)[:, None], ring, sector), 1 - np.eye(POINTS))
    return rooted(counts.reshape(1, -1)).astype(np.float32)


def silhouette(image: np.ndarray) -> np.ndarray:
    """Return the object's pixels as 1, in a uint8 image.

    Without a mask, they are those far from the border's colour, by Otsu's threshold.
    """
    pixels = rgb(image)
    border = np.median(np.vstack([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    far = np.abs(pixels - border.astype(np.int16)).max(axis=2).astype(np.uint8)
    found = cv2.threshold(far, 0, 1, cv2.THRESH_OTSU if border.any() else cv2.THRESH_BINARY)[1]
    shape, outline = np.zeros_like(found), _outline(found)
    corners = np.column_stack([outline.real, outline.imag]).astype(np.int32)
    return cv2.fillPoly(shape, [corners], 1) if len(corners) else shape


def _outline(shape: np.ndarray) -> np.ndarray:
    """Return the boundary of the largest piece, as x + iy."""
    pieces, _ = cv2.findContours(shape, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(pieces, key=cv2.contourArea)[:, 0] @ [1, 1j] if pieces else np.empty(0, complex)


def _derivatives(image: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the scale-normalised x and y derivatives and Laplacian."""
    smooth = cv2.GaussianBlur(grey(image).astype(np.float32), (0, 0), scale)
    dx, dy = (cv2.Sobel(smooth, -1, *order, ksize=1, scale=scale / 2) for order in ((1, 0), (0, 1)))
    return dx, dy, cv2.Laplacian(smooth, -1, scale=scale**2)


def _histogram(axes: list[np.ndarray], bins: int, image: np.ndarray) -> np.ndarray:
    """Count the pixels within the mask by their bin on each axis."""
    inside = rgb(image).any(axis=2)
    cells = np.ravel_multi_index([axis[inside] for axis in axes], [bins] * len(axes))
    counts = np.bincount(cells, minlength=bins ** len(axes))[None].astype(np.float32)
    return rooted(counts)[: int(inside.any())]


def _crop(values: np.ndarray, shape: np.ndarray) -> np.ndarray:
    x, y, width, height = cv2.boundingRect(shape)
    if not (side := max(width, height)):
        return np.empty(0)
    centre = x + (width - 1) / 2, y + (height - 1) / 2
    square = cv2.getRectSubPix(values.astype(np.float32), (side, side), centre)
    return cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA).reshape(1, -1)
