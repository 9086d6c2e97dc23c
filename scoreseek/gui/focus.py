"""Shows where the keys go. The style marks buttons and boxes, but not lists, scores or pages."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider, QTabBar, QWidget

_MARKED_BY_STYLE = QAbstractButton | QComboBox | QLineEdit | QSlider | QTabBar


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
