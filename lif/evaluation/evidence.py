"""Why NBNN gave an image its class: each region's nearest neighbours in two classes."""

from dataclasses import dataclass

import numpy as np

from lif.classifiers import NBNN, balance, nearest
from lif.classifiers.base import decide
from lif.datasets import Dataset
from lif.errors import LifError
from lif.features.regions import Regions
from lif.features.storage import Features


@dataclass(frozen=True)
class Evidence:
    """The regions of image `query`, and what each says for the class `winner` over `rival`.

    `support` is a region's distance to the rival less that to the winner, so it sums to the gap
    between the two image-to-class distances. The region's nearest neighbour in the winner is
    region `match_region` of image `match_image`. `margin` is the winner's over the `runner_up`.
    """

    data: Dataset
    features: Features
    query: int
    winner: str
    runner_up: str
    rival: str
    margin: float
    support: np.ndarray
    match_image: np.ndarray
    match_region: np.ndarray

    def regions(self, image: int) -> Regions:
        """Return the regions of one of the dataset's images."""
        return self.features.recipe.regions(self.data.image(image))


def has_regions(features: object) -> bool:
    """Say whether each row of these features belongs to one region of the image."""
    if not isinstance(features, Features):
        return False
    return features.recipe.detector is not None and not features.recipe.mirror


def other_objects(data: Dataset, query: int) -> np.ndarray:
    """Return the images that are neither views of the query's object nor copies of its file."""
    digests = data.digests
    return np.flatnonzero((data.groups != data.groups[query]) & (digests != digests[query]))


def explain(
    features: Features,
    data: Dataset,
    query: int,
    labelled: np.ndarray | None = None,
    against: str | None = None,
    squared: bool = False,
) -> Evidence:
    """Classify one image by `NBNN`, and split the decision among its regions.

    Parameters
    ----------
    features : Features
        One entry of what `extract` returns, with regions and unmirrored.
    data : Dataset
    query : int
        The image's index.
    labelled : (images,) int, optional
        The labelled images. By default, those of every other object.
    against : str, optional
        The class to weigh the winner against, such as the true one. The runner-up is used by
        default, and where this class is itself the winner.
    squared : bool
        As for `NBNN`.

    Returns
    -------
    Evidence
    """
    if not has_regions(features):
        raise LifError("explain needs regions: give it one unmirrored local result of extract")
    if not len(vectors := features[query]):
        raise LifError(f"{data.names[query]} has no regions, and so no class")
    labelled = other_objects(data, query) if labelled is None else np.arange(len(data))[labelled]
    arrays = features[labelled]
    names, codes = np.unique(data.labels[labelled], return_inverse=True)
    classes = names.tolist()
    if len(classes) < 2:
        raise LifError("explain needs labelled images of at least two classes")
    if against is not None and against not in classes:
        raise LifError(f"against={against!r} is not a labelled class")

    scores = NBNN(squared).fit(arrays, names[codes]).decision_function([vectors])
    winner, runner_up = np.argsort(-scores[0], kind="stable")[:2]
    rival = runner_up if against in (None, classes[winner]) else classes.index(against)
    margin = decide(scores, distances=True)[1][0]

    parts = balance.parts(codes, np.array([len(array) > 0 for array in arrays]))
    power = 2 if squared and vectors.dtype != bool else 1

    def distance_to(code: int) -> np.ndarray:
        to_parts = [nearest(vectors, [arrays[i] for i in part])[0] for part in parts[code]]
        return np.mean(np.power(to_parts, power), axis=0)

    support = distance_to(rival) - distance_to(winner)
    members = np.flatnonzero(codes == winner)
    _, member, region = nearest(vectors, [arrays[i] for i in members])
    named = classes[winner], classes[runner_up], classes[rival]
    matches = labelled[members[member]], region
    return Evidence(data, features, query, *named, margin, support, *matches)
