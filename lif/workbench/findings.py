"""What a dataset holds and what it leaves out, in sentences to read before any score."""

import numpy as np

from lif.datasets import Dataset
from lif.datasets.levels import shared
from lif.datasets.pictures import white_level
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
        lines += _exposure(data, data.white)
    return lines + summary(data)


def _exposure(data: Dataset, white: float) -> list[str]:
    """Give the white level, and name the images that it does not suit."""
    levels = [white_level(path) for path in data.paths]
    filled = np.array([level / shared(white, level) for level in levels])
    lines = [f"White level of the {np.sum(filled > 0)} images of more than 8 bits: {white:.10g}"]
    if len(dark := data.names[(filled > 0) & (filled < 1 / 15)]):
        lines.append(
            f"{len(dark)} are nearly black at that level, which `white` sets: {listed(dark)}"
        )
    if len(bright := data.names[filled > 2]):
        lines.append(f"{len(bright)} go above that level, and are clipped: {listed(bright)}")
    return lines


def _classes(data: Dataset) -> str:
    counts = data.counts()
    sizes = (
        f"{label} {images} ({objects} objects)" if data.has_objects else f"{label} {images}"
        for label, images, objects in counts.itertuples()
    )
    return f"{data.name}: {len(data)} images in {len(counts)} classes: {listed(sizes, 20)}"
