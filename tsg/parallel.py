"""Running batches of work on several cores or on a Dask cluster, through joblib."""

import pickle
import sys
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from tsg.errors import InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

# joblib runs ahead of a slow reader without bound, so it gets this many batches a worker at once.
_ROUND = 32

_unpacked: dict[str, Any] = {}
_unpacking = threading.Lock()


@contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[None]:
    """Spread the work done inside over `jobs` processes, or over a Dask scheduler's workers."""
    if jobs == 1 and scheduler is None and _jobs_in_force() == 1:
        yield
        return
    import joblib

    if scheduler is None:
        with joblib.parallel_config(n_jobs=jobs):
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask: run pip install ".[dask]" in the tsgkit checkout'
        ) from None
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
    """Yield `function(shared, batch)` for each batch, in order. A worker gets `shared` once."""
    remaining = iter(items)
    batches = iter(lambda: list(islice(remaining, batch_size)), [])
    jobs = _jobs_in_force()
    opening = list(islice(batches, 2 if jobs > 1 else 0))
    batches = chain(opening, batches)
    if len(opening) < 2:  # one core, or too little work to repay starting others
        yield from (function(shared, batch) for batch in batches)
        return
    import joblib

    # joblib sends a large array once, as a memory map or by Dask's scatter.
    packed, name = np.frombuffer(pickle.dumps(shared), np.uint8), uuid.uuid4().hex
    with joblib.Parallel(return_as="generator", batch_size=1) as parallel:
        while some := list(islice(batches, _ROUND * jobs)):
            yield from parallel(
                joblib.delayed(_run)(function, name, packed, batch) for batch in some
            )


def _jobs_in_force() -> int:
    """joblib is slow to import, and until someone has, no one can have asked it for more cores."""
    return sys.modules["joblib"].effective_n_jobs(None) if "joblib" in sys.modules else 1


def _run(function: Callable[..., Result], name: str, packed: np.ndarray, batch: Any) -> Result:
    with _unpacking:
        if name not in _unpacked:
            _unpacked.clear()
            _unpacked[name] = pickle.loads(packed.data)
        shared = _unpacked[name]
    return function(shared, batch)
