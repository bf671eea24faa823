"""Which images a job labels and tests, and what it says about that before any score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lif.classifiers.inputs import Split
from lif.datasets import Dataset
from lif.datasets.copies import grouped
from lif.errors import LifError, listed
from lif.evaluation import protocols

Plan = tuple[Dataset, list[Split], list[str]]
TRIALS = 10
ENOUGH = 3000  # tests of objects; past that, more trials narrow an interval little


def split(
    data: Dataset,
    test: Dataset | None = None,
    labelled: Sequence[int] | None = None,
    by: str = "object",
    trials: int = TRIALS,
    seed: int = 0,
    fewer: bool = False,
) -> Plan:
    """Split by the test set if there is one, by the dataset's own subsets, or else at random.

    Parameters
    ----------
    data : Dataset
    test : Dataset, optional
        Images to test. They take the place of a test subset in `data`.
    labelled : sequence of int, optional
        Objects or images to label per class. By default all that are not tested or, in random
        splits, three quarters of the smallest class.
    by : "object" or "image"
        What random splits keep on one side.
    trials, seed : int
        As for `lif.protocols.by_object`.
    fewer : bool
        Let random splits of a large dataset take fewer trials: at least two, and ENOUGH tests.

    Returns
    -------
    data : Dataset
        The images to use.
    splits : list of (labelled, test)
        Indices into those.
    notes : list of str
        What was decided, and what was left out.
    """
    if by not in ("object", "image"):
        raise LifError(f"--by must be object or image, not {by!r}")
    protocols.require_trials(trials)
    subsets = np.full(len(data), "train") if data.subsets is None else data.subsets
    present = [name for name in ("train", "validation", "test") if name in subsets]
    notes = []
    if test is not None:
        if "test" in present[1:]:
            notes.append(f"Testing {test.name}, so the test subset of {data.name} is left out")
            data = data[subsets != "test"]
        notes += _shared_objects(data, test)
        tested = np.arange(len(data) + len(test)) >= len(data)
        data = grouped(data + test)
    elif len(present) > 1:
        *others, last = present
        notes.append(f"Subsets as given: labelling {' and '.join(others)}, testing {last}")
        tested = subsets == last
        notes += _shared_objects(data[~tested], data[tested])
    else:
        return _at_random(data, labelled, by, trials, seed, fewer)
    data, splits, more = _as_given(data, tested, labelled, trials, seed)
    return data, splits, notes + more


def copy_findings(data: Dataset) -> list[str]:
    """Name the families of copies, and the photographs that have more than one label."""
    table = pd.DataFrame({"name": data.names, "label": data.labels})
    table["photograph"] = protocols.photographs(data)
    copies, conflicts = [], []
    for _, family in table[table.duplicated("photograph", keep=False)].groupby("photograph"):
        if family["label"].nunique() == 1:
            copies.append(" = ".join(family["name"]))
        else:
            conflicts.append(" = ".join(family["name"] + " (" + family["label"] + ")"))
    lines = []
    if copies:
        lines.append(f"Duplicates and copies, never both labelled and tested: {listed(copies)}")
    if conflicts:
        lines.append(f"Conflicts of labels, one photograph in several classes: {listed(conflicts)}")
    return lines


def _at_random(
    data: Dataset, labelled: Sequence[int] | None, by: str, trials: int, seed: int, fewer: bool
) -> Plan:
    units = data.groups if by == "object" else protocols.photographs(data)
    counts = pd.Series(units).groupby(data.labels).nunique()
    unit = "object" if by == "object" and data.has_objects else "image"
    notes = []
    if not labelled and len(small := counts.index[counts < 2]):
        notes.append(f"Classes too small, with one {unit}, and left out: {listed(small)}")
        data, counts = data[~np.isin(data.labels, small)], counts[counts >= 2]
    if len(counts) < 2:
        hint = "; --by image splits an object's views" if unit == "object" else ""
        raise LifError(
            f"{data.name} needs two classes of at least two {unit}s each, copies aside{hint}"
        )
    labelled = labelled or [3 * int(counts.min()) // 4]
    if fewer:
        tests = max(1, int(counts.sum()) - max(labelled) * len(counts))
        trials = int(np.clip(np.ceil(ENOUGH / tests), 2, trials))
    protocol = protocols.by_object if by == "object" else protocols.by_image
    splits = protocol(data, labelled, trials, seed)
    notes.append(_labelling(labelled, unit, trials))
    if by == "image" and data.has_objects:
        notes.append("Views of the same objects are both labelled and tested, as --by image asks")
    return data, splits, notes + _unequal(data, splits, trials)


def _as_given(
    data: Dataset, tested: np.ndarray, labelled: Sequence[int] | None, trials: int, seed: int
) -> Plan:
    notes = []
    known = np.isin(data.labels, data.labels[~tested])
    if not known[tested].any():
        names = listed(np.unique(data.labels[tested]))
        raise LifError(f"none of the test images' classes has a labelled image: {names}")
    if not known.all():
        names = listed(f"{name} ({n} images)" for name, n in _counts(data.labels[~known]).items())
        notes.append(f"Test classes with no labelled image, and left out: {names}")
        data, tested = data[known], tested[known]
    if len(data.classes) < 2:
        raise LifError(f"{data.name} needs labelled images of two classes")
    splits = protocols.by_mask(data, tested, labelled or None, trials, seed)

    times_tested = np.bincount(np.concatenate([test for _, test in splits]), minlength=len(data))
    if names := listed(data.names[tested & (times_tested < len(splits))]):
        notes.append(f"Copies of labelled files, so not tested beside them: {names}")
    if names := listed(data.names[protocols.disputed(data, tested)]):
        notes.append(f"Conflicts of labels with test images, so not labelled: {names}")
    if names := listed(np.setdiff1d(data.classes, data.labels[times_tested > 0])):
        notes.append(f"Classes with no test image: {names}")
    if labelled:
        unit = "object" if data.has_objects else "image"
        notes.append(_labelling(labelled, unit, trials))
    else:
        notes.append(f"Labelling {len(splits[0][0])} images, and testing {len(splits[0][1])}")
    return data, splits, notes + _unequal(data, splits, trials)


def _labelling(sizes: Sequence[int], unit: str, trials: int) -> str:
    units, times = unit + "s" * (max(sizes) > 1), "trial" + "s" * (trials > 1)
    return f"Labelling {listed(sizes)} {units} per class, in {trials} {times}"


def _shared_objects(data: Dataset, test: Dataset) -> list[str]:
    """Name the objects that have views on both sides."""
    if not (data.has_objects and test.has_objects):
        return []
    shared = np.intersect1d(data.groups, test.groups)
    if not (names := listed(np.setdiff1d(shared, np.append(data.names, test.names)))):
        return []
    return [
        f"The same objects are both labelled and tested: {names}. "
        "The score is for new views of known objects, and overstates that for new objects"
    ]


def _unequal(data: Dataset, splits: list[Split], trials: int) -> list[str]:
    """State the labelled images of each class, for each size at which classes differ."""
    notes = []
    for start in range(0, len(splits), trials):
        of_one_size = splits[start : start + trials]
        counts = pd.DataFrame([_counts(data.labels[labelled]) for labelled, _ in of_one_size])
        if counts.stack().nunique() > 1:
            listing = ", ".join(f"{name} {_span(column)}" for name, column in counts.items())
            notes.append(f"Labelled images per class: {listing}")
    return notes


def _counts(labels: np.ndarray) -> pd.Series:
    return pd.Series(labels).value_counts().sort_index()


def _span(counts: pd.Series) -> str:
    least, most = int(counts.min()), int(counts.max())
    return str(least) if least == most else f"{least} to {most}"
