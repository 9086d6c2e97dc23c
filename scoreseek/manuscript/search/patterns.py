"""A sequence term as the bit tables that `kernels` match with. Bit j stands for the term's j-th note."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoreseek.manuscript.search.table import Array
from scoreseek.notation.symbols import Clef, NoteSymbol, Rest, symbols_of
from scoreseek.notation.tokens import GAP, split_token
from scoreseek.queries.query import ANY, Melodic, Row, rhythm_word
from scoreseek.queries.words import word_bounds

SKIPPED, MATCHED, CLEF, BREAK = 0, 1, 2, 3  # what a token is to a pattern
BY_TOKEN, BY_PITCH, BY_LEAP, BY_DEGREE = 0, 1, 2, 3  # what a pattern compares
NO_CLEF = 0
REACH = 1024  # tables by pitch or by leap run from -REACH to REACH, beyond any stored step
NO_FINAL = -REACH
FRESH = 1 << 62  # a bit beyond those of the notes: the voice has had no note yet

_SPAN = np.arange(-REACH, REACH + 1)
_WIDEST = 14  # steps; a leap between two scale degrees is sought up to two octaves


class Pattern(NamedTuple):
    compares: int
    length: int
    roles: Array  # for each token
    values: Array  # for each token: a note's step, a clef's bottom line or, by token, its own number
    follows: Array  # for each token, pitch or leap: the notes that it can be, after the note before
    jumps: Array  # the same after the note two before
    shapes: Array  # for each token: the notes that its shape allows it to be
    anchor: int = 0  # `FRESH` if it must begin with a voice's first note


def note_roles(tokens: Sequence[str]) -> tuple[Array, Array]:
    """`roles` and `values` for the patterns that compare pitches or leaps."""
    roles, values = np.zeros((2, len(tokens)), np.int64)
    for number, symbol in enumerate(symbols_of(tokens)):
        if isinstance(symbol, NoteSymbol):
            roles[number], values[number] = MATCHED, symbol.step
        elif isinstance(symbol, Clef):
            roles[number], values[number] = CLEF, symbol.bottom_line
    return roles, values


def pattern_of(term: Row | Melodic, tokens: Sequence[str], roles: Array, values: Array) -> Pattern:
    """`roles` and `values` are the `note_roles` of the tokens."""
    if isinstance(term, Row):
        fits = [[token != GAP and symbol.matches(token) for token in tokens] for symbol in term.symbols]
        return _by_token(np.array([token != GAP for token in tokens]) * MATCHED, fits)
    return _melodic(term, tokens, roles, values)._replace(anchor=FRESH * term.at_start)


def _melodic(term: Melodic, tokens: Sequence[str], roles: Array, values: Array) -> Pattern:
    if term.unbroken:
        roles = np.where([isinstance(symbol, Rest) for symbol in symbols_of(tokens)], BREAK, roles)
    if term.form == "rhythm":
        return _by_token(np.where(roles == CLEF, SKIPPED, roles), _shape_fits(term.words, tokens))
    shapes = _bits(_shape_fits(term.rhythm, tokens)) if term.rhythm else np.full(len(tokens), -1)
    if term.form == "pitches":
        follows = _bits([_within(*_range(term.form, word)) for word in term.words])
        return Pattern(BY_PITCH, len(term.words), roles, values, follows, follows, shapes)
    if term.form == "degrees":
        degrees = np.where(_SPAN == NO_FINAL, 0, _SPAN % 7 + 1)
        follows = _bits([degrees.clip(*_range(term.form, word)) == degrees for word in term.words])
        return Pattern(BY_DEGREE, len(term.words), roles, values, follows, follows, shapes)
    leaps = [_range(term.form, word) for word in term.words]
    double_leaps = [
        (low + next_low, high + next_high) for (low, high), (next_low, next_high) in pairwise(leaps)
    ]
    follows = _bits([_within(*leap) for leap in leaps]) << 1
    jumps = _bits([_within(*leap) for leap in [(1, 0), *double_leaps]]) << 1
    return Pattern(BY_LEAP, len(leaps) + 1, roles, values, follows, jumps, shapes)


def allowed_leaps(term: Melodic) -> list[range]:
    """From each note to the next, in any form but rhythm."""
    ranges = [_range(term.form, word) for word in term.words]
    if term.form in ("intervals", "contour"):
        return [range(low, high + 1) for low, high in ranges]
    leaps = [
        range(next_low - high, next_high - low + 1) for (low, high), (next_low, next_high) in pairwise(ranges)
    ]
    if term.form == "pitches":
        return leaps
    return [range(it[0] % 7 - _WIDEST, _WIDEST + 1, 7) if len(it) == 1 else it for it in leaps]


def _range(form: str, word: str) -> tuple[int, int]:
    return word_bounds(form, word, REACH)


def _within(low: int, high: int) -> Array:
    return np.clip(_SPAN, low, high) == _SPAN if low <= high else np.zeros(len(_SPAN), bool)


def _bits(fits: Sequence[Sequence[bool] | Array]) -> Array:
    return (1 << np.arange(len(fits))) @ np.array(fits, np.int64)


def _shape_fits(words: Sequence[str], tokens: Sequence[str]) -> list[list[bool]]:
    names = [token and rhythm_word(split_token(token)[0]) for token in tokens]
    return [[word in (ANY, name) for name in names] for word in words]


def _by_token(roles: Array, fits: Sequence[Sequence[bool]]) -> Pattern:
    follows = _bits(fits)
    return Pattern(
        BY_TOKEN, len(fits), roles, np.arange(len(roles)), follows, follows, np.full(len(roles), -1)
    )
