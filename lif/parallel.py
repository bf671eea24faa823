"""The one parallel map: threads by default, a Dask cluster on request.

Each task runs its libraries on one thread, so results do not depend on the thread count.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

import cv2
import faiss
import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from lif.errors import LifError, whole

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def threads() -> int:
    """Return the number of tasks to run at once: `LIF_THREADS`, or one a core."""
    value = os.environ.get("LIF_THREADS") or str(_cores())
    return whole("LIF_THREADS", int(value) if value.isdecimal() else value)


_cores = lru_cache(joblib.cpu_count)


@lru_cache(maxsize=1)
def _pools(modules_loaded: int) -> ThreadpoolController:
    """Find the libraries' thread pools; it is slow, so only again after an import."""
    return ThreadpoolController()


def _alone(task: tuple[Callable[[Job], Outcome], Job]) -> Outcome:
    # One tuple, because joblib scatters large arguments over a cluster, and scattered data
    # dies with its worker. OpenMP's limit is each thread's own.
    faiss.omp_set_num_threads(1)
    function, job = task
    return function(job)


def parallel_map(
    function: Callable[[Job], Outcome],
    jobs: Sequence[Job],
    label: str | None = None,
    local: bool = False,
) -> Iterator[Outcome]:
    """Yield `function(job)` for each job in order, with a progress bar if given a label.

    `local` keeps the tasks off a cluster, for those that share a large index.
    """
    require = "sharedmem" if local else None
    backend, _ = joblib.parallel.get_active_backend(require=require)
    workers = -1 if backend.__module__ == "joblib._dask" else min(threads(), max(len(jobs), 1))
    if backend.nesting_level:  # within a task of another map, which has the cores already
        workers = 1
    run = joblib.Parallel(
        workers, prefer="threads", require=require, return_as="generator", batch_size=1
    )
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _pools(len(sys.modules)).limit(limits=1):
            outcomes = run(joblib.delayed(_alone)((function, job)) for job in jobs)
            interval = 0.5 if sys.stderr.isatty() else 10
            yield from tqdm(
                outcomes,
                desc=label,
                total=len(jobs),
                disable=label is None,
                delay=2,
                mininterval=interval,
                maxinterval=60,
                smoothing=0,
                bar_format="{desc} {percentage:3.0f}% |{bar:20}| {elapsed} gone, {remaining} left",
            )
    finally:
        cv2.setNumThreads(opencv_threads)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within this block, run tasks on the Dask scheduler at `address`, if there is one."""
    if not address:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise LifError('a scheduler needs the dask extra: pip install ".[dask]"') from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise LifError(f"no Dask scheduler answers at {address}: {error}") from error
    with client, joblib.parallel_config(backend="dask", wait_for_workers_timeout=3600):
        yield
