"""Whole jobs on anyone's folders: what `lif evaluate`, `classify` and `export` do."""

import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lif import datasets
from lif.classifiers import NBNN, LocalNBNN
from lif.classifiers.base import decide
from lif.classifiers.inputs import Arrays, Split, encoded, require_every_class
from lif.datasets import Dataset
from lif.errors import LifError, listed
from lif.evaluation import protocols
from lif.evaluation.scores import class_scores
from lif.features.exchange import export_features, load_features
from lif.features.extraction import extract
from lif.features.fusion import Fusion
from lif.workbench import survey

Say = Callable[[str], object]
DEFAULT_FEATURES = "dense+0.1*texture"


@dataclass(frozen=True)
class Method:
    """Features and a classifier, by name.

    `features` has commas between names, sums, `module:function`s and paths of stored features.
    `classifier` is "nbnn", "squared" (NBNN on squared distances) or "local".
    """

    features: str
    classifier: str = "nbnn"
    detector: str | None = None
    mirror: bool = False
    index: str | None = None

    def estimator(self) -> NBNN | LocalNBNN:
        if self.classifier not in ("nbnn", "squared", "local"):
            raise LifError(f"classifier must be nbnn, squared or local, not {self.classifier!r}")
        if self.classifier == "local":
            return LocalNBNN(index=self.index)
        return NBNN(self.classifier == "squared", self.index)

    def names(self) -> tuple[list[str], list[str]]:
        """Return the features to compute, and the paths of those to load."""
        names = [name.strip() for name in self.features.split(",") if name.strip()]
        if not names:
            raise LifError("features must name at least one descriptor")
        stored = [name for name in names if re.search(r"[/\\]|\.npz$", name, re.IGNORECASE)]
        return [name for name in names if name not in stored], stored

    def extract(self, data: Dataset) -> dict[str, Any]:
        return extract(data, self.names()[0], self.detector, self.mirror)


def evaluate_folder(
    folder: str,
    out: Path,
    method: Method,
    test: str | None = None,
    labelled: Sequence[int] | None = None,
    by: str = "object",
    trials: int = 10,
    seed: int = 0,
    say: Say = print,
) -> pd.DataFrame:
    """Compare features on a folder or a named dataset, write a report, and return the summary."""
    from lif.evaluation.results import evaluate
    from lif.workbench.report import (
        write_report,
    )  # plotting is slow to import, and classify needs none

    classifier, places = method.estimator(), [folder, *([test] if test else [])]
    _require_outside(out, places)
    sets = [datasets.load(place) for place in places]
    findings = [line for data in sets for line in survey.findings(data)]
    say("\n".join(findings))
    data, splits, notes = _split(sets, labelled, by, trials, seed)
    say("\n".join(notes))
    stored = {path: load_features(path, data) for path in method.names()[1]}
    out.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out).close()  # find out now if it cannot be written
    features = method.extract(data) | stored
    problems = {name: p for name in features if (p := _empty_class(features[name], data, splits))}
    if len(problems) < len(features):  # blobs may miss a smooth class where a grid does not
        for name, problem in problems.items():
            del features[name]
            notes.append(f"Left out {name}: in some trial, {problem}")
            say(notes[-1])
    result = evaluate(features, data, splits, classifier)
    sizes = result.summary.labelled.unique().tolist()
    settings = {"folder": folder, "test": test, **asdict(method), "labelled": sizes, "by": by}
    settings |= {"trials": int(result.summary.trials.max()), "seed": seed}
    findings += notes
    try:
        say(f"Report: {write_report(result, data, out, settings, findings)}")
    except OSError as error:
        raise LifError(f"cannot write the report to {out}: {error.strerror}") from error
    return result.summary


def _empty_class(features: Arrays | Fusion, data: Dataset, splits: list[Split]) -> LifError | None:
    """Return the error that the search would raise for a class without descriptors."""
    classes, codes = encoded(data.labels, len(data))
    for arrays in features.parts if isinstance(features, Fusion) else [features]:
        counts = np.array([len(array) for array in arrays])
        try:
            for labelled, _ in splits:
                require_every_class(classes, codes[labelled], counts[labelled])
        except LifError as error:
            return error
    return None


