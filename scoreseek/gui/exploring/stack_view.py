"""Melodies one above another, with aligned notes in one column. Long ones wrap into several systems."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor, log2

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from scoreseek.engine.exploring import Placed, Stack
from scoreseek.engine.queries import SymbolTerm
from scoreseek.gui import theme
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.engraving.system import Remark
from scoreseek.gui.figures import Picture
from scoreseek.gui.query.glyphs import paint_staff, paint_symbol
from scoreseek.notation.symbols import Clef
from scoreseek.notation.tokens import MIDDLE_LINE, TOP_LINE

KEY = "Red notes differ from the commonest pitch of their column; grey ones have no partner."
STABLE = 0.9  # of the rows agree in a tinted column

_MARGIN, _GAP = 10, 3  # pixels
_ROW, _STRIP, _NARROWEST, _WIDEST = 12.7, 5.5, 2.3, 4.2  # staff spaces
_FEW = 4  # rows are drawn larger, and say nothing about stability
_SIGNS = {-1: "accidental.flat", 0: "accidental.natural", 1: "accidental.sharp"}
_SHARP_STEPS, _FLAT_STEPS = (8, 5, 9, 6, 3, 7, 4), (4, 7, 3, 6, 2, 5, 1)  # under the treble clef


@dataclass(frozen=True)
class Staff:
    """How one row of a stack is shown."""

    row: int
    caption: str
    colour: QColor | None = None  # of a tag beside it
    remarks: Mapping[int, Remark] = field(default_factory=dict)  # by bar


class StackView(QWidget):
    clicked = Signal(int)  # a row

    def __init__(self) -> None:
        super().__init__()
        self.stack: Stack | None = None
        self.staves: Sequence[Staff] = ()
        self.selected: frozenset[int] = frozenset()  # rows
        self.setAccessibleName("Aligned melodies")

    def scroller(self) -> QScrollArea:
        area = QScrollArea(widgetResizable=True)
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or it would rewrap the music
        area.setWidget(self)
        return area

    def show_stack(self, stack: Stack | None, staves: Sequence[Staff] = ()) -> None:
        self.stack, self.staves, self.selected = stack, staves, frozenset()
        self._lay_out()

    def select(self, rows: frozenset[int]) -> None:
        self.selected = rows
        self.update()

    def for_print(self) -> Picture:
        """Wide enough for every caption."""
        copy, metrics = StackView(), QFontMetrics(Ink.font(11))
        widths = (metrics.horizontalAdvance(staff.caption) + 2 * _MARGIN for staff in self.staves)
        copy.resize(max([self.width(), *widths]), 0)
        copy.show_stack(self.stack, self.staves)
        return Picture.of(copy)

    def x_of(self, column: int) -> float:
        return self._left + (column % self._per_system + 0.5) * self._column

    def rect_of(self, system: int, place: int) -> QRectF:
        top = _MARGIN + system * self._system_height + self._strip + place * _ROW * self._space
        return QRectF(0, top, self.width(), _ROW * self._space)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for system in range(self._systems):
            for place, staff in enumerate(self.staves):
                if self.rect_of(system, place).contains(event.position()):
                    self.clicked.emit(staff.row)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, area = Ink.of(self.palette()), QRectF(event.rect())
        with QPainter(self) as painter:
            painter.fillRect(area, ink.paper)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for system in range(self._systems):
                columns = range(system * self._per_system, (system + 1) * self._per_system)
                if self._strip:
                    self._paint_stability(painter, ink, system, columns)
                for place, staff in enumerate(self.staves):
                    if (rect := self.rect_of(system, place)).adjusted(0, -40, 0, 40).intersects(area):
                        self._paint_staff(painter, ink, staff, rect, columns)

    def _lay_out(self) -> None:
        few, stack = len(self.staves) < _FEW, self.stack
        self._space = 7.0 if few else 5.5
        self._strip = 0 if few else _STRIP * self._space
        self._left = _MARGIN + (5 + 1.1 * abs(stack.signature if stack else 0)) * self._space
        room, columns = max(self.width() - self._left - _MARGIN, 100), stack.columns if stack else 0
        self._systems = ceil(columns * (_NARROWEST + 0.4 * few) * self._space / room)
        self._per_system = max(ceil(columns / max(self._systems, 1)), 1)
        self._column = min(room / self._per_system, _WIDEST * self._space)
        self._system_height = self._strip + (len(self.staves) * _ROW + 4) * self._space
        self.setMinimumHeight(round(self._systems * self._system_height) + _MARGIN)
        self.update()

    def _paint_stability(self, painter: QPainter, ink: Ink, system: int, columns: range) -> None:
        """A bar over each column shows the share of the rows that have its commonest pitch."""
        assert self.stack
        top, bottom = self.rect_of(system, 0).top(), self.rect_of(system, len(self.staves)).top()
        for column in filter(self.stack.stability.__contains__, columns):
            share, left = self.stack.stability[column], self.x_of(column) - 0.42 * self._column
            if share >= STABLE:
                painter.fillRect(
                    QRectF(left, top, 0.84 * self._column, bottom - top), ink.wash(0.11, theme.GREEN)
                )
            height = share * (self._strip - 2 * _GAP)
            colour = theme.GREEN if share >= STABLE else ink.faint
            painter.fillRect(QRectF(left, top - _GAP - height, 0.84 * self._column, height), colour)

    def _paint_staff(self, painter: QPainter, ink: Ink, staff: Staff, rect: QRectF, columns: range) -> None:
        assert self.stack
        space, row, bottom = self._space, self.stack.rows[staff.row], rect.bottom() - 3.4 * self._space
        notes = [note for note in row if note.column in columns]
        if staff.row in self.selected:
            painter.fillRect(rect, theme.translucent(ink.accent, 0.14))
        if staff.colour:
            painter.fillRect(QRectF(2, bottom - 4 * space, 5, 4 * space), staff.colour)
        self._paint_remarks(painter, ink, staff, notes, bottom)
        painter.setPen(ink.quiet)
        painter.setFont(ink.font(11))
        painter.drawText(rect.adjusted(_MARGIN, 0, 0, 0), Qt.AlignmentFlag.AlignTop, staff.caption)
        paint_staff(painter, _MARGIN, self.x_of(columns[-1]) + self._column / 2, bottom, space, ink.quiet)
        clef = Clef("F", 6) if self.stack.bass else Clef("G", 2)
        symbol = SymbolTerm("clef.F", 6) if self.stack.bass else SymbolTerm("clef.G", 2)
        paint_symbol(painter, symbol, _MARGIN + 1.8 * space, bottom, space, ink.text)
        sharps = self.stack.signature
        for place, step in enumerate(_SHARP_STEPS[:sharps] if sharps > 0 else _FLAT_STEPS[:-sharps]):
            sign = SymbolTerm(_SIGNS[1 if sharps > 0 else -1], step - 2 * self.stack.bass)
            paint_symbol(painter, sign, _MARGIN + (4.2 + 1.1 * place) * space, bottom, space, ink.text)
        painter.setPen(QPen(ink.quiet, 1))
        for before, note in pairwise(notes):
            if note.bar != before.bar:
                x = self.x_of(note.column) - self._column / 2
                painter.drawLine(QLineF(x, bottom - 4 * space, x, bottom))
        for note in notes:
            colour = ink.text if note.usual else theme.WRONG if note.aligned else ink.wash(0.42, ink.text)
            step = note.pitch.degree - clef.bottom_line
            _paint_note(painter, note, step, QPointF(self.x_of(note.column), bottom), space, colour)
            if note.omitted:
                painter.setPen(ink.quiet)
                painter.setFont(ink.font(10))
                painter.drawText(
                    QPointF(self.x_of(note.column) - space, bottom + 2 * space), f"+{note.omitted}"
                )

    def _paint_remarks(
        self, painter: QPainter, ink: Ink, staff: Staff, notes: list[Placed], bottom: float
    ) -> None:
        """Each bar's number and figure. A figure that would run into the one before stands lower."""
        taken = 0.0  # up to where the upper line is written on
        for bar, remark in staff.remarks.items():
            if xs := [self.x_of(note.column) for note in notes if note.bar == bar]:
                left, width = xs[0] - self._column / 2 + 1, xs[-1] - xs[0] + self._column - 2
                tinted = QRectF(left, bottom - 9.2 * self._space, width, 11.2 * self._space)
                painter.fillRect(tinted, theme.translucent(remark.colour, 0.4 * remark.strength))
                painter.setFont(ink.font(10))
                painter.setPen(ink.quiet)
                painter.drawText(tinted.adjusted(2, 0, 0, 0), Qt.AlignmentFlag.AlignBottom, str(bar + 1))
                painter.setFont(ink.font(11, bold=True))
                painter.setPen(ink.text)
                crowded, start = (
                    left < taken,
                    QPointF(left + 2, tinted.top() + painter.fontMetrics().ascent()),
                )
                painter.drawText(start + QPointF(0, crowded * painter.fontMetrics().height()), remark.text)
                if not crowded:
                    taken = start.x() + painter.fontMetrics().horizontalAdvance(remark.text)


