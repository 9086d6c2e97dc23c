"""A sequence term as the bit tables that `kernels` match with. Bit j stands for the term's j-th note."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoreseek.errors import InputError
from scoreseek.manuscript.search.table import Array
from scoreseek.notation.symbols import Clef, NoteSymbol, Rest, symbols_of
from scoreseek.notation.tokens import GAP, split_token
from scoreseek.queries.query import ANY, Melodic, Row, rhythm_word, why_not_in
from scoreseek.queries.words import named_leap, named_pitch

SKIPPED, MATCHED, CLEF, BREAK = 0, 1, 2, 3  # what a token is to a pattern
BY_TOKEN, BY_PITCH, BY_LEAP = 0, 1, 2  # what a pattern compares
NO_CLEF = 0
REACH = 1024  # tables by pitch or by leap run from -REACH to REACH, beyond any stored step

_SPAN = np.arange(-REACH, REACH + 1)
_DIRECTIONS = {"U": (1, REACH), "D": (-REACH, -1), "R": (0, 0)}


class Pattern(NamedTuple):
    compares: int
    length: int
    roles: Array  # for each token
    values: Array  # for each token: a note's step, a clef's bottom line or, by token, its own number
    follows: Array  # for each token, pitch or leap: the notes that it can be, after the note before
    jumps: Array  # the same after the note two before
    shapes: Array  # for each token: the notes that its shape allows it to be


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
    if cause := why_not_in(term, melodies=False):
        raise InputError(cause)
    if isinstance(term, Row):
        fits = [[token != GAP and symbol.matches(token) for token in tokens] for symbol in term.symbols]
        return _by_token(np.array([token != GAP for token in tokens]) * MATCHED, fits)
    if term.unbroken:
        roles = np.where([isinstance(symbol, Rest) for symbol in symbols_of(tokens)], BREAK, roles)
    if term.form == "rhythm":
        return _by_token(np.where(roles == CLEF, SKIPPED, roles), _shape_fits(term.words, tokens))
    shapes = _bits(_shape_fits(term.rhythm, tokens)) if term.rhythm else np.full(len(tokens), -1)
    if term.form == "pitches":
        follows = _bits([_within(*_range(term.form, word)) for word in term.words])
        return Pattern(BY_PITCH, len(term.words), roles, values, follows, follows, shapes)
    leaps = leap_ranges(term)
    double_leaps = [
        (low + next_low, high + next_high) for (low, high), (next_low, next_high) in pairwise(leaps)
    ]
    follows = _bits([_within(*leap) for leap in leaps]) << 1
    jumps = _bits([_within(*leap) for leap in [(1, 0), *double_leaps]]) << 1
    return Pattern(BY_LEAP, len(leaps) + 1, roles, values, follows, jumps, shapes)


def leap_ranges(term: Melodic) -> list[tuple[int, int]]:
    """The lowest and the highest leap allowed from each note to the next, in any form but rhythm."""
    ranges = [_range(term.form, word) for word in term.words]
    if term.form != "pitches":
        return ranges
    return [(next_low - high, next_high - low) for (low, high), (next_low, next_high) in pairwise(ranges)]


def _range(form: str, word: str) -> tuple[int, int]:
    if word == ANY:
        return -REACH, REACH
    if form == "contour":
        return _DIRECTIONS[word]
    value = named_pitch(word) if form == "pitches" else named_leap(word)
    return value, value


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
