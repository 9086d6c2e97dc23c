"""A query while it is being built: its terms may still be blank. A path lists child numbers from the root."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from scoreseek.notation.symbols import Clef, symbol_of
from scoreseek.notation.tokens import MIDDLE_LINE, TOP_LINE, Shape, is_note, split_token
from scoreseek.queries.query import (
    ANY,
    And,
    Melodic,
    Not,
    Or,
    Query,
    Row,
    SymbolTerm,
    Term,
    melodic_term,
    rhythm_word,
)
from scoreseek.queries.words import named_leap, named_pitch

Path = tuple[int, ...]

BLANK = SymbolTerm("")
PLAIN_NOTE = "note.semibrevis~"  # stands for a note whose shape does not matter
PITCHED_FORMS = ("pitches", "intervals", "degrees", "contour")
CLEFS = {
    "clef.G-L2": "Treble clef",
    "clef.C-L1": "Soprano clef",
    "clef.C-L2": "Mezzo-soprano clef",
    "clef.C-L3": "Alto clef",
    "clef.C-L4": "Tenor clef",
    "clef.F-L3": "Baritone clef",
    "clef.F-L4": "Bass clef",
}


class KnownShapes:
    """The shapes that a search can find, and the steps at which it knows each."""

    def __init__(self, tokens: Iterable[str], *, stepless: bool = False) -> None:
        """Melodies' symbols are `stepless`: they stand on no line or space."""
        self._stepless = stepless
        self._steps: dict[str, list[int]] = {}
        for shape, step in sorted(map(split_token, tokens)):
            self._steps.setdefault(shape, []).append(step)
        self._notes = [it for it in self._steps if Shape.of(it).family == "note" or it == "ligature.start"]

    def offered(self, form: str) -> list[str]:
        return [*self._notes, "note.*"] if form == "rhythm" else [*self._steps, "note.*", ANY]

    def usual(self, form: str) -> str:
        """The shape to begin with."""
        if form in PITCHED_FORMS:
            return PLAIN_NOTE
        return "note.minima" if "note.minima" in self._notes else next(iter(self._notes), "note.*")

    def placed(self, form: str, shape: str, step: int) -> SymbolTerm:
        """At the nearest step where the shape is known: a bar line has only one."""
        if form in PITCHED_FORMS:
            return SymbolTerm(shape, step)
        if form == "rhythm" or shape == ANY or self._stepless:
            return SymbolTerm(shape)
        return SymbolTerm(shape, min(self._steps.get(shape, [step]), key=lambda known: abs(known - step)))


def fitting_clef(term: Term, preferred: str = "clef.G-L2") -> str:
    """The preferred clef if a term's pitches fit on its staff, or else the one that centres them."""
    words = term.words if isinstance(term, Melodic) and term.form == "pitches" else ()
    pitches = [named_pitch(word) for word in words if word != ANY]

    def overhang(clef: str) -> int:
        return max((abs(pitch - bottom_line(clef) - MIDDLE_LINE) for pitch in pitches), default=0)

    return preferred if overhang(preferred) <= MIDDLE_LINE + 2 else min(CLEFS, key=overhang)


def bottom_line(clef: str) -> int:
    """Its degree, under one of `CLEFS`."""
    symbol = symbol_of(clef)
    assert isinstance(symbol, Clef)
    return symbol.bottom_line


def form_of(term: Term) -> str:
    return term.form if isinstance(term, Melodic) else "row" if isinstance(term, Row) else "symbol"


def is_blank(term: Term) -> bool:
    return not (
        term.words if isinstance(term, Melodic) else term.symbols if isinstance(term, Row) else term.shape
    )


def drawn(term: Term, bottom_line: int) -> list[SymbolTerm]:
    """The symbols that show a term on a staff whose bottom line has this pitch."""
    if isinstance(term, Melodic) and term.rhythm:
        plain, shapes = drawn(replace(term, rhythm=()), bottom_line), drawn(Melodic("rhythm", term.rhythm), 0)
        return [
            note if ANY in note.shape + shape.shape else replace(note, shape=shape.shape)
            for note, shape in zip(plain, shapes, strict=True)
        ]
    if is_blank(term):
        return []
    if not isinstance(term, Melodic):
        return list(term.symbols) if isinstance(term, Row) else [term]
    if term.form == "rhythm":
        return [SymbolTerm("ligature.start" if word == "ligature" else f"note.{word}") for word in term.words]
    if term.form == "pitches":
        return [
            SymbolTerm("note.*") if word == ANY else SymbolTerm(PLAIN_NOTE, named_pitch(word) - bottom_line)
            for word in term.words
        ]
    if term.form == "degrees":
        return list(_in_c(term.words, bottom_line))
    moves = {"U": 1, "D": -1, "R": 0, ANY: 0}
    steps = list(
        accumulate((moves[word] if word in moves else named_leap(word) for word in term.words), initial=0)
    )
    lift = (TOP_LINE - max(steps) - min(steps)) // 2
    heads = [PLAIN_NOTE, *("note.*" if word == ANY else PLAIN_NOTE for word in term.words)]
    return [SymbolTerm(shape, step + lift) for shape, step in zip(heads, steps, strict=True)]


