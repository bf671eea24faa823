"""Loops compiled by numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function on first use, without Python's lock, and keep the result on disk.

    numba's cache misses edits to a callee in another file, so keep such kernels in one.
    """

    def compile(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # a read-only install and home: compile in each process
            compiled.enable_caching()
        return compiled

    return compile
