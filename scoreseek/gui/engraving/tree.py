"""One bar's tree as a picture. The leaves lie in a row under their notes, and the root is lowest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from statistics import median

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from scoreseek.engine.engraving import REST
from scoreseek.engine.melodies import Node
from scoreseek.gui.engraving.ink import Ink

RADIUS, LEAF_ROOM, ROW = 8.5, 19.0, 23.0  # pixels


@dataclass(frozen=True)
class Placed:
    node: Node
    centre: QPointF
    radius: float  # less than RADIUS where one bar overfills a whole line
    children: tuple["Placed", ...]

    def walk(self) -> Iterator["Placed"]:
        yield self
        for child in self.children:
            yield from child.walk()


def leaves(node: Node) -> list[Node]:
    return [part for part in node.walk() if not part.children]


def height(node: Node) -> int:
    return 1 + max(map(height, node.children), default=0)


def place(root: Node, x_at: Callable[[Fraction], float], room: QRectF) -> Placed:
    """Each leaf goes as near to its time as its neighbours allow."""
    xs = [x_at(leaf.start) for leaf in leaves(root)]
    gap = min(LEAF_ROOM, room.width() / len(xs))
    for index in range(1, len(xs)):
        xs[index] = max(xs[index], xs[index - 1] + gap)
    limit = room.right() - gap / 2
    for index in reversed(range(len(xs))):
        xs[index] = min(xs[index], limit)
        limit = xs[index] - gap
    leaf_xs = iter(xs)

    def placed(node: Node) -> Placed:
        children = tuple(placed(child) for child in node.children)
        x = median(child.centre.x() for child in children) if children else next(leaf_xs)
        return Placed(
            node,
            QPointF(x, room.top() + RADIUS + ROW * (height(node) - 1)),
            RADIUS * gap / LEAF_ROOM,
            children,
        )

    return placed(root)


def paint(painter: QPainter, root: Placed, ink: Ink, hovered: Node | None) -> None:
    """A heavy branch shows where a node's label came from."""
    lit = {id(node) for node in hovered.walk()} if hovered else set()
    for parent in root.walk():
        source = next((child for child in parent.children if child.node.note == parent.node.note), None)
        for child in parent.children:
            colour = ink.accent if id(parent.node) in lit else ink.quiet if child is source else ink.faint
            painter.setPen(QPen(colour, 2.2 if child is source else 1))
            painter.drawLine(parent.centre, child.centre)

    painter.setFont(ink.font(max(round(10 * root.radius / RADIUS), 1)))
    for placed in root.walk():
        node = placed.node
        circle = QRectF(-root.radius, -root.radius, 2 * root.radius, 2 * root.radius).translated(
            placed.centre
        )
        fill = ink.paper if node.label == REST else ink.wash(0.22 if node is root.node else 0.08)
        outline = ink.accent if id(node) in lit else ink.faint if node.label == REST else ink.quiet
        painter.setBrush(ink.accent if node is hovered else fill)
        painter.setPen(QPen(outline, 1))
        painter.drawEllipse(circle)
        painter.setPen(ink.paper if node is hovered else ink.text)
        painter.drawText(circle, Qt.AlignmentFlag.AlignCenter, "–" if node.label == REST else node.label)
