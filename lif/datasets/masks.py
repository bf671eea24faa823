"""Copies of ETH-80's or the demo set's views without their backgrounds."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from lif._runtime import cache
from lif._runtime.keys import Source
from lif._runtime.parallel import parallel_map
from lif.datasets.dataset import Dataset
from lif.datasets.images import read_image
from lif.datasets.pictures import digest
from lif.datasets.published import mask_path


def masked(data: Dataset) -> Dataset:
    """Return `data` with all that is outside each object's mask painted black."""
    root = cache.entry(f"masked/{Source(__file__).key}")
    paths = [root / f"{digest(path)}{digest(mask_path(path))}.png" for path in data.paths]
    jobs = [job for job in zip(data.paths, paths, strict=True) if not cache.holds_png(job[1])]
    list(parallel_map(_cut_out, jobs, "masking", local=True))
    return replace(data, paths=paths)


def _cut_out(job: tuple[Path, Path]) -> None:
    source, target = job
    cache.write_png(target, np.where(read_image(mask_path(source)) > 127, read_image(source), 0))
