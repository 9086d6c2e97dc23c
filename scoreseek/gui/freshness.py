"""Work that a view needs done only while it is looked at."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QLabel, QWidget


class WhenShown(QObject):
    """Calls `update` when the view is first shown, and after `expire` as soon as it is on show."""

    def __init__(self, view: QWidget, update: Callable[[], object]) -> None:
        super().__init__(view)
        self._view, self._update = view, update
        self._stale = True
        view.installEventFilter(self)

    def expire(self) -> None:
        self._stale = not self._view.isVisible()
        if not self._stale:
            self._update()

    def put_off(self, remark: QLabel) -> None:
        """For work that the user has cancelled."""
        self._stale = True
        remark.setText("Cancelled. It goes on when you come back to this view.")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._stale:
            self._stale = False
            self._update()
        return False
