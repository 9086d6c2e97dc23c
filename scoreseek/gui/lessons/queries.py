"""Chapter: how minimum, maximum and complement make a query's score."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage

from scoreseek.engine.lessons.queries import Part, Scored
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.queries import And, Not, Or, SymbolTerm, unparse
from scoreseek.gui.lessons.bars import FOCUS
from scoreseek.gui.lessons.board import (
    CENTRE,
    HEIGHT,
    RIGHT,
    WIDTH,
    Board,
    Step,
    chance,
    columns,
    part,
    rows,
    slim,
)
from scoreseek.gui.lessons.strips import Stretch, paint_symbol
from scoreseek.gui.manuscripts.pictures import MARK, mark_box
from scoreseek.gui.query.names import term_name
from scoreseek.plurals import counted

_MOST_ROWS, _MOST_OPERANDS, _MOST_BARS = 7, 6, 80
_INDENT = 36


@dataclass(frozen=True)
class Asked:
    staff: PageStaff
    image: QImage
    scored: Scored
    percent: int  # the threshold

    @property
    def threshold(self) -> float:
        return self.percent / 100


def steps(asked: Asked) -> list[Step]:
    scored, whole = asked.scored, asked.scored.whole
    order = list(whole.inside_out())
    hit = whole.probability >= asked.threshold
    opening = (
        "A query is scored from the inside out: first each thing that it asks for, then what joins them."
    )
    if not whole.operands:
        opening = "This query asks for one thing. Press Example to see how AND, OR and NOT join several."
    ignored = " The staff's transcription is ignored here." * (asked.staff.truth is not None)
    return [
        Step("The query", opening, unparse(whole.query), partial(_paint, asked, [], None)),
        *(Step(*_words(now), partial(_paint, asked, order[: at + 1], now)) for at, now in enumerate(order)),
        Step(
            "The score",
            f"The staff scores {chance(whole.probability)}, which {'reaches' if hit else 'is below'} the "
            f"threshold of {asked.threshold:.0%}: it is {'a' if hit else 'no'} hit.",
            f"It comes in place {scored.place:,} of {len(scored.scores):,} staves.{ignored}",
            partial(_paint, asked, order, whole, threshold=True),
        ),
        Step(
            "The threshold",
            f"At {asked.percent}%, {counted(scored.hits(asked.percent), 'staff')} of {len(scored.scores):,} "
            f"{'is a hit' if scored.hits(asked.percent) == 1 else 'are hits'}. "
            + (
                "A lower threshold misses fewer, and lets more wrong ones through."
                if scored.hits(1) > scored.hits(99)
                else "The recogniser is sure of every staff, so the threshold hardly matters to this query."
            ),
            "Each bar is a staff's score, and ours is orange. Click at any height, or press Up and Down.",
            partial(_paint_threshold, asked),
        ),
    ]


def _words(now: Part) -> tuple[str, str, str]:
    """The topic, the sentence and the term."""
    result = chance(now.probability)
    inputs = [chance(operand.probability) for operand in now.operands]
    listed = ", ".join(inputs[:_MOST_OPERANDS] + ["…"] * (len(inputs) > _MOST_OPERANDS))
    match now.query:
        case And():
            return (
                "AND",
                f"“All of these” is only as likely as its weakest part: {result}.",
                f"AND is the minimum: min({listed}) = {result}",
            )
        case Or():
            return (
                "OR",
                f"“Any of these” is as likely as its strongest part: {result}.",
                f"OR is the maximum: max({listed}) = {result}",
            )
        case Not():
            return (
                "NOT",
                f"The chance that it is absent is what is left over: {result}.",
                f"NOT is the complement: 100% − {listed} = {result}",
            )
    if isinstance(now.query, SymbolTerm):
        source = "The maximum of its posteriors, which for a doubtful staff pool several readings"
    else:
        source = (
            "From the paths that hold the sequence" + ", or nearly" * now.explanation.limiting.approximate
        )
    return (
        "A term",
        f"The chance that the staff holds “{term_name(now.query)}” is {result}.",
        f"{source}: P({unparse(now.query)}) = {result}",
    )


def _paint(asked: Asked, known: list[Part], now: Part | None, board: Board, threshold: bool = False) -> None:
    outline = _outline(asked.scored.whole, now or asked.scored.whole)
    whole = Stretch.whole(asked.staff.geometry.width, tallest=100 if asked.scored.whole.operands else 220)
    image = whole.paint_image(board, asked.image, 0)
    for mark in now.explanation.limiting.marks if now else ():
        if mark.staff == asked.staff.id:
            box = mark_box(mark)
            marked = whole.rect(box.left(), box.right(), box.top() * whole.scale, box.height() * whole.scale)
            board.box(marked, edge=MARK, width=3)
    below = QRectF(0, image.bottom() + 12, WIDTH, HEIGHT - image.bottom() - 12)
    for row, (depth, line) in zip(rows(below, len(outline), 70), outline, strict=True):
        decisive = bool(
            now and line in now.operands and line.explanation.limiting == now.explanation.limiting
        )
        if line is now:
            board.box(row, board.ink.wash(0.18, FOCUS))
        for level in range(depth):
            x = 20.0 + level * _INDENT
            board.line(QPointF(x, row.top()), QPointF(x, row.bottom()), board.ink.faint)
        _paint_name(
            board, part(row, 10 + depth * _INDENT, 630 - depth * _INDENT), line, asked.staff.geometry.lines
        )
        track = slim(part(row, 660, 340), 18)
        board.meter(track, line.probability * (line in known), FOCUS if decisive or line is now else None)
        figure = chance(line.probability) if line in known else "?"
        board.write(part(row, -140, 130), figure, 24, align=RIGHT, bold=decisive or line is now)
        if threshold and line is now:
            x = track.left() + track.width() * asked.threshold
            board.line(QPointF(x, track.top() - 8), QPointF(x, track.bottom() + 8), board.ink.text, 3)


def _paint_threshold(asked: Asked, board: Board) -> None:
    """Of many staves, every so many are drawn, down to the first of those that cannot be hits."""
    scored, room = asked.scored, QRectF(110, 16, WIDTH - 110, HEIGHT - 56)
    count = min(max(scored.hits(1) + 3, scored.place), len(scored.scores))
    every = ceil(count / _MOST_BARS)
    ranks = sorted({*range(0, count, every), scored.place - 1})
    board.painter.fillRect(room, board.ink.wash(0.04, board.ink.text))
    for bar, rank in zip(columns(room, len(ranks), 90, 3), ranks, strict=True):
        hit, ours = scored.scores[rank] >= asked.threshold, rank == scored.place - 1
        bar.setTop(bar.bottom() - max(room.height() * float(scored.scores[rank]), 2))
        board.painter.fillRect(bar, board.ink.wash(1 if hit else 0.3, FOCUS if ours else None))
        if ours:
            board.box(bar, edge=FOCUS, width=3)
    for percent in range(1, 101):
        y = room.bottom() - room.height() * percent / 100
        board.offer("threshold", percent, QRectF(0, y - room.height() / 200, WIDTH, room.height() / 100))
        if percent == asked.percent:
            board.line(QPointF(room.left(), y), QPointF(room.right(), y), board.ink.text, 3)
            board.write(QRectF(0, y - 18, 100, 36), f"{percent}%", 28, align=RIGHT, bold=True)
    axis = f"the {counted(count, 'highest staff')}" + f", one in {every} drawn" * (every > 1)
    board.write(QRectF(room.left(), HEIGHT - 32, room.width(), 30), axis, 18, board.ink.quiet, CENTRE)


def _paint_name(board: Board, room: QRectF, line: Part, lines: int) -> None:
    match line.query:
        case And():
            board.write(room, "all of these (AND)", 22, bold=True)
        case Or():
            board.write(room, "any of these (OR)", 22, bold=True)
        case Not():
            board.write(room, "not this (NOT)", 22, bold=True)
        case SymbolTerm() if line.query.is_token:
            paint_symbol(board, part(room, 0, 44), str(line.query), lines)
            board.write(room.adjusted(56, 0, 0, 0), term_name(line.query), 22)
        case term:
            board.write(room, term_name(term), 22)


def _outline(whole: Part, now: Part) -> list[tuple[int, Part]]:
    """The parts with their depths: all if they fit, else the present one and its weightiest operands."""

    def walk(line: Part, depth: int) -> Iterator[tuple[int, Part]]:
        yield depth, line
        for operand in line.operands:
            yield from walk(operand, depth + 1)

    if len(everything := list(walk(whole, 0))) <= _MOST_ROWS:
        return everything
    nearest = sorted(now.operands, key=lambda operand: abs(operand.probability - now.probability))
    return [(0, now), *((1, operand) for operand in now.operands if operand in nearest[: _MOST_ROWS - 1])]
