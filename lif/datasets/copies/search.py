"""The pairs of pictures that are copies: candidates that pass two tests.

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

LEAST_SIMILARITY = 0.85  # of signatures, for a candidate to be aligned at all
MOST_MISMATCH = 0.02
MOST_RATIO = 0.12  # of a copy's mismatch to that of the picture's last candidates
MOST_FAILURES = 2  # candidates that are no copies, after which the rest are not tried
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

    def compare(candidate: Candidate) -> float:
        other = oriented(candidates.pictures[candidate.number], candidate.orientation)
        return mismatch(candidates.pictures[number], other, candidate.pose)

    nearest = candidates.nearest(number)
    cut = max(1, len(nearest) * 7 // 8)
    copies, failures, usual = [], 0, None
    for candidate in nearest[:cut]:
        if candidate.similarity < LEAST_SIMILARITY or failures == MOST_FAILURES:
            break
        value = compare(candidate)
        if value < MOST_MISMATCH and usual is None:
            usual = min(map(compare, nearest[cut:]), default=1.0)
        if usual and value < min(MOST_MISMATCH, MOST_RATIO * usual):
            copies.append((number, candidate.number, value))
        else:
            failures += 1
    return copies
