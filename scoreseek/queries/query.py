"""The query language: its syntax tree, and the way from a tree to its text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise

from scoreseek.notation.tokens import split_token, token_of
from scoreseek.queries.words import direction_name, leap_name, pitch_name

ANY = "*"
AT_START = "^"
ALSO, NO_RESTS = "|", "no rests"
FORMS = ("pitches", "intervals", "degrees", "contour", "rhythm")
MELODY_FORMS = ("intervals", "degrees", "pitches", "contour", "rhythm")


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
        return self.step in (None, step) and (shape == self.shape or fnmatchcase(shape, self.shape))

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
    at_start: bool = False  # only where a part begins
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


def why_not_in(term: Term, *, melodies: bool) -> str | None:
    """Why a term cannot be sought in the melodies, or in the manuscripts. None if it can."""
    if not isinstance(term, Melodic) or term.form not in MELODY_FORMS:
        return f"melodies have no symbols to find: use {', '.join(MELODY_FORMS)}" if melodies else None
    if melodies and (term.rhythm or term.unbroken):
        return f"what follows “{ALSO}” is for manuscripts only"
    if melodies or not (term.at_start or term.form == "degrees"):
        return None
    if term.at_start:
        return f"“{AT_START}”, at the start, is for melodies: a staff may begin anywhere in its piece"
    return "degrees are for melodies: a staff has no known tonic, so use intervals"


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
