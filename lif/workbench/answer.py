"""What a result says in the end: which method to use, on what grounds, and how."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.special import ndtri

from lif import classifiers
from lif.errors import LifError
from lif.evaluation.results import Result
from lif.features import detectors
from lif.features.recipes import recipes_of
from lif.plots.labels import methods
from lif.plots.tables import chance, largest


@dataclass(frozen=True)
class Answer:
    """The method with the highest F-measure at the largest labelled size, against the others.

    `best` is its row of the summary. `leads` has its difference from each other method, in the
    columns of `lif.compare`. `beaten` and `tied` are the names of those others, and
    `alternatives` those of the tied whose own intervals lie above chance.
    """

    best: pd.Series
    leads: pd.DataFrame
    beaten: list[str]
    tied: list[str]
    alternatives: list[str]
    chance: float
    above_chance: bool


def answer(result: Result, differences: pd.DataFrame) -> Answer:
    """Read the answer from a result, and from the verdicts of `lif.compare` on all its pairs."""
    summary = largest(result.summary).sort_values("f_measure", ascending=False, kind="stable")
    best = summary.iloc[0]
    pairs = differences[differences.labelled == best.labelled]
    turned = pairs.assign(a=pairs.b, b=pairs.a, difference=-pairs.difference)
    turned = turned.assign(ci_low=-pairs.ci_high, ci_high=-pairs.ci_low)
    both_ways = pd.concat([pairs, turned], ignore_index=True)
    leads = both_ways[both_ways.a == best.method].sort_values("difference", kind="stable")
    wins = leads.verdict == best.method

    # The best of several guesses is lucky, so its interval is widened by Bonferroni's rule.
    widening = ndtri(0.025 / len(summary)) / ndtri(0.025)
    least = best.f_measure - widening * (best.f_measure - best.ci_low)
    level = chance(result)
    beaten, tied = list(leads.b[wins]), list(leads.b[~wins])
    alternatives = [name for name in tied if name in set(summary.method[summary.ci_low > level])]
    return Answer(best, leads, beaten, tied, alternatives, level, least > level)


def command(result: Result, method: str, settings: Mapping[str, Any]) -> str | None:
    """Return shell commands that train a method and apply it; None if it has no name there."""
    features, detector, classifier, _ = methods(result.summary).loc[method]
    detector = settings.get("detector") or detector
    if not settings.get("folder") or not _resolves(
        recipes_of, features, features, detector or None
    ):
        return None
    if not _resolves(classifiers.resolve, classifier):
        return None
    place = str(settings["folder"])
    words = ["lif", "train", f"./{place}" if place.startswith("-") else place]
    if features != "auto":
        words += ["--features", features]
    if classifier != "auto":
        words += ["--classifier", classifier]
    if detector:
        words += ["--detector", detector]
    if settings.get("mirror"):
        words += ["--mirror"]
    if settings.get("index") and classifier in ("nbnn", "squared", "local"):
        words += ["--index", settings["index"]]
    for option in ("pattern", "per_class", "white"):
        if settings.get(option):
            words += [f"--{option.replace('_', '-')}", str(settings[option])]
    for pattern in settings.get("exclude") or []:
        words += ["--exclude", pattern]
    return f"{shlex.join(words)} --out model.lif\nlif classify model.lif NEW_IMAGES"


def program(result: Result, method: str, settings: Mapping[str, Any]) -> str:
    """Return Python that trains a method and applies it. Capitals stand for the user's objects."""
    features, detector, classifier, _ = methods(result.summary).loc[method]
    chosen = {"features": (features, _resolves(recipes_of, features, features))}
    chosen["classifier"] = classifier, _resolves(classifiers.resolve, classifier)
    if detector:
        chosen["detector"] = detector, _resolves(detectors.resolve, detector)
    notes, arguments = [], ["data"]
    for parameter, (name, known) in chosen.items():
        arguments.append(f"{parameter}={repr(name) if known else parameter.upper()}")
        if not known:
            notes.append(f"# {parameter.upper()} is what this report calls {name!r}")
    if settings.get("mirror"):
        arguments.append("mirror=True")
    return "\n".join(
        [*notes, f"model = lif.train({', '.join(arguments)})", "model.classify(IMAGES)"]
    )


def _resolves(look_up: Callable[..., Any], *names: str | None) -> bool:
    try:
        look_up(*names)
    except LifError:
        return False
    return True
