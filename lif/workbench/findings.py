"""What a dataset holds and what it leaves out, in sentences to read before any score."""

import numpy as np

from lif.datasets import Dataset
from lif.datasets.selection import summary
from lif.errors import listed


def findings(data: Dataset) -> list[str]:
    """Describe a dataset's classes, subsets and white level, and the files that are not used."""
    lines = [_classes(data)] if any(data.labels) else []
    if data.subsets is not None:
        names = "train", "validation", "test"
        sizes = (f"{name} {n}" for name in names if (n := np.sum(data.subsets == name)))
        lines.append(f"It comes divided: {listed(sizes)}")
    if data.white:
        lines.append(f"White level of the images of more than 8 bits: {data.white:.10g}")
    return lines + summary(data)


def _classes(data: Dataset) -> str:
    counts = data.counts()
    sizes = (
        f"{label} {images} ({objects} objects)" if data.has_objects else f"{label} {images}"
        for label, images, objects in counts.itertuples()
    )
    return f"{data.name}: {len(data)} images in {len(counts)} classes: {listed(sizes, 20)}"
