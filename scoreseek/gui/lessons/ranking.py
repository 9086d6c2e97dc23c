"""Chapter: change a note or K, and watch the tree and the ranking move."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPointF, QRectF

from scoreseek.engine.melodies import Candidate, Node
from scoreseek.gui import theme
from scoreseek.gui.lessons.bars import FOCUS, BarPicture
from scoreseek.gui.lessons.board import CENTRE, HEIGHT, RIGHT, WIDTH, Board, Step, chance, columns, part, rows

_BAR_ROOM, _LIST_ROOM = QRectF(0, 0, 470, HEIGHT), QRectF(510, 0, WIDTH - 510, HEIGHT)
_LISTED = 5
_INVITATION = "Change a note or K."


@dataclass(frozen=True)
class Standing:
    """The songs, best first, and how they stood before the last change, if there was one."""

    now: Sequence[Candidate]
    before: Sequence[Candidate] = ()
    earlier: str = "Before the change"  # what `before` is
    none: float | None = None  # the probability of “none of these”, if the method has one


@dataclass(frozen=True)
class Trial:
    picture: BarPicture
    original: Node  # the bar's tree before any note was changed
    note: int | None  # the one that the buttons change
    own: str | None  # the song that the melody is labelled with
    k: int
    bar: Standing
    melody: Standing
    orders: Mapping[int, Sequence[Candidate]]  # the whole melody's ranking at each K


def steps(trial: Trial) -> list[Step]:
    method = (
        f"Trees as published, K = {trial.k}. The score is log P(melody | song); "
        "the share softens it by length. Only a copy is changed."
    )
    leaders = {candidates[0].song for candidates in trial.orders.values()}
    return [
        Step(
            "One bar",
            verdict(f"On bar {trial.picture.bar + 1} alone", trial.bar, _INVITATION),
            method,
            partial(_paint, trial, trial.bar),
        ),
        Step(
            "The whole melody",
            verdict("On all the bars together", trial.melody, _INVITATION),
            method,
            partial(_paint, trial, trial.melody),
        ),
        Step(
            "Every K",
            "A small K sees little and forgives much; a large K sees more, but has met fewer of its forks. "
            + ("Here all agree on the song." if len(leaders) == 1 else "Here they disagree on the song."),
            "K is the number of levels in a fork. The whole melody is ranked.",
            partial(_paint_orders, trial),
        ),
    ]


def verdict(basis: str, standing: Standing, invitation: str) -> str:
    first = standing.now[0]
    text = f"{basis}, “{first.song}” leads with {chance(first.probability)}."
    if not standing.before:
        return f"{text} {invitation}"
    old = standing.before[0]
    who = "it had" if old.song == first.song else f"“{old.song}” led with"
    return f"{text} {standing.earlier} {who} {chance(old.probability)}."


def _paint(trial: Trial, standing: Standing, board: Board) -> None:
    old = {(node.start, node.end): node.label for node in trial.original.walk()}
    changed = [node for node in trial.picture.root.walk() if old.get((node.start, node.end)) != node.label]
    trial.picture.paint(board, _BAR_ROOM, ringed=changed, lit=[] if trial.note is None else [trial.note])
    paint_standing(board, _LIST_ROOM, standing, trial.own)


def paint_standing(board: Board, room: QRectF, standing: Standing, own: str | None) -> None:
    heading, listing = rows(room, 1, 26)[0], room.adjusted(0, 30, 0, 0)
    if standing.before:
        board.line(heading.topLeft() + QPointF(46, 3), heading.bottomLeft() + QPointF(46, -3), FOCUS, 4)
        board.write(part(heading, 56, 330), standing.earlier, 16, board.ink.quiet)
    board.write(part(heading, -215, 100), "score", 16, board.ink.quiet, RIGHT)
    board.write(part(heading, -110, 110), "share", 16, board.ink.quiet, RIGHT)
    if standing.none is not None:
        listing.setBottom(room.bottom() - 34)
        last = QRectF(listing.bottomLeft(), room.bottomRight())
        board.write(part(last, 44, 400), "None of these", 21, board.ink.quiet)
        board.write(part(last, -110, 110), chance(standing.none), 20, align=RIGHT, bold=True)
    _paint_list(board, listing, standing, own, scores=True)


def _paint_orders(trial: Trial, board: Board) -> None:
    rooms = columns(QRectF(0, 0, WIDTH, HEIGHT), len(trial.orders), gap=16)
    for room, (k, candidates) in zip(rooms, trial.orders.items(), strict=True):
        board.box(room, edge=board.ink.accent if k == trial.k else board.ink.faint)
        board.write(rows(room, 1, 48)[0], f"K = {k}", 26, align=CENTRE, bold=True)
        _paint_list(board, room.adjusted(8, 48, -12, -4), Standing(candidates), trial.own, scores=False)


def _paint_list(board: Board, room: QRectF, standing: Standing, own: str | None, scores: bool) -> None:
    """The first few songs, and the melody's own wherever it comes."""
    listed = [(place, c) for place, c in enumerate(standing.now, 1) if place <= _LISTED or c.song == own]
    before = {candidate.song: (place, candidate) for place, candidate in enumerate(standing.before, 1)}
    for row, (place, candidate) in zip(rows(room, len(listed), 72), listed, strict=True):
        words = QRectF(row.left(), row.top(), row.width(), row.height() - 22)
        track = QRectF(row.left() + 44, words.bottom(), row.width() - 44, 12)
        old_place, old = before.get(candidate.song, (place, None))
        board.write(part(words, 0, 40), str(place), 20, board.ink.quiet, CENTRE)
        if old_place != place:
            move = f"{'▲' if place < old_place else '▼'}{abs(old_place - place)}"
            board.write(QRectF(row.left() - 8, track.top() - 6, 52, 22), move, 16, None, CENTRE)
        name = "✓\N{NO-BREAK SPACE}" * (candidate.song == own) + candidate.song
        board.write(part(words, 44, row.width() - 150 - 105 * scores), name, 21)
        if scores:
            score = f"{candidate.score:.{1 if standing.none is None else 2}f}".replace("-", "−")
            board.write(part(words, -215, 100), score, 20, align=RIGHT)
        board.write(part(words, -110, 110), chance(candidate.probability), 20, align=RIGHT, bold=True)
        board.meter(track, candidate.probability, theme.RIGHT if candidate.song == own else None)
        if old:
            x = track.left() + track.width() * old.probability
            board.line(QPointF(x, track.top() - 3), QPointF(x, track.bottom() + 3), FOCUS, 4)
