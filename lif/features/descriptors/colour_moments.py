"""Colour moment invariants: two published sets of 18, over the disc of the patch.

E[.] is the mean over the disc, and each band is first set to mean 0 and spread 1.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lif.errors import LifError
from lif.features.descriptors.projection import project, robust
from lif.features.patches import DISC, U, V, colour_patches
from lif.features.regions import WINDOW, Regions

# E[f], E[x f], E[y f], E[xy f], E[xx f] and E[yy f] are f @ MEANS.
MEANS = (np.column_stack([U**0, U, V, U * V, U**2, V**2]) * DISC[:, None] / DISC.sum()).astype("f")


@dataclass(frozen=True)
class CMI:
    """18 invariants to a gain and an offset in each band.

    The basis "gpso" (Mindru et al. 2004) is also invariant to affine maps of the region.
    "tvg" (Tuytelaars & Van Gool 2004) relies on the region's size and angle instead.
    `scaled` maps each value to asinh((value - median) / median absolute deviation).
    """

    window: float = WINDOW
    basis: str = "gpso"
    scaled: bool = False
    needs_colour: ClassVar[bool] = True

    @property
    def projection(self) -> str:
        return "cmi-scaled" if self.basis == "gpso" else "cmi-tvg"

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        raw = self.raw(image, regions)
        return np.arcsinh(project(self.projection, raw)) if self.scaled else raw

    def raw(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        if self.basis not in ("gpso", "tvg"):
            raise LifError(f"basis must be 'gpso' or 'tvg', not {self.basis!r}")
        patches = colour_patches(image, regions, self.window)
        bands = patches - _means(patches)[..., :1]
        variance = _means(bands * bands)[..., :1]
        bands *= (variance > 1e-4) / np.sqrt(variance + 1e-12)  # a flat band counts as 0
        return _gpso(bands) if self.basis == "gpso" else _tuytelaars(bands)

    def fit(self, sample: np.ndarray) -> np.ndarray:
        return robust(sample)


def _means(f: np.ndarray) -> np.ndarray:
    return (f.reshape(-1, len(MEANS)) @ MEANS).reshape(*f.shape[:-1], 6)


def _gpso(bands: np.ndarray) -> np.ndarray:
    def bracket(f: np.ndarray, g: np.ndarray) -> np.ndarray:
        """(E[x f] E[y g] - E[y f] E[x g]) / area, squared."""
        return ((f[..., 1] * g[..., 2] - f[..., 2] * g[..., 1]) / np.float32(np.pi)) ** 2

    z, zz = _means(bands), _means(bands * bands)
    values = list(bracket(z, zz).T)
    for p, q, (square, other) in ((0, 1, (1, 0)), (0, 2, (0, 2)), (1, 2, (2, 1))):
        pq = _means(bands[:, p] * bands[:, q])
        values += [pq[:, 0] ** 2, bracket(z[:, p], z[:, q]), bracket(zz[:, square], z[:, other])]
        values += [bracket(pq, z[:, p]), bracket(pq, z[:, q])]
    return np.column_stack(values)


def _tuytelaars(bands: np.ndarray) -> np.ndarray:
    correlations = _means(bands * np.roll(bands, -1, axis=1))[..., 0]
    return np.hstack([correlations, _means(bands)[..., 1:].reshape(-1, 15)])
