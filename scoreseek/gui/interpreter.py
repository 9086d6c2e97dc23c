"""Settings of the Python interpreter that keep the window responsive while other threads work."""

import ctypes
import gc
import os
import sys
import time
from functools import cache
from importlib.util import find_spec
from math import inf
from pathlib import Path

from PySide6.QtCore import QAbstractEventDispatcher, Qt, QTimer
from PySide6.QtGui import QGuiApplication

# Drawing gives up the interpreter's lock at nearly every call into Qt, and each time waits this long for a
# busy thread to hand it back. Python's own interval is 5 ms.
_SWITCH_SECONDS = 0.00005
_SWEEP_INTERVAL_MS = 50
_LONG_TURN, _LONGEST_WAIT = 0.01, 0.12  # seconds; the window's thread may itself be waiting for the job

_busy_since = inf  # of the window's thread
_last_pause = 0.0


def tune_interpreter() -> None:
    """It affects the whole process, so it is part of starting the application, not of making a window.

    Python would collect garbage on whichever thread allocates, but Qt objects must be destroyed on their own.
    So young objects are collected on a timer. A full collection takes long once numba and PyTorch are loaded,
    and waits until the user is in another program.
    """
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.disable()
    _watch_the_thread_of(QGuiApplication.instance())


def lower_priority() -> None:
    """For a job's thread, so that the window's gets a core at once. Elsewhere it would lower both."""
    if sys.platform == "linux":
        os.nice(5)


def give_way() -> None:
    """For a job to call often. It pauses during a long turn of the event loop, which it would make longer.

    It also pauses briefly now and then. A thread that drops the interpreter's lock and at once takes it
    again, as numpy does, is never asked to hand it over.
    """
    global _last_pause
    if time.monotonic() - _last_pause > _LONG_TURN:
        time.sleep(_SWITCH_SECONDS)
        _last_pause = time.monotonic()
    while _LONG_TURN < time.monotonic() - _busy_since < _LONGEST_WAIT:
        time.sleep(0.002)


def preload_torch() -> None:
    """For a job. Importing PyTorch would keep the interpreter's lock while its vast library is loaded."""
    if sys.platform != "win32" and (package := find_spec("torch")):  # on Windows it takes this way itself
        for library in Path(package.origin or "").parent.glob("lib/libtorch_cpu.*"):
            ctypes.CDLL(None).dlopen(bytes(library), os.RTLD_NOW)


def _note_turn(*, busy: bool) -> None:
    global _busy_since
    _busy_since = min(_busy_since, time.monotonic()) if busy else inf


@cache
def _watch_the_thread_of(application: QGuiApplication) -> None:
    timer = QTimer(application, interval=_SWEEP_INTERVAL_MS)
    timer.timeout.connect(_collect_young)
    timer.start()
    application.applicationStateChanged.connect(_collect_if_away)
    dispatcher = QAbstractEventDispatcher.instance()
    dispatcher.awake.connect(lambda: _note_turn(busy=True))
    dispatcher.aboutToBlock.connect(lambda: _note_turn(busy=False))


def _collect_young() -> None:
    """What survives is old at once, so that no sweep has more to visit than one interval has made."""
    if gc.get_count()[0] > gc.get_threshold()[0]:
        gc.collect(1)


def _collect_if_away(state: Qt.ApplicationState) -> None:
    if state != Qt.ApplicationState.ApplicationActive:
        gc.collect()
