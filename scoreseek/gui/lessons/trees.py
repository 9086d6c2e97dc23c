"""Chapter: how a bar is split, and how its labels rise."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QPointF, QRectF

from scoreseek.engine.lessons.melodies import usual_arity
from scoreseek.engine.melodies import Node
from scoreseek.engine.melodies.scores import key_name
from scoreseek.gui.engraving import Sheet
from scoreseek.gui.engraving.system import SPACE, Marks, PlacedSystem
from scoreseek.gui.engraving.tree import leaves
from scoreseek.gui.lessons.bars import BarPicture, Test
from scoreseek.gui.lessons.board import HEIGHT, WIDTH, Board, Step
from scoreseek.plurals import counted

_ROOM = QRectF(0, 0, WIDTH, HEIGHT)
_PROPAGATION = "Propagation: sound goes before silence, then chord notes before ornaments, then strong beats."
_LINE_WIDTH = 600  # in the page's pixels


def steps(picture: BarPicture) -> list[Step]:
    root, melody = picture.root, picture.sheet.melody
    return [
        Step(
            "The melody",
            f"Each bar becomes a tree. We follow bar {picture.bar + 1}; click another to follow that.",
            "A melody is a forest: one tree for each bar. In the score the trees hang under their bars.",
            partial(_paint_line, _line_around(picture.sheet, picture.bar), picture.bar),
        ),
        Step(
            "Splitting",
            "The tree begins as one node, which stands for the whole bar.",
            f"The root. The metre is {melody.bars[picture.bar].metre}.",
            partial(picture.paint, room=_ROOM, grown=_among([]), labelled=_among([]), spans=[root]),
        ),
        *_splitting(picture),
        *_labelling(picture),
        Step(
            "The tree",
            f"The shape is rhythm, the numbers are pitch, and {_note(picture, root)} stands for the bar.",
            f"Written with brackets: {root}",
            partial(picture.paint, room=_ROOM),
        ),
    ]


def _splitting(picture: BarPicture) -> Iterator[Step]:
    metre = picture.sheet.melody.bars[picture.bar].metre
    grown: list[Node] = []
    for depth, level in enumerate(_levels(picture.root)):
        for node in (node for node in level if node.children):
            grown.append(node)
            arity, usual = len(node.children), usual_arity(metre, depth)
            rests = any(leaf.note is None for leaf in leaves(node))
            why = f"as {metre} time divides here" if arity == usual else "to fit a tuplet"
            yield Step(
                "Splitting",
                f"{'This part' if depth else 'The bar'} holds {counted(len(node.notes), 'note')}"
                f"{' and silence' * rests}, so it is split into {arity} equal parts, {why}.",
                f"Splitting stops once a part holds a single note or rest. This node's arity is {arity}.",
                partial(
                    picture.paint,
                    room=_ROOM,
                    grown=_among(grown),
                    labelled=_among([]),
                    ringed=[node],
                    spans=node.children,
                ),
            )


def _labelling(picture: BarPicture) -> Iterator[Step]:
    inner = [node for level in reversed(_levels(picture.root)) for node in level if node.children]
    tonic = f"A label counts semitones above the tonic of {key_name(picture.sheet.melody.key)}, modulo 12."
    done: list[Node] = []
    for node in [*leaves(picture.root), *inner]:
        if node.children:
            words = "Labels rise", f"{node.reason} So {_note(picture, node)} goes up.", _PROPAGATION
        elif node.note is None:
            words = "Leaves", f"{node.reason} The leaf gets a dash.", "A rest has a label of its own."
        elif done and done[-1].note == node.note:
            held = f"The {picture.name(node)} is still sounding, so this leaf is {node.label} too."
            words = "Leaves", held, "A long note is split across leaves."
        else:
            words = "Leaves", f"{node.reason} This {picture.name(node)} gets the label {node.label}.", tonic
        done.append(node)
        lit = [] if node.note is None else [node.note]
        draw = partial(picture.paint, room=_ROOM, labelled=_among(done), ringed=[node], lit=lit, spans=[node])
        yield Step(*words, draw)


def _note(picture: BarPicture, node: Node) -> str:
    return "the rest" if node.note is None else f"the {picture.name(node)} ({node.label})"


def _levels(root: Node) -> list[list[Node]]:
    levels = [[root]]
    while below := [child for node in levels[-1] for child in node.children]:
        levels.append(below)
    return levels


def _among(nodes: list[Node]) -> Test:
    """The nodes as they are now: the list may grow later."""
    ids = set(map(id, nodes))
    return lambda node: id(node) in ids


def _line_around(sheet: Sheet, bar: int) -> PlacedSystem:
    """The bar before, and as many after as fit."""
    bars = range(max(bar - 1, 0), bar + 1)
    while bars.stop < len(sheet.trees) and (
        bars.stop == bar + 1 or SPACE * sheet.score.width_of(range(bars.start, bars.stop + 1)) <= _LINE_WIDTH
    ):
        bars = range(bars.start, bars.stop + 1)
    return PlacedSystem(sheet, bars, QPointF(), 1.1 * SPACE * sheet.score.width_of(bars))


def _paint_line(line: PlacedSystem, bar: int, board: Board) -> None:
    with board.within(_ROOM, line.rect.adjusted(-2, -2, 2, 2), most=2.6):
        line.paint(board.painter, board.ink, Marks(selected=range(bar, bar + 1)))
        for engraved in line.system.bars:
            board.offer("bar", engraved.index, line.bar_rect(engraved))
