"""The whole of the chosen staff in lines, each with its reading and, under each doubt, the suggestions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from scoreseek.engine.pages import SPACING, STRIP_HEIGHT, PageStaff, Slot
from scoreseek.engine.pages.caret import Suggestion, suggestions
from scoreseek.engine.queries import SymbolTerm
from scoreseek.gui import theme
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.labels import tooltip
from scoreseek.gui.manuscripts.pictures import outline_pen
from scoreseek.gui.manuscripts.strips import READING_ROWS, absence, paint_reading, paint_strip, strip_image
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.query.glyphs import symbols_pixmap
from scoreseek.gui.query.names import token_name
from scoreseek.gui.widgets import action, paint_hint
from scoreseek.notation.tokens import GAP, split_token

_SMALLEST, _LARGEST = 1.25, 3.5  # screen pixels for a column; at the smallest, lines are 10 pixels apart
_ROWS = STRIP_HEIGHT + READING_ROWS
_OVERLAP = SPACING  # columns that are shown at the end of one line and again at the start of the next
_CHIP, _PAD = QSize(34, 48), 8
_LEADER = 14  # from a doubt down to its suggestions
_LETTER = 14  # the height of a suggestion's key, beneath it
_PITCH, _FOOT = _CHIP.width() + 2, _LEADER + _CHIP.height() + _LETTER
_KEYS = "EHJKOPQUVXYZ"  # the letters that the corrector leaves free


@dataclass(frozen=True)
class Layout:
    """Places are in pixels of the sheet, which is the viewport unless the staff is too long for that."""

    zoom: float = 1
    cuts: Sequence[float] = ()  # the columns where the lines begin, and where the last one ends
    margin: float = _PAD

    @classmethod
    def fitting(cls, staff: PageStaff, size: QSize) -> "Layout":
        """In as many lines as show it largest."""
        centres = [slot.centre for slot in staff.reading.symbols]
        gaps, columns = [(a + b) / 2 for a, b in pairwise(centres)], staff.geometry.width
        offered, room = [it.slot.centre for it in suggestions(staff.reading)], size.width() - 2 * _PAD
        best = cls(0)
        for count in range(1, columns // SPACING + 2):
            evenly = (columns * line / count for line in range(1, count))
            cuts = [0, *(_snapped(column, gaps) for column in evenly), columns]
            longest = max(b - a for a, b in pairwise(cuts)) + 2 * _OVERLAP
            down = max(((size.height() - _PAD) / count - _FOOT) / _ROWS, _SMALLEST)
            chips = max(sum(a <= centre < b for centre in offered) for a, b in pairwise(cuts))
            if chips * _PITCH <= room and (zoom := min(room / longest, down, _LARGEST)) > best.zoom:
                best = cls(zoom, cuts, (size.width() - longest * zoom) / 2)
            if best.zoom >= down:
                break
        return best if best.zoom else cls(_SMALLEST, cuts)

    @property
    def line_height(self) -> float:
        return _ROWS * self.zoom + _FOOT

    @property
    def height(self) -> float:
        return _PAD + self.line_height * (len(self.cuts) - 1)

    def line_of(self, column: float) -> int:
        return sum(cut <= column for cut in self.cuts[1:-1])

    def point(self, line: int, column: float, row: float = 0) -> QPointF:
        across = (column - self.cuts[line] + _OVERLAP) * self.zoom
        return QPointF(self.margin + across, _PAD + line * self.line_height + row * self.zoom)

    def box(self, slot: Slot) -> QRectF:
        """Around its ink and its reading."""
        line = self.line_of(slot.centre)
        return QRectF(self.point(line, slot.left), self.point(line, slot.right, _ROWS))

    def column_at(self, point: QPointF) -> float | None:
        """None between the lines."""
        line, below = divmod(point.y() - _PAD, self.line_height)
        if not 0 <= line < len(self.cuts) - 1 or below > _ROWS * self.zoom:
            return None
        column = (point.x() - self.point(int(line), 0).x()) / self.zoom
        return min(column, self.cuts[int(line) + 1] + _OVERLAP)

    def chips(self, offered: Sequence[Suggestion], width: int) -> dict[Suggestion, QRectF]:
        """Each under its doubt, or as near as its neighbours leave room for."""
        chips = {}
        for line in range(len(self.cuts) - 1):
            own = [it for it in offered if self.line_of(it.slot.centre) == line]
            wanted = [self.box(it.slot).center().x() - _CHIP.width() / 2 for it in own]
            for it, left in zip(own, _spread(wanted, width - _PAD), strict=True):
                chips[it] = QRectF(
                    QPointF(round(left), round(self.box(it.slot).bottom() + _LEADER - 3)), _CHIP
                )
        return chips


def _snapped(column: float, gaps: Sequence[float]) -> float:
    return min(
        (gap for gap in gaps if abs(gap - column) < 2 * SPACING),
        key=lambda gap: abs(gap - column),
        default=column,
    )


def _spread(wanted: Sequence[float], end: float) -> list[float]:
    """Left edges at least a pitch apart. Chips that would overlap move as one run, to their mean place."""
    runs: list[tuple[float, int]] = []  # where each begins, and its length
    for left in wanted:
        count = 1
        while True:
            left = max(min(left, end - count * _PITCH), _PAD)
            if not runs or runs[-1][0] + runs[-1][1] * _PITCH <= left:
                break
            start, before = runs.pop()
            left = (start * before + (left - before * _PITCH) * count) / (before + count)
            count += before
        runs.append((left, count))
    return [start + number * _PITCH for start, count in runs for number in range(count)]


class Proof(QAbstractScrollArea):
    """Nothing moves while a staff is corrected: a suggestion that is settled leaves a gap."""

    clicked = Signal(float)  # a column
    taken = Signal(Suggestion)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Staff and reading")
        self.setMouseTracking(True)
        self.lines = Layout()
        self.image: QImage | None = None
        self._workspace = workspace
        self._chips: dict[Suggestion, QRectF] = {}
        self._pointed: Suggestion | None = None
        self._shown: object = None
        for letter in _KEYS:
            key = action(self, f"Take suggestion {letter}", partial(self._take, letter), letter)
            key.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        show = WhenShown(self, self._show_staff).expire
        workspace.staves_changed.connect(show)
        workspace.page_changed.connect(show)
        workspace.pointer_changed.connect(self._reveal)

    @property
    def chips(self) -> dict[Suggestion, QRectF]:
        """Those that are still open, on the sheet."""
        staff = self._workspace.staff
        offered = suggestions(staff.reading) if staff else ()
        return {it: self._chips[it] for it in offered if it in self._chips}

    @property
    def letters(self) -> dict[Suggestion, str]:
        """The keys of the open suggestions. Each keeps its letter; if they are many, from the caret on."""
        caret, offered = self._workspace.caret, self.chips
        behind = sum(it.slot.centre < caret.centre for it in self._chips) if caret else 0
        first = max(min(behind, len(self._chips) - len(_KEYS)), 0)
        near = [*enumerate(self._chips)][first : first + len(_KEYS)]
        return {it: _KEYS[place % len(_KEYS)] for place, it in near if it in offered}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if suggestion := self._chip_at(event):
            self.taken.emit(suggestion)
        elif (column := self.lines.column_at(self._on_sheet(event))) is not None:
            self.clicked.emit(column)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._chip_at(event))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        staff, caret, lines = self._workspace.staff, self._workspace.caret, self.lines
        if staff is None:
            paint_hint(self, absence(self._workspace))
            return
        with QPainter(self.viewport()) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.translate(0, -self.verticalScrollBar().value())
            for line, (left, right) in enumerate(pairwise(lines.cuts)):
                if (
                    -lines.line_height
                    < line * lines.line_height - self.verticalScrollBar().value()
                    < self.height()
                ):
                    self._paint_line(painter, staff, line, left, right)
            letters = self.letters
            for suggestion, chip in self.chips.items():
                self._paint_chip(painter, suggestion, chip, letters.get(suggestion, ""))
            if caret and lines.cuts:
                painter.setPen(outline_pen(painter, self.palette().highlight().color(), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(lines.box(caret), 3, 3)

    def _paint_line(self, painter: QPainter, staff: PageStaff, line: int, left: float, right: float) -> None:
        painter.save()
        painter.translate(self.lines.point(line, 0))
        painter.scale(self.lines.zoom, self.lines.zoom)
        painter.setClipRect(QRectF(left - _OVERLAP, 0, right - left + 2 * _OVERLAP, _ROWS))
        paint_strip(painter, self.image, self.palette(), left)
        for slot in staff.reading.slots:
            if slot.is_doubtful and left <= slot.centre < right:
                painter.setPen(outline_pen(painter, theme.ORANGE, 1))
                painter.drawRect(QRectF(slot.left, 1, slot.right - slot.left, STRIP_HEIGHT - 1))
        painter.translate(0, STRIP_HEIGHT)
        paint_reading(painter, staff, left, right, self.palette().text().color())
        painter.restore()

    def _paint_chip(self, painter: QPainter, suggestion: Suggestion, chip: QRectF, letter: str) -> None:
        palette, box, pointed = self.palette(), self.lines.box(suggestion.slot), suggestion == self._pointed
        colour = palette.highlight().color() if suggestion.slot == self._workspace.caret else theme.ORANGE
        painter.setPen(outline_pen(painter, colour, 2.5 if pointed else 1))
        painter.drawLine(QLineF(box.center().x(), box.bottom() - 3, chip.center().x(), chip.top()))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if pointed:
            painter.drawRect(box)
        painter.setBrush(palette.button())
        painter.drawRoundedRect(chip, 4, 4)
        font = self.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(palette.text().color())
        beneath = QRectF(chip.left(), chip.bottom(), chip.width(), _LETTER)
        painter.drawText(beneath, Qt.AlignmentFlag.AlignCenter, letter)
        if suggestion.token == GAP:
            painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, "none")
        else:
            symbol = SymbolTerm(*split_token(suggestion.token))
            painter.drawPixmap(chip.topLeft(), symbols_pixmap([symbol], _CHIP, palette.text().color()))

    def _take(self, letter: str) -> None:
        for suggestion, its in self.letters.items():
            if its == letter:
                self.taken.emit(suggestion)

    def _on_sheet(self, event: QMouseEvent) -> QPointF:
        return event.position() + QPointF(0, self.verticalScrollBar().value())

    def _chip_at(self, event: QMouseEvent) -> Suggestion | None:
        return next((it for it, chip in self.chips.items() if chip.contains(self._on_sheet(event))), None)

    def _point_at(self, suggestion: Suggestion | None) -> None:
        if suggestion != self._pointed:
            self._pointed = suggestion
            self.setToolTip(
                tooltip(f"Click to read it as: {token_name(suggestion.token)}") if suggestion else ""
            )
            self.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if suggestion else Qt.CursorShape.ArrowCursor
            )
            self.viewport().update()

    def _show_staff(self) -> None:
        workspace, staff = self._workspace, self._workspace.staff
        wanted = staff and (staff.id, staff.geometry, bool(workspace.levels), workspace.trouble)
        if wanted != self._shown:
            self._shown, self.image = wanted, QImage() if workspace.trouble else None
            workspace.jobs.cancel((self, "strip"))
            if staff and workspace.levels:
                pages = workspace.project.pages
                workspace.jobs.submit(
                    (self, "strip"), lambda progress: strip_image(pages, staff), self._show_image
                )
            self._lay_out()
        elif staff and not self._chips.keys() >= {*suggestions(staff.reading)}:
            self._lay_out()
        self.viewport().update()

    def _show_image(self, image: QImage) -> None:
        self.image = image
        self.viewport().update()

    def _lay_out(self) -> None:
        staff, bar = self._workspace.staff, self.verticalScrollBar()
        # Room is always left for the scroll bar, or its coming and going would change the lines.
        size = self.maximumViewportSize() - QSize(bar.sizeHint().width(), 0)
        self.lines = Layout.fitting(staff, size) if staff else Layout()
        self._chips = self.lines.chips(suggestions(staff.reading), size.width()) if staff else {}
        bar.setRange(0, max(round(self.lines.height) - size.height(), 0))
        bar.setPageStep(size.height())
        bar.setSingleStep(30)
        self._reveal()

    def _reveal(self) -> None:
        if caret := self._workspace.caret:
            bar, height = self.verticalScrollBar(), self.lines.line_height
            top = self.lines.line_of(caret.centre) * height
            bar.setValue(round(min(max(bar.value(), top + height + _PAD - self.viewport().height()), top)))
        self.viewport().update()
