"""The confusion matrix: true songs down the side, answers across the top."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from itertools import product

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from scoreseek.gui import theme
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.figures import Picture
from scoreseek.gui.labels import elision

_LEAST_WIDTH, _LEAST_HEIGHT, _MOST_CELL, _NAMES, _NUMBERS, _MARGIN = 7, 14, 40, 150, 18, 6  # pixels
_PRINTED_CELL = 24
_ARROWS = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}

NONE_OF_THESE = ""
"""In place of a song, as an answer. Its column is the last."""

Cell = tuple[int, int]


class ConfusionMatrix(QWidget):
    """Draws only what is in sight, so it may hold thousands of songs inside a scroll area."""

    picked = Signal(str, str)
    """The true song and the answer of a cell."""

    def __init__(self) -> None:
        super().__init__()
        self._songs: Sequence[str] = ()
        self._answers: Sequence[str] = ()
        self._counts: Counter[Cell] = Counter()
        self._totals: Counter[int] = Counter()
        self._current: Cell | None = None
        self._names = _NAMES  # the least room for them
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Confusion matrix")

    def show_answers(self, answers: Iterable[tuple[str, str]]) -> None:
        """The true song and the answer for each melody."""
        pairs = list(answers)
        named = {song for pair in pairs for song in pair}
        self._songs = sorted(named - {NONE_OF_THESE}, key=str.casefold)
        self._answers = [*self._songs, *named & {NONE_OF_THESE}]
        number = {song: index for index, song in enumerate(self._answers)}
        self._counts = Counter((number[truth], number[answer]) for truth, answer in pairs)
        self._totals = Counter(number[truth] for truth, _ in pairs)
        count = len(self._answers)
        self.setMinimumSize(
            _NAMES + _LEAST_WIDTH * count + _MARGIN, _NUMBERS + _LEAST_HEIGHT * count + _MARGIN
        )
        self.unpick()

    def unpick(self) -> None:
        self._current = None
        self.update()

    def for_print(self) -> Picture:
        """With room for whole names, and for every number."""
        copy, metrics = ConfusionMatrix(), QFontMetrics(Ink.font(13))
        copy._songs, copy._answers = self._songs, self._answers
        copy._counts, copy._totals = self._counts, self._totals
        labels = (f"{song}  {len(self._songs):02}" for song in self._songs)
        copy._names = max(map(metrics.horizontalAdvance, labels), default=0) + 4 * _MARGIN
        side = _MARGIN + len(self._answers) * (_PRINTED_CELL if self._songs[12:] else _MOST_CELL)
        copy.resize(copy._names + side, _NUMBERS + side)
        return Picture.of(copy)

    def cell_rect(self, truth: int, answer: int) -> QRectF:
        count = max(len(self._answers), 1)
        names = max(self._names, min(self.width() // 4, self.width() - _MARGIN - _PRINTED_CELL * count))
        width = min((self.width() - names - _MARGIN) / count, _MOST_CELL)
        height = min(
            (self.height() - _NUMBERS - _MARGIN) / count, max(1.3 * width, _LEAST_HEIGHT), _MOST_CELL
        )
        width = min(width, 1.3 * height)
        left = min(self.width() - _MARGIN - width * count, max(names, 1.5 * self._names))
        return QRectF(left + width * answer, _NUMBERS + height * truth, width, height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pick(self._cell_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _ARROWS.get(Qt.Key(event.key())):
            self._pick((self._current[0] + step[0], self._current[1] + step[1]) if self._current else (0, 0))
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        cell, text = self._cell_at(QPointF(event.pos())), ""
        if self._holds(cell):
            truth, answer = (escape(self._answers[index]) for index in cell)
            outcome = "named rightly" if cell[0] == cell[1] else f"taken for <b>{answer}</b>"
            outcome = outcome if answer else "“none of these”"
            text = f"<p>{self._counts[cell]} of {self._totals[cell[0]]} of <b>{truth}</b>: {outcome}"
        QToolTip.showText(event.globalPos(), text, self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, area = Ink.of(self.palette()), QRectF(event.rect())
        (top, left), (bottom, right) = self._cell_at(area.topLeft()), self._cell_at(area.bottomRight())
        rows = range(max(top, 0), min(bottom + 1, len(self._songs)))
        columns = range(max(left, 0), min(right + 1, len(self._answers)))
        with QPainter(self) as painter:
            painter.fillRect(area, ink.paper)
            painter.setFont(ink.font(min(max(round(0.65 * self.cell_rect(0, 0).width()), 10), 13)))
            self._paint_headings(painter, ink, rows, columns)
            if rows and columns:
                self._paint_grid(painter, ink, rows, columns)
            filled = filter(self._counts.__contains__, product(rows, columns))
            for cell in sorted(filled, key=self._counts.__getitem__):  # counts may overhang
                self._paint_cell(painter, ink, cell)
            if self._current:
                painter.setPen(QPen(ink.text, 2))
                painter.drawRect(self.cell_rect(*self._current))

    def _paint_headings(self, painter: QPainter, ink: Ink, rows: range, columns: range) -> None:
        painter.setPen(ink.text)
        for index in rows:
            cell, number = self.cell_rect(index, 0), f"  {index + 1:\u2007>2}"
            room = QRectF(_MARGIN, cell.top(), cell.left() - _MARGIN - 4, cell.height())
            metrics = painter.fontMetrics()
            width = int(room.width()) - metrics.horizontalAdvance(number)
            name = metrics.elidedText(self._songs[index], elision(self._songs[index]), width)
            painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, name + number)
        painter.setPen(ink.quiet)
        for index in columns:
            is_song = index < len(self._songs)
            if self.cell_rect(0, 0).width() >= _LEAST_HEIGHT or index % 5 == 4 or not is_song:
                room = self.cell_rect(0, index).adjusted(-20, 0, 20, 0)
                painter.drawText(
                    QRectF(room.left(), 0, room.width(), _NUMBERS),
                    Qt.AlignmentFlag.AlignCenter,
                    str(index + 1) if is_song else "?",
                )

    def _paint_grid(self, painter: QPainter, ink: Ink, rows: range, columns: range) -> None:
        """By lines, since there may be ten thousand empty cells in sight."""
        grid = self.cell_rect(rows.start, columns.start) | self.cell_rect(rows.stop - 1, columns.stop - 1)
        painter.fillRect(grid, ink.wash(0.04, ink.text))
        for top in (self.cell_rect(row, 0).top() for row in rows):
            painter.fillRect(QRectF(grid.left(), top - 0.5, grid.width(), 1), ink.paper)
        for left in (self.cell_rect(0, column).left() for column in columns):
            painter.fillRect(QRectF(left - 0.5, grid.top(), 1, grid.height()), ink.paper)

    def _paint_cell(self, painter: QPainter, ink: Ink, cell: Cell) -> None:
        rect, count = self.cell_rect(*cell).adjusted(0.5, 0.5, -0.5, -0.5), self._counts[cell]
        colour = (
            theme.RIGHT if cell[0] == cell[1] else theme.WRONG if self._answers[cell[1]] else theme.ORANGE
        )
        strength = (0.1 if cell[0] == cell[1] else 0.5) + 0.35 * count / self._totals[cell[0]]
        painter.fillRect(rect, ink.wash(strength, colour))
        painter.setPen(ink.text)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, str(count))

    def _cell_at(self, point: QPointF) -> Cell:
        first = self.cell_rect(0, 0)
        return int((point.y() - first.top()) // first.height()), int(
            (point.x() - first.left()) // first.width()
        )

    def _holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < len(self._songs) and 0 <= cell[1] < len(self._answers)

    def _pick(self, cell: Cell) -> None:
        if self._holds(cell):
            self._current = cell
            self.update()
            self.picked.emit(*(self._answers[index] for index in cell))
