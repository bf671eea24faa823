"""From image files to their descriptors. Worker processes import this, so it imports little."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lif._runtime import cache
from lif._runtime.fingerprint import fingerprint
from lif.datasets.pictures import READER, digest, picture
from lif.errors import LifError
from lif.features.regions import Descriptor, Detector, Regions
from lif.features.vectors import checked

# glibc keeps as much spare heap as twice the largest block that was ever freed (see mallopt(3)).
# Without this one, it gives pages back after each image and faults them in again for the next.
np.empty(16 * 2**20, np.uint8)


@dataclass(frozen=True)
class Recipe:
    """How to get one kind of features from an image.

    `key` is the cache's folder for them; in it, each array is named by its file's digest.
    """

    name: str
    descriptor: Descriptor
    detector: Detector
    mirror: bool
    key: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", current_key(self))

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


def current_key(recipe: Recipe) -> str:
    """Return the key that the recipe has with the code as it is here and now."""
    descriptor = fingerprint(recipe.descriptor)  # apart: it may hold the detector, or a copy of it
    return "features/" + fingerprint(descriptor, recipe.detector, recipe.mirror, READER, describe)


Task = tuple[Path, str, list[Recipe]]  # a file, its digest, and what it lacks


def describe_all(tasks: list[Task]) -> list[list[np.ndarray]]:
    """Return what `describe` does for each task."""
    results = []
    for path, expected, recipes in tasks:
        results.append(describe(path, recipes))
        if digest(path) != expected:
            raise LifError(f"{path} changed while it was in use; run again")
    return results


def save_all(
    tasks: list[Task], results: Iterable[list[np.ndarray]], key: Callable[[Recipe], str]
) -> None:
    """Put the tasks' arrays into the cache, in the folder that `key` gives each recipe."""
    for arrays, (_, name, recipes) in zip(results, tasks, strict=True):
        for recipe, array in zip(recipes, arrays, strict=True):
            cache.save(f"{key(recipe)}/{name}", array)


_own_key = functools.cache(current_key)


def store_all(tasks: list[Task]) -> None:
    """Describe files into the cache.

    A worker process runs the code that is on disk, which may have been edited since its parent
    imported it. So it makes its own keys, and its arrays never pass for the parent's.
    """
    save_all(tasks, describe_all(tasks), _own_key)
