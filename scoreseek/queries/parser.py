"""From the text of a query to its tree, with errors that point at the place."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Any

from scoreseek.errors import InputError
from scoreseek.notation.tokens import canonical_shape, is_note, split_token, token_of
from scoreseek.queries.query import (
    ALSO,
    ANY,
    AT_START,
    FORMS,
    MELODY_SHAPES,
    NO_RESTS,
    And,
    Melodic,
    Not,
    Or,
    Query,
    Row,
    SymbolTerm,
    Term,
    rhythm_word,
    terms,
    why_not_in_melodies,
)
from scoreseek.queries.words import leap_name, named_leap

if TYPE_CHECKING:
    from lark import Lark, Token, UnexpectedToken

MAX_CHARACTERS = 20_000
MAX_DEPTH = 32
MAX_TERMS = 200
MAX_WORDS = 60  # in one term: matching keeps one bit for each in a machine word
MELODY_TOKENS = frozenset(token_of(shape, 0) for shape in MELODY_SHAPES)


class QueryError(InputError):
    """`text[start:end]` is at fault, and `suggestion`, if there is one, could take its place."""

    def __init__(self, message: str, start: int, end: int, suggestion: str | None = None) -> None:
        super().__init__(message if suggestion is None else f"{message}. Did you mean {suggestion}?")
        self.message, self.start, self.end, self.suggestion = message, start, end, suggestion


def parse(text: str, vocabulary: Collection[str] = (), *, melodies: bool = False) -> Query:
    """Read a query for the manuscripts, or for the melodies.

    Given the tokens that can be found, it also refuses a symbol that matches none.
    """
    from lark import UnexpectedToken

    if not text.strip():
        raise QueryError("the query is empty: give a symbol, such as note.minima, or a melody", 0, len(text))
    if len(text) > MAX_CHARACTERS:
        message = f"the query is too long or nested too deeply: the limit is {MAX_CHARACTERS:,} characters"
        raise QueryError(message, 0, len(text))
    try:
        query = _convert(_parser().parse(text), vocabulary, melodies, depth=0)
    except UnexpectedToken as error:
        raise _syntax_error(text, error) from None
    if sum(1 for _ in terms(query)) > MAX_TERMS:
        raise QueryError(f"the query is too long: the limit is {MAX_TERMS} terms", 0, len(text))
    return query


_GRAMMAR = r"""
?either: both (_OR both)*
?both: factor (_AND factor)*
?factor: NOT factor -> negation
       | OPEN either CLOSE -> group
       | QUOTE WORD* QUOTE -> row
       | FORM START? (WORD | ALSO)* CLOSE -> melodic
       | WORD -> symbol
