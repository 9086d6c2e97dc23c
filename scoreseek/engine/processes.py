"""Worker processes, for long jobs that the interpreter's lock would keep on one core."""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from operator import call
from typing import TypeVar

from scoreseek.errors import InputError
from scoreseek.progress import Progress

T = TypeVar("T")

CORES = os.cpu_count() or 1

_MOST = 61  # that Windows can wait on
_TRIAL_SECONDS = 0.2
_WORTH_A_POOL = 1.2  # seconds of work left; each new process first has to import what it needs
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


@contextmanager
def process_pool(workers: int, prepare: Callable[[], object] = object) -> Iterator[Executor]:
    """Each process first calls `prepare`. Leaving drops the work that has not begun."""
    # Pickled here, so that a process imports what `prepare` needs only after its threads have been limited.
    pool = ProcessPoolExecutor(
        min(workers, _MOST), multiprocessing.get_context("spawn"), _start, (pickle.dumps(prepare),)
    )
    try:
        yield pool
    except BrokenProcessPool as error:
        raise InputError("a worker process ended early, perhaps for want of memory: try again") from error
    finally:
        pool.shutdown(cancel_futures=True)


def shared_out(tasks: Sequence[Callable[[], T]], workers: int, progress: Progress, activity: str) -> list[T]:
    """Starts on this thread, and hands the rest to `workers` processes if it proves to be a long job."""
    results: list[T] = []
    started = time.monotonic()
    for done, task in enumerate(tasks):
        if done == 1:  # the first task also pays for imports, so it says little about the pace
            started = time.monotonic()
        elapsed, left = time.monotonic() - started, len(tasks) - done
        if workers > 1 and done > 2 and elapsed > _TRIAL_SECONDS and elapsed / done * left > _WORTH_A_POOL:
            break
        progress(done, len(tasks), activity)
        results.append(task())
    else:
        return results

    with process_pool(min(workers, left)) as pool:
        for result in pool.map(call, tasks[done:], chunksize=max(1, round(0.1 * done / elapsed))):
            progress(len(results), len(tasks), activity)
            results.append(result)
    return results


def collect_garbage_seldom() -> None:
    """At Python's usual 700 allocations, imports and evaluations spend up to a fifth of their time on it."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # a last collection would only delay the end


def _start(prepare: bytes) -> None:
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    if sys.platform != "win32":
        os.nice(10)  # the window comes first
    collect_garbage_seldom()
    bytes(30_000_000)  # once it has freed a block this large, glibc reuses smaller ones and maps none anew
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    pickle.loads(prepare)()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
