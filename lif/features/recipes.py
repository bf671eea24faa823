"""From a feature's name to its recipe, and from one image to its arrays."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lif._runtime.keys import key
from lif.errors import LifError
from lif.features import custom, descriptors, detectors
from lif.features.fusion import terms
from lif.features.regions import Detector, Regions
from lif.features.vectors import checked

Wanted = str | Callable[..., Any]
Several = Wanted | Iterable[Wanted] | Mapping[str, Wanted]


@dataclass(frozen=True)
class Recipe:
    """How to get one kind of features from an image. Without a detector, it has no regions."""

    name: str
    descriptor: Callable[..., Any]
    detector: Detector | None
    mirror: bool

    @property
    def code(self) -> list[Any]:
        return [self.descriptor] if self.detector is None else [self.descriptor, self.detector]

    @cached_property
    def is_own(self) -> bool:
        return all(custom.is_own(piece) for code in self.code for piece in custom.pieces(code))

    @property
    def is_network(self) -> bool:
        return self.is_own and hasattr(self.descriptor, "provenance")

    def key(self) -> str | None:
        """Return the cache's folder for these features; None if they must not be cached."""
        identities = [custom.identity(code) for code in self.code]
        if None in identities or not custom.SOURCE.is_current():
            return None
        name = None if self.is_own else self.name  # one function can make many closures
        values = [value for identity in identities for value in identity or ()]
        return "features/" + key(custom.SOURCE.key, name, self.mirror, *values)

    def regions(self, image: np.ndarray) -> Regions:
        if self.detector is None:
            raise LifError(f"{self.name} has no regions")
        regions = self.detector(image.copy())
        if not isinstance(regions, Regions):
            raise LifError(f"the detector must return lif.Regions, not {type(regions).__name__}")
        return regions


def named(wanted: Several) -> dict[str, Wanted]:
    """Return features, given in any of the ways that `extract` takes them, by name."""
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


def expanded(text: str) -> list[tuple[float, str]]:
    """Return the weight and name of each term of a sum, with "auto" spelt out."""
    parts = []
    for weight, name in terms(text):
        names = descriptors.AUTO if name.lower() == "auto" else [name]
        parts += [(weight, each) for each in names]
    return parts


def recipes_of(
    name: str, wanted: Wanted, detector: str | Detector | None = None, mirror: bool = False
) -> list[tuple[float, Recipe]]:
    """Return the weight and recipe of each part of a name, a sum of names, or a function.

    The detector is the one after "@" in the name, else `detector`, else the descriptor's usual one.
    """
    if not isinstance(wanted, str):
        return [(1.0, _recipe(name, wanted, detector, mirror))]
    recipes = []
    for weight, part in expanded(wanted):
        descriptor, _, own_detector = part.partition("@")
        recipe = _recipe(part, descriptors.resolve(descriptor), own_detector or detector, mirror)
        if own_detector and recipe.detector is None:
            raise LifError(f"features {part!r}: {descriptor} takes no detector")
        recipes.append((weight, recipe))
    return recipes


def _recipe(name: str, descriptor: Any, detector: str | Detector | None, mirror: bool) -> Recipe:
    if not callable(descriptor):
        raise LifError(f"features {name!r}: expected a name or a function, not {descriptor!r}")
    if isinstance(detector, str):
        detector = detectors.resolve(detector)
    if not _takes_regions(descriptor):
        return Recipe(name, descriptor, None, mirror)
    function = descriptor.function if isinstance(descriptor, custom.Custom) else descriptor
    usual = getattr(function, "detector", None) or detectors.HessianLaplace()
    return Recipe(name, descriptor, detector or usual, mirror)


