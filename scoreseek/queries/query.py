"""The query language: its syntax tree, and the way from a tree to its text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise

from scoreseek.errors import InputError
from scoreseek.notation.tokens import DURATIONS, split_token, token_of
from scoreseek.queries.words import ANY, direction_name, leap_name, pitch_name

AT_START = "^"
ALSO, NO_RESTS = "|", "no rests"
FORMS = ("pitches", "intervals", "degrees", "contour", "rhythm")
MELODY_SHAPES = (*(f"{family}.{name}" for family in ("note", "rest") for name in DURATIONS), "dot")
"""The symbols that melodies have."""
SHORTEST_TOLERANT = 3  # notes; with one slip, fewer would match almost anything


@dataclass(frozen=True)
class SymbolTerm:
    """A shape, which may hold `*`, at one step or anywhere."""

    shape: str
    step: int | None = None

    @property
    def is_token(self) -> bool:
        return self.step is not None and ANY not in self.shape

    def matches(self, token: str) -> bool:
        shape, step = split_token(token)
        return self.step in (None, step) and self.has_shape(shape)

    def has_shape(self, shape: str) -> bool:
        return shape == self.shape or fnmatchcase(shape, self.shape)

    def __str__(self) -> str:
        return self.shape if self.step is None else token_of(self.shape, self.step)


@dataclass(frozen=True)
class Row:
    """Symbols that follow one another on a staff, with nothing between."""

    symbols: tuple[SymbolTerm, ...]


@dataclass(frozen=True)
class Melodic:
    """Notes that follow one another, in one of `FORMS`: its words are such as g4, +2, U, minima or `*`."""

    form: str
    words: tuple[str, ...]
    at_start: bool = False  # only where a part or a voice begins
    rhythm: tuple[str, ...] = ()  # the shapes that the same notes must have, if the form is of pitch
    unbroken: bool = False  # no rest may come between the notes

    @property
    def notes(self) -> int:
        return len(self.words) + (self.form in ("intervals", "contour"))


@dataclass(frozen=True)
class And:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Not:
    part: Query


Term = SymbolTerm | Row | Melodic
Query = Term | And | Or | Not


def melodic_term(form: str, pitches: Sequence[int]) -> Melodic:
    """The pitches, intervals or contour of some notes, or their scale degrees in C."""
    if form == "degrees":
        return Melodic(form, tuple(str(pitch % 7 + 1) for pitch in pitches))
    if form == "pitches":
        return Melodic(form, tuple(map(pitch_name, pitches)))
    name = leap_name if form == "intervals" else direction_name
    return Melodic(form, tuple(name(after - before) for before, after in pairwise(pitches)))


def rhythm_word(shape: str) -> str:
    """What `rhythm(...)` calls a note's shape."""
    return shape.removeprefix("note.") if shape.startswith("note.") else "ligature"


def why_not_in_melodies(query: Query) -> str | None:
    """Why a query can only be put to manuscripts. None if melodies can answer it too.

    >>> why_not_in_melodies(Not(SymbolTerm("clef.F")))
    'melodies have no clef.F: their symbols are plain notes, rests and dots'
    """
    for term in terms(query):
        if isinstance(term, Melodic):
            words = term.words if term.form == "rhythm" else term.rhythm
            symbols = tuple(SymbolTerm(f"note.{word}") for word in words)
        else:
            symbols = term.symbols if isinstance(term, Row) else (term,)
        for symbol in symbols:
            if not any(map(symbol.has_shape, MELODY_SHAPES)):
                return f"melodies have no {symbol.shape}: their symbols are plain notes, rests and dots"
            if symbol.step is not None:
                return f"melodies have no lines and spaces: write {symbol.shape} alone, or use pitches"
    return None


def check_tolerance(tolerance: int) -> None:
    if tolerance not in (0, 1):
        raise InputError("the tolerance is 0, or 1 to allow one changed, added or missing note")


def terms(query: Query) -> Iterator[Term]:
    """From left to right."""
    match query:
        case And(parts) | Or(parts):
            for part in parts:
                yield from terms(part)
        case Not(part):
            yield from terms(part)
        case _:
            yield query


def unparse(query: Query) -> str:
    def inner(part: Query) -> str:
        return f"({unparse(part)})" if isinstance(part, And | Or) else unparse(part)

    match query:
        case And(parts):
            return " AND ".join(map(inner, parts))
        case Or(parts):
            return " OR ".join(map(inner, parts))
        case Not(part):
            return f"NOT {inner(part)}"
        case Row(symbols):
            return f'"{" ".join(map(str, symbols))}"'
        case Melodic(form, words, at_start, rhythm, unbroken):
            clauses = " ".join([AT_START] * at_start + [*words]), " ".join(rhythm), NO_RESTS * unbroken
            return f"{form}({f' {ALSO} '.join(filter(None, clauses))})"
    return str(query)
