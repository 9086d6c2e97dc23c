"""The melodies that can be on show: a variation, a file or typed tune, or a passage of a manuscript."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from scoreseek.engine.melodies import Melodies, Method, Ranking
from scoreseek.gui.engraving import Sheet
from scoreseek.melody.engraving.values import notes_between
from scoreseek.melody.interpret import NO_CHOICES, interpret
from scoreseek.melody.model import Bar, Choices, Melody, Note
from scoreseek.melody.trees import bar_trees
from scoreseek.notation.work import Work


@dataclass(frozen=True)
class Stored:
    id: int


@dataclass(frozen=True)
class Loose:
    read: Callable[[], Work]
    origin: str
    choices: Choices = NO_CHOICES


@dataclass(frozen=True)
class Recognised:
    readings: Sequence[tuple[float, Melody]]  # likeliest first


Query = Stored | Loose | Recognised


@dataclass(frozen=True)
class Shown:
    """A query, read and ready to draw."""

    query: Query
    sheet: Sheet
    title: str
    origin: str
    piece: Work | None = None
    choices: Choices = NO_CHOICES
    song: str | None = None  # its label

    @property
    def subject(self) -> int | Melody:
        return self.query.id if isinstance(self.query, Stored) else self.sheet.melody

    def rank(self, melodies: Melodies, method: Method, k: int) -> Ranking:
        if isinstance(self.query, Recognised):
            return melodies.identify_readings(self.query.readings, method, k)
        return melodies.identify(self.subject, method, k)


def load(query: Query, melodies: Melodies) -> Shown:
    match query:
        case Stored(id):
            variation, piece, choices = melodies.variation(id), melodies.work(id), melodies.choices(id)
            sheet = with_trees(interpret(piece, choices))
            origin = f"A variation of “{variation.song}”" if variation.song else "In no song"
            return Shown(query, sheet, variation.name, origin, piece, choices, variation.song)
        case Loose(read, origin, choices):
            piece = read()
            return Shown(query, with_trees(interpret(piece, choices)), piece.title, origin, piece, choices)
        case Recognised(readings):
            likeliest = readings[0][1]
            among = f": the likeliest of {len(readings)} readings, all ranked" if len(readings) > 1 else ""
            return Shown(query, with_trees(likeliest), likeliest.title, f"From a manuscript{among}")


def with_trees(melody: Melody) -> Sheet:
    return Sheet(melody, bar_trees(melody))


def excerpt(melody: Melody, bars: range) -> Melody:
    """Some bars as a melody of their own."""
    start, end = melody.bars[bars[0]].start, melody.bars[bars[-1]].end
    notes = []
    for note in (melody.notes[index] for index in notes_between(melody, start, end)):
        onset = max(note.onset, start)
        notes.append(Note(onset - start, min(note.end, end) - onset, note.pitch))
    return replace(
        melody,
        title=f"{melody.title}, {bars_name(bars)}",
        notes=tuple(notes),
        bars=tuple(Bar(melody.bars[index].start - start, melody.bars[index].metre) for index in bars),
    )


def bars_name(bars: range) -> str:
    return f"bar {bars.stop}" if len(bars) == 1 else f"bars {bars.start + 1}–{bars.stop}"
