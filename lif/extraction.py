"""The descriptors of every image of a dataset, computed in parallel and cached."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lif import cache, descriptors, detectors
from lif.datasets.dataset import READER, Dataset, digest, picture
from lif.errors import LifError
from lif.fingerprint import fingerprint
from lif.fusion import Fusion, terms
from lif.nbnn.inputs import checked
from lif.parallel import parallel_map, threads
from lif.regions import Descriptor, Detector, Regions

Wanted = str | Descriptor


@dataclass(frozen=True)
class Recipe:
    """How to get one kind of features from an image."""

    name: str
    descriptor: Descriptor
    detector: Detector
    mirror: bool

    def regions(self, image: np.ndarray) -> Regions:
        regions = self.detector(image.copy())
        if not isinstance(regions, Regions):
            raise LifError(f"the detector must return lif.Regions, not {type(regions).__name__}")
        return regions


def describe(path: Path, recipes: Sequence[Recipe]) -> list[np.ndarray]:
    """Return each recipe's descriptors of one file. Recipes with one detector share its work."""
    original = picture(path)
    parts: list[list[np.ndarray]] = [[] for _ in recipes]
    for mirrored, image in enumerate((original, original[:, ::-1])):
        found: dict[int, Regions] = {}
        for recipe, arrays in zip(recipes, parts, strict=True):
            if mirrored and not recipe.mirror:
                continue
            owner = f"{recipe.name} on {path}"
            first = [other.detector for other in recipes].index(recipe.detector)
            try:
                if first not in found:
                    found[first] = recipe.regions(image)
                if not len(regions := found[first]):
                    continue
                values = recipe.descriptor(image.copy(), regions)
            except Exception as error:  # anyone's code may run here
                kind = "" if isinstance(error, LifError) else f"{type(error).__name__}: "
                raise LifError(f"{owner}: {kind}{error}") from error
            array = checked(values, owner)
            if len(array) != len(regions):
                raise LifError(f"{owner}: expected shape ({len(regions)}, d), not {array.shape}")
            arrays.append(array if array.dtype in (bool, np.float64) else array.astype("f"))
    return [np.concatenate(arrays) if arrays else np.empty((0, 0), "f") for arrays in parts]


@dataclass(eq=False)
class Features(Sequence[np.ndarray]):
    """One (regions, dimension) array an image, read from the cache when it is asked for."""

    recipe: Recipe
    key: str = field(repr=False)
    paths: list[Path] = field(repr=False)
    digests: list[str] = field(repr=False)

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice) or np.ndim(index):
            return [self[i] for i in np.arange(len(self))[index]]
        array = self._stored(index)
        if not len(array):
            return self._empty
        if array.shape[1] != self._empty.shape[1]:
            checked(array, f"{self.recipe.name} on {self.paths[index]}", self._empty.shape[1])
        return array

    def entry(self, index: int) -> str:
        """Return the cache key of one image's array."""
        return f"features/{self.key}/{self.digests[index]}"

    def _stored(self, index: int) -> np.ndarray:
        job = [(self.paths[index], self.digests[index], [self.recipe])]
        return cache.cached(self.entry(index), lambda: self._again(job))

    def _again(self, job: list["Task"]) -> np.ndarray:
        if _key(self.recipe) != self.key:
            raise LifError(f"{self.recipe.name} has left the cache; call lif.extract again")
        return next(parallel_map(_describe_all, [job]))[0][0]

    @cached_property
    def _empty(self) -> np.ndarray:
        arrays = (self._stored(i) for i in range(len(self)))
        return next((array[:0].copy() for array in arrays if len(array)), np.empty((0, 0), "f"))


Task = tuple[Path, str, list[Recipe]]


def _describe_all(tasks: list[Task]) -> list[list[np.ndarray]]:
    results = []
    for path, expected, recipes in tasks:
        results.append(describe(path, recipes))
        if digest(path) != expected:
            raise LifError(f"{path} changed while it was in use; run again")
    return results


def _key(recipe: Recipe) -> str:
    return fingerprint(recipe.descriptor, recipe.detector, recipe.mirror, READER, describe)


def named(wanted: Wanted | Iterable[Wanted] | Mapping[str, Wanted]) -> dict[str, Wanted]:
    """Return descriptors, given in any of the ways that `extract` takes them, by name."""
    if isinstance(wanted, Mapping):
        return dict(wanted)
    if isinstance(wanted, str):
        wanted = wanted.split(",")
    result: dict[str, Wanted] = {}
    for item in wanted if isinstance(wanted, Iterable) else [wanted]:
        if isinstance(item, str):
            name = item = item.strip() if ":" in item else item.strip().lower()
        else:
            name = getattr(item, "__name__", type(item).__name__.lower())
        if result.setdefault(name, item) != item:
            raise LifError(f"two descriptors are called {name!r}; name them in a dict")
    return result


def plan(
    data: Dataset,
    features: Wanted | Iterable[Wanted] | Mapping[str, Wanted],
    detector: str | Detector | None = None,
    mirror: bool = False,
) -> tuple[dict[str, Any], list[Features]]:
    """Return what `extract` does and the distinct `Features` in it, computing nothing yet."""
    digests, distinct = data.digests.tolist(), dict[str, Features]()
    chosen = detectors.resolve(detector) if isinstance(detector, str) else detector

    def one(name: str, descriptor: Callable[..., Any]) -> Features:
        if not callable(descriptor):
            raise LifError(f"features {name!r}: expected a name or a function, not {descriptor!r}")
        own = getattr(descriptor, "detector", detectors.HessianLaplace())
        recipe = Recipe(name, descriptor, chosen or own, mirror)
        key = _key(recipe)
        return distinct.setdefault(key, Features(recipe, key, data.paths, digests))

    result: dict[str, Any] = {}
    for name, item in named(features).items():
        if not isinstance(item, str):
            result[name] = one(name, item)
            continue
        weights, names = zip(*terms(item), strict=True)
        parts = [one(part, descriptors.resolve(part)) for part in names]
        result[name] = Fusion(parts, weights) if len(parts) > 1 else parts[0]
    return result, list(distinct.values())


def extract(
    data: Dataset,
    features: Wanted | Iterable[Wanted] | Mapping[str, Wanted],
    detector: str | Detector | None = None,
    mirror: bool = False,
) -> dict[str, Any]:
    """Return, for each name, a sequence of one (regions, dimension) array an image.

    `features` lists names such as "sift" and functions `(image, regions) -> (n, d)`, or maps
    your names to either. A sum such as "sift+cmi" gives a `Fusion` of two sequences.
    `detector` replaces each descriptor's usual one. `mirror` appends the descriptors of the
    image flipped left to right.
    """
    result, distinct = plan(data, features, detector, mirror)
    missing = {}
    for i in range(len(data)):
        if lacking := [f for f in distinct if not cache.entry(f.entry(i)).exists()]:
            missing[i] = lacking
    tasks = [(data.paths[i], fs[0].digests[i], [f.recipe for f in fs]) for i, fs in missing.items()]
    size = min(8, len(tasks) // (4 * threads()) + 1)
    batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    done = (
        arrays for batch in parallel_map(_describe_all, batches, "extracting") for arrays in batch
    )
    for arrays, (i, lacking) in zip(done, missing.items(), strict=True):
        for owner, array in zip(lacking, arrays, strict=True):
            cache.save(owner.entry(i), array)
    return result
