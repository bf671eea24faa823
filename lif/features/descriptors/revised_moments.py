"""Revised moment invariants (Reiss 1993): five for each colour band, over the disc.

Six affine invariants I1 to I6 of the central moments up to order 4 give five ratios in
which contrast cancels too. Their denominators vanish on symmetric blobs, which are what the
detector finds, so the values have very heavy tails.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lif._runtime.compiled import kernel
from lif.features.descriptors.projection import project, robust
from lif.features.patches import DISC, U, V, colour_patches
from lif.features.regions import WINDOW, Regions

LIMIT = 1e12  # squares of larger values would overflow float32 in the search


@dataclass(frozen=True)
class RMI:
    """15 invariants to affine maps and to a gain in each band. `scaled` is as for CMI."""

    window: float = WINDOW
    scaled: bool = False
    needs_colour: ClassVar[bool] = True
    projection: ClassVar[str] = "rmi-scaled"

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        raw = self.raw(image, regions)
        return np.arcsinh(project(self.projection, raw)) if self.scaled else raw

    def raw(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        bands = colour_patches(image, regions, self.window).reshape(-1, len(U))
        values = np.nan_to_num(ratios(bands, DISC / DISC.sum(), U, V), posinf=0, neginf=0)
        return values.clip(-LIMIT, LIMIT).astype(np.float32).reshape(-1, 15)

    def fit(self, sample: np.ndarray) -> np.ndarray:
        return robust(sample)


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def ratios(bands: np.ndarray, area: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Return five ratios for each row of `bands`, sampled at (u, v) with the given areas."""
    values = np.empty((len(bands), 5))
    for i in range(len(bands)):
        m = u0 = v0 = 0.0
        for p in range(len(u)):
            w = bands[i, p] * area[p]
            m, u0, v0 = m + w, u0 + w * u[p], v0 + w * v[p]
        u0, v0 = u0 / m, v0 / m
        A = B = C = a = b = c = d = m40 = m31 = m22 = m13 = m04 = 0.0
        for p in range(len(u)):
            w, x, y = bands[i, p] * area[p], u[p] - u0, v[p] - v0
            xx, xy, yy = w * x * x, w * x * y, w * y * y
            A, B, C = A + xx, B + xy, C + yy
            a, b, c, d = a + xx * x, b + xx * y, c + yy * x, d + yy * y
            m40, m31, m22 = m40 + xx * x * x, m31 + xx * x * y, m22 + xx * y * y
            m13, m04 = m13 + yy * x * y, m04 + yy * y * y
        i1 = A * C - B * B
        i2 = (a * d - b * c) ** 2 - 4 * (a * c - b * b) * (b * d - c * c)
        i3 = A * (b * d - c * c) - B * (a * d - b * c) + C * (a * c - b * b)
        i4 = (
            a * a * C**3 + d * d * A**3
            - 6 * B * (a * b * C * C + c * d * A * A)
            + 6 * (a * c * C + b * d * A) * (2 * B * B - A * C)
            + 9 * A * C * (b * b * C + c * c * A - 2 * b * c * B)
            + a * d * (6 * A * B * C - 8 * B**3)
        )  # fmt: skip
        i5 = m40 * m04 - 4 * m31 * m13 + 3 * m22**2
        i6 = m40 * m22 * m04 + 2 * m31 * m22 * m13 - m40 * m13**2 - m04 * m31**2 - m22**3
        values[i] = (
            i4 / (m * i2),
            i1**2 / (m * i3),
            i1 * i3 / i4,
            m**2 * i5 / i1**2,
            m**3 * i6 / i1**3,
        )
    return values
