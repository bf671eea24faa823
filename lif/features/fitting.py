"""Fit the descriptors' projections, on Caltech-101's background images."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lif import datasets
from lif.errors import LifError
from lif.features.custom import custom
from lif.features.descriptors import DESCRIPTORS, projection
from lif.features.extraction import extract

SAMPLE = 100_000  # descriptors, roughly


def fitted(name: str) -> np.ndarray:
    """Return the projection of the descriptor called `name`, fitted afresh."""
    descriptor: Any = DESCRIPTORS[name]
    raw = custom(thread_safe=True)(descriptor.raw)
    background = datasets.caltech101_background()
    arrays = extract(background, {name: raw}, getattr(descriptor, "detector", None))[name]
    random, each = np.random.default_rng(0), SAMPLE // len(arrays)
    sample = np.concatenate([random.permutation(array)[:each] for array in arrays], dtype=float)
    return descriptor.fit(sample).astype(np.float32)


def refit(names: Iterable[str] = ()) -> Iterator[Path]:
    """Write the named projections, yielding each file.

    By default those are all that the table's descriptors name in `projection`, new ones too.
    """
    known = [name for name, each in DESCRIPTORS.items() if getattr(each, "projection", "") == name]
    for name in list(names) or known:
        if name not in known:
            raise LifError(f"{name!r} has nothing to fit; choose from {', '.join(known)}")
        np.save(path := projection.FOLDER / f"{name}.npy", fitted(name))
        yield path
