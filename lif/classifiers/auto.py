"""The classifier for anyone's images: several cues, weighted by how well they did held out."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from lif.classifiers import balance, inputs, stacking
from lif.classifiers.base import Classifier
from lif.classifiers.fisher import Fisher
from lif.classifiers.inputs import Checked
from lif.classifiers.linear import Kernel
from lif.classifiers.local_nbnn import LocalNBNN
from lif.errors import LifError
from lif.features.fusion import Fusion, as_fusion

WIDE = 300  # dimensions; wider descriptors are a network's tokens, which are best pooled
HELD_OUT = 400  # labelled images that the weights are learned from
INDEXED = 3000  # labelled images that Local NBNN keeps
STRIDE = 3  # Local NBNN looks up one in so many of a new image's descriptors


class Auto(Classifier):
    """A weighted sum of cues' scores, as log-probabilities.

    Each part of a `Fusion` is a cue: `Fisher` for local features, and `Kernel` for global ones and
    a network's tokens. The first local part is also a cue under `LocalNBNN`. The features called
    "auto" are a fusion chosen for breadth, and "auto+hf:NAME" adds a learned cue to them.

    The weights come from held-out scores of the labelled images alone. Where no class has two
    objects to hold out, they are equal.

    Attributes
    ----------
    weights_ : Series
        Each cue's share of the say.
    held_out_ : (labelled images, classes)
        The combined held-out scores; NaN for the images that were not held out.
    """

    takes_fusion: ClassVar[bool] = True

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from labelled images, as `Classifier.fit` does."""
        fusion = _fusion(X)
        parts = [inputs.all_checked(part) for part in fusion.parts]
        classes, codes = inputs.encoded(y, len(fusion))
        objects = np.arange(len(codes)) if groups is None else inputs.encoded(groups, len(codes))[1]
        usable = [p for p, part in enumerate(parts) if np.bincount(codes, part.counts).all()]
        if not usable:
            inputs.require_every_class(classes, codes, parts[0].counts)
        local = [p for p in usable if parts[p].counts.max() > 2 and parts[p].dimension <= WIDE]

        folds = balance.folds(codes, objects)
        held = np.flatnonzero(folds >= 0)
        sample = _some_per_class(held, codes, HELD_OUT) if len(held) else np.arange(len(codes))
        ridges = [Fisher() if p in local else Kernel() for p in usable]
        self.cues_: list[Any] = [
            r.fit(parts[p], codes, objects) for r, p in zip(ridges, usable, strict=True)
        ]
        scores = [ridge.held_out_[sample] for ridge in ridges]
        self.sources_, self.count_ = usable + local[:1], len(parts)
        if local:
            nbnn, held_out = _local_cue(parts[local[0]], codes, folds, sample)
            self.cues_.append(nbnn)
            scores.append(held_out)

        stack = stacking.centred(np.array(scores))
        self.held_out_ = np.full((len(codes), len(classes)), np.nan)
        if len(held):
            self.factors_ = stacking.stacking_weights(stack, codes[sample])
            self.held_out_[sample] = np.tensordot(self.factors_, stack, 1)
        else:
            self.factors_ = stacking.equal_weights(stack)
        names = fusion.names or [f"part {p}" for p in range(len(parts))]
        self.names_ = [
            f"{names[p]} ({type(c).__name__})"
            for p, c in zip(self.sources_, self.cues_, strict=True)
        ]
        self.shares_ = self.factors_ * stack.std(axis=(1, 2))
        self.classes_ = classes
        return self

    @property
    def weights_(self) -> pd.Series:
        return pd.Series(self.shares_ / (self.shares_.sum() or 1), self.names_, name="weight")

    def decision_function(self, X: Any) -> np.ndarray:
        """Return (images, classes) log-probabilities, but for a constant per image."""
        check_is_fitted(self, "classes_")
        if not len(X):
            return np.empty((0, len(self.classes_)))
        if len(parts := _fusion(X).parts) != self.count_:
            raise LifError(f"fitted to {self.count_} kinds of features, but given {len(parts)}")
        scores = []
        for cue, source in zip(self.cues_, self.sources_, strict=True):
            part = inputs.all_checked(parts[source], cue.dimension_)
            is_local = isinstance(cue, LocalNBNN)
            scores.append(_per_descriptor(cue, part) if is_local else cue.decision_function(part))
        # A flat image has a colour, but where there are local cues that alone gives it no class.
        kinds = [isinstance(cue, Fisher) for cue in self.cues_]
        seen = np.isfinite(np.compress(kinds, scores, axis=0) if any(kinds) else scores).any(axis=0)
        total = np.tensordot(self.factors_, stacking.centred(np.array(scores)), 1)
        return np.where(seen, total, -np.inf)


def _fusion(features: Any) -> Fusion:
    return as_fusion(features) or Fusion([features], [1], ["features"])


def _some_per_class(images: np.ndarray, codes: np.ndarray, total: int) -> np.ndarray:
    """Return about `total` of the images, or all, spread evenly over and within the classes."""
    classes = [images[codes[images] == code] for code in np.unique(codes[images])]
    each = int(np.ceil(total / len(classes)))
    picks = [own[np.linspace(0, len(own) - 1, min(each, len(own))).astype(int)] for own in classes]
    return np.sort(np.concatenate(picks))


def _local_cue(
    part: Checked, codes: np.ndarray, folds: np.ndarray, sample: np.ndarray
) -> tuple[LocalNBNN, np.ndarray]:
    """Fit Local NBNN, and score each fold of the sample against the other folds' descriptors."""
    kept = _some_per_class(np.flatnonzero(part.counts), codes, INDEXED)
    nbnn = LocalNBNN().fit(part[kept], codes[kept])
    held_out = np.empty((len(sample), codes.max() + 1))
    for fold in np.unique(folds[sample]):
        own = folds[sample] == fold
        others = np.repeat((folds[kept] != fold) | (fold < 0), part.counts[kept])
        held_out[own] = _per_descriptor(nbnn, part[sample[own]], others)
    return nbnn, held_out


def _per_descriptor(nbnn: LocalNBNN, part: Checked, among: np.ndarray | None = None) -> np.ndarray:
    """Return minus the mean distance of some of each image's descriptors to each class."""
    scores = np.full((len(part), len(nbnn.classes_)), -np.inf)
    if (described := part.counts > 0).any():
        some = part[described].thinned(STRIDE)
        scores[described] = nbnn._scores(some, among) / some.counts[:, None]
    return scores
