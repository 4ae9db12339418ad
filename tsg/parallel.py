"""Running batches of work on several cores or on a Dask cluster, through joblib."""

import atexit
import gc
import pickle
import sys
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from tsg.collector import collector_paused
from tsg.errors import InputError, needs_extra

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

# joblib runs ahead of a slow reader without bound, so it gets this many batches a worker at once.
_ROUND = 32

_unpacked: dict[str, Any] = {}
_unpacking = threading.Lock()


@contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[None]:
    """Spread the work done inside over `jobs` cores, or over a Dask scheduler's workers."""
    if jobs == 1 and scheduler is None and _jobs_in_force() == 1:
        yield
        return
    import joblib

    if scheduler is None:
        with joblib.parallel_config(n_jobs=jobs):
            yield
        return
    with needs_extra("dask", "--scheduler"):
        from distributed import Client
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler} ({error})") from None
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield


def map_batches(
    function: Callable[[Shared, list[Item]], Result],
    shared: Shared,
    items: Iterable[Item],
    batch_size: int = 200,
) -> Iterator[Result]:
    """Yield `function(shared, batch)` for each batch, in order."""
    return map_tasks(function, shared, batched(items, batch_size))


def map_tasks(
    function: Callable[[Shared, Item], Result], shared: Shared, tasks: Iterable[Item]
) -> Iterator[Result]:
    """Yield `function(shared, task)` for each task, in order. A worker gets `shared` once."""
    remaining = iter(tasks)
    opening = list(islice(remaining, 2 if _jobs_in_force() > 1 else 0))
    with sharing(function, shared, len(opening)) as map_over:
        yield from map_over(chain(opening, remaining))


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """As `itertools.batched`, which Python 3.11 lacks, but in lists."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@contextmanager
def sharing(
    function: Callable[[Shared, Item], Result],
    shared: Shared,
    task_count: int,
    *,
    releases_gil: bool = False,
) -> Iterator[Callable[[Iterable[Item]], Iterator[Result]]]:
    """Give a `map` of `function(shared, item)`, for calls that have at least `task_count` items.

    A worker unpacks `shared` once for all those calls. On one machine, a function that
    `releases_gil` runs in threads, which need neither starting up nor copies.
    """
    jobs = _jobs_in_force()
    if min(jobs, task_count) < 2:  # one core, or too little work to repay starting others
        yield lambda items: (function(shared, item) for item in items)
        return
    import joblib

    prefer = "threads" if releases_gil else None
    task: Callable[..., Result]
    arguments: list[object]
    if getattr(joblib.parallel.get_active_backend(prefer)[0], "uses_threads", False):
        task, arguments = function, [shared]
    else:
        task, arguments = _run, [function, uuid.uuid4().hex, _pack(shared)]

    def map_over(items: Iterable[Item]) -> Iterator[Result]:
        for some in batched(items, _ROUND * jobs):
            yield from parallel(joblib.delayed(task)(*arguments, item) for item in some)

    with joblib.Parallel(jobs, prefer=prefer, return_as="generator", batch_size=1) as parallel:
        yield map_over


def in_background(function: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
    """Return a way to get `function(*arguments)`, which starts now if there are other workers."""
    if _jobs_in_force() == 1:
        return lambda: function(*arguments)
    from multiprocessing.pool import ThreadPool  # unlike an executor, it does not delay Ctrl-C

    pool = ThreadPool(1)
    result = pool.apply_async(function, arguments)
    pool.close()
    return result.get


def _jobs_in_force() -> int:
    """joblib is slow to import, and until someone has, no one can have asked it for more cores."""
    return sys.modules["joblib"].effective_n_jobs(None) if "joblib" in sys.modules else 1


def _pack(shared: object) -> Any:
    """An array, which joblib sends as a memory map, or on a cluster the future of that array."""
    from joblib.parallel import get_active_backend

    packed = np.frombuffer(pickle.dumps(shared), np.uint8)
    client = getattr(get_active_backend()[0], "client", None)
    if client is None:
        return packed
    import dask

    # joblib would scatter it, and scattered data dies with its worker. A task is run again.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        return client.submit(np.asarray, packed, pure=False)


@collector_paused()
def _run(function: Callable[..., Result], name: str, packed: np.ndarray, batch: Any) -> Result:
    with _unpacking:
        if name not in _unpacked:
            if not _unpacked:
                atexit.register(gc.freeze)  # a last collection would keep the command waiting
            _unpacked.clear()
            _unpacked[name] = pickle.loads(packed.data)
        shared = _unpacked[name]
    return function(shared, batch)
