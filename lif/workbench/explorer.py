"""A notebook widget: go through a result's errors, and see why each image got its class."""

from collections.abc import Mapping
from html import escape
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
from IPython.display import DisplayHandle, display
from matplotlib.figure import Figure

from lif import plots
from lif.classifiers import NBNN, nearest
from lif.classifiers.base import decide
from lif.datasets import Dataset
from lif.errors import LifError
from lif.evaluation.evidence import explain, has_regions, other_objects
from lif.evaluation.results import Result
from lif.features.fusion import Fusion
from lif.features.storage import Features
from lif.plots.labels import methods
from lif.plots.tables import require_same_images, tests

# A widget dies with its kernel, so two plain outputs follow it: its words and its first picture.
# In JupyterLab these rules hide them while it lives, and hide "model not found" afterwards.
STILL = """<style>
.jp-OutputArea-child:has(.lif-explorer) + .jp-OutputArea-child:has(.lif-still),
.jp-OutputArea-child:has(.lif-explorer) + .jp-OutputArea-child:has(.lif-still) + *,
.jp-OutputArea-child:has(+ * .lif-still) .jp-OutputArea-output.jupyter-widgets:not(:has(*))
{ display: none !important }
</style><div class="lif-still">WORDS<p><i>Run this cell to explore other images.</i></p></div>"""


class Explorer(ipywidgets.VBox):
    """Menus (`descriptor`, `true_class`, `outcome`, `image`) above a `verdict` and `pictures`."""

    def __init__(self, features: Mapping[str, Any], data: Dataset, result: Result | None) -> None:
        self.features, self.data, self.result = features, data, result
        self._stills: list[DisplayHandle] = []
        if result is None:
            names = [(name, name) for name in features if isinstance(features[name], Features)]
        else:
            labels = methods(result.summary).label
            names = list(zip(labels, labels.index, strict=True))
        if not names:
            raise LifError("explore needs a result, or features from extract that are not sums")
        classes = [("every class", None), *((name, name) for name in data.classes.tolist())]
        outcomes = {"all, errors first": [False, True], "wrong": [False], "right": [True]}
        self.descriptor = ipywidgets.Dropdown(options=names, description="Method")
        self.true_class = ipywidgets.Dropdown(options=classes, index=0, description="Class")
        self.outcome = ipywidgets.Dropdown(options=list(outcomes.items()), description="Show")
        self.image = ipywidgets.Dropdown(description="Image", layout={"width": "min(98%, 57em)"})
        self.verdict = ipywidgets.HTML()
        fitted = {"align_self": "flex-start", "max_width": "100%"}
        self.pictures = [ipywidgets.Image(layout=fitted) for _ in range(2)]

        filters = [self.descriptor, self.true_class] + ([self.outcome] if result else [])
        menus = ipywidgets.HBox(filters, layout={"flex_flow": "row wrap"})
        super().__init__([menus, self.image, self.verdict, *self.pictures])
        self.add_class("lif-explorer")
        for menu in filters:
            menu.observe(self._list, "value")
        self.image.observe(self._redraw, "value")
        self._list()

    def _list(self, change: object = None) -> None:
        """Fill the menu of images with the tests that the other menus select."""
        if self.result is None:
            images = np.arange(len(self.data))
            rows = pd.DataFrame({"image": images, "path": self.data.names})
            rows["class"] = self.data.labels
        else:
            rows = tests(self.result, self.descriptor.value)
            rows = rows[rows.right.isin(self.outcome.value)]
        if self.true_class.value is not None:
            rows = rows[rows["class"] == self.true_class.value]
        self._tests = rows.drop_duplicates("image").set_index("image", drop=False)
        entries = [(_entry(test), test["image"]) for test in self._tests.to_dict("records")]
        stay = self.image.value if self.result is None else None
        self.image.unobserve(self._redraw, "value")
        self.image.options = entries
        self.image.value = stay if stay in self._tests.index else next(iter(rows.image), None)
        self.image.observe(self._redraw, "value")
        self._redraw()

    def _redraw(self, change: object = None) -> None:
        lines, figures = ["No tested image fits these menus."], list[Figure]()
        if self.image.value is not None:
            test = self._tests.loc[self.image.value].to_dict()
            try:
                lines, figures = self._account(test)
            except LifError as error:
                lines = [str(error)]
        self._words = [_printable(line) for line in lines]
        self.verdict.value = "<b>{}</b><br>{}".format(
            escape(self._words[0]), escape(" ".join(self._words[1:]))
        )
        for i, widget in enumerate(self.pictures):
            widget.value = plots.png(figures[i]) if i < len(figures) else b""
            widget.layout.display = None if widget.value else "none"
        for handle, still in zip(self._stills, self._still(), strict=False):
            handle.update(still, raw=True)

    def _account(self, test: dict[str, Any]) -> tuple[list[str], list[Figure]]:
        """Return the verdict on one test, what its figures show, and the figures."""
        data, query, truth = self.data, test["image"], test["class"]
        features: Any = self.features.get(test.get("features", self.descriptor.value))
        if self.result is None:
            labelled = other_objects(data, query)
            test |= _classified(features, data, query, labelled)
            split = "Every other object is labelled."
        else:
            labelled = self.result.splits[test["dataset"], test["labelled"], test["trial"]][0]
            split = _trials(self.result, test)
        lines = [_verdict(self.descriptor.label, test), split]

        if (
            test["predicted"]
            and test["classifier"] in ("nbnn", "squared")
            and has_regions(features)
        ):
            against = truth if truth in data.labels[labelled] else None
            why = explain(features, data, query, labelled, against, test["classifier"] == "squared")
            # An approximate index, or other features of the same name, may have decided otherwise.
            if why.winner == test["predicted"] and abs(why.margin - test["margin"]) < 1e-4:
                lines.append("Each region's colour is its share of the decision.")
                return lines, [plots.evidence(why), plots.matches(why)]

        images, titles = [query], ["query"]
        features = features.parts[0] if isinstance(features, Fusion) else features
        if test["predicted"] and isinstance(features, Features):
            roles = {truth: "true", test["predicted"]: "predicted"}
            for label, role in roles.items():
                alike = _most_alike(features, query, labelled[data.labels[labelled] == label])
                images += alike
                titles += [f"{role}: {label}"] * len(alike)
            lines.append(f"Beside it are the nearest labelled images by {features.recipe.name}.")
        lines.append("This decision cannot be split among regions.")
        return lines, [plots.strip(data, images, titles)]

    def _still(self) -> list[dict[str, Any]]:
        words = {"text/html": STILL.replace("WORDS", self.verdict.value)}
        picture = {"image/png": bytes(self.pictures[0].value)} if self.pictures[0].value else {}
        return [words | {"text/plain": " ".join(self._words)}, picture | {"text/plain": ""}]

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        self._stills = [display(still, raw=True, display_id=True) for still in self._still()]


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _entry(test: dict[str, Any]) -> str:
    """Return a test's line in the menu of images."""
    if "right" not in test:
        return _printable(test["path"])
    outcome = f"taken for {test['predicted']}" if test["predicted"] else "unclassified"
    path = test["path"]
    return _printable(f"right: {path}" if test["right"] else f"wrong: {path}, {outcome}")