def _paint_note(
    painter: QPainter, note: Placed, step: int, foot: QPointF, space: float, colour: QColor
) -> None:
    """`foot` is on the bottom line. A length of 0, as in chant, gives a head alone."""
    for ledger in [*range(-2, step - 1, -2), *range(TOP_LINE + 2, step + 1, 2)]:
        paint_staff(
            painter, foot.x() - space, foot.x() + space, foot.y() - ledger * space / 2, space, colour, 1
        )
    if note.accidental in _SIGNS:
        paint_symbol(
            painter,
            SymbolTerm(_SIGNS[note.accidental], step),
            foot.x() - 1.25 * space,
            foot.y(),
            space,
            colour,
        )
    written = note.length * (Fraction(3, 2) if note.length.denominator % 3 == 0 else 1)
    doublings = floor(log2(written)) if written else 0
    painter.save()
    painter.translate(foot.x(), foot.y() - step * space / 2)
    painter.scale(space, space)
    painter.setPen(QPen(colour, 0.15))
    painter.setBrush(colour)
    if written >= 1.5 * 2.0**doublings:
        painter.drawEllipse(QPointF(1.05, 0 if step % 2 else -0.5), 0.13, 0.13)
    if written and doublings < 2:
        side = -1 if step >= MIDDLE_LINE else 1
        painter.drawLine(QLineF(0.57 * side, -0.15 * side, 0.57 * side, -3.1 * side))
        painter.setPen(QPen(colour, 0.24))
        for flag in range(-doublings):
            y = (0.7 * flag - 3) * side
            painter.drawLine(QLineF(0.57 * side + 0.1, y, 0.57 * side + 0.65, y + side))
    painter.setPen(QPen(colour, 0.2))
    painter.setBrush(Qt.BrushStyle.NoBrush if doublings > 0 else colour)
    painter.rotate(-22)
    painter.drawEllipse(QPointF(), 0.55, 0.37)
    painter.restore()
