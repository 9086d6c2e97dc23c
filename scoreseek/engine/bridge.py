"""Between the two panels: melodies as manuscript queries, and manuscript staves as melodies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, dropwhile
from math import inf

from scoreseek.errors import InputError
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search import passages
from scoreseek.manuscript.search.pitch import ASSUMED_BOTTOM_LINE, LETTERS, bottom_line_pitch
from scoreseek.manuscript.search.query import Query
from scoreseek.manuscript.symbols import DURATIONS, GAP, is_note, split_token
from scoreseek.melody.engraving.spelling import spell
from scoreseek.melody.files.notation import midi_pitch
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Choices, Melody, Metre, Note
from scoreseek.notation.mensuration import Mensuration
from scoreseek.notation.work import Voice, Work

RHYTHM_ASSUMPTION = (
    "Mensural rhythm is simplified. A minim is a half note, each shape is worth two of the next, and a dot "
    "adds a half; perfection, alteration, colour and proportions are ignored. Notes in ligature are "
    "semibreves, chant notes are equal, and bars follow the mensuration sign or are estimated."
)
TEMPO = 160.0  # quarter notes a minute, since the minim often carries the beat
ALTERNATIVES = 8

_ALTERATIONS = {"accidental.flat": -1, "accidental.natural": 0, "accidental.sharp": 1}
_METRES = {"metersign.C": Metre(2, 2), "metersign.C/": Metre(4, 2)}
_METRES |= dict.fromkeys(("metersign.O", "metersign.O/"), Metre(3, 1))
_METRES |= dict.fromkeys(("metersign.CZ", "metersign.Z", "digit.3"), Metre(3, 2))
_READINGS_TRIED = 48  # many differ only in what does not sound


@dataclass(frozen=True)
class _Event:
    """A note or a rest."""

    index: int  # of its token
    length: Fraction
    pitch: int | None  # MIDI number
    sharps: int  # in the signature; flats are negative


@dataclass(frozen=True)
class _Passage:
    notes: tuple[Note, ...]  # from time 0
    sharps: int
    metre: Metre | None
    pickup: Fraction | None


def melody_query(melody: Melody, bars: range | None = None) -> Query:
    """Finds the melody, or the notes that begin in some bars (counted from 0), at any transposition."""
    chosen = [melody.bars[number] for number in bars] if bars else melody.bars
    notes = [note for note in melody.notes if chosen[0].start <= note.onset < chosen[-1].end]
    return passages.melody_query([spell(note.pitch, melody.key).step for note in notes])


def reading_melody(
    reading: Reading, title: str, left: float = -inf, right: float = inf, before: Sequence[str] = ()
) -> Melody:
    """The best reading between two columns, under `RHYTHM_ASSUMPTION`.

    `before` holds the tokens of the staves before, whose clef, signature and mensuration sign may last.
    """
    inside = passages.slots_between(reading, left, right)
    return _melody(title, _passage(before, [slot.best for slot in reading.slots], inside))


def reading_melodies(
    reading: Reading, title: str, left: float = -inf, right: float = inf, before: Sequence[str] = ()
) -> list[tuple[float, Melody]]:
    """The likeliest melodies that the passage may be, best first, with weights that sum to one."""
    inside = passages.slots_between(reading, left, right)
    # Doubt outside the passage would use up the alternatives, unless it is about the clef.
    slots = tuple(
        slot
        if index in inside or slot.best.startswith("clef.")
        else replace(slot, choices=((slot.best, 1.0),))
        for index, slot in enumerate(reading.slots[: inside.stop])
    )
    weights: defaultdict[_Passage, float] = defaultdict(float)
    for probability, tokens in passages.likeliest_readings(Reading(slots, {}), _READINGS_TRIED):
        if (passage := _passage(before, tokens, inside)).notes:
            weights[passage] += probability
    if not weights:
        return [(1.0, reading_melody(reading, title, left, right, before))]
    likeliest = sorted(weights.items(), key=lambda item: -item[1])[:ALTERNATIVES]
    total = sum(weight for _, weight in likeliest)
    return [(weight / total, _melody(title, passage)) for passage, weight in likeliest]


def _melody(title: str, passage: _Passage) -> Melody:
    if not passage.notes:
        raise InputError("no note was read there: select a passage with notes")
    piece = Work(title, (Voice("", passage.notes, signature=passage.sharps),), TEMPO)
    melody = interpret(piece, Choices(metre=passage.metre, pickup=passage.pickup))
    sources = {name: "file" if source == "user" else source for name, source in melody.sources.items()}
    return replace(melody, sources=sources)


def _passage(before: Sequence[str], tokens: Sequence[str], inside: range) -> _Passage:
    """`tokens` has one for each slot of a staff, and `inside` chooses slots."""
    every = [*before, *tokens]
    events = list(_events(every))
    chosen = [event for event in events if event.index - len(before) in inside]
    chosen = list(dropwhile(lambda event: event.pitch is None, chosen))
    if not chosen:
        return _Passage((), 0, None, None)
    onsets = accumulate((event.length for event in chosen), initial=Fraction(0))
    notes = tuple(
        Note(onset, event.length, event.pitch)
        for onset, event in zip(onsets, chosen, strict=False)
        if event.pitch is not None
    )
    first = chosen[0]
    shapes = [token and split_token(token)[0] for token in every[: first.index]]
    metre = next((_METRES[shape] for shape in reversed(shapes) if shape in _METRES), None)
    # Counting from an earlier staff would carry every misread length along, so there the bar is estimated.
    bar_lines = [index for index, shape in enumerate(shapes) if shape in ("barline", *_METRES)]
    if metre is None or bar_lines[-1] < len(before):
        return _Passage(notes, first.sharps, metre, None)
    elapsed = sum(event.length for event in events if bar_lines[-1] < event.index < first.index)
    return _Passage(notes, first.sharps, metre, -elapsed % metre.length)


def _events(tokens: Sequence[str]) -> Iterator[_Event]:
    symbols = [(index, token, *split_token(token)) for index, token in enumerate(tokens) if token != GAP]
    bottom_line, at_clef = ASSUMED_BOTTOM_LINE, True
    signature: dict[int, int] = {}  # alterations by letter
    accidentals: dict[int, int] = {}  # by step; one lasts while its note is repeated
    for place, (index, token, shape, step) in enumerate(symbols):
        ahead = [symbol[2:] for symbol in symbols[place + 1 : place + 3]]
        if clef := bottom_line_pitch(token):
            bottom_line, at_clef, signature, accidentals = clef, True, {}, {}
        elif shape in _ALTERATIONS:
            note_step = next((step for shape, step in ahead if is_note(shape)), None)
            if at_clef and (_ALTERATIONS[shape] < 0 or note_step != step):
                signature[(bottom_line + step) % 7] = _ALTERATIONS[shape]
            elif note_step is not None:  # scribes often put it above or below its note
                accidentals[note_step] = _ALTERATIONS[shape]
        elif is_note(shape) or shape.startswith("rest."):
            dotted = bool(ahead) and ahead[0][0] == "dot"
            pitch = None
            if is_note(shape):
                octave, letter = divmod(bottom_line + step, 7)
                usual = signature.get(letter, 0)
                written = accidentals.get(step, usual)
                # A sharp on a note that the signature flattens only cancels the flat, and the reverse.
                pitch = midi_pitch(LETTERS[letter], octave, 0 if written == -usual else written)
                accidentals = {step: written} if step in accidentals else {}
            at_clef = False
            length = _length(shape) * Fraction(3 if dotted else 2, 2)
            yield _Event(index, length, pitch, sum(signature.values()))


def _length(shape: str) -> Fraction:
    family, name, *_ = *shape.replace("~", "").split("."), ""
    name = "semibrevis" if family == "ligature" else name if name in DURATIONS else "semiminima"
    return Mensuration().length(DURATIONS.index(name))
