"""Motif search the slow and obvious way, to check the index against."""

from fractions import Fraction
from itertools import pairwise, product

from scoreseek.melody.engraving.spelling import spell, spelling_of
from scoreseek.notation.tokens import DURATIONS
from scoreseek.queries.query import And, Melodic, Not, Or, Row
from scoreseek.queries.words import named_leap, pitch_name

LEAPS = {"U": range(1, 40), "D": range(-40, 0), "R": [0], "*": range(-40, 40)}


def shape(duration):
    written = duration * Fraction(3, 2) if duration.denominator % 3 == 0 else duration
    return next((name for place, name in enumerate(DURATIONS) if 1 <= written / 32 * 2**place < 2), "")


def described(melody):
    """A dict for each note."""
    pitches = [spelling_of(note, melody.key) for note in melody.notes]
    tonics = [it for it in pitches if it.midi % 12 == melody.key.tonic]
    tonic = tonics[0] if tonics else spell(melody.key.tonic, melody.key)
    rests = [*(later.onset - note.end for note, later in pairwise(melody.notes)), 0]
    for number, (note, pitch, rest) in enumerate(zip(melody.notes, pitches, rests, strict=True)):
        yield {
            "number": number,
            "height": pitch.degree,
            "pitches": pitch_name(pitch.degree),
            "degrees": str((pitch.degree - tonic.degree) % 7 + 1),
            "rhythm": shape(note.duration),
            "dots": next(
                (n for n in (1, 2) for k in range(8) if note.duration == (2 - 0.5**n) * 32 / 2**k), 0
            ),
            "rest": rest > 0 and f"rest.{shape(rest)}",
        }


def symbols(notes):
    for note in notes:
        for name in filter(None, [f"note.{note['rhythm']}", *["dot"] * note["dots"], note["rest"]]):
            yield {"number": note["number"], "symbol": name}


def fits(term, passage, way):
    """`way` gives the term's note for each of the passage, or None for any."""
    placed = [(note, at) for note, at in zip(passage, way, strict=True) if at is not None]
    if isinstance(term, Row):
        return all(term.symbols[at].has_shape(note["symbol"]) for note, at in placed)
    if term.unbroken and any(note["rest"] for note in passage[:-1]):
        return False
    if term.rhythm and not all(term.rhythm[at] in ("*", note["rhythm"]) for note, at in placed):
        return False
    if term.form not in ("intervals", "contour"):
        return all(term.words[at] in ("*", note[term.form]) for note, at in placed)
    return all(
        later["height"] - note["height"]
        in map(sum, product(*(LEAPS.get(word) or [named_leap(word)] for word in term.words[at:to])))
        for (note, at), (later, to) in pairwise(placed)
    )


def places(term, id, parts, tolerance):
    term = term if isinstance(term, Melodic | Row) else Row((term,))
    whole = [*range(len(term.symbols) if isinstance(term, Row) else term.notes)]
    ways = [whole]
    if tolerance and len(whole) >= 3:
        ways += [[*whole[:at], None, *whole[at + 1 :]] for at in whole]
        ways += [[*whole[:at], None, *whole[at:]] for at in whole[1:]]
        ways += [[*whole[:at], *whole[at + 1 :]] for at in whole]
    for number, melody in enumerate(parts, 1):
        row, found, seen = [*described(melody)], {}, set()
        row = [*symbols(row)] if isinstance(term, Row) else row
        for at, way in product(range(1 if getattr(term, "at_start", 0) else len(row)), ways):
            if at not in found and at + len(way) <= len(row) and fits(term, row[at : at + len(way)], way):
                found[at] = way
        for at, way in found.items():
            first, last = row[at]["number"], row[at + len(way) - 1]["number"]
            is_new = way is whole or (at - 1 not in found and found.get(at + 1) is not whole)
            if is_new and first not in seen:
                seen.add(first)
                bar = sum(bar.start <= melody.notes[first].onset for bar in melody.bars)
                yield id, number, bar, first + 1, last - first + 1, way is whole


def scan(query, works, tolerance=0):
    """The ids that answer, and their occurrences. `works` gives each id's parts."""

    def answers(part, id, negated, found):
        if isinstance(part, Not):
            return not answers(part.part, id, not negated, found)
        if isinstance(part, And | Or):
            verdicts = [answers(inner, id, negated, found) for inner in part.parts]
            return all(verdicts) if isinstance(part, And) else any(verdicts)
        own = list(places(part, id, works[id], tolerance))
        found.update(() if negated else own)
        return bool(own)

    found = {id: set() for id in works}
    ids = [id for id in works if answers(query, id, False, found[id])]
    return ids, sorted(place for id in ids for place in found[id])
