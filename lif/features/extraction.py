"""The descriptors of every image of a dataset, computed in parallel and cached."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from lif._runtime import cache
from lif._runtime.parallel import may_spawn, parallel_map, threads
from lif.classifiers.fusion import Fusion, terms
from lif.datasets.dataset import Dataset
from lif.errors import LifError
from lif.features import descriptors, detectors
from lif.features.recipes import Recipe, Task, current_key, describe_all, save_all, store_all
from lif.features.regions import Descriptor, Detector
from lif.features.vectors import checked

Wanted = str | Descriptor

# An image is many short calls that take turns with Python's lock, so threads scale poorly. Large
# jobs go to processes, unless they run a user's code or a network, which threads can share.
MANY = 1000  # arrays; fewer do not repay the processes' start
BUILT_IN = [*descriptors.DESCRIPTORS.values(), *detectors.DETECTORS.values()]
PORTABLE = set(map(type, BUILT_IN)) - {descriptors.OnPatches, descriptors.DINOv2}


@dataclass(eq=False)
class Features(Sequence[np.ndarray]):
    """One (regions, dimension) array an image, read from the cache when it is asked for."""

    recipe: Recipe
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
        return f"{self.recipe.key}/{self.digests[index]}"

    def _stored(self, index: int) -> np.ndarray:
        job = [(self.paths[index], self.digests[index], [self.recipe])]
        return cache.cached(self.entry(index), lambda: self._again(job))

    def _again(self, job: list[Task]) -> np.ndarray:
        if current_key(self.recipe) != self.recipe.key:
            raise LifError(f"{self.recipe.name} has left the cache; call lif.extract again")
        return next(parallel_map(describe_all, [job]))[0][0]

    @cached_property
    def _empty(self) -> np.ndarray:
        arrays = (self._stored(i) for i in range(len(self)))
        return next((array[:0].copy() for array in arrays if len(array)), np.empty((0, 0), "f"))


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
        return distinct.setdefault(recipe.key, Features(recipe, data.paths, digests))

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
    tasks = missing(distinct)
    recipes = [recipe for _, _, lacking in tasks for recipe in lacking]
    kinds = {type(part) for recipe in recipes for part in (recipe.descriptor, recipe.detector)}
    if len(recipes) >= MANY and kinds <= PORTABLE and may_spawn():
        list(parallel_map(store_all, _batches(tasks), "extracting", processes=True))
        tasks = missing(distinct)
    done = chain.from_iterable(parallel_map(describe_all, _batches(tasks), "extracting"))
    save_all(tasks, done, lambda recipe: recipe.key)
    return result


def missing(features: Sequence[Features]) -> list[Task]:
    """Return a task for each image that lacks any of a dataset's features."""
    held = zip(*(cache.holds(f.recipe.key, f.digests) for f in features), strict=True)
    return [
        (features[0].paths[i], features[0].digests[i], lacking)
        for i, flags in enumerate(held)
        if (lacking := [f.recipe for f, flag in zip(features, flags, strict=True) if not flag])
    ]


def _batches(tasks: list[Task]) -> list[list[Task]]:
    size = min(8, len(tasks) // (4 * threads()) + 1)
    return [tasks[start : start + size] for start in range(0, len(tasks), size)]
