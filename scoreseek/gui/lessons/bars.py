"""A bar's tree and its forks as pictures. Here the root is on top, so that labels really rise."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from PySide6.QtCore import QPointF, QRectF, Qt

from scoreseek.engine.lessons.melodies import parse_tree
from scoreseek.engine.melodies import Node
from scoreseek.engine.melodies.scores import note_name
from scoreseek.gui import theme
from scoreseek.gui.engraving import Sheet, tree
from scoreseek.gui.engraving.system import SPACE, Marks, PlacedSystem
from scoreseek.gui.engraving.tree import LEAF_ROOM, RADIUS, ROW, Placed
from scoreseek.gui.lessons.board import Board

FOCUS = theme.ORANGE
_LEAST_WIDTH = 190  # of an engraved bar, in the page's pixels

Test = Callable[[Node], bool]


class BarPicture:
    """One engraved bar under its tree. It is engraved when first painted."""

    def __init__(self, sheet: Sheet, bar: int) -> None:
        self.sheet, self.bar, self.root = sheet, bar, sheet.trees[bar]
        bars = range(bar, bar + 1)
        self._line = PlacedSystem(
            sheet, bars, QPointF(), max(1.2 * SPACE * sheet.score.width_of(bars), _LEAST_WIDTH)
        )

    def name(self, node: Node) -> str:
        """Of the note whose label the node carries."""
        melody = self.sheet.melody
        return "a rest" if node.note is None else note_name(melody, node.note)

    def paint(
        self,
        board: Board,
        room: QRectF,
        *,
        grown: Test = lambda node: True,
        labelled: Test = lambda node: True,
        ringed: Collection[Node] = (),
        lit: Collection[int] = (),
        spans: Collection[Node] = (),
        fork: tuple[Node, int] | None = None,
    ) -> None:
        """Only `grown` nodes show their children. A `fork`, given as its node and levels, stands out."""
        line, painter = self._line, board.painter
        extent = QRectF(0, self._placed.centre.y() - RADIUS - 5, line.width + 4, 0)
        extent.setBottom(line.staff.bottom() + self.sheet.score.margins[1] * SPACE)
        with board.within(room, extent):
            for placed in (self._find(node) for node in spans):
                xs = [below.centre.x() for below in placed.walk()]
                band = QRectF(
                    QPointF(min(xs) - LEAF_ROOM / 2, line.staff.top() - 2 * SPACE), extent.bottomRight()
                )
                band.setRight(max(xs) + LEAF_ROOM / 2)
                board.box(band, board.ink.wash(0.2, FOCUS))
            line.paint(painter, board.ink, Marks(lit=lit))
            for head in line.heads:
                reach = QRectF(line.centre(head).x() - SPACE, extent.top(), 2 * SPACE, extent.height())
                board.offer("note", head.note or 0, reach)
            painter.setOpacity(0.25 if fork else 1)
            _ring(board, map(self._find, ringed))
            tree.paint(painter, _unfinished(self._placed, grown, labelled), board.ink, None)
            painter.setOpacity(1)
            if fork:
                _paint_fork(board, _top(self._find(fork[0]), fork[1]), 0)

    @cached_property
    def _placed(self) -> Placed:
        hanging = self._line.trees.pop(self.bar)  # which the line then does not paint
        leaves = next(placed for placed in hanging.walk() if not placed.children).centre.y()
        above = self._line.staff.top() - (self.sheet.score.margins[0] + 1.6) * SPACE
        return _flipped(hanging, leaves + above)

    def _find(self, node: Node) -> Placed:
        return next(placed for placed in self._placed.walk() if placed.node is node)


def paint_bracketed(board: Board, room: QRectF, text: str, given: int = 0) -> None:
    """A tree in bracket form, such as a fork. With `given`, nodes below that many levels are ringed."""
    root = parse_tree(text)
    width, height = len(tree.leaves(root)) * (LEAF_ROOM + 5), tree.height(root) * ROW
    extent = QRectF(0, 0, width, height)
    placed = tree.place(root, lambda leaf: float(leaf + Fraction(1, 2)) * (LEAF_ROOM + 5), extent)
    with board.within(room, extent, most=2.8):
        _paint_fork(board, _flipped(placed, height - 3), given)


def _paint_fork(board: Board, fork: Placed, given: int) -> None:
    if given:
        old = {id(placed.node) for placed in _top(fork, given).walk()}
        _ring(board, (placed for placed in fork.walk() if id(placed.node) not in old))
    tree.paint(board.painter, _unfinished(fork, lambda node: True, lambda node: True, False), board.ink, None)


def _ring(board: Board, nodes: Iterator[Placed]) -> None:
    board.painter.setPen(Qt.PenStyle.NoPen)
    board.painter.setBrush(FOCUS)
    for placed in nodes:
        board.painter.drawEllipse(placed.centre, 1.3 * placed.radius, 1.3 * placed.radius)


def _flipped(placed: Placed, twice_axis: float) -> Placed:
    centre = QPointF(placed.centre.x(), twice_axis - placed.centre.y())
    return replace(placed, centre=centre, children=tuple(_flipped(c, twice_axis) for c in placed.children))


def _top(placed: Placed, levels: int) -> Placed:
    return replace(placed, children=tuple(_top(child, levels - 1) for child in placed.children if levels > 1))


def _unfinished(placed: Placed, grown: Test, labelled: Test, heavy: bool = True) -> Placed:
    """A branch is drawn heavy where its ends carry one note, so a note that no other node has prevents it."""
    node = placed.node
    children = tuple(_unfinished(child, grown, labelled, heavy) for child in placed.children if grown(node))
    note = node.note if heavy and labelled(node) else -id(node)
    return replace(
        placed, node=replace(node, label=node.label * labelled(node), note=note), children=children
    )
