"""Clocks, thread limits and the printing of ratios."""

import os
import platform
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import cv2
import faiss
from threadpoolctl import threadpool_info, threadpool_limits


def machine() -> str:
    kernels = {pool["prefix"]: pool.get("architecture") for pool in threadpool_info()}
    blas = ", ".join(f"{name} on {kernel}" for name, kernel in kernels.items() if kernel)
    return f"{platform.machine()}, {os.cpu_count()} cores; FAISS {faiss.__version__}; {blas}"


def best(work: Callable[[], object], repeats: int = 3) -> float:
    """Return the least seconds that `work` takes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Give lif and its peers the same number of threads."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(count)
    with threadpool_limits(count), patch.dict(os.environ, LIF_THREADS=str(count)):
        yield
    cv2.setNumThreads(before)


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Like `threads`, but on Linux the other cores are out of reach, even for saving results."""
    with threads(count), ExitStack() as stack:
        if sys.platform == "linux":
            stack.callback(os.sched_setaffinity, 0, allowed := os.sched_getaffinity(0))
            os.sched_setaffinity(0, sorted(allowed)[:count])
        yield


def show(work: str, ours: float, peer: str, theirs: float, unit: str = "s") -> None:
    ratio = f"{theirs / ours:6.2f} x"
    print(
        f"  {work:44} {ours:8.3g} {unit:2} | {peer:22} {theirs:8.3g} {unit:2} | {ratio}", flush=True
    )


def two_against_one(work: str, seconds: Callable[[int], float]) -> None:
    """Show `seconds(2)` beside `seconds(1)`: the better of two runs each, taken in turns."""
    two, one, two_again, one_again = map(seconds, (2, 1, 2, 1))
    show(f"{work}, two cores", min(two, two_again), "one core", min(one, one_again))
