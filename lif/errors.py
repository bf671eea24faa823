"""The one exception that lif raises for something its user can put right."""

from numbers import Integral


class LifError(ValueError):
    """Bad input. The message names the file or parameter, and is fit to show as it is."""


def whole(name: str, value: object, least: int = 1) -> int:
    """Return `value` if it is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise LifError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
