"""A family as a graph: a numbered disc for each melody, and heavier lines between liker ones."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from scoreseek.engine.exploring import NEAR_DUPLICATES, Graph
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.figures import Picture
from scoreseek.gui.labels import tooltip

_MARGIN = 16  # pixels


class Drawing:
    """A graph laid out, which a job may do. Its nodes are in the order of `ids`."""

    def __init__(
        self, graph: Graph, ids: Sequence[int], captions: Sequence[str], colours: Sequence[QColor | None]
    ) -> None:
        nodes = {graph.ids.index(id): node for node, id in enumerate(ids)}
        self.places = graph.places()[[*nodes]]
        self.links = [(nodes[a], nodes[b], likeness) for a, b, likeness in graph.links()]
        self.captions, self.colours = captions, colours


class GraphView(QWidget):
    clicked = Signal(int)  # a node

    def __init__(self) -> None:
        super().__init__()
        self.drawing: Drawing | None = None
        self.selected: frozenset[int] = frozenset()
        self.setAccessibleName("Graph of likenesses")
        self.setMinimumSize(160, 140)

    def show_drawing(self, drawing: Drawing | None) -> None:
        self.drawing = drawing
        self.select(frozenset())

    def select(self, nodes: frozenset[int]) -> None:
        self.selected = nodes
        self.update()

    def points(self) -> list[QPointF]:
        size = np.array([self.width(), self.height()]) - 2 * _MARGIN
        return [QPointF(*place) for place in _MARGIN + self.drawing.places * size] if self.drawing else []

    def for_print(self) -> Picture:
        copy = GraphView()
        copy.show_drawing(self.drawing)
        copy.resize(640, 480)
        return Picture.of(copy)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (node := self._node_at(event.position())) is not None:
            self.clicked.emit(node)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        node = self._node_at(QPointF(event.pos()))
        text = self.drawing.captions[node] if self.drawing and node is not None else ""
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, points = Ink.of(self.palette()), self.points()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ink.paper)
            if not self.drawing:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for a, b, likeness in self.drawing.links:
                colour = (
                    ink.text if likeness >= NEAR_DUPLICATES else ink.wash(0.12 + 0.5 * likeness, ink.text)
                )
                painter.setPen(QPen(colour, 0.6 + 3 * likeness**2))
                painter.drawLine(QLineF(points[a], points[b]))
            radius = self._radius
            painter.setFont(ink.font(round(radius + 1)))
            for node, (point, tag) in enumerate(zip(points, self.drawing.colours, strict=True)):
                chosen = node in self.selected
                painter.setPen(QPen(ink.accent if chosen else ink.quiet, 3 if chosen else 1))
                painter.setBrush(ink.wash(0.45, tag) if tag else ink.paper)
                painter.drawEllipse(point, radius, radius)
                painter.setPen(ink.text)
                box = QRectF(point.x() - 20, point.y() - 20, 40, 40)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(node + 1))

    @property
    def _radius(self) -> float:
        return 10 if self.drawing and len(self.drawing.places) <= 30 else 7

    def _node_at(self, at: QPointF) -> int | None:
        distances = [QLineF(at, point).length() for point in self.points()]
        return int(np.argmin(distances)) if distances and min(distances) <= self._radius + 2 else None