def _require_outside(out: Path, places: Sequence[str]) -> None:
    for place in places:
        if place not in datasets.NAMED and out.resolve().is_relative_to(
            Path(place).expanduser().resolve()
        ):
            raise LifError(f"--out {out} is inside {place}, where it would be taken for a class")


def _split(
    sets: list[Dataset], labelled: Sequence[int] | None, by: str, trials: int, seed: int
) -> tuple[Dataset, list[Split], list[str]]:
    """Return the images to use, their splits, and what was decided."""
    if by not in ("object", "image"):
        raise LifError(f"--by must be object or image, not {by!r}")
    data, notes = sets[0], []
    if len(sets) == 2:
        splits = protocols.fixed(data, sets[1], labelled, trials, seed)
        if len(copies := sets[1].names[np.isin(sets[1].digests, data.digests)]):
            notes.append(f"Duplicates of labelled files, so not tested: {listed(copies)}")
        return data + sets[1], splits, notes
    units = (
        pd.Series(data.groups if by == "object" else data.digests).groupby(data.labels).nunique()
    )
    unit = "object" if by == "object" and data.has_objects else "image"
    if not labelled and len(small := units.index[units < 2]):
        notes.append(f"Classes too small, with one {unit}, and left out: {listed(small)}")
        data, units = data[~np.isin(data.labels, small)], units[units >= 2]
    if len(units) < 2:
        hint = "; --by image splits an object's views" if unit == "object" else ""
        raise LifError(f"{data.name} needs two classes of at least two {unit}s each{hint}")
    labelled = labelled or [3 * int(units.min()) // 4]
    notes.append(f"Labelling {listed(labelled)} {unit}(s) a class, in {trials} trial(s)")
    protocol = protocols.by_object if by == "object" else protocols.by_image
    return data, protocol(data, labelled, trials, seed), notes


def classify(
    labelled: Dataset, queries: Dataset, method: Method | None = None, say: Say = lambda _: None
) -> pd.DataFrame:
    """Return each query's `path`, `class`, `margin` and `runner_up`; none if it is featureless."""
    method = method or Method(DEFAULT_FEATURES, "local")
    classifier, (computed, stored) = method.estimator(), method.names()
    if stored or len(computed) > 1:
        raise LifError("classify takes one kind of features, or one sum such as sift+cmi")
    if len(labelled.classes) < 2:
        raise LifError(f"{labelled.name} has one class; classifying needs at least two")
    both = labelled + queries
    split = np.arange(len(labelled)), np.arange(len(labelled), len(both))
    say("\n".join(survey.findings(labelled)))
    ((name, features),) = method.extract(both).items()
    labels = np.append(labelled.labels, [labelled.labels[0]] * len(queries))  # unused for queries
    (found,) = class_scores(features, labels, both.groups, [split], classifier, name)
    nearest, margin = decide(found, True)
    second = np.where(nearest < 0, -1, (-found).argsort(axis=1, kind="stable")[:, 1])
    names = np.append(labelled.classes, "")
    return pd.DataFrame(
        {
            "path": queries.names,
            "class": names[nearest],
            "margin": margin,
            "runner_up": names[second],
        }
    )


def export_folder(folder: str, out: Path, method: Method, oxford: bool) -> list[Path]:
    """Write each kind of features to `out`, as `NAME.npz` or as a folder `NAME` of text files."""
    _require_outside(out, [folder])
    if method.names()[1] or "+" in method.features:
        raise LifError("export takes descriptors, not sums or stored features")
    data, written = datasets.load(folder), []
    for name, features in method.extract(data).items():
        written.append(out / (name.replace(":", ".") + ("" if oxford else ".npz")))
        export_features(features, data, written[-1])
    return written
