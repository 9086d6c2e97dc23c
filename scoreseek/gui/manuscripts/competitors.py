"""The card that follows the pointer over a staff, listing the symbols that compete for that frame."""

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from scoreseek.gui.manuscripts.posteriors import RANK_COLOURS
from scoreseek.gui.manuscripts.staff_view import StaffView
from scoreseek.gui.query.glyphs import token_icon
from scoreseek.gui.query.names import token_name
from scoreseek.notation.tokens import GAP

_ROW, _BAR, _PAD = 34, 48, 6


class Competitors(QWidget):
    def __init__(self, view: StaffView) -> None:
        super().__init__(view, Qt.WindowType.ToolTip)
        self.choices: list[tuple[str, float]] = []
        self._view = view
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        view.hovered.connect(self._show)

    def _show(self, choices: list[tuple[str, float]], column: float) -> None:
        self.choices = choices
        if any(token != GAP for token, _ in choices):
            widest = max(self.fontMetrics().horizontalAdvance(_caption(*choice)) for choice in choices)
            self.resize(_ROW + _BAR + widest + 4 * _PAD, _ROW * len(choices) + _PAD)
            # Above the staff, which it would otherwise hide.
            x = self._view.mapFromScene(column, 0).x() - _ROW // 2
            self.move(self._view.mapToGlobal(QPoint(x, -self.height() - _PAD)))
            self.show()
            self.update()
        else:
            self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, colours = self._view.palette(), iter(RANK_COLOURS)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), palette.base())
            painter.setPen(palette.mid().color())
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setPen(palette.text().color())
            for index, (token, probability) in enumerate(self.choices):
                top, colour = _PAD // 2 + index * _ROW, palette.mid().color()
                if token != GAP:
                    token_icon(token, _ROW).paint(painter, QRect(_PAD, top, _ROW, _ROW))
                    colour = next(colours, colour)
                bar = QRectF(_ROW + 2 * _PAD, top + _ROW / 2 - 4, _BAR, 8)
                painter.fillRect(bar, palette.alternateBase())
                painter.fillRect(bar.adjusted(0, 0, _BAR * (probability - 1), 0), colour)
                text = QRect(_ROW + _BAR + 3 * _PAD, top, self.width(), _ROW)
                painter.drawText(text, Qt.AlignmentFlag.AlignVCenter, _caption(token, probability))


def _caption(token: str, probability: float) -> str:
    return f"{probability:.0%}  {token_name(token)}"