def _takes_regions(descriptor: Any) -> bool:
    """Say whether a function is `(image, regions)`, or has a call with the image alone."""
    if _is_opencv_method(descriptor):
        return False
    try:
        parameters = list(inspect.signature(descriptor).parameters.values())
    except ValueError:  # compiled code need not tell
        return True
    if len(parameters) < 2:
        return any(p.kind is p.VAR_POSITIONAL for p in parameters)
    second = parameters[1]
    is_needed = second.default is second.empty and second.kind is not second.VAR_KEYWORD
    return is_needed or second.name == "regions"


def _is_opencv_method(descriptor: Any) -> bool:
    return (
        inspect.isbuiltin(inspect.unwrap(descriptor)) and descriptor.__name__ == "detectAndCompute"
    )


def describe_images(
    images: Sequence[np.ndarray], names: Sequence[object], recipes: Sequence[Recipe]
) -> list[list[np.ndarray]]:
    """Return each recipe's array of each image. `names` are the images' names in an error."""
    batched = {
        r: _in_one_batch(recipe, images)
        for r, recipe in enumerate(recipes)
        if hasattr(recipe.descriptor, "batch") and recipe.is_own
    }
    results = []
    for i, (image, name) in enumerate(zip(images, names, strict=True)):
        arrays = _describe(
            image, name, [each for r, each in enumerate(recipes) if r not in batched]
        )
        for r in batched:
            arrays.insert(r, batched[r][i])
        results.append(arrays)
    return results


def _in_one_batch(recipe: Recipe, images: Sequence[np.ndarray]) -> np.ndarray:
    """Return (images, 1 or 2 with the mirror image, d) global features from a network."""
    network: Any = recipe.descriptor
    sides = [images, [np.fliplr(image) for image in images]][: 1 + recipe.mirror]
    return np.stack([network.batch(side) for side in sides], axis=1)


def _describe(original: np.ndarray, name: object, recipes: Sequence[Recipe]) -> list[np.ndarray]:
    """Return each recipe's array of one image. Recipes with one detector share its regions."""
    found: list[list[np.ndarray]] = [[] for _ in recipes]
    used = [recipe.detector for recipe in recipes]
    for mirrored, image in enumerate((original, original[:, ::-1])):
        regions: dict[int, Regions] = {}
        for recipe, arrays in zip(recipes, found, strict=True):
            if mirrored and not recipe.mirror:
                continue
            owner, first = f"{recipe.name} on {name}", used.index(recipe.detector)
            try:
                if recipe.detector is not None and first not in regions:
                    regions[first] = recipe.regions(image)
                values = _call(recipe.descriptor, image.copy(), regions.get(first))
            except Exception as error:  # anyone's code may run here
                kind = "" if isinstance(error, LifError) else f"{type(error).__name__}: "
                raise LifError(f"{owner}: {kind}{error}") from error
            if len(rows := _as_rows(values, owner)):
                arrays.append(rows)
    return [np.concatenate(arrays) if arrays else np.empty((0, 0), "f") for arrays in found]


def _call(descriptor: Any, image: np.ndarray, regions: Regions | None) -> Any:
    if regions is not None:
        return descriptor(image, regions) if len(regions) else []
    return descriptor(image, None) if _is_opencv_method(descriptor) else descriptor(image)


def _as_rows(values: Any, owner: str) -> np.ndarray:
    """Return a new (n, d) array of what a descriptor gave: rows, one vector, or OpenCV's pair."""
    if isinstance(values, tuple) and len(values) == 2 and _are_keypoints(values[0]):
        values = values[1]
        if values is not None and values.dtype == np.uint8:  # ORB and its kind pack their bits
            values = np.unpackbits(values, axis=1).astype(bool)
    if values is None:  # OpenCV's answer where it finds no keypoint
        values = []
    elif hasattr(values, "__len__") and len(values) and np.isscalar(values[0]):
        values = [values]
    rows = checked(values, owner)
    return np.array(rows, rows.dtype if rows.dtype in (bool, np.float64) else np.float32)


def _are_keypoints(points: Any) -> bool:
    return isinstance(points, list | tuple) and all(hasattr(point, "pt") for point in points)
