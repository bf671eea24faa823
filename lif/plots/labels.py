"""The words on figures and in reports. What a user has named is never respelt."""

import re
import textwrap
import unicodedata

import numpy as np
import pandas as pd

from lif import paper
from lif.errors import LifError
from lif.evaluation.results import Result
from lif.features import detectors
from lif.features.descriptors import DESCRIPTORS
from lif.features.recipes import recipes_of

DATASETS = {"eth80": "ETH-80", "caltech101": "Caltech-101", "demo": "Demo set"}
CLASSIFIERS = {
    "nbnn": "NBNN",
    "squared": "squared NBNN",
    "local": "Local NBNN",
    "bow": "bag of words",
    "vlad": "VLAD",
    "fisher": "Fisher vectors",
}
TESTS = {
    "object": "unseen objects",
    "view": "other views of labelled objects",
    "image": "held-out images",
}
SPELLINGS = {name: name.upper() for name in [*paper.FEATURES, "hog", "lbp", "orb"]}
SPELLINGS |= {"cmi-scaled": "CMI-scaled", "cmi-tvg": "CMI-tvg", "rmi-scaled": "RMI-scaled"}
# The features in "sift", "sift+0.5*cmi", "sift@grid" or "sift (local)"; not those in "gm crops".
FEATURE = re.compile(r"(?<![^+*])[a-z-]+(?=$|[+@]|, | \(\w+\)$)")
LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"


def shown(features: str) -> str:
    """Return a name of features with lif's own acronyms in capitals."""
    return FEATURE.sub(lambda match: SPELLINGS.get(match[0], match[0]), features)


def wrapped(name: str, width: int = 28, lines: int = 3) -> str:
    """Break a name into lines about `width` letters wide, leaving out the middle of a huge one."""
    name = str(name).encode(errors="backslashreplace").decode()
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in name)
    letters = max(4, width * len(name) // max(1, len(name) + wide))
    parts = textwrap.wrap(name, letters)
    if len(parts) > lines:
        start = parts[: lines - 1] or [name[: letters // 2]]
        end = "…" + name[-(letters - 1 if lines > 1 else letters // 2) :]
        parts = [*start, end] if lines > 1 else [start[0] + end]
    if {"R", "AL"} & set(map(unicodedata.bidirectional, name)):  # or it turns the words around it
        parts = [LEFT_TO_RIGHT + part + LEFT_TO_RIGHT for part in parts]
    return "\n".join(parts)


def methods(summary: pd.DataFrame) -> pd.DataFrame:
    """Return the `features`, `detector`, `classifier` and `label` of each method, by its name.

    The detector is "" where it is the features' usual one. The label names any other, and the
    classifier where the methods have several, unless a user's own name already says as much.
    """
    table = summary.drop_duplicates("method").set_index("method")
    table = table[["features", "detector", "classifier"]].fillna("")
    table["detector"] = list(map(_unusual, table.features, table.detector))
    unsaid = table.classifier[~np.array(list(map(_says, table.features, table.classifier)))]
    labels = []
    for method, features, detector, classifier in table.itertuples():
        label = shown(features)
        described = "(" in detector and features not in DESCRIPTORS  # "upright", not its settings
        if detector not in ("", paper.DETECTOR) and not described and not _says(features, detector):
            label += f"@{detector}"
        if unsaid.nunique() > 1 and method in unsaid and classifier != features:
            label += f" ({CLASSIFIERS.get(classifier, classifier)})"
        labels.append(label)
    table["label"] = labels
    table["label"] = table.label.mask(table.label.duplicated(keep=False), table.index)
    return table


def _says(name: str, word: str) -> bool:
    """Say whether a name of several words, such as "squared distance", has this one."""
    return " " in name and word in re.findall(r"[\w-]+", name)


def _unusual(features: str, detector: str) -> str:
    """Return a detector's name, or "" if the features' name implies it."""
    name = re.sub(r"[ ,].*", "", features)  # "dense, mirrored" is dense
    try:
        usual = [recipe.detector for _, recipe in recipes_of(name, name) if recipe.detector]
    except LifError:  # a user's function
        usual = [detectors.HessianLaplace()]
    return "" if detector == "+".join(dict.fromkeys(map(detectors.name_of, usual))) else detector


def dataset_of(result: Result) -> str:
    """Return the name of a result's only dataset."""
    names = result.summary.dataset.unique().tolist()
    if len(names) != 1:
        raise LifError(f"this takes a result on one dataset, not on {names}")
    return names[0]


def dataset_title(dataset: str, result: Result | None) -> str:
    """Return a dataset's name, as the literature spells it if it is the published one."""
    published = result is not None and dataset in result.published
    return DATASETS.get(dataset, dataset) if published else dataset


def unit(dataset: str, result: Result) -> str:
    """Return what a result's column `labelled` counts."""
    return "objects" if result.protocols[dataset] == "object" else "images"


def labelled_set(dataset: str, size: int, result: Result | None) -> str:
    """Return words such as "9 labelled objects per class"."""
    if result is None:
        return f"{size} labelled per class"
    noun = unit(dataset, result)
    return f"{size} labelled {noun.removesuffix('s') if size == 1 else noun} per class"
