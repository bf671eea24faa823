"""Fit the descriptors' projections, on Caltech-101's background images."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lif import datasets
from lif.features.descriptors import DESCRIPTORS, projection
from lif.features.extraction import extract

SAMPLE = 100_000  # descriptors, roughly


def fitted(name: str) -> np.ndarray:
    """Return the projection of the descriptor called `name`, fitted afresh."""
    descriptor: Any = DESCRIPTORS[name]
    detector = getattr(descriptor, "detector", None)
    arrays = extract(datasets.caltech101_background(), {name: descriptor.raw}, detector)[name]
    random, each = np.random.default_rng(0), SAMPLE // len(arrays)
    sample = np.concatenate([random.permutation(array)[:each] for array in arrays], dtype=float)
    return descriptor.fit(sample).astype(np.float32)


def refit() -> Iterator[Path]:
    """Rewrite each of the package's projections, yielding its file."""
    for name in projection.FITTED:
        np.save(path := projection.FOLDER / f"{name}.npy", fitted(name))
        yield path
