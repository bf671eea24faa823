"""Late fusion: a weighted sum of several descriptors' image-to-class distances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lif.classifiers.inputs import Arrays
from lif.errors import LifError

FLOOR = 0.02


@dataclass(frozen=True)
class Fusion:
    """Features to be searched apart, whose distances are then added with `weights`."""

    parts: Sequence[Arrays]
    weights: Sequence[float]

    def combine(self, distances: Sequence[np.ndarray]) -> np.ndarray:
        """Add the parts' (images, classes) distances, each divided by its spread over classes.

        That gives the parts equal voices, and involves no image but the query itself. The spread
        counts as at least FLOOR of the mean, or two classes would always be equally far apart.
        A part that finds nothing in an image has no say in it.
        """
        stack = np.array(distances)
        seen = np.isfinite(stack)
        stack[~seen] = 0
        spread = np.hypot(stack.std(axis=2), FLOOR * stack.mean(axis=2))
        stack /= np.maximum(spread, np.finfo(float).tiny)[..., None]
        return np.where(seen.any(axis=0), np.tensordot(np.array(self.weights), stack, 1), np.inf)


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
