"""A line on each kind of features and each classifier, for readers of a report."""

import re

import pandas as pd

from lif.plots import labels

FEATURES = {
    "sift": "Histograms of gradient directions, in 4 × 4 cells of each region.",
    "rootsift": "The square root of SIFT, which damps its largest values.",
    "surf": "Sums of Haar wavelet responses, in 4 × 4 cells of each region.",
    "gloh": "Histograms of gradient directions, in log-polar cells of each region.",
    "sc": "Shape context: where edges lie in each region, and their directions.",
    "gm": "Gradient moments: a few weighted sums of each region's gradients.",
    "sf": "Steerable filters: Gaussian derivatives at each region's centre.",
    "cmi": "Colour moment invariants of each region.",
    "rmi": "Revised moment invariants of each region.",
    "dense": "SIFT on a regular grid; in its usual form, with colour and position added.",
    "texture": "Small-scale texture and colour, on a regular grid.",
    "patch": "Each region's normalised pixels.",
    "random": "Random numbers, as a control.",
    "dinov2": "Features of a vision transformer that was trained without labels.",
    "hog": "Histograms of oriented gradients, over the whole image.",
    "colour": "A histogram of the whole image's colours.",
    "lbp": "A histogram of local binary patterns, over the whole image.",
    "auto": "Several kinds of features, with weights learned from the labelled images.",
}
CLASSIFIERS = {
    "nbnn": "Naive Bayes nearest neighbour: the class whose labelled descriptors are, in sum, "
    "nearest to the image's.",
    "squared": "NBNN that sums squared distances.",
    "local": "NBNN that looks only at each descriptor's few nearest neighbours among all classes.",
    "bow": "A linear classifier on counts of quantised descriptors.",
    "vlad": "A linear classifier on the descriptors' summed offsets from cluster centres.",
    "fisher": "A linear classifier on the descriptors' moments under a Gaussian mixture.",
    "linear": "A linear classifier on one vector per image.",
    "kernel": "Ridge regression with a Gaussian kernel, on one vector per image.",
    "auto": FEATURES["auto"],
}


def glossary(methods: pd.DataFrame) -> dict[str, str]:
    """Return a line for each of lif's own features and classifiers that some methods use."""
    lines = {}
    for features in methods.features:
        for term in features.split("+"):
            family = re.sub(r".*\*|[-@].*", "", term)
            if family in FEATURES:
                lines[labels.shown(family)] = FEATURES[family]
        if "+" in features:
            lines["a+b"] = "Two kinds of features, each scored apart; the scores are added."
    for name in methods.classifier[methods.classifier.isin(list(CLASSIFIERS))]:
        lines[labels.CLASSIFIERS.get(name, name)] = CLASSIFIERS[name]
    return lines