def _in_c(degrees: Sequence[str], bottom_line: int) -> Iterator[SymbolTerm]:
    """Each note as near to the one before as the staff allows."""
    step = MIDDLE_LINE - 1
    for word in degrees:
        if word != ANY:
            step += (int(word) - 1 - bottom_line - step + 3) % 7 - 3
            step += 7 * ((step < -2) - (step > TOP_LINE + 2))
        yield SymbolTerm("note.*") if word == ANY else SymbolTerm(PLAIN_NOTE, step)


def term_of(form: str, symbols: Sequence[SymbolTerm], bottom_line: int) -> Term:
    """The opposite of `drawn`."""
    if form == "symbol":
        return symbols[0] if symbols else BLANK
    if form == "row":
        return Row(tuple(symbols))
    if form == "rhythm":
        return Melodic(form, tuple(rhythm_word(symbol.shape) for symbol in symbols))
    pitches = [bottom_line + (MIDDLE_LINE if symbol.step is None else symbol.step) for symbol in symbols]
    words = melodic_term(form, pitches).words
    last = symbols[len(symbols) - len(words) :]
    return Melodic(
        form, tuple(ANY if ANY in note.shape else word for word, note in zip(words, last, strict=True))
    )


def rhythm_of(symbols: Sequence[SymbolTerm]) -> tuple[str, ...]:
    """The shapes that have been chosen for a melody's notes. It is empty if none has."""
    words = tuple(ANY if symbol.shape == PLAIN_NOTE else rhythm_word(symbol.shape) for symbol in symbols)
    return words if set(words) - {ANY} else ()


def recast(symbols: Sequence[SymbolTerm], form: str) -> list[SymbolTerm]:
    """As much of what is on the staff as another form can use."""
    if form in ("symbol", "row"):
        return list(symbols[:1] if form == "symbol" else symbols)
    notes = [symbol for symbol in symbols if is_note(symbol.shape)]
    if form == "rhythm":
        return [SymbolTerm(note.shape) for note in notes]
    return [SymbolTerm(PLAIN_NOTE, note.step) for note in notes if note.step is not None]


def without_nots(query: Query) -> tuple[Term | And | Or, bool]:
    """What stands under any NOTs, and whether they negate it. Paths pass through NOTs."""
    negated = False
    while isinstance(query, Not):
        query, negated = query.part, not negated
    return query, negated


def part_at(query: Query, path: Path) -> Query:
    for number in path:
        group, _ = without_nots(query)
        assert isinstance(group, And | Or)
        query = group.parts[number]
    return query


def replaced(query: Query, path: Path, *parts: Query) -> Query:
    """With `parts` in place of what is at `path`. A group that is left with one part dissolves."""
    if not path:
        return parts[0] if parts else BLANK
    group, negated = without_nots(query)
    assert isinstance(group, And | Or)
    number = path[0]
    if len(path) > 1:
        parts = (replaced(group.parts[number], path[1:], *parts),)
    parts = (*group.parts[:number], *parts, *group.parts[number + 1 :])
    whole = parts[0] if len(parts) == 1 else type(group)(parts)
    return negation(whole) if negated else whole


def negation(query: Query) -> Query:
    inner, negated = without_nots(query)
    return inner if negated else Not(inner)


def extended(query: Query, path: Path, operator: type[And] | type[Or], new: Term) -> tuple[Query, Path]:
    """With `new` joined to what is at `path`; also the path of `new`."""
    chosen = part_at(query, path)
    if isinstance(chosen, operator):
        return replaced(query, path, operator((*chosen.parts, new))), (*path, len(chosen.parts))
    if path and isinstance(without_nots(part_at(query, path[:-1]))[0], operator):
        return replaced(query, path, chosen, new), (*path[:-1], path[-1] + 1)
    return replaced(query, path, operator((chosen, new))), (*path, 1)


def finished(query: Query) -> Query | None:
    """Without its blank terms."""
    if isinstance(query, Not):
        inner = finished(query.part)
        return inner and Not(inner)
    if isinstance(query, And | Or):
        parts = tuple(filter(None, map(finished, query.parts)))
        return type(query)(parts) if len(parts) > 1 else next(iter(parts), None)
    return None if is_blank(query) else query
