"""Stacking (Wolpert 1992): weights that turn several cues' class scores into log-probabilities."""

import numpy as np
from scipy import optimize, special

USUAL = 3.0  # the sum of the weights of standardised scores, before anything is known
PULL = 3.0  # towards equal weights; it counts for as much as a few images


def centred(scores: np.ndarray) -> np.ndarray:
    """Return (..., classes) scores less each image's mean; 0 where an image has none."""
    scores = np.where(np.isfinite(scores), scores, 0)
    return scores - scores.mean(axis=-1, keepdims=True)


def stacking_weights(held_out: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the non-negative weights under which held-out images get the best softmax loss.

    With one cue, this is temperature scaling (Guo, Pleiss, Sun & Weinberger 2017).

    Parameters
    ----------
    held_out : (cues, images, classes)
        `centred` scores of labelled images, each from a fit without that image.
    codes : (images,) int
        Their classes. Each class counts equally, whatever its size.

    Returns
    -------
    (cues,) float
    """
    cues, images, classes = held_out.shape
    spread = held_out.std(axis=(1, 2))
    spread[spread == 0] = 1
    scores = held_out / spread[:, None, None]
    sizes = np.bincount(codes)
    say = images / (np.count_nonzero(sizes) * sizes[codes])
    doubt = 1 / (images + 2)  # as in Platt's scaling, so that no number of successes is certainty
    targets = (1 - doubt) * np.eye(classes)[codes] + doubt / classes

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = special.log_softmax(np.tensordot(weights, scores, 1), axis=1)
        uneven = weights - weights.mean()
        value = -say @ (targets * logs).sum(axis=1) + PULL * uneven @ uneven
        gradient = np.tensordot(scores, say[:, None] * (np.exp(logs) - targets), 2)
        return value, gradient + 2 * PULL * uneven

    start, bounds = np.full(cues, USUAL / cues), [(1e-3 / cues, None)] * cues
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x / spread


def equal_weights(scores: np.ndarray) -> np.ndarray:
    """Return weights that give `centred` (cues, images, classes) scores equal voices."""
    spread = scores.std(axis=(1, 2))
    return USUAL / len(scores) / np.where(spread > 0, spread, 1)
