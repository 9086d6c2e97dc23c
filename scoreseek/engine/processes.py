"""Worker processes, for long jobs that the interpreter's lock would keep on one core."""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from scoreseek.errors import InputError

CORES = os.cpu_count() or 1

_MOST = 61  # that Windows can wait on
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


def collect_garbage_seldom() -> None:
    """At Python's usual 700 allocations, imports and evaluations spend up to a fifth of their time on it."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # a last collection would only delay the end


def _start(prepare: bytes) -> None:
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    if sys.platform != "win32":
        os.nice(10)  # the window comes first
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    pickle.loads(prepare)()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