_OR.3: /or(?![^\s()"“”])/i
_AND.3: /and(?![^\s()"“”])/i
NOT.3: /not(?![^\s()"“”])/i
FORM.2: /(pitches|intervals|degrees|contour|rhythm)\s*\(|[a-z]{1,20}\(/i
WORD: /[^\s(),"“”|]+/
ALSO: "|"
START.2: "^"
OPEN: "("
CLOSE: ")"
QUOTE: /["“”]/
%ignore /[\s,]+/
"""


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic")


def _error(message: str, word: Token, suggestion: str | None = None) -> QueryError:
    return QueryError(message, word.start_pos or 0, word.end_pos or 0, suggestion)


def _syntax_error(text: str, error: UnexpectedToken) -> QueryError:
    unclosed: list[Token] = []
    for word in _parser().lex(text):
        if word.type == "CLOSE" and not (unclosed and unclosed[-1].type != "QUOTE"):
            if unclosed:
                break
            return _error("unbalanced brackets: this one closes nothing", word)
        if word.type == "CLOSE" or (word.type == "QUOTE" and unclosed and unclosed[-1].type == "QUOTE"):
            unclosed.pop()
        elif word.type in ("OPEN", "FORM", "QUOTE"):
            unclosed.append(word)
    if unclosed:
        marks = "quotation marks" if unclosed[-1].type == "QUOTE" else "brackets"
        return _error(f"unbalanced {marks}: this one is never closed", unclosed[-1])
    word = error.token
    if word.type == "$END":
        return QueryError("the query is unfinished: a term must follow", word.start_pos, len(text))
    if word.type == "START":
        return _error(
            f"“{AT_START}” stands first inside the brackets, as in intervals({AT_START} +2 +2)", word
        )
    if "NOT" in error.expected:
        return _error(f"a term is missing before “{word}”", word)
    if "WORD" in error.expected:
        return _error(f"“{word}” cannot stand inside a sequence", word)
    return _error("terms must be joined by AND or OR", word, f"AND {word}")


def _convert(tree: Any, vocabulary: Collection[str], melodies: bool, depth: int) -> Query:
    first, *rest = tree.children
    if tree.data in ("either", "both"):
        parts = tuple(_convert(child, vocabulary, melodies, depth) for child in tree.children)
        return Or(parts) if tree.data == "either" else And(parts)
    if tree.data in ("negation", "group"):
        if depth == MAX_DEPTH:
            raise _error(f"the query is nested too deeply: the limit is {MAX_DEPTH} levels", first)
        part = _convert(rest[0], vocabulary, melodies, depth + 1)
        return Not(part) if tree.data == "negation" else part
    term = _term(tree, (MELODY_TOKENS if tree.data == "melodic" else ()) if melodies else vocabulary)
    if melodies and (cause := why_not_in_melodies(term)):
        raise QueryError(cause, first.start_pos, tree.children[-1].end_pos)
    return term


def _term(tree: Any, vocabulary: Collection[str]) -> Term:
    first, *rest = tree.children
    if tree.data == "symbol":
        return _symbol(first, vocabulary)
    at_start = rest[0].type == "START"
    *inside, last = rest[at_start:]
    clauses: list[list[Token]] = [[]]
    for word in inside:
        clauses = [*clauses, []] if word.type == "ALSO" else [*clauses[:-1], [*clauses[-1], word]]
    words, *further = clauses
    if not words:
        raise QueryError("this sequence is empty", first.start_pos, last.end_pos)
    if len(words) > MAX_WORDS:
        message = f"this sequence is too long: the limit is {MAX_WORDS}. Join its parts with OR"
        raise QueryError(message, words[MAX_WORDS].start_pos or 0, words[-1].end_pos or 0)
    if tree.data == "row":
        return Row(tuple(_symbol(word, vocabulary) for word in words))
    form = first.rstrip("(").strip().lower()
    if form not in FORMS:
        nearest = _nearest(form, FORMS)
        raise _error(f"“{form}” is none of {', '.join(FORMS)}", first, nearest and f"{nearest}(")
    term = Melodic(form, _words(form, words, vocabulary), at_start)
    for bar, clause in zip((word for word in inside if word.type == "ALSO"), further, strict=True):
        if " ".join(clause).lower() == NO_RESTS:
            term = replace(term, unbroken=True)
        elif form == "rhythm" or term.rhythm or len(clause) != term.notes:
            shapes = f", or a shape for each of the {term.notes} notes" * (
                form != "rhythm" and not term.rhythm
            )
            raise _error(f"after “{ALSO}” write “{NO_RESTS}”{shapes}", bar)
        else:
            term = replace(term, rhythm=_words("rhythm", clause, vocabulary))
    return term


def _words(form: str, words: Iterable[Token], vocabulary: Collection[str]) -> tuple[str, ...]:
    return tuple(ANY if word == ANY else _word(form, word, vocabulary) for word in words)


def _nearest(name: str, names: Iterable[str]) -> str | None:
    """Also by the part after the dot, so that “minim” finds note.minima."""
    ordered = sorted(names, key=lambda known: (known.startswith("note."), known))
    spellings = {known.lower().rpartition(".")[2]: known for known in ordered}
    spellings |= {known.lower(): known for known in ordered}
    close = get_close_matches(name.lower()[:60], spellings, n=1, cutoff=0.5)
    return spellings[close[0]] if close else None


def _symbol(word: Token, vocabulary: Collection[str]) -> SymbolTerm:
    name = re.sub(r"[-:]\*$", "", re.sub(r"[-:][ls]-?\d+$", lambda position: position[0].upper(), word))
    try:
        shape, step = split_token(name)
        symbol = SymbolTerm(canonical_shape(shape), step)
    except InputError:
        symbol = SymbolTerm(canonical_shape(name))
    if not vocabulary or str(symbol) in vocabulary or any(map(symbol.matches, vocabulary)):
        return symbol
    places = [split_token(token) for token in vocabulary]
    nearest = _nearest(symbol.shape, {shape for shape, _ in places})
    if nearest and symbol.step is not None:
        steps = sorted(step for shape, step in places if shape == nearest)
        nearest = token_of(nearest, min(steps, key=lambda step: abs(step - (symbol.step or 0))))
    raise _error(f"unknown symbol “{word}”: the model never learnt it", word, nearest)


def _word(form: str, word: Token, vocabulary: Collection[str]) -> str:
    if form == "pitches":
        if pitch := re.fullmatch(r"([a-g])[#b♯♭♮]?([0-9])", word.lower()):
            return pitch[1] + pitch[2]
        example = f"{word}4" if re.fullmatch("[a-gA-G]", word) else None
        raise _error(f"“{word}” is not a pitch: write a letter and an octave, c4 for middle C", word, example)
    if form == "intervals":
        if re.fullmatch(r"[-+]?[1-9][0-9]?", number := word.replace("−", "-")):
            return leap_name(named_leap(number))
        message = f"“{word}” is not an interval: write +2 for a second up, -3 for a third down, 1 to repeat"
        raise _error(message, word, "1" if word == "0" else None)
    if form == "degrees":
        if degree := re.fullmatch(r"[#b♯♭♮]?([1-7])", word):
            return degree[1]
        raise _error(f"“{word}” is not a scale degree: write 1 for the tonic, up to 7", word)
    if form == "contour":
        if word.upper() in ("U", "D", "R"):
            return word.upper()
        spaced = " ".join(word.upper()) if re.fullmatch("[udr]+", word.lower()) else None
        raise _error(f"“{word}” is not a direction: write U for up, D for down, R to repeat", word, spaced)
    name = rhythm_word(canonical_shape(f"note.{word.removeprefix('note.')}"))
    known = {rhythm_word(shape) for shape, _ in map(split_token, vocabulary) if is_note(shape)}
    if vocabulary and name not in known:
        raise _error(
            f"unknown note shape “{word}”"
            + ": the model never learnt it" * (vocabulary is not MELODY_TOKENS),
            word,
            _nearest(name, known),
        )
    return name
