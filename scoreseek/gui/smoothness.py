"""Keeps the interpreter from holding up the window while other threads work."""

import gc
import sys

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

# Drawing gives up the interpreter's lock at nearly every call into Qt, and each time waits this long for a
# busy thread to hand it back. Python's own interval is 5 ms.
_SWITCH_SECONDS = 0.00005
_SWEEP_INTERVAL_MS = 100


class Smoothness(QObject):
    """Python would collect garbage on whichever thread allocates, but Qt objects must die on their own.

    So young objects are swept here. A full collection takes long once numba and PyTorch are loaded, and
    waits until the user is in another program.
    """

    def __init__(self, window: QObject) -> None:
        super().__init__(window)
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.disable()
        timer = QTimer(self, interval=_SWEEP_INTERVAL_MS)
        timer.timeout.connect(self._sweep)
        timer.start()
        QGuiApplication.instance().applicationStateChanged.connect(self._collect_if_away)  # type: ignore[union-attr]

    def _sweep(self) -> None:
        (allocations, sweeps, _), (most_allocations, most_sweeps, _) = gc.get_count(), gc.get_threshold()
        if allocations > most_allocations:
            gc.collect(1 if sweeps > most_sweeps or allocations > 10 * most_allocations else 0)

    def _collect_if_away(self, state: Qt.ApplicationState) -> None:
        if state != Qt.ApplicationState.ApplicationActive:
            gc.collect()
