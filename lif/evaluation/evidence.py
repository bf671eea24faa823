"""Why an image got its class: each region's nearest neighbours in the two best classes."""

from dataclasses import dataclass

import numpy as np

from lif.classifiers import NBNN, nearest
from lif.datasets import Dataset
from lif.errors import LifError
from lif.features.regions import Regions
from lif.features.storage import Features


@dataclass(frozen=True)
class Evidence:
    """The regions of image `query`, and what each says for `winner` over `runner_up`.

    `support` is a region's distance to the runner-up less that to the winner, so it sums to
    the winning gap. Its match in the winner is region `match_region` of image `match_image`.
    """

    data: Dataset
    features: Features
    query: int
    winner: str
    runner_up: str
    support: np.ndarray
    match_image: np.ndarray
    match_region: np.ndarray

    def regions(self, image: int) -> Regions:
        """Return the regions of one of the dataset's images."""
        return self.features.recipe.regions(self.data.image(image))


def explain(
    features: Features, data: Dataset, query: int, labelled: np.ndarray | None = None
) -> Evidence:
    """Classify one image by `NBNN`, by default with every other object's images labelled."""
    if not isinstance(features, Features) or features.recipe.mirror:
        raise LifError("explain needs regions: give it one unmirrored result of extract")
    if not len(vectors := features[query]):
        raise LifError(f"{data.names[query]} has no regions, and so no class")
    if labelled is None:
        digests = data.digests
        labelled = np.flatnonzero((data.groups != data.groups[query]) & (digests != digests[query]))
    arrays, labels = features[labelled], data.labels[labelled]
    classifier = NBNN().fit(arrays, labels)
    best = classifier.classes_[classifier.image_to_class_distance([vectors])[0].argsort()[:2]]
    if len(best) < 2:
        raise LifError("explain needs labelled images of at least two classes")
    (near, image, region), (far, _, _) = (
        nearest(
            vectors,
            [
                array[: len(array) * (label == c)]
                for array, label in zip(arrays, labels, strict=True)
            ],
        )
        for c in best
    )
    return Evidence(data, features, query, best[0], best[1], far - near, labelled[image], region)
