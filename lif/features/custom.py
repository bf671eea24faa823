"""Whose code a detector or descriptor is, and so whether it may be cached or run in parallel.

lif never guesses what code does. Its own is known by its settings and source files. Anyone
else's, a subclass too, runs again on every call and one image at a time, unless declared `custom`.
"""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lif._runtime.keys import Source

FOLDER = Path(__file__).parent
SOURCE = Source(FOLDER)


class Custom:
    """A function with what its author declares of it."""

    def __init__(self, function: Callable[..., Any], version: Any, thread_safe: bool) -> None:
        functools.update_wrapper(self, function, updated=())
        self.__name__ = getattr(function, "__name__", type(function).__name__.lower())
        self.function, self.version, self.thread_safe = function, version, thread_safe

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


def custom(version: str | int | None = None, thread_safe: bool = False) -> Callable[..., Custom]:
    """Return a decorator that declares what lif cannot know of your descriptor or detector.

    Parameters
    ----------
    version : str or int, optional
        Cache its results under its name and this version. Change the version whenever they would
        change: with the code, the settings, or a file that it reads.
    thread_safe : bool
        Call it on several images at once, in any order, and on a cluster.

    Examples
    --------
    >>> @custom(version=1, thread_safe=True)
    ... def mean_colour(image):
    ...     return image.mean(axis=(0, 1))
    """
    return lambda function: Custom(function, version, thread_safe)


def is_own(code: Any) -> bool:
    """Say whether a function or object is lif's, leaving aside the functions that it holds."""
    if isinstance(code, Custom):
        return False
    if dataclasses.is_dataclass(code):
        return type(code).__module__.startswith("lif.features.")
    return hasattr(code, "__code__") and Path(code.__code__.co_filename).is_relative_to(FOLDER)


def _settings(code: Any) -> list[Any]:
    return list(vars(code).values()) if dataclasses.is_dataclass(code) else []


def pieces(code: Any) -> list[Any]:
    """Return `code` and, if it is lif's, the functions that it holds, as `OnPatches` does."""
    held = filter(callable, _settings(code)) if is_own(code) else ()
    return [code, *(piece for function in held for piece in pieces(function))]


def is_thread_safe(code: Any) -> bool:
    """Say whether `code` may run on several images at once."""
    return all(is_own(p) or (isinstance(p, Custom) and p.thread_safe) for p in pieces(code))


def identity(code: Any) -> list[Any] | None:
    """Return what, with `SOURCE`, settles the results of `code`; None if that is unknown."""
    values: list[Any] = []
    for piece in pieces(code):
        if is_own(piece):
            values += [getattr(piece, "__qualname__", type(piece).__name__)]
            values += [value for value in _settings(piece) if not callable(value)]
            values += [piece.provenance()] if hasattr(piece, "provenance") else []
        elif isinstance(piece, Custom) and piece.version is not None:
            values += [piece.__module__, piece.__name__, piece.version]
        else:
            return None
    return values
