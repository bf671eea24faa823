"""Linear maps fitted once, on images that no experiment tests.

`lif fit` makes the files in `fitted/` from Caltech-101's BACKGROUND_Google folder. A
descriptor that needs one has `projection` (its own name in the table), `raw` (the vectors before
the map) and `fit` (how to find the map).
"""

from functools import cache
from pathlib import Path

import numpy as np

from lif.errors import LifError

FOLDER = Path(__file__).parent / "fitted"


@cache
def _fitted(name: str) -> np.ndarray:
    if not (path := FOLDER / f"{name}.npy").exists():
        raise LifError(f"{name} is not fitted yet; run `lif fit {name}`")
    return np.load(path)


def project(name: str, vectors: np.ndarray) -> np.ndarray:
    """Apply the map `name`: column 0 is a centre to subtract, and the others a matrix."""
    fitted = _fitted(name)
    return (vectors.astype(np.float32, copy=False) - fitted[:, 0]) @ fitted[:, 1:]


def standardising(sample: np.ndarray) -> np.ndarray:
    """Return the map to mean 0 and standard deviation 1 in each component."""
    return np.column_stack([sample.mean(axis=0), np.diag(1 / sample.std(axis=0))])


def robust(sample: np.ndarray) -> np.ndarray:
    """Return the map to median 0 and median absolute deviation 1 in each component."""
    median = np.median(sample, axis=0)
    return np.column_stack([median, np.diag(1 / np.median(np.abs(sample - median), axis=0))])


def principal(sample: np.ndarray, dimension: int) -> np.ndarray:
    """Return the map onto the first principal axes, without whitening."""
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, ::-1][:, :dimension]
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(dimension)])  # one answer
    return np.column_stack([sample.mean(axis=0), axes * signs])


def whitening(sample: np.ndarray, dimension: int, power: float) -> np.ndarray:
    """Return the principal map with each axis divided by its spread to `power`.

    It is scaled so that the sample's mean squared length is 1.
    """
    centre, axes = np.split(principal(sample, dimension), [1], axis=1)
    spread = (sample @ axes).std(axis=0)
    return np.column_stack([centre, axes / spread**power / np.linalg.norm(spread ** (1 - power))])
