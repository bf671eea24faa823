"""Comparing classes of unequal size on equal terms.

The more labelled images a class has, the nearer its nearest neighbour is to anything. So a class
is dealt into parts as large as the smallest class, and its score is the mean over its parts.
Every image is used, and where classes are equal each is its own single part.
"""

import numpy as np


def parts(
    codes: np.ndarray, described: np.ndarray, balanced: bool = True
) -> list[list[np.ndarray]]:
    """Deal the images of each class into equal parts.

    Parameters
    ----------
    codes : (images,) int
        Each image's class, numbered from 0.
    described : (images,) bool
        Which images have descriptors. A part in which none has any is dropped.
    balanced : bool
        If false, each class is left whole.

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
    dealt = []
    for images in classes:
        count = int(np.ceil(len(images) / size))
        places = np.arange(size * count) * len(images) // (size * count)
        hands = [images[places[first::count]] for first in range(count)]
        dealt.append([hand for hand in hands if described[hand].any()])
    return dealt


def rounds(dealt: list[list[np.ndarray]]) -> list[np.ndarray]:
    """Return labelled sets of one part per class, which together use every part."""
    return [
        np.concatenate([own[turn % len(own)] for own in dealt])
        for turn in range(max(len(own) for own in dealt))
    ]
