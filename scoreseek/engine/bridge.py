"""Between the two panels: melodies as manuscript queries, and staves as voices, works and melodies."""

from collections.abc import Mapping, Sequence

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.context import around_staff
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.staff_melodies import TEMPO, StaffPassage
from scoreseek.errors import InputError
from scoreseek.manuscript.parts import Span
from scoreseek.manuscript.search import passages
from scoreseek.melody.engraving.spelling import spelling_of
from scoreseek.melody.model import Melody
from scoreseek.melody.streams import Stream, stream_of
from scoreseek.notation.interpreter import interpret
from scoreseek.notation.symbols import Clef, Signature, Symbol, symbols_of
from scoreseek.notation.voices import voice_of
from scoreseek.notation.work import Voice, Work
from scoreseek.queries.query import Query


def melody_query(melody: Melody, bars: range | None = None) -> Query:
    """Finds the melody, or the notes that begin in some bars (counted from 0), at any transposition."""
    chosen = [melody.bars[number] for number in bars] if bars else melody.bars
    notes = [note for note in melody.notes if chosen[0].start <= note.onset < chosen[-1].end]
    return passages.melody_query([spelling_of(note, melody.key).degree for note in notes])


def staff_title(pages: Catalogue, staff: PageStaff) -> str:
    return f"{pages.caption(staff.page)}, staff {staff.number}"


def passage(pages: Catalogue, span: Span) -> StaffPassage:
    """A span with the music around it, ready to be shown, played, sought or identified."""
    staff = pages.staff(span.staff)
    title = staff_title(pages, staff)
    return StaffPassage(staff.reading.in_detail(), title, span.left, span.right, *around_staff(pages, staff))


def voice(pages: Catalogue, spans: Sequence[Span], name: str = "") -> Voice:
    """The music of some spans, one after another. Times are in quarter notes, and a minim is a half note.

    Each span is read under the clef and signature of its own staff. The mensuration is the one in force where
    the first begins, until a sign changes it.
    """
    parts = [passage(pages, span).tokens() for span in spans]
    if not parts:
        raise InputError("a voice needs at least one staff")
    before, own = symbols_of(parts[0][0]), symbols_of(parts[0][1])
    for (earlier, inside, _), (previous, previous_inside, _) in zip(parts[1:], parts, strict=False):
        follows_directly = earlier == previous + previous_inside
        own += ([] if follows_directly else _clef_after(symbols_of(earlier))) + symbols_of(inside)
    events = interpret(before + own + symbols_of(parts[-1][2]))
    return voice_of(events[len(before) : len(before) + len(own)], name)


def work(pages: Catalogue, title: str, voices: Mapping[str, Sequence[Span]]) -> Work:
    """Voices that begin together, by their names. For the staves of one page as a single voice:

    work(project.pages, "Kyrie", {"Tenor": [Span(staff.id) for staff in project.pages.staves(page)]})
    """
    found = tuple(voice(pages, spans, name) for name, spans in voices.items())
    for empty in (each for each in found if not each.notes):
        raise InputError(f"no note was read in the voice “{empty.name}”")
    return Work(title, found, TEMPO)


def stream(pages: Catalogue, title: str, voices: Mapping[str, Sequence[Span]]) -> Stream:
    """The `work` as a music21 score."""
    return stream_of(work(pages, title, voices))


def _clef_after(symbols: Sequence[Symbol]) -> list[Symbol]:
    """The clef and the signature that hold after some symbols."""
    clefs = [symbol for symbol in symbols if isinstance(symbol, Clef)]
    return [clefs[-1], Signature(interpret(symbols)[-1].signature)] if clefs else []
