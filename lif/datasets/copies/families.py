"""Families of copies, and the groups that keep them together."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lif.datasets.copies.search import STANDS_OUT, pairs
from lif.datasets.dataset import Dataset

ROBOFLOW = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]{20,}\.\w+")
MOST_VERSIONS = 50  # a stem with more files is a name that many photographs had, such as "image"


def grouped(data: Dataset) -> Dataset:
    """Find the copies in a dataset, and give those of one photograph one family and one group.

    Parameters
    ----------
    data : Dataset
        Any images. A published dataset comes back as it is.

    Returns
    -------
    Dataset
        The same images. Each family is named after its first image. Two objects that share a
        photograph become one. A photograph in more objects than two, such as a blank frame, joins
        none of them, and goes to the first.
    """
    if data.published or len(data) < 2:
        return data
    first = joined(data.families, _stems(data), _by_pixels(data))
    objects = pd.Series(data.groups).groupby(first).transform("nunique").to_numpy()
    groups = np.where(objects > 2, data.groups[first], data.groups)
    return replace(data, families=data.names[first], groups=groups[joined(groups, first)])


def joined(*columns: np.ndarray) -> np.ndarray:
    """Join the images that share a value in any of some columns, directly or through others.

    Parameters
    ----------
    *columns : (n,) arrays

    Returns
    -------
    (n,) int array
        For each image, the index of the first image that it is joined to.
    """
    count = len(columns[0])
    images = np.tile(np.arange(count), len(columns))
    firsts = np.concatenate([_first(column) for column in columns])
    return _first(_components(count, images, firsts))


def _components(count: int, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    links = coo_array((np.ones(len(ones)), (ones, others)), (count, count))
    return connected_components(links, directed=False)[1]


def _first(values: np.ndarray) -> np.ndarray:
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first[inverse]


def _stems(data: Dataset) -> np.ndarray:
    """Number the images, giving one number to Roboflow's versions of a photograph.

    `1.jpg` is another photograph in each class and in each object, so stems join within those.
    """
    stems = []
    for i, (path, label, group) in enumerate(
        zip(data.paths, data.labels, data.groups, strict=True)
    ):
        thing = group.rpartition("/")[2]
        if not data.has_objects or ROBOFLOW.fullmatch(thing):
            thing = ""
        match = ROBOFLOW.fullmatch(path.name)
        stems.append(f"{label}/{thing}/{match[1]}" if match else str(i))
    first = _first(np.array(stems))
    return np.where(np.bincount(first)[first] > MOST_VERSIONS, np.arange(len(data)), first)


def _by_pixels(data: Dataset) -> np.ndarray:
    """Number the images, giving one number to equal files and to verified copies.

    A family that would swallow a class is taken for a chain of look-alikes. It keeps only the
    pairs that are much closer than its others.
    """
    pictures = data.pictures
    keys = [picture.key() for picture in pictures]
    _, distinct, file = np.unique(keys, return_index=True, return_inverse=True)
    ones, others, mismatches = pairs([pictures[i] for i in distinct])
    files = pd.DataFrame({"file": file, "label": data.labels}).drop_duplicates()
    most = files.groupby("label")["file"].transform("size").map(_largest_family)
    kept = np.ones(len(mismatches), bool)
    while True:
        family = _components(len(distinct), ones[kept], others[kept])
        files["family"] = family[files["file"]]
        sizes = files.groupby(["label", "family"])["file"].transform("size")
        if not len(chains := files["family"][sizes > most].unique()):
            return family[file]
        for chain in chains:
            within = kept & (family[ones] == chain)
            kept[within] = mismatches[within] < STANDS_OUT * np.median(mismatches[within])


def _largest_family(files: int) -> int:
    """Return half of a class's files. A small class may have six, short of all, or else three."""
    return max(files // 2, min(6, files - 1), 3)
