"""The one parallel map: threads by default, a Dask cluster on request.

Each task runs its libraries on one thread, so results do not depend on the thread count.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from typing import Any, TypeVar

import cv2
import faiss
import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from lif.errors import LifError, whole

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
BAR = "{desc} {percentage:3.0f}% |{bar:20}| {elapsed} gone, {remaining} left"

_clients: list[Any] = []  # of the `cluster` blocks that are open
_thread = threading.local()
_cores = lru_cache(joblib.cpu_count)


def threads() -> int:
    """Return the number of tasks to run at once: `LIF_THREADS`, or one a core."""
    value = os.environ.get("LIF_THREADS") or str(_cores())
    return whole("LIF_THREADS", int(value) if value.isdecimal() else value)


def parallel_map(
    function: Callable[[Job], Outcome],
    jobs: Sequence[Job],
    label: str | None = None,
    local: bool = False,
) -> Iterator[Outcome]:
    """Yield `function(job)` for each job in order, with a progress bar if given a label.

    `local` keeps the tasks off a cluster, for those that share a large index.
    """
    if getattr(_thread, "is_worker", False):  # the outer map has the cores already
        yield from map(function, jobs)
        return
    with ExitStack() as stack:
        stack.enter_context(_pools(len(sys.modules)).limit(limits=1))
        stack.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)
        tasks = (partial(_work, function, job) for job in jobs)
        outcomes: Iterable[Outcome]
        if _clients and not local:
            executor = _clients[-1].get_executor(pure=False)
            workers = sum(_clients[-1].nthreads().values())
            outcomes = _in_order(executor.submit, tasks, 4 * max(workers, 4))
        elif len(jobs) == 1:  # here, so that a map within it can use the cores
            outcomes = map(function, jobs)
        else:
            executor = ThreadPoolExecutor(threads())
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)
            outcomes = _in_order(executor.submit, tasks, 8 * threads())
        pace = {"delay": 2, "mininterval": 0.5 if sys.stderr.isatty() else 10, "maxinterval": 60}
        yield from tqdm(
            outcomes, label, len(jobs), disable=not label, smoothing=0, bar_format=BAR, **pace
        )


@lru_cache(maxsize=1)
def _pools(modules_loaded: int) -> ThreadpoolController:
    """Find the libraries' thread pools; it is slow, so only again after an import."""
    return ThreadpoolController()


def _work(function: Callable[[Job], Outcome], job: Job) -> Outcome:
    _thread.is_worker = True
    faiss.omp_set_num_threads(1)  # OpenMP's limit is each thread's own
    return function(job)


def _in_order(submit: Callable[[Any], Future], tasks: Iterable[Any], ahead: int) -> Iterator[Any]:
    """Like `Executor.map`, which would submit every task, and its data, at once."""
    waiting: deque[Future] = deque()
    for task in tasks:
        waiting.append(submit(task))
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within this block, run tasks on the Dask scheduler at `address`, if there is one."""
    if not address:
        yield
        return
    try:
        import dask.distributed
    except ImportError as error:
        raise LifError('a scheduler needs the dask extra: pip install ".[dask]"') from error
    try:
        client = dask.distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise LifError(f"no Dask scheduler answers at {address}: {error}") from error
    # Tasks carry their own data, because data that is scattered dies with its worker.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        if not client.nthreads():
            print(f"waiting for a worker to join {address}", file=sys.stderr)
        _clients.append(client)
        try:
            yield
        finally:
            _clients.pop()
