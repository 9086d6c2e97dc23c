"""Motif search the slow and obvious way, to check the index against."""

from fractions import Fraction
from itertools import pairwise

from scoreseek.melody.engraving.spelling import spell, spelling_of
from scoreseek.notation.tokens import DURATIONS
from scoreseek.queries.query import And, Not, Or
from scoreseek.queries.words import direction_name, leap_name, pitch_name


def shape(duration):
    written = duration * Fraction(3, 2) if duration.denominator % 3 == 0 else duration
    return next((name for place, name in enumerate(DURATIONS) if 1 <= written / 32 * 2**place < 2), "")


def words(form, melody):
    pitches = [spelling_of(note, melody.key) for note in melody.notes]
    if form == "rhythm":
        return [shape(note.duration) for note in melody.notes]
    if form == "pitches":
        return [pitch_name(pitch.degree) for pitch in pitches]
    if form == "degrees":
        tonic, *_ = (
            *(it for it in pitches if it.midi % 12 == melody.key.tonic),
            spell(melody.key.tonic, melody.key),
        )
        return [str((pitch.degree - tonic.degree) % 7 + 1) for pitch in pitches]
    name = leap_name if form == "intervals" else direction_name
    return [name(b.degree - a.degree) for a, b in pairwise(pitches)]


def places(term, id, parts):
    length = len(term.words) + (term.form in ("intervals", "contour"))
    for number, melody in enumerate(parts, 1):
        row = words(term.form, melody)
        for at in range(len(row) - len(term.words) + 1)[: 1 if term.at_start else None]:
            if all(word in ("*", row[at + offset]) for offset, word in enumerate(term.words)):
                bar = sum(bar.start <= melody.notes[at].onset for bar in melody.bars)
                yield id, number, bar, at + 1, length


def scan(query, works):
    """The ids that answer, and their occurrences. `works` gives each id's parts."""

    def answers(part, id, negated, found):
        if isinstance(part, Not):
            return not answers(part.part, id, not negated, found)
        if isinstance(part, And | Or):
            verdicts = [answers(inner, id, negated, found) for inner in part.parts]
            return all(verdicts) if isinstance(part, And) else any(verdicts)
        own = list(places(part, id, works[id]))
        found.update(() if negated else own)
        return bool(own)

    found = {id: set() for id in works}
    ids = [id for id in works if answers(query, id, False, found[id])]
    return ids, sorted(place for id in ids for place in found[id])
