"""Where a dataset's features are kept, so that they need not fit in memory."""

import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from lif._runtime import cache
from lif._runtime.keys import key
from lif._runtime.locations import cache_folder
from lif.datasets.pictures import Picture
from lif.errors import LifError
from lif.features.fusion import parts_of
from lif.features.recipes import Recipe, describe_images
from lif.features.vectors import checked


class Features(Sequence[np.ndarray]):
    """One (rows, dimension) array per image, read from disk when it is asked for."""

    def __init__(self, recipe: Recipe, pictures: list[Picture]) -> None:
        self.recipe, self.pictures = recipe, pictures
        self._empty: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.pictures)

    def __repr__(self) -> str:
        return f"<{self.recipe.name} of {len(self)} images>"

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice) or np.ndim(index):
            return [self[i] for i in np.arange(len(self))[index]]
        if self._empty is None:
            arrays = map(self.read, range(len(self)))
            self._empty = next((a[:0].copy() for a in arrays if len(a)), np.empty((0, 0), "f"))
        array, dimension = self.read(index), self._empty.shape[1]
        if not len(array):
            return self._empty
        if array.shape[1] != dimension:
            checked(array, f"{self.recipe.name} on {self.pictures[index].path}", dimension)
        return array

    def missing(self) -> list[bool]:
        """Say which images are still to be described."""
        raise NotImplementedError

    def read(self, index: int) -> np.ndarray:
        raise NotImplementedError

    def write(self, index: int, array: np.ndarray) -> None:
        raise NotImplementedError


class Cached(Features):
    """Features in the cache: in the recipe's folder, under each picture's key."""

    def __init__(self, recipe: Recipe, pictures: list[Picture], folder: str, keys: list[str]):
        super().__init__(recipe, pictures)
        self.folder, self.keys = folder, keys

    def key(self) -> str:
        """Return a key of all the arrays together."""
        return key(self.folder, self.keys)

    def missing(self) -> list[bool]:
        return [not held for held in cache.holds(self.folder, self.keys)]

    def read(self, index: int) -> np.ndarray:
        return cache.cached(f"{self.folder}/{self.keys[index]}", lambda: self._again(index))

    def write(self, index: int, array: np.ndarray) -> None:
        cache.save(f"{self.folder}/{self.keys[index]}", array)

    def _again(self, index: int) -> np.ndarray:
        picture = self.pictures[index]
        if (self.recipe.key(), picture.key()) != (self.folder, self.keys[index]):
            raise LifError(f"{self.recipe.name} has left the cache; call lif.extract again")
        return describe_images([picture.read()], [picture.path], [self.recipe])[0][0]


class Temporary(Features):
    """Features in a file without a name, which the system frees when they or the process go."""

    def __init__(self, recipe: Recipe, pictures: list[Picture]) -> None:
        super().__init__(recipe, pictures)
        cache_folder().mkdir(parents=True, exist_ok=True)  # the system's folder may be in memory
        self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
        self._starts, self._lock = [0] * len(pictures), threading.Lock()
        weakref.finalize(self, self._file.close)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)  # the file cannot travel

    def missing(self) -> list[bool]:
        return [True] * len(self)

    def read(self, index: int) -> np.ndarray:
        with self._lock:
            self._file.seek(self._starts[index])
            return np.load(self._file)

    def write(self, index: int, array: np.ndarray) -> None:
        with self._lock:
            self._starts[index] = self._file.seek(0, 2)
            np.save(self._file, array)


def revisions_of(features: Any) -> dict[str, str]:
    """Return the revision of each pretrained network behind some features, by its name."""
    recipes: list[Any] = [part.recipe for part in parts_of(features) if isinstance(part, Features)]
    return {r.name: r.descriptor.provenance()["revision"] for r in recipes if r.is_network}
