"""Several kinds of features of the same images, written as a sum: "sift+0.5*cmi"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lif.errors import LifError
from lif.features.vectors import Arrays


@dataclass(frozen=True)
class Fused:
    """One image of a `Fusion`: an array of each part."""

    arrays: tuple[np.ndarray, ...]
    weights: Sequence[float]


@dataclass(frozen=True, eq=False)
class Fusion(Sequence[Fused]):
    """Features that are classified apart, and whose class scores are then added with `weights`.

    It is indexed, fitted and evaluated like any other features.
    """

    parts: Sequence[Arrays]
    weights: Sequence[float]
    names: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.parts[0])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice) or np.ndim(index):
            images = np.arange(len(self))[index]
            parts = [[part[i] for i in images] for part in self.parts]
            return Fusion(parts, self.weights, self.names)
        return Fused(tuple(part[index] for part in self.parts), self.weights)


def as_fusion(features: Any) -> Fusion | None:
    """Return the fusion that `features` is, or is a list of images of; else None."""
    if isinstance(features, Fusion):
        return features
    if isinstance(features, list | tuple) and features and isinstance(features[0], Fused):
        parts = zip(*(image.arrays for image in features), strict=True)
        return Fusion(list(parts), features[0].weights)
    return None


def parts_of(features: Any) -> list[Any]:
    """Return a fusion's parts, or any other features as the only part."""
    return list(features.parts) if isinstance(features, Fusion) else [features]


def terms(name: str) -> list[tuple[float, str]]:
    """Return the weights and names in a sum such as "sift+0.5*cmi"."""
    result = []
    for term in name.split("+"):
        factor, _, part = term.rpartition("*")
        try:
            weight = float(factor or 1)
        except ValueError:
            weight = 0
        if not 0 < weight < np.inf:
            raise LifError(f"features {name!r}: the weight {factor!r} is not a positive number")
        result.append((weight, part.strip()))
    return result
