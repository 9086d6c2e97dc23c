"""Chapter: from a staff's frames, by the lattice and the posteriorgram, to the index."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage

from scoreseek.engine.lessons.staves import Working, glyphs, unshared
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.project import Project
from scoreseek.gui import theme
from scoreseek.gui.lessons.bars import FOCUS
from scoreseek.gui.lessons.board import CENTRE, HEIGHT, RIGHT, WIDTH, Board, Step, chance, columns, part, rows
from scoreseek.gui.lessons.strips import Stretch, paint_choices, paint_symbol, spoken
from scoreseek.gui.manuscripts.pictures import to_qimage
from scoreseek.gui.manuscripts.posteriors import Overlay
from scoreseek.gui.query.names import token_name
from scoreseek.notation.tokens import GAP
from scoreseek.plurals import counted

_ZOOM = 4
_NEAR = 44  # columns on either side of the place, whose symbols are compared
_MOST_PATHS, _MOST_CURVES, _MOST_CHOICES, _MOST_SPOTS = 3, 5, 4, 20


@dataclass(frozen=True)
class Subject:
    """A staff's picture, and a recogniser's working on it."""

    staff: PageStaff
    image: QImage
    working: Working
    overlay: Overlay

    @classmethod
    def of(cls, project: Project, staff: PageStaff, model: str) -> "Subject":
        working = Working.of(project.models.names()[model], project.pages.lattice(staff, model))
        return cls(staff, strip_image(project, staff), working, Overlay.of(working.posteriorgram))

    @property
    def columns(self) -> int:
        return self.staff.geometry.width

    @property
    def lines(self) -> int:
        return self.staff.geometry.lines

    def choices(self, column: float) -> list[tuple[str, float]]:
        return self.overlay.competitors(min(column, self.overlay.columns - 1))[:_MOST_CHOICES]


def strip_image(project: Project, staff: PageStaff) -> QImage:
    return to_qimage(staff.geometry.strip(project.pages.image(staff.page), _ZOOM))


def steps(subject: Subject, column: float) -> list[Step]:
    working, spots = subject.working, subject.working.reading.spots
    frame, choices = working.frame_at(column), subject.choices(column)
    variants = working.variants(column - _NEAR, column + _NEAR)[:_MOST_PATHS]
    rivals = working.leading(column - 2, column + 2)[:2]
    return [
        Step(
            "The staff",
            "The staff is cut from the page and straightened. At the orange mark the recogniser is "
            f"{chance(choices[0][1])} sure. Click to look elsewhere.",
            f"The strip: {subject.columns:,} pixels wide, at the same height whatever the size of the scan.",
            partial(_paint_close_up, subject, column, False),
        ),
        Step(
            "Frames",
            f"It is sliced into {working.frames:,} thin frames, to be read from left to right. "
            "Nobody has said where one symbol ends and the next begins.",
            f"Each frame is {counted(working.posteriorgram.frame_width, 'pixel')} wide. "
            f"Recogniser: {working.name}.",
            partial(_paint_close_up, subject, column, True),
        ),
        Step(
            "The best path",
            f"The likeliest way through the frames reads {counted(len(working.best), 'symbol')}. "
            f"The recogniser gives exactly that reading {chance(working.paths[0].probability)}.",
            "The Viterbi path. A transcription would keep this and throw the rest away.",
            partial(_paint_best, subject, column),
        ),
        Step(
            "Lattice paths",
            "Other paths read this place differently, and they are kept too."
            if len(variants) > 1
            else f"All of the {counted(len(working.paths), 'best path')} read this place alike. "
            "Choose a more doubtful one to see them part.",
            "The lattice is a graph of the likely paths. Each figure is for a reading of the whole staff.",
            partial(_paint_paths, subject, column),
        ),
        Step(
            "One frame",
            f"Add up the paths by what they put in this frame: {spoken(choices[0][0])} "
            f"gets {chance(choices[0][1])}.",
            f"The posteriors S(v, x, i) at frame i = {frame + 1}, by forward-backward. "
            "With all the fainter ones, they add up to one.",
            partial(_paint_frame, subject, column),
        ),
        Step(
            "The posteriorgram",
            "Frame after frame, each symbol gets a curve that rises where it may be written.",
            "The posteriorgram S(v, x, i): a row for each symbol v, a column for each frame i.",
            partial(_paint_curves, subject, column),
        ),
        *(_maximum(subject, token) for token in rivals),
        Step(
            "The index",
            f"A search for a symbol needs only its maximum: {counted(len(spots), 'number')} for this staff."
            + f" These are the {_MOST_SPOTS} least certain." * (len(spots) > _MOST_SPOTS),
            "The probabilistic index. Tinted symbols are not in the best path, yet can be found.",
            partial(_paint_index, subject),
        ),
    ]


def _maximum(subject: Subject, token: str) -> Step:
    peak = chance(subject.working.reading.spots[token].probability)
    read = token in subject.working.paths[0].tokens
    return Step(
        "The maximum",
        f"Does this staff hold {spoken(token)}? "
        + (
            f"The top of its curve answers: {peak}."
            if read
            else f"The best path says no, but its curve reaches {peak}."
        ),
        f"P(staff x holds v) ≈ the maximum of S(v, x, i) over all frames i, which is {peak}",
        partial(_paint_maximum, subject, token),
    )


def _paint_overview(board: Board, subject: Subject, close: Stretch) -> float:
    """The whole staff, with a frame that opens on to the close view. Returns where that begins."""
    whole = Stretch.whole(subject.columns, tallest=100)
    whole.paint_image(board, subject.image, 0)
    framed, top = whole.rect(close.left, close.right, 0, whole.height), whole.height + 24
    board.box(framed, edge=FOCUS, width=3)
    board.line(framed.bottomLeft(), QPointF(close.x, top), FOCUS)
    board.line(framed.bottomRight(), QPointF(close.at(subject.columns), top), FOCUS)
    return top


def _paint_close_up(subject: Subject, column: float, sliced: bool, board: Board) -> None:
    width = subject.working.posteriorgram.frame_width
    close = Stretch.around(column, subject.columns, 230, 180, WIDTH - 360)
    room = close.paint_image(board, subject.image, _paint_overview(board, subject, close))
    board.box(close.rect(column - 8, column + 8, room.top(), room.height()), edge=FOCUS, width=3)
    if sliced:
        for frame in range(
            subject.working.frame_at(close.left) + 1, subject.working.frame_at(close.right) + 1
        ):
            if frame % 2:
                slice_ = close.rect(frame * width, (frame + 1) * width, room.top(), room.height())
                board.painter.fillRect(slice_, theme.translucent(theme.BLUE, 0.22))


def _paint_best(subject: Subject, column: float, board: Board) -> None:
    close = Stretch.around(column, subject.columns, 420)
    room = close.paint_image(board, subject.image, 0)
    for index, glyph in enumerate(subject.working.best):
        if close.left <= glyph.middle <= close.right:
            colour = theme.translucent((theme.BLUE, theme.SKY)[index % 2], 0.18)
            board.box(close.rect(glyph.left, glyph.right, 0, HEIGHT).adjusted(1, 0, -1, 0), colour)
    below = QRectF(0, room.bottom(), WIDTH, HEIGHT - room.bottom())
    close.paint_reading(board, below, subject.working.best, subject.lines)


def _paint_paths(subject: Subject, column: float, board: Board) -> None:
    working = subject.working
    close = Stretch.around(column, subject.columns, 370, 170, 830, trim=13)
    room = close.paint_image(board, subject.image, 0)
    variants = working.variants(column - _NEAR, column + _NEAR)[:_MOST_PATHS]
    below = QRectF(0, room.bottom() + 4, WIDTH, HEIGHT - room.bottom() - 4)
    for row, (place, path) in zip(rows(below, len(variants), 100), variants, strict=True):
        own = glyphs(path)
        odd = unshared(own, working.best)
        board.write(part(row, 0, 150), f"path {place}" if place > 1 else "best path", 22, align=RIGHT)
        close.paint_reading(board, row, own, subject.lines, odd)
        board.write(part(row, -135, 135), chance(path.probability), 24, bold=True)


def _paint_frame(subject: Subject, column: float, board: Board) -> None:
    close = Stretch.around(column, subject.columns, 130, 0, 520)
    room = close.paint_image(board, subject.image, 40)
    width, frame = subject.working.posteriorgram.frame_width, subject.working.frame_at(column)
    board.box(close.rect(frame * width, (frame + 1) * width, 26, room.height() + 28), edge=FOCUS, width=3)
    paint_choices(board, QRectF(570, 40, WIDTH - 570, room.height()), subject.choices(column), subject.lines)


def _paint_curves(subject: Subject, column: float, board: Board) -> None:
    working = subject.working
    close = Stretch.around(column, subject.columns, 360, 340, WIDTH - 340, trim=13)
    room = close.paint_image(board, subject.image, 0)
    here = working.leading(column - 2, column + 2)[:2]
    tokens = [*dict.fromkeys([*here, *working.leading(column - _NEAR, column + _NEAR)])][: _MOST_CURVES - 1]
    below = QRectF(0, room.bottom() + 8, WIDTH, HEIGHT - room.bottom() - 8)
    for row, token in zip(rows(below, len(tokens) + 1, 70, 6), [*tokens, GAP], strict=True):
        paint_symbol(board, part(row, 0, 50), token, subject.lines)
        board.write(part(row, 62, 270), token_name(token), 18)
        close.paint_curve(board, row, working, token, board.ink.quiet if token == GAP else board.ink.accent)
    close.paint_cursor(board, column, 0, HEIGHT)


def _paint_maximum(subject: Subject, token: str, board: Board) -> None:
    whole = Stretch.whole(subject.columns, 150, WIDTH - 150, 130)
    room = whole.paint_image(board, subject.image, 0)
    plot = QRectF(whole.x, room.bottom() + 16, whole.width, HEIGHT - room.bottom() - 16)
    whole.paint_curve(board, plot, subject.working, token, board.ink.accent)
    spot = subject.working.reading.spots[token]
    peak = QPointF(whole.at((spot.left + spot.right) / 2), plot.bottom() - plot.height() * spot.probability)
    board.box(whole.rect(spot.left - 2, spot.right + 2, 0, room.height()), edge=FOCUS, width=3)
    board.line(QPointF(plot.left(), peak.y()), QPointF(plot.right(), peak.y()), FOCUS)
    board.box(QRectF(peak.x() - 6, peak.y() - 6, 12, 12), FOCUS)
    figure = QRectF(plot.left() - 150, min(peak.y() - 18, HEIGHT - 30), 140, 36)
    board.write(figure, chance(spot.probability), 28, align=RIGHT, bold=True)
    paint_symbol(board, QRectF(plot.left() - 110, 0, 80, room.height()), token, subject.lines)


def _paint_index(subject: Subject, board: Board) -> None:
    spots, best = subject.working.reading.spots, subject.working.paths[0].tokens
    unsure = sorted(spots, key=lambda token: spots[token].probability * (spots[token].probability - 1))
    tokens = sorted(unsure[:_MOST_SPOTS], key=lambda token: -spots[token].probability)
    cards = [
        c
        for row in rows(QRectF(0, 0, WIDTH, HEIGHT), 2, gap=12)
        for c in columns(row, _MOST_SPOTS // 2, gap=8)
    ]
    for card, token in zip(cards, tokens, strict=False):
        board.box(card, None if token in best else board.ink.wash(0.14, FOCUS), board.ink.faint, 1)
        paint_symbol(board, card.adjusted(16, 8, -16, -62), token, subject.lines)
        figure = QRectF(card.left() + 4, card.bottom() - 58, card.width() - 8, 30)
        board.write(figure, chance(spots[token].probability), 20, align=CENTRE, bold=True)
        board.meter(
            QRectF(card.left() + 10, card.bottom() - 22, card.width() - 20, 10), spots[token].probability
        )
