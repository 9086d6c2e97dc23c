"""Who runs `scan_page`: this program's threads, worker processes, or a Dask cluster."""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from scoreseek.engine import extras
from scoreseek.engine.pages.models import LoadedModel
from scoreseek.engine.pages.scanning import Scan, Task, scan_page
from scoreseek.engine.processes import CORES, process_pool
from scoreseek.errors import InputError

CONNECT_SECONDS = 10

_THREADS = min(CORES, 8)
_PAGES_A_PROCESS = 6  # fewer are read sooner than a process starts
_AHEAD_A_WORKER = 4
_AHEAD_ON_A_CLUSTER = 2000  # not a count of its workers, since it may grow to meet the work

_process_model: LoadedModel


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Task], Future[Scan]]
    ahead: int  # pages handed out at once: enough to keep them busy, and a bound on memory


def workers_for(
    model: LoadedModel, pages: int, workers: int, scheduler: str | None
) -> AbstractContextManager[Workers]:
    if scheduler:
        return _cluster(model, scheduler)
    processes = min(workers, pages // _PAGES_A_PROCESS)
    return _processes(model, processes) if processes > 1 else _threads(model)


@contextmanager
def _threads(model: LoadedModel) -> Iterator[Workers]:
    with ThreadPoolExecutor(_THREADS) as pool:
        yield Workers(lambda task: pool.submit(scan_page, task, model), _AHEAD_A_WORKER * _THREADS)


@contextmanager
def _processes(model: LoadedModel, count: int) -> Iterator[Workers]:
    with process_pool(count, partial(_keep_model, model)) as pool:
        yield Workers(lambda task: pool.submit(_scan_with_kept_model, task), _AHEAD_A_WORKER * count)


def _keep_model(model: LoadedModel) -> None:
    global _process_model
    _process_model = model


def _scan_with_kept_model(task: Task) -> Scan:
    return scan_page(task, _process_model)


@contextmanager
def _cluster(model: LoadedModel, scheduler: str) -> Iterator[Workers]:
    extras.require("cluster")
    from distributed import Client, KilledWorker

    client = None
    with suppress(Exception):  # a malformed address fails in many ways
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    if client is None:
        gc.collect()  # Dask deadlocks if the half-made client is collected while the next one starts
        raise InputError(f"no Dask scheduler can be reached at “{scheduler}”")
    with client:
        # A task, unlike scattered data, stays with the scheduler and so outlives the workers that hold it.
        held = client.submit(LoadedModel, model.data, pure=False)
        executor = client.get_executor(pure=False)
        try:
            yield Workers(lambda task: executor.submit(scan_page, task, held), _AHEAD_ON_A_CLUSTER)
        except (CancelledError, KilledWorker) as error:
            raise InputError(
                f"the cluster at {scheduler} stopped working: run the command again to read the other pages"
            ) from error
