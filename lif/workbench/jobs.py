"""Whole jobs on anyone's folders and tables: what `lif evaluate`, `train` and `export` do."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lif import datasets
from lif._runtime.outputs import Output
from lif.classifiers import Auto, inputs
from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.errors import LifError
from lif.evaluation import scores
from lif.evaluation.results import Result, evaluate
from lif.evaluation.timing import seconds_per_image
from lif.features.exchange import export_features, load_features
from lif.features.extraction import extract, lacks_colour
from lif.features.fusion import parts_of
from lif.features.recipes import named, recipes_of
from lif.features.storage import revisions_of
from lif.workbench import splitting, survey
from lif.workbench.methods import Methods, is_stored
from lif.workbench.model import Model, train

Say = Callable[[str], object]


def evaluate_folder(
    folder: str,
    out: Path,
    methods: Methods,
    layout: dict[str, Any],
    test: str | None = None,
    labelled: Sequence[int] | None = None,
    by: str = "object",
    trials: int | None = None,
    seed: int = 0,
    say: Say = print,
) -> pd.DataFrame:
    """Compare methods on a dataset, write a report, and return the summary.

    `layout` holds options of `lif.datasets.load`.
    """
    from lif.workbench.report import check_report, write_report  # plotting is slow to import

    pairs = methods.pairs()
    notes: list[str] = []

    def note(lines: Sequence[str]) -> None:
        notes.extend(lines)
        say("\n".join(lines))

    _require_outside(out, [folder, *([test] if test else [])])
    check_report(out)
    data = datasets.load(folder, **layout, without=[test] if test else [])
    note(survey.findings(data))
    tests = None
    if test:
        same_level: dict[str, Any] = layout | {"white": data.white or layout.get("white")}
        tests = datasets.load(test, **same_level)
        note(survey.findings(tests))
    fewer = trials is None and methods.is_line_up  # which fits its classifiers anew in each trial
    trials = splitting.TRIALS if trials is None else trials
    data, splits, decisions = splitting.split(data, tests, labelled, by, trials, seed, fewer)
    note(decisions)

    features, reasons = _usable_features(pairs, methods, data, splits)
    note([f"Left out {name}: {reason}" for name, reason in reasons.items()])
    results = []
    for name, arrays in features.items():
        note(survey.weaknesses({name: arrays}, data, pairs[name]))
        for kind, classifier in pairs[name].items():
            results.append(_with_costs(name, arrays, data, splits, kind, classifier))
    result = sum(results[1:], results[0])

    settings = {"folder": folder, "test": test, **layout, **asdict(methods), "by": by, "seed": seed}
    settings["labelled"] = result.summary.labelled.unique().tolist()
    settings["trials"] = int(result.summary.trials.max())
    if revisions := {n: r for arrays in features.values() for n, r in revisions_of(arrays).items()}:
        settings["revisions"] = revisions
    say(f"Report: {write_report(result, data, out, settings, list(dict.fromkeys(notes)))}")
    return result.summary


def _usable_features(
    pairs: dict[str, dict[str, Any]], methods: Methods, data: Dataset, splits: list[Split]
) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the features that can be compared, and why each of the others cannot."""
    found: dict[str, Any] = {name: load_features(name, data) for name in pairs if is_stored(name)}
    computed = [name for name in pairs if name not in found]
    reasons = {
        name: f"it needs colour, and every image of {data.name} is grey"
        for name in computed
        if any(lacks_colour(recipe, data) for _, recipe in recipes_of(name, name))
    }
    found |= extract(
        data, [n for n in computed if n not in reasons], methods.detector, methods.mirror
    )
    for name, features in found.items():  # blobs may miss a smooth class where a grid does not
        copes = all(isinstance(classifier, Auto) for classifier in pairs[name].values())
        if not copes and (problem := _empty_class(features, data, splits)):
            reasons[name] = f"in some trial, {problem}"
    if len(reasons) == len(pairs):
        raise LifError("; ".join(f"{name}: {reason}" for name, reason in reasons.items()))
    return {name: found[name] for name in pairs if name not in reasons}, reasons


def _empty_class(features: Any, data: Dataset, splits: list[Split]) -> LifError | None:
    """Return the error that a classifier would raise for a class without descriptors."""
    classes, codes = inputs.encoded(data.labels, len(data))
    for counts in map(scores.counts, parts_of(features)):
        try:
            for labelled, _ in splits:
                inputs.require_every_class(classes, codes[labelled], counts[labelled])
        except LifError as error:
            return error
    return None


def _with_costs(
    name: str, features: Any, data: Dataset, splits: list[Split], kind: str, classifier: Any
) -> Result:
    """Evaluate one method, with its `dimension` and, at the largest size, `seconds` per image."""
    result = evaluate({name: features}, data, splits, {kind: classifier})
    summary, largest = result.summary, result.summary.labelled.max()
    seconds = seconds_per_image(features, data, result.splits[data.name, largest, 0], classifier)
    summary["dimension"] = sum(part[0].shape[1] for part in parts_of(features))
    summary["seconds"] = np.where(summary.labelled == largest, seconds, np.nan)
    return result


def _require_outside(out: Path, places: Sequence[str]) -> None:
    for place in places:
        if out.resolve().is_relative_to(Path(place).expanduser().resolve()):
            raise LifError(f"--out {out} is inside {place}, where it would be taken for a class")


def train_folder(folder: str, methods: Methods, layout: dict[str, Any], say: Say = print) -> Model:
    """Fit one method to a dataset, saying what is in it and, for auto, each cue's weight."""
    features = methods.features or "auto"
    chosen = methods.named(methods.classifier or ("local" if methods.index else "auto"))
    if len(chosen) > 1 or "," in features or is_stored(features):
        raise LifError("a model takes one classifier, and one kind of features or one sum")
    recipes_of(features, features, methods.detector)  # an unknown name is refused before the work
    data = datasets.load(folder, **layout)
    say("\n".join(survey.findings(data)))
    if data.subsets is not None and "test" in data.subsets:
        say("The test subset is not trained on")
    (classifier,) = chosen.values()
    model = train(data, features, classifier, methods.detector, methods.mirror)
    if isinstance(model.classifier, Auto) and len(weights := model.classifier.weights_) > 1:
        say("Weights: " + ", ".join(f"{cue} {weight:.2f}" for cue, weight in weights.items()))
    return model


def export_folder(
    folder: str, out: Path, methods: Methods, layout: dict[str, Any], oxford: bool, say: Say = print
) -> list[Path]:
    """Write each kind of features to `out`, as `NAME.npz` or as a folder `NAME` of text files."""
    _require_outside(out, [folder])
    files = {}
    for name in named(methods.features or ""):
        if is_stored(name) or len(recipes := recipes_of(name, name, methods.detector)) > 1:
            raise LifError("export takes descriptors, not sums or stored features")
        has_other_detector = methods.detector and recipes[0][1].detector and "@" not in name
        stem = f"{name}@{methods.detector}" if has_other_detector else name
        files[name] = re.sub(r"[:/\\]", ".", stem) + ("" if oxford else ".npz")
    Output(out).check([] if oxford else files.values())
    data = datasets.load(folder, **layout)
    say("\n".join(survey.findings(data)))
    for file in files.values() if oxford else []:
        Output(out / file).check(f"{name}.txt" for name in data.names)
    for name, features in extract(data, list(files), methods.detector).items():
        export_features(features, data, out / files[name])
    return [out / file for file in files.values()]
