"""Chapter: how the default method pairs the notes of two melodies, and makes a ranking of that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from scoreseek.engine.lessons.alignment import USUAL, Match
from scoreseek.engine.melodies import Melody
from scoreseek.engine.melodies.scores import bar_of, note_name, notes_in, transposed
from scoreseek.gui import theme
from scoreseek.gui.engraving import Sheet
from scoreseek.gui.engraving.system import SPACE, Marks, PlacedSystem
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
    signed,
)
from scoreseek.gui.lessons.ranking import Standing, paint_standing, verdict
from scoreseek.plurals import counted

_NOTES, _MOST_FOLLOWED, _MOST_CELLS = 9, 8, 16
_NAME, _SCORE = 26, 14  # the heights of a melody's name and of a note's score


@dataclass(frozen=True)
class Trial:
    melody: Melody
    title: str
    own: str | None  # the song that it is labelled with
    bar: int
    note: int | None  # the one that the buttons change
    match: Match
    songs: Mapping[str, Sequence[float]]  # the similarities of a few songs' variations
    standing: Standing


class Passage:
    """A few bars of the melody, over those of the variation that they pair with."""

    def __init__(self, trial: Trial, semitones: int) -> None:
        self.trial, self.other = trial, transposed(trial.match.variation.melody, semitones)
        bars = _bars_from(trial.melody, trial.bar, _NOTES)
        self.notes = notes_in(trial.melody, bars)
        paired = [trial.match.partners[note] for note in self.notes if note in trial.match.partners]
        first = paired[0] if paired else min(self.notes.start, len(self.other.notes) - 1)
        start = bar_of(self.other, first)
        wanted = (paired[-1] + 1 - notes_in(self.other, range(start, start + 1)).start) if paired else _NOTES
        other_bars = _bars_from(self.other, start, min(wanted, 2 * _NOTES))
        self.others = notes_in(self.other, other_bars)
        sheets = (Sheet(trial.melody), bars), (Sheet(self.other), other_bars)
        width = max(1.3 * SPACE * max(sheet.score.width_of(its) for sheet, its in sheets), 560)
        self._upper = PlacedSystem(*sheets[0], QPointF(), width)
        self._lower = PlacedSystem(*sheets[1], QPointF(0, self._upper.rect.bottom()), width)
        self._moved = f", moved {_moved(semitones)}" * bool(semitones)

    def agree(self, note: int, other: int) -> bool:
        return (self.trial.melody.notes[note].pitch - self.other.notes[other].pitch) % 12 == 0

    def paint(
        self, board: Board, pairs: Mapping[int, int], scored: Sequence[int] = (), now: int | None = None
    ) -> None:
        """`scored` notes show what they add."""
        upper, lower, match = self._upper, self._lower, self.trial.match
        above, below = (
            {head.note: line.centre(head) for head in reversed(line.heads)} for line in (upper, lower)
        )
        board.write(QRectF(0, 0, WIDTH, _NAME), self.trial.title, 18, board.ink.quiet, CENTRE)
        name = f"{match.variation.title}{self._moved}"
        board.write(QRectF(0, HEIGHT - _NAME, WIDTH, _NAME), name, 18, board.ink.quiet, CENTRE)
        extent = (upper.rect | lower.rect).adjusted(0, -_SCORE, 0, 0)
        with board.within(QRectF(0, _NAME, WIDTH, HEIGHT - 2 * _NAME), extent, most=2.2):
            for note, other in pairs.items():
                if note in above and other in below:
                    colour = theme.RIGHT if self.agree(note, other) else theme.WRONG
                    board.line(
                        above[note], below[other], board.ink.wash(0.75, colour), 5 if note == now else 2.5
                    )
            upper.paint(board.painter, board.ink, Marks(lit=[] if now is None else [now]))
            lower.paint(
                board.painter, board.ink, Marks(lit=[other for note, other in pairs.items() if note == now])
            )
            for note in self.notes:
                reach = QRectF(above[note].x() - 13, upper.rect.top(), 26, upper.rect.height())
                board.offer("note", note, reach)
                if note in scored:
                    room = QRectF(reach.left() - 6, -_SCORE, 38, _SCORE)
                    board.write(room, signed(match.scores[note]), 10, align=CENTRE, bold=note == now)


def steps(trial: Trial) -> list[Step]:
    match = trial.match
    written, moved = Passage(trial, 0), Passage(trial, match.transposition)
    in_order = dict(zip(moved.notes, moved.others, strict=False))
    paired = {note: match.partners[note] for note in moved.notes if note in match.partners}
    plain, aligned = (sum(moved.agree(*pair) for pair in pairs.items()) for pairs in (in_order, paired))
    key = match.transposition % 12
    return [
        Step(
            "Two melodies",
            f"Is the upper melody a variation of “{match.song}”? The default method needs no trees to tell: "
            "it lays the melody beside each known variation. Below is the nearest.",
            "Click a note, or change one, at any step. The melody is never compared with itself.",
            partial(written.paint, pairs={}, now=trial.note),
        ),
        Step(
            "Any key",
            f"All twelve transpositions are tried at once. The variation {_fits(match.transposition)} "
            f"takes {chance(match.keys[key])} of the weight.",
            "The transposition is part of a hidden Markov model's state, so nobody need name a key.",
            partial(_paint_keys, match),
        ),
        Step(
            "First with first",
            f"Paired in their order, {plain} of these {counted(len(moved.notes), 'note')} find their pitch. "
            "One note more or fewer shifts all that follow.",
            "Green joins equal pitches, and red unequal ones. Try Halve or Rest on a note.",
            partial(moved.paint, pairs=in_order, now=trial.note),
        ),
        Step(
            "Every pairing",
            "So every way of pairing the notes is weighed. Each is a path through this grid, "
            "and the stronger a square's colour, the more of the weight passes there.",
            "The forward algorithm sums them all. A diagonal step pairs two notes; others add or skip one.",
            partial(_paint_grid, moved),
        ),
        *_following(moved, paired),
        Step(
            "The alignment",
            f"Aligned, {aligned} of these {counted(len(moved.notes), 'note')} find their pitch. "
            f"Over the whole melody a note adds {match.similarity:.2f} on average: that is the similarity.",
            "The pairs that the most paths go through are drawn, but the score counts every path.",
            partial(moved.paint, pairs=paired, scored=moved.notes, now=trial.note),
        ),
        Step(
            "Every variation",
            "Each dot is a variation, aligned in the same way. "
            "A song stands about as high as its nearest ones.",
            "A song's score is a soft maximum of its similarities. We followed the ringed one.",
            partial(_paint_songs, trial),
        ),
        Step(
            "The ranking",
            verdict("By alignment", trial.standing, "Change a note, and watch the scores."),
            "Best, the default method. The trees settle close calls, and a melody that is near no song "
            "gets “none of these”.",
            partial(paint_standing, room=QRectF(200, 0, 750, HEIGHT), standing=trial.standing, own=trial.own),
        ),
    ]


def _following(passage: Passage, paired: Mapping[int, int]) -> Iterator[Step]:
    trial, match = passage.trial, passage.trial.match
    for note in notes_in(trial.melody, range(trial.bar, trial.bar + 1))[:_MOST_FOLLOWED]:
        name = note_name(trial.melody, note)
        if note not in paired:
            sentence = f"This {name} finds no partner. The shorter such a note is, the less that costs."
        else:
            other, skipped = note_name(passage.other, paired[note]), match.passed_over(note)
            sentence = f"This {name} pairs with the {other} below"
            sentence += f", passing over {counted(skipped, 'note')}." if skipped else "."
            if not passage.agree(note, paired[note]):
                sentence += " The pitch is wrong, but its place in the line speaks for it."
        so_far = {own: other for own, other in paired.items() if own <= note}
        yield Step(
            "Note by note",
            f"{sentence} It scores {signed(match.scores[note])}.",
            "In nats, given the notes before. A pair gains for its pitch, and loses by how far it differs "
            "in interval, contour, length and metre.",
            partial(passage.paint, pairs=so_far, scored=range(passage.notes.start, note + 1), now=note),
        )


def _bars_from(melody: Melody, first: int, notes: int) -> range:
    """As few as hold so many notes."""
    ends = range(first + 1, len(melody.bars) + 1)
    return range(
        first, next((end for end in ends if len(notes_in(melody, range(first, end))) >= notes), ends[-1])
    )


def _moved(semitones: int) -> str:
    return f"{'up' if semitones > 0 else 'down'} {counted(abs(semitones), 'semitone')}"


def _fits(semitones: int) -> str:
    return f"moved {_moved(semitones)}" if semitones else "as it stands"


def _paint_keys(match: Match, board: Board) -> None:
    octaves = 12 * ((match.transposition + 5) // 12)
    shifts = range(octaves - 5, octaves + 7)
    for room, shift in zip(columns(QRectF(0, 0, WIDTH, HEIGHT - 34), 12, gap=10), shifts, strict=True):
        share, chosen = match.keys[shift % 12], shift == match.transposition
        track = room.adjusted(14, 34, -14, -34)
        board.painter.fillRect(track, board.ink.wash(0.06, board.ink.text))
        track.setTop(track.bottom() - share * track.height())
        board.painter.fillRect(track, FOCUS if chosen else board.ink.accent)
        if share >= 0.001:
            board.write(rows(room, 1, 30)[0], chance(share), 20, align=CENTRE, bold=chosen)
        below = QRectF(room.left(), room.bottom() - 30, room.width(), 30)
        board.write(below, signed(shift, 0), 22, align=CENTRE, bold=chosen)
    axis = QRectF(0, HEIGHT - 30, WIDTH, 30)
    board.write(axis, "semitones by which the variation is moved", 18, board.ink.quiet, CENTRE)


def _paint_grid(passage: Passage, board: Board) -> None:
    """All of it, and beside it the passage."""
    trial, shares = passage.trial, passage.trial.match.shares
    notes, others = passage.notes[:_MOST_CELLS], passage.others[: _MOST_CELLS + 6]
    side = (HEIGHT - 60) / max(shares.shape)
    whole = QRectF(40, 60, side * shares.shape[1], side * shares.shape[0])
    board.write(QRectF(40, 24, 400, 30), "Both melodies, whole", 18, board.ink.quiet)
    board.painter.fillRect(whole, board.ink.wash(0.06, board.ink.text))
    for note, other in np.argwhere(shares > 0.02).tolist():
        cell = QRectF(whole.left() + other * side, whole.top() + note * side, max(side, 2), max(side, 2))
        board.painter.fillRect(cell, board.ink.wash(0.1 + 0.9 * shares[note, other]))
    frame = QRectF(others.start * side, notes.start * side, len(others) * side, len(notes) * side)
    board.box(frame.translated(whole.topLeft()), edge=FOCUS, width=3)

    width, height = min(580 / max(len(others), 1), 44), min((HEIGHT - 60) / max(len(notes), 1), 44)
    close = QRectF(WIDTH - 590, 60, width * len(others), height * len(notes))
    board.write(QRectF(close.left(), 0, 580, 28), "The variation's notes →", 18, board.ink.quiet)
    board.write(QRectF(close.left() - 150, 60, 100, 72), "The melody's notes ↓", 18, board.ink.quiet, RIGHT)
    for room, other in zip(columns(close, len(others)), others, strict=True):
        board.write(QRectF(room.left(), 30, width, 28), note_name(passage.other, other), 17, align=CENTRE)
    for row, note in zip(rows(close, len(notes)), notes, strict=True):
        name = QRectF(row.left() - 48, row.top(), 40, height)
        board.write(name, note_name(trial.melody, note), 17, align=RIGHT, bold=note == trial.note)
        board.offer("note", note, row | name)
        for cell, other in zip(columns(row, len(others)), others, strict=True):
            colour = board.ink.wash(0.07 + 0.93 * shares[note, other])
            board.painter.fillRect(cell.adjusted(1, 1, -1, -1), colour)
    board.box(close, edge=FOCUS, width=3)


def _paint_songs(trial: Trial, board: Board) -> None:
    values = [*USUAL, *(value for song in trial.songs.values() for value in song)]
    low, high, axis = min(values), max(values), QRectF(420, 0, WIDTH - 520, HEIGHT - 56)

    def x(value: float) -> float:
        return axis.left() + axis.width() * (value - low) / (high - low)

    for value, name in zip(USUAL, ("unrelated tunes", "the same notes"), strict=True):
        board.line(QPointF(x(value), 0), QPointF(x(value), axis.bottom()), board.ink.faint)
        below = QRectF(x(value) - 95, axis.bottom() + 2, 190, 54)
        board.write(below, f"{value:.1f}\n{name}", 18, board.ink.quiet, CENTRE)
    lines = rows(QRectF(0, 0, WIDTH, axis.bottom()), len(trial.songs), 80)
    for row, (song, similarities) in zip(lines, trial.songs.items(), strict=True):
        y, colour = row.center().y(), theme.RIGHT if song == trial.own else board.ink.accent
        board.write(part(row, 0, 390), song, 21, align=RIGHT)
        board.line(QPointF(axis.left(), y), QPointF(axis.right(), y), board.ink.faint, 1)
        for value in similarities:
            board.dot(QPointF(x(value), y), 8, theme.translucent(colour, 0.6))
        if song == trial.match.song:
            board.dot(QPointF(x(trial.match.similarity), y), 13, edge=FOCUS)
