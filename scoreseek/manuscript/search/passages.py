"""From a passage of music to the query that finds it elsewhere, and to the likeliest paths through it."""

import heapq
from collections.abc import Sequence
from math import ceil

from scoreseek.errors import InputError
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.notation.details import parted
from scoreseek.notation.staff_pitches import note_degrees
from scoreseek.notation.symbols import symbols_of
from scoreseek.notation.tokens import split_token
from scoreseek.queries.parser import MAX_TERMS
from scoreseek.queries.query import Or, Query, Row, SymbolTerm, melodic_term

# A long passage seldom matches without one scribal or recognition error, so it is sought in phrases.
LONGEST_WHOLE = 16  # notes
PHRASE = 12
_PHRASE_HOP = 5


def melody_query(pitches: Sequence[int]) -> Query:
    """Finds diatonic pitches at any transposition; if they are many, any of their overlapping phrases."""
    if len(pitches) < 2:
        raise InputError("a melody needs at least two notes to be sought")
    if len(pitches) <= LONGEST_WHOLE:
        return melodic_term("intervals", pitches)
    last = len(pitches) - PHRASE
    hops = min(ceil(last / _PHRASE_HOP), MAX_TERMS - 1)
    starts = [last * hop // hops for hop in range(hops + 1)]
    phrases = [pitches[start : start + PHRASE] for start in starts]
    # A phrase of only one or two pitches would be found everywhere.
    telling = [phrase for phrase in phrases if len(set(phrase)) > 2] or phrases
    terms = tuple(dict.fromkeys(melodic_term("intervals", phrase) for phrase in telling))
    return Or(terms) if len(terms) > 1 else terms[0]


def slots_between(reading: Reading, left: float, right: float) -> range:
    """The slots whose middles lie between two columns."""
    inside = [index for index, slot in enumerate(reading.slots) if left <= slot.centre <= right]
    return range(inside[0], inside[-1] + 1) if inside else range(0)


def passage_query(before: Sequence[str], tokens: Sequence[str]) -> Query:
    """The intervals of some tokens or, short of two notes, the tokens themselves. `before` gives the clef."""
    notes = note_degrees(symbols_of([*before, *tokens]))
    pitches = [degree for index, degree in notes.items() if index >= len(before)]
    if len(pitches) > 1:
        return melody_query(pitches)
    symbols = tuple(SymbolTerm(*split_token(parted(token)[0])) for token in tokens)
    if not symbols:
        raise InputError("no symbol was read there: select a wider passage")
    return Row(symbols[:LONGEST_WHOLE]) if len(symbols) > 1 else symbols[0]


def likeliest_paths(slots: Sequence[Slot], count: int) -> list[tuple[float, tuple[str, ...]]]:
    """The probability and the choice in each slot, GAP included, of the likeliest paths, best first."""
    paths: list[tuple[float, tuple[str, ...]]] = [(1.0, ())]
    for slot in slots:
        longer = ((weight * p, (*path, token)) for weight, path in paths for token, p in slot.choices if p)
        paths = heapq.nlargest(count, longer)
    return paths
