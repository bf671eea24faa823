"""From the command line's names to the pairs of features and classifier that a job runs."""

import re
from dataclasses import dataclass
from typing import Any

from lif import classifiers
from lif.errors import LifError, items
from lif.features.fusion import terms
from lif.features.recipes import named, recipes_of

# What `lif evaluate` compares unless it is told otherwise: auto, its main cues, and the baselines.
LINE_UP = {
    "auto": "auto",
    "dense": "fisher",
    "texture": "fisher",
    "hog": "kernel",
    "colour": "kernel",
    "lbp": "kernel",
}
LOCAL = "sift,surf,dense"  # the features for a classifier that is named alone


@dataclass(frozen=True)
class Methods:
    """Features and classifiers by name, with commas between.

    Features are names, sums, `module:function`s, or paths of stored features.
    """

    features: str | None = None
    classifier: str | None = None
    detector: str | None = None
    mirror: bool = False
    index: str | None = None

    @property
    def is_line_up(self) -> bool:
        return self.features is None and self.classifier is None and not self.index

    def pairs(self) -> dict[str, dict[str, Any]]:
        """Return the classifiers of each kind of features, by name. Unknown names are refused."""
        if self.is_line_up:
            return {name: self.named(classifier) for name, classifier in LINE_UP.items()}
        usual = "auto" if self.classifier == "auto" else LOCAL
        given = [name.strip() for name in (self.features or usual).split(",") if name.strip()]
        if self.features == "" or not given:
            raise LifError("features must name at least one descriptor")
        names = [name if is_stored(name) else next(iter(named([name]))) for name in given]
        usual_ones = {name: self._usual_classifier(name) for name in names}
        return {name: self.named(self.classifier or usual_ones[name]) for name in names}

    def named(self, names: str) -> dict[str, Any]:
        """Return classifiers by name, with the index in those that search one."""
        chosen = classifiers.named(items(names))
        searching = [each for each in chosen.values() if "index" in each.get_params()]
        if self.index and not searching:
            raise LifError(f"--index is for the classifiers nbnn, squared and local, not {names}")
        for each in searching if self.index else []:
            each.set_params(index=self.index)
        return chosen

    def _usual_classifier(self, name: str) -> str:
        """Return "auto" for auto, "kernel" for global features, and else the paper's."""
        if is_stored(name):
            return "nbnn"
        recipes = [recipe for _, recipe in recipes_of(name, name, self.detector)]
        if any(part.lower() == "auto" for _, part in terms(name)):
            return "auto"
        is_global = all(recipe.is_own and recipe.detector is None for recipe in recipes)
        return "kernel" if is_global and not self.index else "nbnn"


def is_stored(name: str) -> bool:
    """Say whether a name is the path of features in files."""
    return "hf:" not in name and bool(re.search(r"[/\\]|\.npz$", name, re.IGNORECASE))
