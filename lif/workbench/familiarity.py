"""Whether a new image is of the kind that a model was trained on, whatever its class."""

import faiss
import numpy as np
from sklearn.base import BaseEstimator

from lif.classifiers.inputs import Checked

KEPT = 1500  # labelled images
SHARE = 0.96  # of the labelled images, held out, count as familiar


class Familiarity(BaseEstimator):
    """Compares an image with its nearest labelled images, in a summary of each kind of features.

    The logarithms of those distances are standardised by the labelled images' own, each measured
    to other objects only. An image is familiar if their sum is no larger than most of theirs.
    """

    def fit(self, parts: list[Checked], objects: np.ndarray) -> "Familiarity":
        kept = np.unique(np.linspace(0, len(objects) - 1, KEPT).astype(int))
        self.summaries_ = [each for part in parts for each in _summaries(part[kept])]
        self.dimensions_ = [part.dimension for part in parts]
        same = np.equal.outer(objects[kept], objects[kept])
        logs = self._log_distances(self.summaries_, same)
        self.centre_, self.spread_ = logs.mean(axis=0), logs.std(axis=0) + 0.01
        rank = min(int(np.ceil(SHARE * (len(kept) + 1))), len(kept))
        self.limit_ = float(np.sort(self._strangeness(logs))[rank - 1])
        return self

    def predict(self, parts: list[Checked]) -> np.ndarray:
        """Return (images,) bool."""
        summaries = [each for part in parts for each in _summaries(part)]
        return self._strangeness(self._log_distances(summaries)) <= self.limit_

    def _log_distances(
        self, summaries: list[np.ndarray], same: np.ndarray | None = None
    ) -> np.ndarray:
        logs = []
        for new, known in zip(summaries, self.summaries_, strict=True):
            centre = np.median(known, axis=0)
            squares = faiss.pairwise_distances(new - centre, known - centre)
            if same is not None:
                squares[same] = np.inf
            logs.append(np.log(squares.min(axis=1).clip(1e-9, 1e30)))
        return np.column_stack(logs)

    def _strangeness(self, logs: np.ndarray) -> np.ndarray:
        return ((logs - self.centre_) / self.spread_).sum(axis=1)


def _summaries(part: Checked) -> list[np.ndarray]:
    """Return (images, 2 d): the mean and deviation of each image's descriptors; 0 without any."""
    rows = np.zeros((len(part), 2, part.dimension), np.float32)
    for row, array in zip(rows, part, strict=True):
        if len(array):
            row[:] = array.mean(axis=0), array.std(axis=0)
    return [rows.reshape(len(part), -1)]
