"""Histograms of gradient direction over the cells of a patch, and a region's own angle."""

from typing import NamedTuple

import numpy as np

from lif._runtime.compiled import kernel
from lif.features.patches import GAUSSIAN, gradients
from lif.features.regions import WINDOW, Regions


class Cells(NamedTuple):
    """How samples are shared among cells: the nonzero entries of a matrix of weights."""

    number: int
    cell: np.ndarray
    sample: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray) -> "Cells":
        """Take the entries of `weights`, (cells, samples)."""
        sample, cell = np.nonzero(weights.T > 1e-9)
        weight = weights[cell, sample].astype(np.float32)
        return cls(len(weights), cell.astype(np.uint32), sample.astype(np.uint32), weight)


def tent(distance: np.ndarray) -> np.ndarray:
    """Return the weight that linear interpolation gives a bin at `distance`, in bins."""
    return np.maximum(1 - np.abs(distance), 0)


def square_cells(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Return (16, samples) bilinear weights of 4 x 4 cells, fading out at |u|, |v| = 1."""
    centres = np.arange(4)[:, None] - 1.5
    return (tent(2.5 * v - centres)[:, None] * tent(2.5 * u - centres)).reshape(16, -1)


def pool(magnitude: np.ndarray, direction: np.ndarray, cells: Cells, bins: int) -> np.ndarray:
    """Return (n, cells * bins) sums of magnitude, shared between the two nearest bins."""
    return _pool(magnitude, direction, *cells, bins).reshape(len(magnitude), cells.number * bins)


@kernel(fastmath=True)
def _pool(
    magnitude: np.ndarray,
    direction: np.ndarray,
    cells: int,
    cell: np.ndarray,
    sample: np.ndarray,
    weight: np.ndarray,
    bins: int,
) -> np.ndarray:
    n, samples = magnitude.shape
    histograms = np.empty((n, cells, bins), np.float32)
    span = 2 * bins + 2  # directions may go twice round; they are folded at the end
    unfolded, first = np.empty(cells * span, np.float32), cell * np.uint32(span)
    low, share = np.empty(samples, np.uint32), np.empty((samples, 2), np.float32)
    per_radian, one = np.float32(bins / (2 * np.pi)), np.uint32(1)
    for i in range(n):
        for p in range(samples):
            position = direction[i, p] * per_radian
            low[p] = np.uint32(position)
            share[p, 1] = magnitude[i, p] * (position - np.floor(position))
            share[p, 0] = magnitude[i, p] - share[p, 1]
        unfolded[:] = 0
        for e in range(len(sample)):
            at = first[e] + low[sample[e]]
            unfolded[at] += weight[e] * share[sample[e], 0]
            unfolded[at + one] += weight[e] * share[sample[e], 1]
        for c in range(cells):
            turns = unfolded[c * span :]
            for b in range(bins):
                histograms[i, c, b] = turns[b] + turns[b + bins]
            histograms[i, c, 0] += turns[2 * bins]
    return histograms


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale rows to unit length; zero rows stay zero."""
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-20)[:, None]


def capped(histograms: np.ndarray) -> np.ndarray:
    """Lowe's normalisation: unit length, no entry above 0.2, unit length again."""
    return unit(np.minimum(unit(histograms), 0.2))


WHOLE_PATCH = Cells.of(GAUSSIAN[None])
BINS = 36
NEIGHBOURS = sum(np.roll(np.eye(BINS, dtype=np.float32), shift, 0) for shift in (-1, 0, 1))
SMOOTHING = np.linalg.matrix_power(NEIGHBOURS / 3, 6)


def oriented(image: np.ndarray, regions: Regions) -> Regions:
    """Turn each region to the commonest gradient direction in its patch."""
    upright = gradients(image, Regions(regions.xy, regions.radius), WINDOW)
    votes = pool(upright.magnitude, upright.direction, WHOLE_PATCH, BINS) @ SMOOTHING
    top = votes.argmax(axis=1)
    left, peak, right = np.take_along_axis(votes, (top[:, None] + [-1, 0, 1]) % BINS, 1).T
    offset = (right - left) / (2 * (2 * peak - left - right) + 1e-6)
    return Regions(regions.xy, regions.radius, (top + offset) * (2 * np.pi / BINS))
