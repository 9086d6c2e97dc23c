"""One system of music with its trees. Places are in pixels of the unzoomed page."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np
from PySide6.QtCore import QByteArray, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtSvg import QSvgRenderer

from scoreseek.engine.engraving import EngravedBar, Head, Score, System
from scoreseek.engine.melodies import Melody, Node
from scoreseek.gui import theme
from scoreseek.gui.engraving import tree
from scoreseek.gui.engraving.ink import Ink

SPACE = 8.0  # between two staff lines
_HEADER = 14  # for bar numbers and remarks


@dataclass(frozen=True)
class Remark:
    """Said above a bar, which is tinted with the colour at a strength from 0 to 1."""

    text: str
    colour: QColor
    strength: float


class Sheet:
    """A melody and its trees, measured. Making one takes time in step with its length, so a job may do it."""

    def __init__(
        self, melody: Melody, trees: Sequence[Node] = (), marked: Sequence[range] = (), first_bar: int = 1
    ) -> None:
        """`marked` are runs of notes to highlight, and `first_bar` is the number that the first bar shows."""
        self.melody, self.trees, self.marked, self.first_bar = melody, trees, marked, first_bar
        self.score = Score(
            melody, [(len(tree.leaves(root)) + 0.6) * tree.LEAF_ROOM / SPACE for root in trees]
        )
        self.rows = [tree.height(root) for root in trees]


@dataclass(frozen=True)
class Marks:
    """What is drawn over a sheet for the moment."""

    selected: range = range(0)  # bars
    hovered: Node | None = None
    lit: Collection[int] = ()  # notes
    cursor: float | None = None  # time in the melody


@dataclass
class PlacedSystem:
    """A system at its place on the page. Its size is known at once; it is engraved when first painted."""

    sheet: Sheet
    bars: range
    corner: QPointF
    width: float
    remarks: Mapping[int, Remark] = field(default_factory=dict)
    _renderers: dict[str, QSvgRenderer] = field(default_factory=dict)

    @cached_property
    def staff(self) -> QRectF:
        above, _ = self.sheet.score.margins
        return QRectF(self.corner.x(), self.corner.y() + _HEADER + above * SPACE, self.width, 4 * SPACE)

    @cached_property
    def rect(self) -> QRectF:
        rows = max(self.sheet.rows[self.bars.start : self.bars.stop], default=0)
        return QRectF(self.corner, QPointF(self.staff.right(), self._trees_top + rows * tree.ROW))

    @property
    def _trees_top(self) -> float:
        return self.staff.bottom() + self.sheet.score.margins[1] * SPACE + 4

    @cached_property
    def system(self) -> System:
        return self.sheet.score.engrave(self.bars, self.width / SPACE)

    @property
    def is_engraved(self) -> bool:
        return bool(self._renderers)

    @cached_property
    def trees(self) -> dict[int, tree.Placed]:
        return {
            bar.index: tree.place(self.sheet.trees[bar.index], self._clock(bar), self._room_for_tree(bar))
            for bar in self.system.bars
            if self.sheet.trees
        }

    @cached_property
    def heads(self) -> list[Head]:
        return [head for bar in self.system.bars for head in bar.heads if head.note is not None]

    def centre(self, head: Head) -> QPointF:
        return self.staff.topLeft() + QPointF(head.x, head.y) * SPACE

    def bar_rect(self, bar: EngravedBar) -> QRectF:
        left = self.staff.left() + bar.left * SPACE
        return QRectF(left, self.rect.top(), (bar.right - bar.left) * SPACE, self.rect.height())

    def bar_at(self, point: QPointF) -> int:
        """The bar nearest to the point's x."""
        return next(
            (bar.index for bar in self.system.bars if point.x() < self.bar_rect(bar).right()), self.bars[-1]
        )

    def node_at(self, point: QPointF) -> Node | None:
        """The node under the point, or the first leaf of the note head under it."""
        root = self.trees.get(self.bar_at(point))
        if root is None:
            return None
        places = [(placed.centre, placed.node) for placed in root.walk()]
        starts = {leaf.start: leaf for leaf in tree.leaves(root.node)}
        places += [(self.centre(head), starts[head.time]) for head in self.heads if head.time in starts]
        distance, node = min(
            ((QLineF(at, point).length(), node) for at, node in places), key=lambda pair: pair[0]
        )
        return node if distance <= tree.RADIUS + 2 else None

    def paint(self, painter: QPainter, ink: Ink, marks: Marks) -> None:
        for bar in self.system.bars:
            self._paint_behind(painter, ink, bar, bar.index in marks.selected)
        self._paint_marked(painter, ink)
        lit = [head for head in self.heads if head.note in marks.lit]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink.wash(0.3))
        for head in lit:
            painter.drawEllipse(self.centre(head), 1.25 * SPACE, 1.25 * SPACE)

        box = QRectF(*(length * SPACE for length in self.system.box)).translated(self.staff.topLeft())
        self._renderer(ink.text).render(painter, box)
        for head in lit:
            self._paint_element(painter, self._renderer(ink.accent), head.element, box)
        for root in self.trees.values():
            tree.paint(painter, root, ink, marks.hovered)
        if marks.cursor is not None:
            self._paint_cursor(painter, ink, marks.cursor)

    def _paint_behind(self, painter: QPainter, ink: Ink, bar: EngravedBar, selected: bool) -> None:
        rect, remark = self.bar_rect(bar).adjusted(1, 0, -1, 0), self.remarks.get(bar.index)
        if remark or selected:
            painter.setPen(QPen(ink.accent, 1) if selected else Qt.PenStyle.NoPen)
            painter.setBrush(ink.wash(0.4 * remark.strength, remark.colour) if remark else ink.wash(0.1))
            painter.drawRoundedRect(rect, 4, 4)
        header = rect.adjusted(4, 2, -4, 0)
        painter.setPen(ink.quiet)
        painter.setFont(ink.font(10))
        if self.sheet.trees or self.sheet.score.is_numbered(bar.index):
            painter.drawText(header, Qt.AlignmentFlag.AlignLeft, str(bar.index + self.sheet.first_bar))
        if remark:
            painter.setPen(ink.text)
            painter.setFont(ink.font(11, bold=True))
            painter.drawText(header, Qt.AlignmentFlag.AlignRight, remark.text)

    def _paint_marked(self, painter: QPainter, ink: Ink) -> None:
        """A band through the heads of each run. Its rim sets it off from one that it overlaps."""
        for notes in self.sheet.marked:
            if points := [self.centre(head) for head in self.heads if head.note in notes]:
                for strength, width in ((1.0, 2.6), (0.35, 2.3)):
                    ends = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
                    painter.setPen(QPen(ink.wash(strength, theme.ORANGE), width * SPACE, *ends))
                    painter.drawPolyline([points[0] - QPointF(0.1, 0), *points])

    def _paint_cursor(self, painter: QPainter, ink: Ink, time: float) -> None:
        for bar in self.system.bars:
            span = self.sheet.melody.bars[bar.index]
            if span.start <= time < span.end:
                x = self._clock(bar)(time)
                painter.setPen(QPen(ink.accent, 2))
                painter.drawLine(QLineF(x, self.staff.top() - 2 * SPACE, x, self.staff.bottom() + 2 * SPACE))

    @staticmethod
    def _paint_element(painter: QPainter, renderer: QSvgRenderer, element: str, box: QRectF) -> None:
        scale, bounds = box.width() / renderer.viewBoxF().width(), renderer.boundsOnElement(element)
        renderer.render(
            painter, element, QRectF(box.topLeft() + bounds.topLeft() * scale, bounds.size() * scale)
        )

    def _renderer(self, colour: QColor) -> QSvgRenderer:
        if colour.name() not in self._renderers:
            self._renderers[colour.name()] = QSvgRenderer(QByteArray(self.system.coloured(colour.name())))
        return self._renderers[colour.name()]

    def _clock(self, bar: EngravedBar) -> Callable[[Fraction | float], float]:
        """From a time in the bar to its x."""
        times = [*(float(head.time) for head in bar.heads), float(self.sheet.melody.bars[bar.index].end)]
        xs = [*(self.centre(head).x() for head in bar.heads), self.bar_rect(bar).right()]
        return lambda time: float(np.interp(float(time), times, xs))

    def _room_for_tree(self, bar: EngravedBar) -> QRectF:
        room = self.bar_rect(bar).adjusted(2, 0, -2, 0)
        room.setTop(self._trees_top)
        return room
