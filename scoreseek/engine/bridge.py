"""Between the two panels: melodies as manuscript queries, and manuscript staves as melodies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf

from scoreseek.errors import InputError
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search import passages
from scoreseek.manuscript.search.pitch import ASSUMED_BOTTOM_LINE, bottom_line_pitch
from scoreseek.manuscript.search.query import Query
from scoreseek.manuscript.symbols import DURATIONS, GAP, is_note, split_token
from scoreseek.melody.engraving.spelling import spell
from scoreseek.melody.files.mensural import Mensuration
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Melody, Note
from scoreseek.melody.piece import Part, Piece

RHYTHM_ASSUMPTION = (
    "Mensural rhythm is simplified. A minim is a half note, each shape is worth two of the next, and a dot "
    "adds a half; perfection, alteration, colour and proportions are ignored. Notes in ligature are "
    "semibreves, chant notes are equal, and the bar lines are estimated."
)
TEMPO = 160.0  # quarter notes a minute, since the minim often carries the beat
ALTERNATIVES = 8

_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
_ALTERATIONS = {"accidental.flat": -1, "accidental.natural": 0, "accidental.sharp": 1}
_READINGS_TRIED = 48  # many differ only in what does not sound


def melody_query(melody: Melody, bars: range | None = None) -> Query:
    """Finds the melody, or the notes that begin in some bars (counted from 0), at any transposition."""
    chosen = [melody.bars[number] for number in bars] if bars else melody.bars
    notes = [note for note in melody.notes if chosen[0].start <= note.onset < chosen[-1].end]
    return passages.melody_query([spell(note.pitch, melody.key).step for note in notes])


def reading_melody(
    reading: Reading, title: str, left: float = -inf, right: float = inf, before: Sequence[str] = ()
) -> Melody:
    """The best reading between two columns, under `RHYTHM_ASSUMPTION`.

    `before` holds the tokens of the staves before, whose clef and signature last if this one has none.
    """
    best = [slot.best for slot in reading.slots]
    part = _part(before, best, passages.slots_between(reading, left, right))
    if part is None:
        raise InputError("no note was read there: select a passage with notes")
    return _melody(title, part)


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
    weights: defaultdict[Part, float] = defaultdict(float)
    for probability, tokens in passages.likeliest_readings(Reading(slots, {}), _READINGS_TRIED):
        if part := _part(before, tokens, inside):
            weights[part] += probability
    if not weights:
        return [(1.0, reading_melody(reading, title, left, right, before))]
    likeliest = sorted(weights.items(), key=lambda item: -item[1])[:ALTERNATIVES]
    total = sum(weight for _, weight in likeliest)
    return [(weight / total, _melody(title, part)) for part, weight in likeliest]


def _melody(title: str, part: Part) -> Melody:
    return interpret(Piece(title, (part,), TEMPO))


def _part(before: Sequence[str], tokens: Sequence[str], inside: range) -> Part | None:
    """The notes in the slots `inside`, from time 0."""
    notes: list[Note] = []
    time, sharps = Fraction(0), 0
    for index, length, pitch, signature in _events([*before, *tokens]):
        if index - len(before) not in inside or (pitch is None and not notes):
            continue
        if pitch is not None:
            notes.append(Note(time, length, pitch))
            sharps = signature
        time += length
    return Part("", tuple(notes), signature=sharps) if notes else None


def _events(tokens: Sequence[str]) -> Iterator[tuple[int, Fraction, int | None, int]]:
    """For each note or rest: its index, its length, its MIDI pitch, and the sharps in the signature."""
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
                pitch = 12 * (octave + 1) + _SEMITONES[letter] + (0 if written == -usual else written)
                accidentals = {step: written} if step in accidentals else {}
            at_clef = False
            yield index, _length(shape) * Fraction(3 if dotted else 2, 2), pitch, sum(signature.values())


def _length(shape: str) -> Fraction:
    family, name, *_ = *shape.replace("~", "").split("."), ""
    name = "semibrevis" if family == "ligature" else name if name in DURATIONS else "semiminima"
    return Mensuration().length(DURATIONS.index(name))
