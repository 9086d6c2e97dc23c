"""Chapter: the HMM and the neural recogniser, side by side on one staff."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF

from scoreseek.engine.lessons.staves import disagreements
from scoreseek.gui.lessons.bars import FOCUS
from scoreseek.gui.lessons.board import CENTRE, HEIGHT, RIGHT, WIDTH, Board, Step, chance, columns, part, rows
from scoreseek.gui.lessons.frames import Subject
from scoreseek.gui.lessons.strips import Stretch, paint_choices, spoken
from scoreseek.metrics import edit_distance
from scoreseek.plurals import counted

_MOST_PLACES = 4


def steps(pair: Sequence[Subject], column: float) -> list[Step]:
    """`pair` is the HMM's working and then the network's."""
    hmm, neural = (subject.working for subject in pair)
    places = disagreements(hmm, neural)
    shown = places[:: max(len(places) // _MOST_PLACES, 1)][:_MOST_PLACES]
    verdict = f"They differ in {counted(len(places), 'place')}." if places else "They agree on every symbol."
    return [
        Step(
            "Two readings",
            f"Two recognisers read the same staff. {verdict}",
            "An HMM and a neural network score the frames differently; the rest is the same for both.",
            partial(_paint_readings, pair),
        ),
        _place("The chosen place", pair, column),
        *(_place(f"Difference {places.index(g) + 1} of {len(places)}", pair, g.middle) for g in shown),
    ]


def _place(topic: str, pair: Sequence[Subject], column: float) -> Step:
    (old, old_chance), (new, new_chance) = (subject.choices(column)[0] for subject in pair)
    hmm, network = chance(old_chance), chance(new_chance)
    if old == new:
        sentence = f"Here both favour {spoken(old)}: the HMM at {hmm}, the network at {network}."
    else:
        sentence = f"Here the HMM favours {spoken(old)} ({hmm}), and the network {spoken(new)} ({network})."
    term = "Each one's posteriors at the marked frame. Being sure is not being right: judge by the ink."
    return Step(topic, sentence, term, partial(_paint_place, pair, column))


def _paint_readings(pair: Sequence[Subject], board: Board) -> None:
    whole, truth = Stretch.whole(pair[0].columns, tallest=120), pair[0].staff.truth
    room = whole.paint_image(board, pair[0].image, 0)
    below = QRectF(whole.x, room.bottom() + 10, whole.width, HEIGHT - room.bottom() - 10)
    for row, subject, other in zip(rows(below, 2, gap=6), pair, reversed(pair), strict=True):
        working, heading = (
            subject.working,
            columns(QRectF(0, row.top(), WIDTH, 30), 1, max(whole.width, 800))[0],
        )
        board.write(part(heading, 0, 320), working.name, 22, bold=True)
        facts = counted(len(working.best), "symbol")
        if truth is not None:
            facts += (
                f", {counted(edit_distance(truth, working.paths[0].tokens), 'error')} by the transcription"
            )
        board.write(part(heading, -480, 480), facts, 20, board.ink.quiet, RIGHT)
        odd = [glyph for glyph in working.best if not glyph.is_among(other.working.best)]
        whole.paint_reading(board, row.adjusted(0, 30, 0, 0), working.best, subject.lines, odd)


def _paint_place(pair: Sequence[Subject], column: float, board: Board) -> None:
    for room, subject in zip(columns(QRectF(0, 0, WIDTH, HEIGHT), 2, gap=50), pair, strict=True):
        close = Stretch.around(column, subject.columns, 300, room.left(), room.width())
        board.write(rows(room, 1, 30)[0], subject.working.name, 22, align=CENTRE, bold=True)
        image = close.paint_image(board, subject.image, 34)
        board.box(close.rect(column - 8, column + 8, image.top(), image.height()), edge=FOCUS, width=3)
        room.setTop(image.bottom() + 8)
        paint_choices(board, room, subject.choices(column)[:3], subject.lines)
