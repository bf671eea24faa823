"""The one parallel map: threads by default, processes or a Dask cluster on request.

Each task runs its libraries on one thread, so results do not depend on the thread count.
"""

import multiprocessing
import os
import signal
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
import numpy as np
from joblib.externals import loky
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from lif.errors import LifError, whole

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
BAR = "{desc} {percentage:3.0f}% |{bar:20}| {elapsed} gone, {remaining} left"
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"
)
IDLE = 5  # seconds that a worker process waits for a task; so it ends even if its parent is killed

_clients: list[Any] = []  # of the `cluster` blocks that are open
_thread = threading.local()
_cores = lru_cache(joblib.cpu_count)


def threads() -> int:
    """Return the number of tasks to run at once: `LIF_THREADS`, or one per core."""
    value = os.environ.get("LIF_THREADS") or str(_cores())
    return whole("LIF_THREADS", int(value) if value.isdecimal() else value)


def may_spawn() -> bool:
    """Say whether this machine's cores are there for worker processes to take."""
    nested = getattr(_thread, "is_worker", False) or multiprocessing.parent_process()
    return threads() > 1 and not nested and not _clients


def parallel_map(
    function: Callable[[Job], Outcome],
    jobs: Sequence[Job],
    label: str | None = None,
    local: bool = False,
    processes: bool = False,
    serial: bool = False,
) -> Iterator[Outcome]:
    """Yield `function(job)` for each job in order, with a progress bar if given a label.

    `local` keeps the tasks off a cluster, for those that share a large index. `processes` shares
    them with new interpreters: never forks, because FAISS hangs in a fork. `serial` runs them
    one after another in this thread, for code that may keep state.
    """
    if getattr(_thread, "is_worker", False):  # the outer map has the cores already
        yield from map(function, jobs)
        return
    _keep_spare_heap()
    with ExitStack() as stack:
        stack.enter_context(_pools(len(sys.modules)).limit(limits=1))
        stack.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)
        tasks = (partial(_work, function, job) for job in jobs)
        outcomes: Iterable[Outcome]
        if serial:
            outcomes = map(function, jobs)
        elif _clients and not local:
            executor = _clients[-1].get_executor(pure=False)
            workers = sum(_clients[-1].nthreads().values())
            outcomes = _in_order(executor.submit, tasks, 4 * max(workers, 4))
        elif processes:
            submit = stack.enter_context(_helpers(threads() - 1, function))
            outcomes = _in_order(submit, jobs, 32 * threads())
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


def _keep_spare_heap() -> None:
    """glibc keeps twice the largest block ever freed (see mallopt(3)).

    Without a large one, it gives pages back after each image and faults them in for the next.
    """
    np.empty(16 * 2**20, np.uint8)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    _keep_spare_heap()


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
def _helpers(count: int, function: Callable[[Job], Outcome]) -> Iterator[Callable[[Job], Future]]:
    """Give a `submit` that hands a job to a new process or, if they all have work, does it here."""
    executor = loky.ProcessPoolExecutor(
        count, timeout=IDLE, initializer=_start_worker, env=ONE_THREAD
    )
    handed: list[Future] = []

    def submit(job: Job) -> Future:
        handed[:] = [future for future in handed if not future.done()]
        if len(handed) <= 2 * count:
            handed.append(executor.submit(function, job))
            return handed[-1]
        here: Future[Outcome] = Future()
        here.set_result(function(job))
        return here

    try:
        yield submit
    finally:  # an interpreter is slow to end, so only unfinished work is waited for
        executor.shutdown(wait=not all(future.done() for future in handed))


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
