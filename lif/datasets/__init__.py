"""Datasets: the paper's two, a rendered demo set, and any folder of images."""

from lif.datasets.dataset import Dataset
from lif.datasets.demo.rendered import demo
from lif.datasets.downloads import download
from lif.datasets.folders import folder, loose
from lif.datasets.masks import masked
from lif.datasets.published import caltech101, caltech101_background, caltech101_spare, eth80

NAMED = {"eth80": eth80, "caltech101": caltech101, "demo": demo}


def load(name: str) -> Dataset:
    """Return "eth80", "caltech101" or "demo"; any other name is a folder's path."""
    return NAMED[name]() if name in NAMED else folder(name)
