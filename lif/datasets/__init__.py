"""Datasets: the paper's two, a rendered demo set, and any folder or table of images."""

from lif.datasets.dataset import Dataset
from lif.datasets.demo.rendered import demo
from lif.datasets.downloads import download
from lif.datasets.folders import folder, loose
from lif.datasets.masks import masked
from lif.datasets.named import NAMED, load
from lif.datasets.published import caltech101, caltech101_background, caltech101_spare, eth80
from lif.datasets.tables import table
