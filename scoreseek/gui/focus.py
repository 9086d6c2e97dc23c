"""Shows where the user is, where the style does not: in lists, scores and pages, and on dark tabs."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider, QTabBar, QWidget

_MARKED_BY_STYLE = QAbstractButton | QComboBox | QLineEdit | QSlider | QTabBar
_ANY_BAR = 8000  # pixels: a child is cut to its parent's size


class FocusRing(QWidget):
    """Appears once Tab has been used in the window."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        QApplication.instance().focusChanged.connect(self._follow)  # type: ignore[union-attr]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move) and isinstance(watched, QWidget):
            self._surround(watched)
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self.palette().link(), 4))  # half of it falls outside
            painter.drawRect(self.rect())

    def _follow(self, before: QWidget | None, now: QWidget | None) -> None:
        if before:
            before.removeEventFilter(self)
        self.hide()
        by_keys = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        if by_keys and now and now.window() is self.window() and not isinstance(now, _MARKED_BY_STYLE):
            now.installEventFilter(self)
            self._surround(now)
            self.raise_()
            self.show()

    def _surround(self, widget: QWidget) -> None:
        seen = widget.rect().intersected(widget.parentWidget().rect().translated(-widget.pos()))  # type: ignore[union-attr]
        self.setGeometry(seen.translated(widget.mapTo(self.window(), QPoint())))


class _Underline(QWidget):
    def __init__(self, tabs: QTabBar) -> None:
        super().__init__(tabs)
        self._tabs = tabs
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(_ANY_BAR, _ANY_BAR)
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        current = self._tabs.tabRect(self._tabs.currentIndex())
        with QPainter(self) as painter:
            painter.fillRect(current.adjusted(0, current.height() - 3, 0, 0), self.palette().highlight())


def underline_tabs(widget: QWidget) -> None:
    """Mark the current tab of each bar in it."""
    for tabs in [widget] if isinstance(widget, QTabBar) else widget.findChildren(QTabBar):
        _Underline(tabs)
