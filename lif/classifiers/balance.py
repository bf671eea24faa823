"""Comparing classes of unequal size on equal terms.

The more labelled images a class has, the nearer its nearest neighbour is to anything. So a class
is dealt into parts as large as the smallest class, and its score is the mean over its parts.
Every image is used, and where classes are equal each is its own single part.
"""

import numpy as np

FOLDS = 15


def parts(
    codes: np.ndarray,
    described: np.ndarray | None = None,
    balanced: bool = True,
    most: int | None = None,
) -> list[list[np.ndarray]]:
    """Deal the images of each class into equal parts.

    Parameters
    ----------
    codes : (images,) int
        Each image's class, numbered from 0.
    described : (images,) bool, optional
        Which images have descriptors. A part in which none has any is dropped.
    balanced : bool
        If false, each class is left whole.
    most : int, optional
        Make the parts so small that one of each class comes to at most this many images.

    Returns
    -------
    list of list of (size,) int
        The images of each part of each class. A part is spread evenly over its class, and so
        over the class's objects. Parts overlap where the sizes do not divide.
    """
    classes = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
    if not balanced:
        return [[images] for images in classes]
    size = min(len(images) for images in classes)
    if most:
        pieces = np.ceil(size / max(most // len(classes), 1))
        size = int(np.ceil(size / pieces))
    dealt = []
    for images in classes:
        count = int(np.ceil(len(images) / size))
        places = np.arange(size * count) * len(images) // (size * count)
        hands = [images[places[first::count]] for first in range(count)]
        dealt.append([hand for hand in hands if described is None or described[hand].any()])
    return dealt


def rounds(dealt: list[list[np.ndarray]]) -> list[np.ndarray]:
    """Return labelled sets of one part per class, which together use every part."""
    return [
        np.concatenate([own[turn % len(own)] for own in dealt])
        for turn in range(max(len(own) for own in dealt))
    ]


def folds(codes: np.ndarray, objects: np.ndarray, count: int = FOLDS) -> np.ndarray:
    """Return each image's fold. A fold holds whole objects, and a like share of every class.

    A class of one object cannot be held out, and is in the fold -1.
    """
    numbers = np.full(len(codes), -1)
    for code in np.unique(codes):
        own = codes == code
        distinct, rank = np.unique(objects[own], return_inverse=True)
        if len(distinct) > 1:
            numbers[own] = rank * min(count, len(distinct)) // len(distinct)
    return numbers
