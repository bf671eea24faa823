"""From the files that a folder or a table offers to a checked dataset."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import compress
from numbers import Real
from pathlib import Path

import numpy as np

from lif._runtime import cache
from lif._runtime.keys import key
from lif._runtime.parallel import parallel_map
from lif.datasets import annotations
from lif.datasets.dataset import Dataset
from lif.datasets.layouts import Place
from lif.datasets.listing import text
from lif.datasets.pictures import white_level
from lif.errors import LifError, listed, whole

Globs = str | Sequence[str] | None
Paths = str | Path | Sequence[str | Path]


def several(given: Paths) -> list[str]:
    """Return one path or glob, or a sequence of them, as a list."""
    return [str(given)] if isinstance(given, str | Path) else list(map(str, given))


def unwanted(
    root: Path, files: Mapping[str, Path], exclude: Globs, without: Paths
) -> dict[str, str]:
    """Return the reason to leave out each of the named files that the caller does not want."""
    reasons = {}
    for glob in several(exclude or []):
        wanted = "/" + text(Path(glob.replace("\\", "/"))).lower()  # a file or folder, at any depth
        for name in files:
            if fnmatchcase(f"/{name.lower()}/", f"*{wanted}/*"):
                reasons[name] = f"excluded by {glob}"
    queries = {_real(Path(place).expanduser()) for place in several(without)}
    queries -= {root.resolve(), *root.resolve().parents}  # a dataset may be asked about itself
    for name, path in files.items() if queries else ():
        real = _real(path)
        if not queries.isdisjoint([real, *real.parents]):
            reasons[name] = "to be classified"
    return reasons


def _real(path: Path) -> Path:
    """Resolve links to folders, but not to files: such a link is an image of its own."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def assembled(title: str, files: Mapping[str, Path], places: Mapping[str, Place | str]) -> Dataset:
    """Return the files that have a place. For each of the others, `places` gives the reason."""
    used = {name: place for name, place in places.items() if isinstance(place, Place)}
    unused = {name: place for name, place in places.items() if isinstance(place, str)}
    groups = [f"{p.label}/{p.object}" if p.object else name for name, p in used.items()]
    subsets = [place.subset for place in used.values()]
    return Dataset(
        title,
        [files[name] for name in used],
        np.array(list(used), str),
        np.array([place.label for place in used.values()], str),
        np.array(groups, str),
        unused=unused,
        has_objects=any(place.object for place in used.values()),
        subsets=np.array(subsets) if len(set(subsets)) > 1 else None,
    )


def left_out(data: Dataset, reasons: Mapping[str, str]) -> Dataset:
    """Return `data` without the images that `reasons` names."""
    keep = np.array([name not in reasons for name in data.names], bool)
    return replace(data[keep], unused={**data.unused, **reasons})


def sampled(data: Dataset, per_class: int | None, last: Container[Path] = ()) -> Dataset:
    """Return at most `per_class` images of each class in each subset, the same ones every time.

    Objects take turns, so that the sample has as many as it can. A larger sample holds a smaller.
    The paths in `last` are taken only if there are no others.
    """
    if per_class is None:
        return data
    size = whole("per_class", per_class)
    subsets = [""] * len(data) if data.subsets is None else data.subsets
    shuffled = sorted(range(len(data)), key=lambda i: key(str(data.names[i])))
    taken: Counter[tuple[str, str]] = Counter()
    queues = defaultdict(list)
    for i in shuffled:
        source = subsets[i], data.groups[i].partition(".rf.")[0]  # Roboflow's variants are one
        taken[source] += 1
        queues[subsets[i], data.labels[i]].append((data.paths[i] in last, taken[source], i))
    spare = [i for queue in queues.values() for *_, i in sorted(queue, key=lambda q: q[:2])[size:]]
    names = data.names[sorted(spare)].tolist()
    return left_out(data, dict.fromkeys(names, f"not in the sample of {size} per class"))


def without_masks(data: Dataset, per_class: int | None = None) -> Dataset:
    """Return a sample of `data`, or all of it, less the masks that lie beside photographs."""
    suspects = annotations.suspects(data.paths)
    data = sampled(data, per_class, last=suspects)
    pairs = {
        name: (path, suspects[path])
        for name, path in zip(data.names.tolist(), data.paths, strict=True)
        if path in suspects
    }
    verdicts = list(parallel_map(annotations.is_mask, list(pairs.values()), "checking masks"))
    masks = compress(pairs, verdicts)
    return left_out(data, dict.fromkeys(masks, "a mask beside its photograph"))


def checked(data: Dataset, white: float | None) -> Dataset:
    """Return `data` with its white level, or raise one error that names every broken file."""
    if white is not None and not (isinstance(white, Real) and 0 < white < math.inf):
        raise LifError(f"white must be a number above 0, not {white!r}")
    outcomes = list(parallel_map(_level_or_problem, data.paths, "checking images"))
    if problems := [outcome for outcome in outcomes if isinstance(outcome, str)]:
        listing = "\n  ".join(problems)
        raise LifError(
            f"{len(problems)} unreadable; remove or exclude them, or save them again:\n  {listing}"
        )
    level = max(map(float, outcomes))
    return replace(data, white=float(white or level) if level else None)


def _level_or_problem(path: Path) -> float | str:
    try:
        return white_level(path)
    except cache.CacheError:
        raise
    except LifError as error:
        return str(error)


def summary(data: Dataset) -> list[str]:
    """Count and list the unused files, in a line for each reason."""
    by_reason = defaultdict(list)
    for name, reason in data.unused.items():
        by_reason[reason].append(name)
    return [
        f"Not used ({why}), {len(names)} in all: {listed(names)}"
        for why, names in by_reason.items()
    ]


def require_images(data: Dataset, problem: str) -> None:
    """Raise an error that says what became of the files, if none is left."""
    if not len(data):
        raise LifError("\n".join([problem, *summary(data)]))
