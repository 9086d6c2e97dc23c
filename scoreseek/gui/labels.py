"""Showing the user's text, which may be of any length and must not push the panes about."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy

from scoreseek.gui import theme
from scoreseek.gui.widgets import sentence

_MOST_LINES = 3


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


class Caution(QLabel):
    """Warnings on a tinted ground; hidden while there are none."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=5)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hide()

    def say(self, warnings: Sequence[str]) -> None:
        lines = [sentence(warning) for warning in warnings]
        self.setToolTip(tooltip("\n".join(lines)))
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = [f"Point here for {len(lines) - _MOST_LINES + 1} more."]
        self.setText("\n".join(lines))
        self.setVisible(bool(lines))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.translucent(theme.ORANGE, 0.2))
        super().paintEvent(event)
