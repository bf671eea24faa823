"""From the names that users type to detectors and descriptors."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from lif.errors import LifError


def look_up(kind: str, name: str, table: Mapping[str, Any]) -> Any:
    """Return the table's entry for `name`, or import `module:function`."""
    if name.lower() in table:
        return table[name.lower()]
    if ":" not in name:
        raise LifError(
            f"unknown {kind} {name!r}; choose from {', '.join(table)}, or module:function"
        )
    try:
        found = pkgutil.resolve_name(name)
        return found() if isinstance(found, type) else found
    except Exception as error:  # importing runs anyone's code
        raise LifError(
            f"cannot load the {kind} {name!r}: {type(error).__name__}: {error}"
        ) from error
