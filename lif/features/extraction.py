"""The features of every image of a dataset: computed in parallel, and cached."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from lif._runtime import cache
from lif._runtime.parallel import may_spawn, parallel_map, threads
from lif.datasets.dataset import Dataset
from lif.datasets.images import MAX_SIDE, read_image
from lif.datasets.pictures import Picture
from lif.errors import LifError
from lif.features import custom
from lif.features.fusion import Fused, Fusion
from lif.features.pyramid import rgb
from lif.features.recipes import Recipe, Several, Wanted, describe_images, named, recipes_of
from lif.features.regions import Detector
from lif.features.storage import Cached, Features, Temporary

# An image is many short calls that take turns with Python's lock, so threads scale poorly. Large
# jobs go to processes, unless they run a user's code or a network, which threads can share.
MANY = 1000  # arrays; fewer do not repay the processes' start
BATCH = 8  # images


class Task(NamedTuple):
    """Some images that lack the same features, and the pictures' keys when they were listed."""

    pictures: list[Picture]
    keys: list[str]
    recipes: list[Recipe]


def extract(
    data: Dataset, features: Several, detector: str | Detector | None = None, mirror: bool = False
) -> dict[str, Any]:
    """Describe every image of a dataset.

    Parameters
    ----------
    data : Dataset
    features : name, function, list of these, or dict of them by your own names
        A name is such as "sift", "sift@grid", "hog" or "hf:facebook/dinov2-base", or a sum such as
        "sift+0.5*cmi". A function is `(image, regions) -> (n, d)`, or `(image) -> (n, d) or (d,)`.
    detector : name or function, optional
        Replaces each local descriptor's usual detector.
    mirror : bool
        Append the descriptors of the image flipped left to right.

    Returns
    -------
    dict
        For each name, a sequence of one (rows, d) array per image; for a sum, a `Fusion` of these.
    """
    if not isinstance(data, Dataset):
        raise LifError(
            "extract takes a dataset, such as lif.datasets.folder(...); see lif.describe"
        )
    pictures = data.pictures
    keys = [picture.key() for picture in pictures]
    stores: dict[object, Features] = {}

    def store(recipe: Recipe) -> Features:
        if lacks_colour(recipe, data):
            raise LifError(f"{recipe.name} needs colour, and every image of {data.name} is grey")
        folder = recipe.key()
        name = folder or (recipe.name, id(recipe.descriptor))
        if name not in stores:
            stores[name] = (
                Cached(recipe, pictures, folder, keys) if folder else Temporary(recipe, pictures)
            )
        return stores[name]

    result: dict[str, Any] = {}
    for name, wanted in named(features).items():
        weights, recipes = zip(*recipes_of(name, wanted, detector, mirror), strict=True)
        parts, names = [store(recipe) for recipe in recipes], [recipe.name for recipe in recipes]
        result[name] = Fusion(parts, weights, names) if len(parts) > 1 else parts[0]

    free = [s for s in stores.values() if all(map(custom.is_thread_safe, s.recipe.code))]
    _fill([s for s in stores.values() if s not in free], keys, in_order=True)
    _fill_in_processes([s for s in free if _is_portable(s)], keys)
    _fill(free, keys, in_order=False)
    return result


def describe(
    image: np.ndarray | str | Path,
    features: Wanted,
    detector: str | Detector | None = None,
    mirror: bool = False,
) -> np.ndarray | Fused:
    """Describe one image, as `extract` would.

    Parameters
    ----------
    image : path, or (h, w, 3) or (h, w) uint8
    features, detector, mirror
        One name or function, and the rest as for `extract`.

    Returns
    -------
    (rows, d) array
        For a sum, one image of a `Fusion`.
    """
    ((name, wanted),) = named([features]).items()
    weights, recipes = zip(*recipes_of(name, wanted, detector, mirror), strict=True)
    if isinstance(image, np.ndarray):
        (arrays,) = describe_images([reduced(image)], ["the image"], recipes)
    else:
        (arrays,) = describe_images([read_image(image)], [image], recipes)
    return Fused(tuple(arrays), weights) if len(arrays) > 1 else arrays[0]


def reduced(image: np.ndarray) -> np.ndarray:
    """Return an array as it would be read from a file: RGB, and at most MAX_SIDE pixels wide."""
    picture = Image.fromarray(rgb(image))
    picture.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS, reducing_gap=None)
    return np.array(picture)


def lacks_colour(recipe: Recipe, data: Dataset) -> bool:
    """Say whether features that measure only colour are asked of a dataset that has none."""
    if not getattr(recipe.descriptor, "needs_colour", False) or not len(data):
        return False
    return all(np.ptp(picture.read(), axis=2).max() <= 2 for picture in data.pictures)


def _tasks(stores: Sequence[Features], keys: list[str]) -> list[tuple[Task, list[int], list[int]]]:
    """Return what is still to do, with the images and the stores that each task is for."""
    images_lacking: dict[tuple[int, ...], list[int]] = {}
    for image, flags in enumerate(zip(*(store.missing() for store in stores), strict=True)):
        if lacking := tuple(s for s, flag in enumerate(flags) if flag):
            images_lacking.setdefault(lacking, []).append(image)
    tasks = []
    for lacking, images in images_lacking.items():
        size = min(BATCH, len(images) // (4 * threads()) + 1)
        for start in range(0, len(images), size):
            batch = images[start : start + size]
            pictures, recipes = (
                [stores[0].pictures[i] for i in batch],
                [stores[s].recipe for s in lacking],
            )
            tasks.append((Task(pictures, [keys[i] for i in batch], recipes), batch, list(lacking)))
    return tasks


def _fill(stores: Sequence[Features], keys: list[str], in_order: bool) -> None:
    tasks = _tasks(stores, keys)
    done = parallel_map(_run, [task for task, _, _ in tasks], "extracting", serial=in_order)
    for results, (_, images, lacking) in zip(done, tasks, strict=True):
        for image, arrays in zip(images, results, strict=True):
            for s, array in zip(lacking, arrays, strict=True):
                stores[s].write(image, array)


def _run(task: Task) -> list[list[np.ndarray]]:
    images = [picture.read() for picture in task.pictures]
    for picture, expected in zip(task.pictures, task.keys, strict=True):
        if picture.key() != expected:
            raise LifError(f"{picture.path} changed while it was in use; run again")
    return describe_images(images, [picture.path for picture in task.pictures], task.recipes)


def _is_portable(store: Features) -> bool:
    return isinstance(store, Cached) and store.recipe.is_own and not store.recipe.is_network


def _fill_in_processes(stores: Sequence[Features], keys: list[str]) -> None:
    tasks = [task for task, _, _ in _tasks(stores, keys)]
    if sum(len(task.pictures) * len(task.recipes) for task in tasks) >= MANY and may_spawn():
        list(parallel_map(_run_and_save, tasks, "extracting", processes=True))


def _run_and_save(task: Task) -> None:
    """A worker makes its own keys, so that code edited meanwhile never passes for its parent's."""
    folders = [recipe.key() for recipe in task.recipes]
    for name, arrays in zip(task.keys, _run(task), strict=True):
        for folder, array in zip(folders, arrays, strict=True):
            if folder:
                cache.save(f"{folder}/{name}", array)
