"""Circular, oriented regions, and the geometry that all of lif shares.

x points right and y down, in pixels, and pixel centres are whole numbers. An angle is in
radians, from +x towards +y. A blob of standard deviation sigma has radius 1.5 sigma.
A descriptor measures a larger circle: its `window`, in radii, which is 3 by default.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lif.errors import LifError

WINDOW = 3.0


@dataclass(frozen=True, eq=False, init=False)
class Regions:
    """n regions: `xy` (n, 2), `radius` (n,) and `angle` (n,), read-only float32."""

    xy: np.ndarray
    radius: np.ndarray
    angle: np.ndarray

    def __init__(self, xy: ArrayLike, radius: ArrayLike, angle: ArrayLike = 0.0) -> None:
        xy = np.reshape(xy, (-1, 2))
        radius, angle = np.broadcast_to(radius, len(xy)), np.broadcast_to(angle, len(xy))
        for name, values in (("xy", xy), ("radius", radius), ("angle", angle)):
            array = np.array(values, np.float32, order="C")
            if not np.isfinite(array).all() or (name == "radius" and (array <= 0).any()):
                raise LifError(f"regions need finite values and positive radii; check `{name}`")
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, index: Any) -> "Regions":
        return Regions(self.xy[index], self.radius[index], self.angle[index])


Detector = Callable[[np.ndarray], Regions]
Descriptor = Callable[..., np.ndarray]  # of an image and its regions, or of the image alone