def _verdict(method: str, test: dict[str, Any]) -> str:
    path, truth, predicted = test["path"], test["class"], test["predicted"]
    if not predicted:
        return f"Wrong: {method} finds no features in {path}, whose true class is {truth}."
    if predicted == truth:
        return f"Right: {method} takes {path} for {truth}."
    return f"Wrong: {method} takes {path} for {predicted}, but its true class is {truth}."


def _trials(result: Result, test: dict[str, Any]) -> str:
    """Say which trial a test is from, and how its image fared in all of them."""
    rows = tests(result, test["method"])
    right = rows.right[rows.image == test["image"]]
    if len(right) == 1:
        return f"This is trial {test['trial']}, the only one that tests the image."
    return f"This is trial {test['trial']}; the image is right in {right.sum()} of {len(right)}."


def _classified(features: Any, data: Dataset, query: int, labelled: np.ndarray) -> dict[str, Any]:
    """Return the columns that a result would have for one test by NBNN."""
    classifier = NBNN().fit(features[labelled], data.labels[labelled])
    best, margin = decide(classifier.decision_function([features[query]]), distances=True)
    predicted = np.append(classifier.classes_, "")[best[0]]
    return {"predicted": predicted, "margin": margin[0], "classifier": "nbnn"}


def _most_alike(features: Features, query: int, images: np.ndarray, count: int = 2) -> list[int]:
    """Return those of some images whose descriptors are the nearest to the query's."""
    vectors = features[query]
    described = [image for image in images if len(features[image])] if len(vectors) else []
    return sorted(described, key=lambda i: nearest(vectors, [features[i]])[0].sum())[:count]


def explore(features: Mapping[str, Any], data: Dataset, result: Result | None = None) -> Explorer:
    """Return a widget that shows why images got their classes.

    Parameters
    ----------
    features : dict
        What `extract` returned.
    data : Dataset
    result : Result, optional
        What `evaluate` made of them. Its tests at the largest labelled size are listed, the
        most confident errors first, and each is explained on its own split. Without a result,
        any image can be classified by `NBNN` with every other object labelled.
    """
    if result is not None:
        require_same_images(result, data)
    return Explorer(features, data, result)
