"""From arrays to class scores. A classifier is a file here, and a line in `CLASSIFIERS`."""

from collections.abc import Iterable, Mapping
from typing import Any

from sklearn.base import clone

from lif._runtime.names import look_up
from lif.classifiers.auto import Auto
from lif.classifiers.bag_of_words import BagOfWords
from lif.classifiers.base import Classifier
from lif.classifiers.estimator import OnVectors
from lif.classifiers.fisher import Fisher
from lif.classifiers.linear import Kernel, Linear
from lif.classifiers.local_nbnn import LocalNBNN
from lif.classifiers.matches import nearest
from lif.classifiers.nbnn import NBNN
from lif.classifiers.shared.search import image_to_class_distances
from lif.classifiers.vlad import VLAD
from lif.errors import LifError, items

CLASSIFIERS: dict[str, Classifier] = {
    "nbnn": NBNN(),
    "squared": NBNN(squared=True),
    "local": LocalNBNN(),
    "bow": BagOfWords(),
    "vlad": VLAD(),
    "fisher": Fisher(),
    "linear": Linear(),
    "kernel": Kernel(),
    "auto": Auto(),
}


def resolve(classifier: Any) -> Any:
    """Return a new classifier of images, from a name, `module:name`, or an estimator."""
    if isinstance(classifier, str):
        classifier = look_up("classifier", classifier, CLASSIFIERS)
    if isinstance(classifier, type) or not hasattr(classifier, "fit"):
        raise LifError(f"classifier must be a name or a scikit-learn estimator, not {classifier!r}")
    if isinstance(classifier, Classifier) or hasattr(classifier, "image_to_class_distance"):
        return clone(classifier)
    return OnVectors(clone(classifier))


def name_of(classifier: Any) -> str:
    """Return what results call a classifier: its name in the table, or else its settings."""
    if isinstance(classifier, str):
        return classifier if ":" in classifier else classifier.lower()
    for name, known in CLASSIFIERS.items():
        if type(known) is type(classifier) and known.get_params() == classifier.get_params():
            return name
    return " ".join(repr(classifier).split())


def named(classifiers: Any) -> dict[str, Any]:
    """Return one or several classifiers, or a dict of them, by name; None is NBNN."""
    if not isinstance(classifiers, Mapping):
        given: Iterable[Any] = ["nbnn"] if classifiers is None else items(classifiers)
        classifiers = {name_of(each): each for each in given}
    if not classifiers:
        raise LifError("classifier must name at least one classifier")
    return {name: resolve(each) for name, each in classifiers.items()}
