"""The exception for what a user can put right, and the checks of parameters that raise it."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any


class LifError(ValueError):
    """Bad input. The message names the file or parameter, and is fit to show as it is."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython and Jupyter show the message alone."""
        return [f"LifError: {self}"]


def listed(things: Iterable[object], most: int = 8) -> str:
    """Return the first few things for a message, and how many more there are."""
    names = [str(thing) for thing in things]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def whole(name: str, value: object, least: int = 1) -> int:
    """Return `value` if it is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise LifError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def items(value: Any) -> list[Any]:
    """Return a list, given as one, as a single value, or as text such as "1,5" or "[1, 5]"."""
    if isinstance(value, str):
        return [item.strip(" '\"") for item in value.strip("[] ").split(",") if item.strip()]
    return list(value) if isinstance(value, list | tuple) else [value]


def sizes(name: str, value: Any) -> list[int]:
    """Return one or more positive whole numbers, in any form that `items` takes."""
    given = items(value) or [value]
    return [whole(name, int(n) if isinstance(n, str) and n.isdecimal() else n) for n in given]
