"""From a passage of music to the query that finds it elsewhere, and to its likeliest readings."""

import heapq
from collections.abc import Sequence
from math import ceil

from scoreseek.errors import InputError
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.parser import MAX_TERMS
from scoreseek.manuscript.search.pitch import ASSUMED_BOTTOM_LINE, pitches_of
from scoreseek.manuscript.search.query import Or, Query, Row, Symbol, melodic_term
from scoreseek.manuscript.symbols import GAP, split_token

# The chance that a long passage is both copied and read without a slip is small, so it is sought in phrases.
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
    # A phrase that only rocks or repeats would be found everywhere.
    telling = [phrase for phrase in phrases if len(set(phrase)) > 2] or phrases
    terms = tuple(dict.fromkeys(melodic_term("intervals", phrase) for phrase in telling))
    return Or(terms) if len(terms) > 1 else terms[0]


def slots_between(reading: Reading, left: float, right: float) -> range:
    """The slots whose middles lie between two columns."""
    inside = [
        index for index, slot in enumerate(reading.slots) if left <= (slot.left + slot.right) / 2 <= right
    ]
    return range(inside[0], inside[-1] + 1) if inside else range(0)


def passage_query(reading: Reading, left: float, right: float) -> Query:
    """The intervals written between two columns or, short of two notes, the symbols themselves."""
    inside = slots_between(reading, left, right)
    written = [
        (index, slot.best) for index, slot in enumerate(reading.slots[: inside.stop]) if slot.best != GAP
    ]
    notes = pitches_of([token for _, token in written], ASSUMED_BOTTOM_LINE)
    pitches = [pitch for number, pitch in notes if written[number][0] in inside]
    if len(pitches) > 1:
        return melody_query(pitches)
    symbols = tuple(Symbol(*split_token(token)) for index, token in written if index in inside)
    if not symbols:
        raise InputError("no symbol was read there: select a wider passage")
    return Row(symbols[:LONGEST_WHOLE]) if len(symbols) > 1 else symbols[0]


def likeliest_readings(reading: Reading, count: int) -> list[tuple[float, tuple[str, ...]]]:
    """The probability and the choice in each slot, GAP included, of the likeliest readings, best first."""
    paths: list[tuple[float, tuple[str, ...]]] = [(1.0, ())]
    for slot in reading.slots:
        longer = ((weight * p, (*path, token)) for weight, path in paths for token, p in slot.choices if p)
        paths = heapq.nlargest(count, longer)
    return paths
