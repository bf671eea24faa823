"""A model: features and a fitted classifier together, which takes images."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lif import classifiers, datasets
from lif._runtime.parallel import parallel_map
from lif.classifiers import Classifier, inputs
from lif.classifiers.base import decide
from lif.datasets import Dataset
from lif.datasets.pictures import Picture
from lif.errors import LifError
from lif.evaluation import scores
from lif.features import custom
from lif.features.extraction import extract, reduced
from lif.features.fusion import Fusion, parts_of
from lif.features.recipes import Recipe, Wanted, describe_images, expanded, named, recipes_of
from lif.features.regions import Detector
from lif.features.storage import revisions_of
from lif.workbench import calibration, model_file
from lif.workbench.familiarity import Familiarity

BATCH = 16  # images
Images = Dataset | str | Path | np.ndarray | Iterable[str | Path | np.ndarray]


@dataclasses.dataclass(repr=False)
class Model:
    """What `train` and `load_model` return. It needs neither the labelled images nor the cache.

    Attributes
    ----------
    features, detector, mirror
        As they were given to `train`.
    classifier : Classifier
        Fitted. For "auto", `classifier.weights_` holds each cue's share.
    sharpness : float
        The factor that makes the class scores log-probabilities.
    white : float or None
        The white level of images of more than 8 bits.
    revisions : dict
        The revision of each pretrained network, by its name.
    """

    features: Wanted
    detector: str | Detector | None
    mirror: bool
    classifier: Classifier
    sharpness: float
    familiarity: Familiarity
    white: float | None
    revisions: dict[str, str]

    def __repr__(self) -> str:
        kind = classifiers.name_of(self.classifier)
        return f"<model: {_name(self.features)} ({kind}), {len(self.classifier.classes_)} classes>"

    def classify(self, images: Images) -> pd.DataFrame:
        """Label images.

        Parameters
        ----------
        images : Dataset, or one or several files, folders or (h, w, 3) uint8 arrays

        Returns
        -------
        DataFrame
            Each image's `path` (for an array, its position), `class`, `margin`, `runner_up`,
            `probability` and `familiar`. An image without descriptors gets no class.
        """
        return pd.concat(self.stream(images), ignore_index=True)

    def stream(self, images: Images) -> Iterator[pd.DataFrame]:
        """Yield the rows of `classify` a few at a time, holding only those images in memory."""
        weights, recipes = self._recipes()
        queries = _queries(images, self.white)

        def rows(batch: list[tuple[str, Picture | np.ndarray]]) -> pd.DataFrame:
            names = [name for name, _ in batch]
            pixels = [i.read() if isinstance(i, Picture) else reduced(i) for _, i in batch]
            parts = list(zip(*describe_images(pixels, names, recipes), strict=True))
            return self._table(names, parts, weights)

        batches = [queries[start : start + BATCH] for start in range(0, len(queries), BATCH)]
        serial = not all(custom.is_thread_safe(code) for recipe in recipes for code in recipe.code)
        return parallel_map(rows, batches, "classifying", local=True, serial=serial)

    def save(self, path: str | Path) -> None:
        """Write the model as one file of arrays and JSON, replacing only a file that lif wrote."""
        if not isinstance(self.features, str) or not isinstance(self.detector, str | None):
            raise LifError("to save a model, give train its features and detector by name, as text")
        model_file.write(Path(path).expanduser(), vars(self))

    def _recipes(self) -> tuple[list[float], list[Recipe]]:
        weights, recipes = [], []
        for weight, recipe in recipes_of(
            _name(self.features), self.features, self.detector, self.mirror
        ):
            if recipe.name in self.revisions:
                network: Any = recipe.descriptor
                pinned = dataclasses.replace(network, revision=self.revisions[recipe.name])
                recipe = dataclasses.replace(recipe, descriptor=pinned)
            weights.append(weight)
            recipes.append(recipe)
        return weights, recipes

    def _table(self, names: list[str], parts: Sequence[Any], weights: list[float]) -> pd.DataFrame:
        parts = [
            inputs.all_checked(p, d)
            for p, d in zip(parts, self.familiarity.dimensions_, strict=True)
        ]
        found = self.classifier.decision_function(
            Fusion(parts, weights) if len(parts) > 1 else parts[0]
        )
        best, margin = decide(found, self.classifier.distances)
        second = np.where(best < 0, -1, np.argsort(-found, axis=1, kind="stable")[:, 1])
        logits = self.sharpness * calibration.comparable(found, self.classifier)
        probability = np.where(best < 0, np.nan, special.softmax(logits, axis=1).max(axis=1))
        answers = np.append(self.classifier.classes_, "")
        return pd.DataFrame(
            {
                "path": names,
                "class": answers[best],
                "margin": margin,
                "runner_up": answers[second],
                "probability": probability,
                "familiar": (best >= 0) & self.familiarity.predict(parts, logits.max(axis=1)),
            }
        )


def train(
    data: Dataset,
    features: Wanted = "auto",
    classifier: Any = "auto",
    detector: str | Detector | None = None,
    mirror: bool = False,
) -> Model:
    """Fit a model to a dataset's images, but for those of its own test subset.

    Parameters
    ----------
    data : Dataset
    features, detector, mirror
        One name, sum or function, and the rest as for `extract`.
    classifier : name or estimator
        As for `evaluate`.

    Returns
    -------
    Model
    """
    if data.subsets is not None and set(data.subsets) != {"test"}:
        data = data[data.subsets != "test"]
    if len(data.classes) < 2:
        raise LifError(f"{data.name} has one class; classifying needs at least two")
    if len(wanted := named(features)) != 1:
        raise LifError("a model takes one kind of features, or one sum such as sift+cmi")
    if not isinstance(classifier := classifiers.resolve(classifier), Classifier):
        raise LifError("a model's classifier must be a lif.Classifier, or a classifier of vectors")
    ((name, features),) = wanted.items()
    found = extract(data, wanted, detector, mirror)[name]
    sound = scores.checked(found)
    classifier.fit(sound, data.labels, data.groups)

    sharpness, best = calibration.calibrate(classifier, sound, data)
    familiarity = Familiarity().fit(parts_of(sound), data.groups, best)
    revisions = revisions_of(found)
    return Model(
        features, detector, mirror, classifier, sharpness, familiarity, data.white, revisions
    )


def load_model(path: str | Path, trust: str | Iterable[str] = ()) -> Model:
    """Read a model that `Model.save` or `lif train` wrote.

    Parameters
    ----------
    path : str or Path
    trust : str or list of str
        Each `module:function` that the model may import. Without it, such a model is refused.
    """
    state = model_file.read(Path(path).expanduser(), Model.__annotations__)
    trusted = _imports(trust if isinstance(trust, str) else ",".join(trust))
    needed = _imports(f"{state['features']},{state['detector'] or ''}")
    if unnamed := ",".join(sorted(needed - trusted)):
        raise LifError(
            f"{path} would import {unnamed}. If you trust that code, name it: "
            f"--trust {unnamed}, or load_model(path, trust={unnamed!r})"
        )
    return Model(**state)


def classify(labelled: Dataset, queries: Images, **method: Any) -> pd.DataFrame:
    """Return `train(labelled, **method).classify(queries)`."""
    return train(labelled, **method).classify(queries)


def _name(features: Wanted) -> str:
    return next(iter(named([features])))


def _imports(names: str) -> set[str]:
    """Return the `module:function`s within names, sums and `name@detector`s."""
    terms = [part for name in names.split(",") for _, part in expanded(name)]
    pieces = [(piece, i) for term in terms for i, piece in enumerate(term.split("@", 1))]
    return {p for p, is_detector in pieces if ":" in p and (is_detector or not p.startswith("hf:"))}


def _queries(images: Images, white: float | None) -> list[tuple[str, Picture | np.ndarray]]:
    """Return each image's name, and the image or what reads it."""
    if isinstance(images, str | Path) or (isinstance(images, np.ndarray) and _is_one(images)):
        images = [images]
    if not isinstance(images, Dataset):
        given: list[Any] = list(images)
        if given and all(isinstance(image, np.ndarray) for image in given):
            return [(str(position), image) for position, image in enumerate(given)]
        if not all(isinstance(image, str | Path) for image in given):
            raise LifError("images must be all paths, or all (h, w, 3) uint8 arrays")
        images = datasets.loose(given, white)
    pictures = dataclasses.replace(images, white=white or images.white).pictures
    return list(zip(images.names.tolist(), pictures, strict=True))


def _is_one(array: np.ndarray) -> bool:
    return array.ndim == 2 or (array.ndim == 3 and array.shape[2] == 3)
