"""Chapter: how the voices of a work proofread each other."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage

from scoreseek.engine.lessons.works import Loss, dissonant, lose
from scoreseek.engine.pages import STRIP_HEIGHT
from scoreseek.engine.project import Project
from scoreseek.engine.works import PageWork, WorkScore
from scoreseek.engine.works.engraving import Engraving
from scoreseek.gui.lessons.board import HEIGHT, WIDTH, Board, Step, part, rows
from scoreseek.gui.lessons.frames import strip_image
from scoreseek.gui.lessons.strips import Stretch
from scoreseek.gui.query.names import shape_name
from scoreseek.gui.score.score_view import CHANGED, CLASHING
from scoreseek.gui.score.sheet import SPACE, SheetSystem
from scoreseek.gui.score.workspace import voice_colour
from scoreseek.gui.widgets import sentence
from scoreseek.notation.tokens import split_token
from scoreseek.plurals import counted

_MOST_VOICES = 5
_NAME_ROOM, _SCORE_WIDTH = 120, 800
_AROUND = 260  # columns


@dataclass(frozen=True)
class Subject:
    loss: Loss
    openings: Sequence[QImage]  # the first staff of each voice
    image: QImage  # of the staff with the lost symbol

    @classmethod
    def of(cls, project: Project, work: PageWork, number: int) -> "Subject":
        loss = lose(project.works, work, number)
        ids = [
            *(voice.symbols.places[0].staff for voice in loss.stacked.voices[:_MOST_VOICES]),
            loss.place.staff,
        ]
        *openings, image = (strip_image(project, project.pages.staff(id)) for id in ids)
        return cls(loss, openings, image)


def steps(subject: Subject) -> list[Step]:
    loss, change = subject.loss, subject.loss.change
    voice, lost = loss.stacked.voices[loss.voice], shape_name(split_token(loss.token)[0])
    name, notes = voice.music.name, len(voice.music.notes)
    before, after = (dissonant(score, loss.voice) for score in (loss.stacked, loss.together))
    bar = Engraving(loss.stacked).bar_of(loss.voice, loss.symbol)
    changed = [it.index for it in loss.together.changes if it.voice == loss.voice]
    outcome = "It has its notes again." if loss.restored else "But that is not what the page has."
    return [
        Step(
            "The parts",
            "Each singer reads a part of their own. Only the lengths of the notes say which of them sound "
            "together.",
            "Clefs, custodes and final bar lines tell where each voice begins and ends.",
            partial(_paint_parts, subject),
        ),
        Step(
            "A lost symbol",
            f"Suppose that the recogniser had missed this {lost} in {name}.",
            "A search would hardly notice. In a score, it moves every note after it.",
            partial(_paint_loss, subject),
        ),
        Step(
            "Stacked",
            f"With the voices stacked as they were read, {len(before)} of the {notes} notes of {name} "
            "begin on a dissonance.",
            "Each voice's best reading alone. Seconds, sevenths and tritones are ringed.",
            partial(_paint_score, loss.stacked, bar, loss.voice, [(before, CLASHING)]),
        ),
        Step(
            "Read together",
            f"The reading that best fits the other voices has {counted(len(changed), 'change')} in {name}, "
            f"and leaves {counted(len(after), 'such dissonance')}. {outcome}",
            sentence(change.reason) if change else "No change outweighs the recogniser's certainty.",
            partial(_paint_score, loss.together, bar, loss.voice, [(after, CLASHING), (changed, CHANGED)]),
        ),
    ]


def _paint_parts(subject: Subject, board: Board) -> None:
    lines = rows(QRectF(0, 0, WIDTH, HEIGHT), len(subject.openings), 130, 6)
    widest = max(image.width() / image.height() for image in subject.openings)
    height = min(lines[0].height(), (WIDTH - _NAME_ROOM) / widest)
    for row, voice, image in zip(lines, subject.loss.stacked.voices, subject.openings, strict=False):
        columns, width = (image.width() * tall / image.height() for tall in (STRIP_HEIGHT, height))
        row.translate((WIDTH - _NAME_ROOM - widest * height) / 2, 0)
        row.setHeight(height)
        board.box(part(row, 0, _NAME_ROOM - 8), board.ink.wash(0.3, voice_colour(voice.number)))
        board.write(part(row, 10, _NAME_ROOM - 24), voice.music.name)
        Stretch(0, columns, row.left() + _NAME_ROOM, width).paint_image(board, image, row.top())


def _paint_loss(subject: Subject, board: Board) -> None:
    place, image = subject.loss.place, subject.image
    stretch = Stretch.around(place.centre, image.width() * STRIP_HEIGHT // image.height(), _AROUND)
    room = stretch.paint_image(board, image, (HEIGHT - stretch.height) / 2)
    board.box(stretch.rect(place.left, place.right, room.top(), room.height()), edge=CLASHING, width=4)


def _paint_score(
    score: WorkScore, bar: int, voice: int, rings: Sequence[tuple[Collection[int], QColor]], board: Board
) -> None:
    """From the bar before that one, as far as fits."""
    engraving = Engraving(score)
    bars = engraving.line_from(max(bar - 1, 0), _SCORE_WIDTH / SPACE)
    rect = QRectF(0, 0, _SCORE_WIDTH, engraving.system_height * SPACE)
    system = SheetSystem(engraving, bars, rect, board.ink.text.name())
    with board.within(QRectF(0, 0, WIDTH, HEIGHT), rect.adjusted(-4 * SPACE, 0, 0, 0)):
        board.painter.fillRect(
            system.staves[voice], board.ink.wash(0.2, voice_colour(score.voices[voice].number))
        )
        system.paint(board.painter, board.ink)
        for symbols, colour in rings:
            system.ring(board.painter, [(voice, symbol) for symbol in symbols], colour)
