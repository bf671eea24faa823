"""The pairs of pictures that are copies: candidates that survive alignment.

Once aligned, a copy differs little from its photograph. But so do look-alikes, such as parts on
a production line or handwritten digits. So a copy must also differ far less than the picture's
other neighbours do.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from lif._runtime import cache
from lif._runtime.keys import Source, key
from lif._runtime.parallel import parallel_map
from lif.datasets.copies.alignment import mismatch, thumbnail
from lif.datasets.copies.candidates import Candidate, Candidates, oriented
from lif.datasets.pictures import Picture

LEAST_SIMILARITY = 0.85  # of signatures, for any candidate but the first to be aligned
# The most that a copy may differ, by how much the picture's usual neighbours do.
USUAL, LIMITS = (0, 0.17, 0.6, 0.85), (0, 0.02, 0.02, 0.06)
STANDS_OUT = 0.12  # a mismatch stands out from one that it is less than this part of
SMALL = 48**2  # pixels: smaller pictures agree more often by chance, so their limit is lower
NEIGHBOURS, FAR_NEIGHBOURS = 16, 64
MOST_FAILURES = 3  # candidates that are no copies, after which the rest are not tried
SOURCE = Source(Path(__file__).parent)


def pairs(pictures: Sequence[Picture]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find the copies among some distinct image files. The outcome is cached.

    Returns
    -------
    ones, others : (pairs,) int arrays
        Indices into `pictures`. A pair may come in both orders.
    mismatches : (pairs,) float array
        How much each pair differs; see `alignment.mismatch`.
    """
    entry = f"copies/{SOURCE.key}/{key(*(picture.key() for picture in pictures))}"
    ones, others, mismatches = cache.cached(entry, partial(_search, pictures)).T
    return ones.astype(int), others.astype(int), mismatches


def _search(pictures: Sequence[Picture]) -> np.ndarray:
    thumbnails = list(parallel_map(_thumbnail, pictures, "reading images", local=True))
    verify = partial(_copies, Candidates(thumbnails))
    found = parallel_map(verify, range(len(pictures)), "finding copies", local=True)
    return np.reshape([pair for some in found for pair in some], (-1, 3))


def _thumbnail(picture: Picture) -> np.ndarray:
    entry = f"thumbnails/{SOURCE.key}/{picture.key()}"
    return cache.cached(entry, lambda: thumbnail(picture.read()))


def _copies(candidates: Candidates, number: int) -> list[tuple[int, int, float]]:
    """Return (picture, copy, mismatch) for each of one picture's copies."""
    nearest = candidates.nearest(number, NEIGHBOURS)
    cut = max(1, len(nearest) * 7 // 8)
    copies, failures, limit = [], 0, None
    similar = [other for other in nearest[:cut] if other.similarity >= LEAST_SIMILARITY]
    for candidate in similar or nearest[:1]:
        if failures == MOST_FAILURES:
            break
        value = _compare(candidates, number, [candidate])
        if limit is None and value < LIMITS[-1]:
            limit = np.interp(_usual(candidates, number, nearest[cut:]), USUAL, LIMITS)
            limit *= min(1, candidates.pictures[number].size / SMALL)
        if limit and value < limit:
            copies.append((number, candidate.number, value))
        else:
            failures += 1
    return copies


def _usual(candidates: Candidates, number: int, last: list[Candidate]) -> float:
    """Return a picture's mismatch with neighbours that are no copies of it.

    These are its last candidates, unless they too stand out from the ones much further off.
    """
    near = _compare(candidates, number, last)
    if near > LIMITS[-1]:
        return near
    far = _compare(candidates, number, candidates.nearest(number, FAR_NEIGHBOURS)[-2:])
    return far if near < STANDS_OUT * far else near


def _compare(candidates: Candidates, number: int, others: list[Candidate]) -> float:
    """Return a picture's least mismatch with some of its candidates."""
    pictures = candidates.pictures
    mismatches = [
        mismatch(pictures[number], oriented(pictures[other.number], other.orientation), other.pose)
        for other in others
    ]
    return min(mismatches, default=1.0)
