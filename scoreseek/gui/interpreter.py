"""Settings of the Python interpreter that keep the window responsive while other threads work."""

import gc
import sys
from functools import cache

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication

# Drawing gives up the interpreter's lock at nearly every call into Qt, and each time waits this long for a
# busy thread to hand it back. Python's own interval is 5 ms.
_SWITCH_SECONDS = 0.00005
_SWEEP_INTERVAL_MS = 100


def tune_interpreter() -> None:
    """It affects the whole process, so it is part of starting the application, not of making a window.

    Python would collect garbage on whichever thread allocates, but Qt objects must be destroyed on their own.
    So young objects are collected on a timer. A full collection takes long once numba and PyTorch are loaded,
    and waits until the user is in another program.
    """
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.disable()
    _collect_on_the_thread_of(QGuiApplication.instance())


@cache
def _collect_on_the_thread_of(application: QGuiApplication) -> None:
    timer = QTimer(application, interval=_SWEEP_INTERVAL_MS)
    timer.timeout.connect(_collect_young)
    timer.start()
    application.applicationStateChanged.connect(_collect_if_away)


def _collect_young() -> None:
    (allocations, sweeps, _), (most_allocations, most_sweeps, _) = gc.get_count(), gc.get_threshold()
    if allocations > most_allocations:
        gc.collect(1 if sweeps > most_sweeps or allocations > 10 * most_allocations else 0)


def _collect_if_away(state: Qt.ApplicationState) -> None:
    if state != Qt.ApplicationState.ApplicationActive:
        gc.collect()
