"""A term of a query as tests on rows of numbers, and the other forms that it takes with one slip."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from scoreseek.errors import InputError
from scoreseek.notation.tokens import DURATIONS
from scoreseek.queries.query import (
    ANY,
    MELODY_SHAPES,
    SHORTEST_TOLERANT,
    Melodic,
    Row,
    SymbolTerm,
    Term,
    why_not_in_melodies,
)
from scoreseek.queries.words import word_bounds

NONE, MOST = -128, 127  # the first fills the place after each part's last note, and passes no test
NO_REST = -1
SYMBOLS = "symbols"
"""The row in which dots and rests have places of their own, numbered as in `MELODY_SHAPES`."""

_LEAPS = "leaps", "double leaps"  # to the next note, and to the one after it


class Test(NamedTuple):
    """So many places after a match begins, a row holds a value within these bounds, and none of the holes."""

    row: str
    offset: int
    low: int = -MOST
    high: int = MOST
    holes: tuple[int, ...] = ()


class Form(NamedTuple):
    tests: list[Test]
    length: int  # in places


def exact_form(term: Term) -> Form:
    if cause := why_not_in_melodies(term):
        raise InputError(cause)
    return _form(term, [*range(_length(term))])


def near_forms(term: Term) -> Iterator[Form]:
    """With one changed, added or missing note."""
    whole = [*range(_length(term))]
    for at in whole if len(whole) >= SHORTEST_TOLERANT else ():
        yield _form(term, [*whole[:at], None, *whole[at + 1 :]])
        yield _form(term, [*whole[:at], *whole[at + 1 :]])
        if at:
            yield _form(term, [*whole[:at], None, *whole[at:]])


def _length(term: Term) -> int:
    return term.notes if isinstance(term, Melodic) else len(_symbols(term))


def _symbols(term: Row | SymbolTerm) -> Sequence[SymbolTerm]:
    return term.symbols if isinstance(term, Row) else [term]


def _form(term: Term, notes: Sequence[int | None]) -> Form:
    """`notes` says which of the term's notes stands at each place. None is any note."""
    placed = [(offset, note) for offset, note in enumerate(notes) if note is not None]
    if isinstance(term, Melodic):
        row, tests = "pitches", [*_melodic_tests(term, placed)]
        tests += [
            Test("rests", offset, NO_REST, NO_REST) for offset in range(len(notes) - 1) if term.unbroken
        ]
    else:
        row, tests = SYMBOLS, [_symbol_test(_symbols(term)[note], offset) for offset, note in placed]
    tests += [Test(row, offset) for offset, note in enumerate(notes) if note is None]
    return Form(tests, len(notes))


def _melodic_tests(term: Melodic, placed: Sequence[tuple[int, int]]) -> Iterator[Test]:
    if term.form in ("intervals", "contour"):
        for (offset, note), (later, later_note) in pairwise(placed):
            lows, highs = zip(
                *(_bounds(term.form, word) for word in term.words[note:later_note]), strict=True
            )
            yield Test(_LEAPS[later - offset - 1], offset, max(sum(lows), -MOST), min(sum(highs), MOST))
    else:
        yield from (Test(term.form, offset, *_bounds(term.form, term.words[note])) for offset, note in placed)
    if term.rhythm:
        yield from _melodic_tests(Melodic("rhythm", term.rhythm), placed)


def _bounds(form: str, word: str) -> tuple[int, int]:
    if form == "rhythm" and word != ANY:
        return DURATIONS.index(word), DURATIONS.index(word)
    return word_bounds(form, word, MOST)


def _symbol_test(symbol: SymbolTerm, offset: int) -> Test:
    if symbol.shape == ANY:
        return Test(SYMBOLS, offset)
    numbers = [number for number, shape in enumerate(MELODY_SHAPES) if symbol.has_shape(shape)]
    holes = tuple(number for number in range(numbers[0], numbers[-1]) if number not in numbers)
    return Test(SYMBOLS, offset, numbers[0], numbers[-1], holes)
