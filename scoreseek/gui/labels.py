"""Showing the user's text, which may be of any length and must not push the panes about."""

from bisect import bisect_left
from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy

from scoreseek.gui import theme
from scoreseek.gui.widgets import label, sentence


def tooltip(text: str) -> str:
    """Qt would take a title with angle brackets for HTML."""
    return f"<p style='white-space: pre-wrap'>{escape(text)}</p>" if text else ""


def elision(name: str) -> Qt.TextElideMode:
    """Numbered names often differ only at the end, which is then kept."""
    return Qt.TextElideMode.ElideMiddle if name.rstrip(")")[-1:].isdigit() else Qt.TextElideMode.ElideRight


class Elided(QLabel):
    """One line, cut short where it does not fit."""

    def __init__(self, *, muted: bool = False, bold: bool = False, heading: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if muted:
            self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        if bold or heading:
            font = self.font()
            if heading:
                font.setPointSizeF(1.25 * font.pointSizeF())
            font.setBold(True)
            self.setFont(font)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), elision(self.text()), self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class Lines(QLabel):
    """Always as tall as `count` lines, so that no message moves what is near. More text is in its tooltip."""

    def __init__(self, count: int, *, muted: bool = False, bold: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._count = count
        self._placing = Qt.AlignmentFlag.AlignTop
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFont(label(bold=bold).font())
        if muted:
            self.setForegroundRole(QPalette.ColorRole.PlaceholderText)

    def sizeHint(self) -> QSize:
        return QSize(0, self._count * self.fontMetrics().lineSpacing() + 2)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._write(painter, self.text())

    def _write(self, painter: QPainter, text: str) -> None:
        room, flags = self.contentsRect(), self._placing | Qt.TextFlag.TextWordWrap

        def overflows(length: int) -> bool:
            return self.fontMetrics().boundingRect(room, flags, f"{text[:length]}…").height() > room.height()

        fitting = bisect_left(range(len(text) + 1), True, key=overflows)
        self.setToolTip(tooltip(text) if fitting < len(text) else "")
        painter.drawText(room, flags, f"{text[: max(fitting - 1, 0)]}…" if fitting < len(text) else text)


class Caution(Lines):
    """Warnings on a tinted ground. While there are none, it keeps its room and shows `otherwise`."""

    def __init__(self, count: int = 2) -> None:
        super().__init__(count)
        self.otherwise = ""
        self._placing = Qt.AlignmentFlag.AlignVCenter
        self.setContentsMargins(5, 0, 5, 0)

    def say(self, warnings: Sequence[str]) -> None:
        self.setText(" ".join(map(sentence, warnings)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.text():
                painter.fillRect(self.rect(), theme.translucent(theme.ORANGE, 0.2))
            else:
                painter.setPen(self.palette().placeholderText().color())
            self._write(painter, self.text() or self.otherwise)
