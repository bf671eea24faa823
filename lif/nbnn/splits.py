"""One exact search that serves any number of splits."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from lif.errors import LifError
from lif.nbnn import inputs
from lif.nbnn.estimators import NBNN
from lif.nbnn.inputs import Arrays, Split
from lif.nbnn.one_way import NARROW
from lif.nbnn.tiles import Side, between
from lif.parallel import parallel_map


def image_to_class_distances(
    arrays: Arrays,
    labels: ArrayLike,
    splits: Sequence[Split],
    *,
    squared: bool = False,
    progress: str | None = None,
) -> list[np.ndarray]:
    """Return equation 4 for each split, as (test images, sorted classes).

    Each pair of descriptors that some split needs is measured once. An image without
    descriptors is infinitely far from every class. `progress` labels a progress bar.
    """
    arrays = inputs.all_checked(arrays)
    classes, codes = inputs.encoded(labels, len(arrays))
    counts = np.array([len(array) for array in arrays])
    labelled, tested = np.zeros((2, len(splits), len(arrays)), bool)
    for s, split in enumerate(splits):
        for mask, indices in zip((labelled, tested), split, strict=True):
            try:
                mask[s, indices] = True
            except IndexError as error:
                raise LifError(f"split {s} does not index {len(arrays)} images: {error}") from error
        inputs.require_every_class(classes, codes, counts * labelled[s])
    if not len(splits):
        return []
    if len(splits) == 1 and arrays[0].shape[1] <= NARROW:  # NBNN batches across the classes
        known, test = np.flatnonzero(labelled), np.arange(len(arrays))[splits[0][1]]
        nbnn = NBNN(squared).fit([arrays[i] for i in known], codes[known])
        return [nbnn.image_to_class_distance([arrays[i] for i in test])]

    squared, centre = squared or inputs.is_binary(arrays), inputs.centre_of(arrays)
    members = [np.flatnonzero(codes == c) for c in range(len(classes))]
    sides = []
    for images in members:
        sides.append(
            Side([arrays[i] for i in images], centre, labelled[:, images], tested[:, images])
        )
        for i in images:
            arrays[i] = arrays[i][:0].copy()  # the side has them now

    pairs = [*combinations(range(len(classes)), 2), *((c, c) for c in range(len(classes)))]
    jobs = [(sides[a], sides[b], squared) for a, b in pairs]
    row = (np.cumsum(tested) - 1).reshape(tested.shape)  # of each test in `distances`
    distances = np.empty((tested.sum(), len(classes)))
    for (forth, back), (a, b) in zip(parallel_map(_between, jobs, progress), pairs, strict=True):
        for sums, source, target in ((forth, a, b), (back, b, a)):
            mask = sides[source].tested
            distances[row[:, members[source]][mask], target] = sums[mask]
    distances[row[tested & (counts == 0)]] = np.inf
    return [distances[row[s, test]] for s, (_, test) in enumerate(splits)]


def _between(job: tuple[Side, Side, bool]) -> tuple[np.ndarray, np.ndarray]:
    return between(*job)
