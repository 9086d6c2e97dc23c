"""Engraving a screenful of music over several repaints, so that the window answers in between."""

from collections.abc import Iterable, Iterator
from time import monotonic
from typing import Protocol, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

_SECONDS = 0.01  # of one repaint, after which further lines wait for the next


class _Line(Protocol):
    @property
    def is_engraved(self) -> bool: ...


Line = TypeVar("Line", bound=_Line)


def paced(lines: Iterable[Line], painter: QPainter) -> Iterator[Line]:
    """The lines to paint now: all for a file, and on screen at least one that is still to be engraved."""
    screen, until, fresh = painter.device(), monotonic() + _SECONDS, 0
    for line in lines:
        fresh += not line.is_engraved
        if line.is_engraved or fresh == 1 or monotonic() < until or not isinstance(screen, QWidget):
            yield line
        else:
            QTimer.singleShot(5, screen, screen.update)
