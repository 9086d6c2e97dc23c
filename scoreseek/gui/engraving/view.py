"""A scrolling page of music whose systems wrap to its width."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip, QWidget

from scoreseek.engine.engraving import notes_at
from scoreseek.engine.melodies import Melody, Node
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.engraving.pacing import paced
from scoreseek.gui.engraving.system import SPACE, Marks, PlacedSystem, Sheet
from scoreseek.gui.figures import Picture

MARGIN, LINE_GAP = 14, 12
_LEAST_ZOOM, _MOST_ZOOM = 0.6, 3.0


class ScoreView(QAbstractScrollArea):
    """Click, drag, left and right select bars; up and down go through their nodes. + and - zoom."""

    selection_changed = Signal()
    bars_activated = Signal()
    """The selected bars were double-clicked, or Space or Enter was pressed."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.sheet: Sheet | None = None  # the one that the selection and the cursor belong to
        self.lines: list[PlacedSystem] = []
        self.marks = Marks()
        self.describe: Callable[[Sheet, int, Node], str] = lambda sheet, bar, node: node.reason
        """Gives the tooltip of a node in a bar."""
        self._hovered: tuple[Sheet, Node] | None = None
        self._zoom, self._anchor, self._reach = 1.0, 0, 0
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Score")
        self.viewport().setMouseTracking(True)
        self.verticalScrollBar().setSingleStep(24)

    def show_melody(self, melody: Melody | None, trees: Sequence[Node] = ()) -> None:
        self.show_sheet(Sheet(melody, trees) if melody else None)

    def show_sheet(self, sheet: Sheet | None) -> None:
        same = sheet and self.sheet and sheet.melody == self.sheet.melody
        self.sheet = sheet
        self.marks = Marks(selected=self.marks.selected) if same else Marks()
        self._reflow()
        if not same:
            self.verticalScrollBar().setValue(0)
            self.selection_changed.emit()

    def show_cursor(self, time: float | None) -> None:
        """Mark a time of the melody, in quarter notes, and keep it in sight."""
        if time is None or self.sheet is None:
            self._mark(cursor=None, lit=())
            return
        bars = self.sheet.melody.bars
        self._mark(cursor=time, lit=notes_at(self.sheet.melody, time))
        self._reveal(lambda line: bars[line.bars[0]].start <= time < bars[line.bars[-1]].end)

    def reveal_marked(self) -> None:
        """Scroll to the first of the sheet's marked notes."""
        if self.sheet and self.sheet.marked:
            melody = self.sheet.melody
            onset = melody.notes[self.sheet.marked[0].start].onset
            self._reveal(lambda line: onset < melody.bars[line.bars[-1]].end)

    def select(self, bars: range) -> None:
        if bars != self.marks.selected:
            self._mark(selected=bars)
            if bars and self._reach not in bars:
                self._anchor, self._reach = bars[0], bars[-1]
            self.selection_changed.emit()

    def zoom_by(self, factor: float) -> None:
        self._zoom = min(max(self._zoom * factor, _LEAST_ZOOM), _MOST_ZOOM)
        self._reflow()

    def page_size(self) -> QSizeF:
        bottom = max((line.rect.bottom() for line in self.lines), default=0)
        return QSizeF(self._page_width, bottom + MARGIN)

    def paint_page(self, painter: QPainter, area: QRectF) -> None:
        """Draw a part of the page, in the page's own pixels."""
        ink = Ink.of(self.palette())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area, ink.paper)
        for line in paced(self._lines_in(area), painter):
            marks = self.marks if line.sheet is self.sheet else Marks()
            if self._hovered and self._hovered[0] is line.sheet:
                marks = replace(marks, hovered=self._hovered[1], lit=self._hovered[1].notes)
            line.paint(painter, ink, marks)

    def for_print(self) -> Picture:
        size = self.page_size()
        return Picture(size.toSize(), lambda painter: self.paint_page(painter, QRectF(QPointF(), size)))

    def to_viewport(self, point: QPointF) -> QPointF:
        return point * self._zoom - QPointF(0, self.verticalScrollBar().value())

    def lay_out(self, width: float) -> Iterator[PlacedSystem]:
        """The lines of a page whose music is `width` wide."""
        if not self.sheet:
            return
        top = float(MARGIN)
        for bars in self.sheet.score.break_lines(width / SPACE):
            ragged = bars.stop == len(self.sheet.melody.bars)
            own_width = min(width, 1.3 * SPACE * self.sheet.score.width_of(bars)) if ragged else width
            line = PlacedSystem(self.sheet, bars, QPointF(MARGIN, top), own_width)
            top = line.rect.bottom() + LINE_GAP
            yield line

    def sizeHint(self) -> QSize:
        return QSize(600, 140)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reflow()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.translate(self.to_viewport(QPointF()))
            painter.scale(self._zoom, self._zoom)
            size = QSizeF(self.viewport().size()) / self._zoom
            self.paint_page(painter, QRectF(self._to_page(QPointF()), size))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(None, None)
        if isinstance(event, QHelpEvent):
            point = self._to_page(QPointF(event.pos()))
            line = self._line_at(point)
            node = line.node_at(point) if line else None
            text = self.describe(line.sheet, line.bar_at(point), node) if line and node else ""
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._to_page(event.position())
        line = self._line_at(point)
        if event.buttons() & Qt.MouseButton.LeftButton:
            if line and line.sheet is self.sheet:
                self._select_to(line.bar_at(point), extend=True)
        else:
            self._hover(line, line.node_at(point) if line else None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = self._to_page(event.position())
        line = self._line_at(point)
        if line is None:
            self.select(range(0))
            return
        self._turn_to(line.sheet)
        self._select_to(line.bar_at(point), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if self.marks.selected:
            self.bars_activated.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self.sheet:
            last = len(self.sheet.melody.bars) - 1
            bar = min(max(self._reach + step, 0), last) if self.marks.selected else 0
            self._select_to(bar, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
            self._reveal(lambda line: bar in line.bars)
            self._leave_nodes()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.marks.selected:
            self._step_through_nodes(1 if event.key() == Qt.Key.Key_Down else -1)
        elif event.text() in ("+", "=", "-"):
            self.zoom_by(1 / 1.2 if event.text() == "-" else 1.2)
        elif event.key() == Qt.Key.Key_Escape:
            self.select(range(0))
            self._leave_nodes()
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.bars_activated.emit()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(1.1 ** (event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    @property
    def _page_width(self) -> float:
        """The scroll bar's room is always left free, or its coming and going would rewrap the music."""
        return (self.width() - self.verticalScrollBar().sizeHint().width()) / self._zoom

    def _reflow(self) -> None:
        self.lines = list(self.lay_out(max(self._page_width - 1.5 * MARGIN, 100)))
        visible = self.viewport().height()
        self.verticalScrollBar().setRange(0, round(self.page_size().height() * self._zoom) - visible)
        self.verticalScrollBar().setPageStep(visible)
        self.viewport().update()

    def _to_page(self, point: QPointF) -> QPointF:
        return (point + QPointF(0, self.verticalScrollBar().value())) / self._zoom

    def _lines_in(self, area: QRectF) -> list[PlacedSystem]:
        return [line for line in self.lines if line.rect.intersects(area)]

    def _line_at(self, point: QPointF) -> PlacedSystem | None:
        return next((line for line in self.lines if line.rect.contains(point)), None)

    def _reveal(self, wanted: Callable[[PlacedSystem], bool]) -> None:
        line = next((line for line in self.lines if line.sheet is self.sheet and wanted(line)), None)
        if line:
            top, bottom = (
                self.to_viewport(corner).y() for corner in (line.rect.topLeft(), line.rect.bottomLeft())
            )
            if top < 0 or bottom > self.viewport().height():
                self.verticalScrollBar().setValue(self.verticalScrollBar().value() + round(top) - MARGIN)

    def _mark(self, **changes: object) -> None:
        self.marks = replace(self.marks, **changes)  # type: ignore[arg-type]
        self.viewport().update()

    def _turn_to(self, sheet: Sheet) -> None:
        if sheet is not self.sheet:
            self.sheet, self.marks = sheet, Marks()

    def _hover(self, line: PlacedSystem | None, node: Node | None) -> None:
        hovered = (line.sheet, node) if line and node else None
        if hovered != self._hovered:
            self._hovered = hovered
            self.viewport().update()

    def _step_through_nodes(self, step: int) -> None:
        """Point at the next node of the bar last selected, as the mouse would."""
        bar = self._reach
        line = next((line for line in self.lines if line.sheet is self.sheet and bar in line.bars), None)
        if not (line and line.trees):
            return
        nodes, now = list(line.trees[bar].walk()), self._hovered and self._hovered[1]
        index = next((index + step for index, placed in enumerate(nodes) if placed.node is now), 0)
        placed = nodes[index % len(nodes)]
        self._reveal(lambda other: other is line)
        self._hover(line, placed.node)
        below = self.to_viewport(QPointF(placed.centre.x(), line.rect.bottom())).toPoint()
        QToolTip.showText(
            self.viewport().mapToGlobal(below), self.describe(line.sheet, bar, placed.node), self
        )

    def _leave_nodes(self) -> None:
        self._hover(None, None)
        QToolTip.hideText()

    def _select_to(self, bar: int, extend: bool) -> None:
        if not (extend and self.marks.selected):
            self._anchor = bar
        self._reach = bar
        self.select(range(min(self._anchor, bar), max(self._anchor, bar) + 1))
