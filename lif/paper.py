"""The numbers that Islam & Sluzek publish: Table 1, and those that their text gives."""

from typing import Any

import pandas as pd

FEATURES = ["sift", "surf", "gloh", "sc", "gm", "sf", "cmi", "rmi"]

TABLE1 = pd.DataFrame(
    {
        "sift": [0.97, 0.99, 0.98, 0.99, 0.97, 0.98, 0.98, 0.98, 0.981],
        "surf": [0.99, 0.96, 0.98, 1.00, 0.99, 0.97, 0.99, 1.00, 0.984],
        "gloh": [0.93, 0.97, 0.95, 0.97, 0.92, 0.94, 0.95, 0.96, 0.95],
        "gm": [0.91, 0.96, 0.82, 0.97, 0.87, 0.87, 0.95, 0.88, 0.90],
        "cmi": [0.79, 0.71, 0.53, 0.81, 0.53, 0.62, 0.55, 0.93, 0.68],
    },
    index=["apple", "car", "cow", "cup", "dog", "horse", "pear", "tomato", "average"],
)
TABLE1_LABELLED = 370  # images per class: 37 views of 10 objects

# Section 4.1 says 0.90 for SURF once; the introduction and the conclusion say 0.89.
SCORES = pd.DataFrame(
    [
        *(("eth80", name, TABLE1_LABELLED, score) for name, score in TABLE1.loc["average"].items()),
        ("eth80", "surf", 9, 0.89),
        ("eth80", "sift", 9, 0.84),
        ("caltech101", "surf", 30, 0.38),
        ("caltech101", "sift", 30, 0.29),
    ],
    columns=["dataset", "features", "labelled", "paper"],
)
PROTOCOLS = {
    ("eth80", TABLE1_LABELLED): "view",
    ("eth80", 9): "object",
    ("caltech101", 30): "image",
}
DETECTOR = "hessian-laplace-all"  # the paper's programs have no limit on regions
METHODS = pd.DataFrame({"detector": [DETECTOR, "hessian-laplace"], "classifier": "nbnn"})
NEAR = 0.02  # the paper gives no intervals, so a score this close counts as near its own

# The accuracies that the paper's abstract refers to (Leibe & Schiele, CVPR 2003), as recalled and
# not checked against that text. They use ETH-80's masks, and label 79 of its 80 objects.
LEIBE_SCHIELE = {
    "ls-colour": 0.649,
    "ls-dxdy": 0.798,
    "ls-maglap": 0.822,
    "ls-mask": 0.834,
    "ls-grey": 0.830,
    "ls-contour": 0.864,
}


def beside(result: Any) -> pd.DataFrame:
    """Return a summary with the paper's F-measure, or NaN, in a column `paper`.

    Parameters
    ----------
    result : Result or DataFrame
        Only rows with the paper's dataset, protocol, detector and classifier get a value. A bare
        summary is taken to be of the published datasets and protocols.
    """
    if isinstance(result, pd.DataFrame):
        summary, scores = result, SCORES
    else:
        comparable = [
            dataset in result.published and result.protocols[dataset] == PROTOCOLS[dataset, size]
            for dataset, size in zip(SCORES.dataset, SCORES.labelled, strict=True)
        ]
        summary, scores = result.summary, SCORES[comparable]
    if "classifier" in summary:
        scores = scores.merge(METHODS, how="cross")
    return summary.merge(scores, how="left")


def standing(row: Any) -> str:
    """Say whether a row of `beside` is "below", "near" or "above" the paper's value.

    It is near if that value is within its interval, or within NEAR of its score.
    """
    if row.ci_low <= row.paper <= row.ci_high or abs(row.f_measure - row.paper) <= NEAR:
        return "near"
    return "above" if row.f_measure > row.paper else "below"


def printed(score: float) -> str:
    """Return one of the paper's scores with the digits that it has there: 0.90, or 0.984."""
    return f"{score:.3f}".removesuffix("0")
