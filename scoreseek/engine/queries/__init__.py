"""Search queries as values: their terms, their text, and what their scores promise.

>>> query = parse("intervals(+2 -3) and not dot")
>>> query == And((Melodic("intervals", ("+2", "-3")), Not(SymbolTerm("dot"))))
True
>>> unparse(query)
'intervals(+2 -3) AND NOT dot'
"""

from scoreseek.manuscript.search.expected_hits import ExpectedHits
from scoreseek.queries.parser import MAX_WORDS, MELODY_TOKENS, QueryError, parse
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
    unparse,
    why_not_in_melodies,
)

__all__ = [
    "ANY",
    "MAX_WORDS",
    "MELODY_TOKENS",
    "And",
    "ExpectedHits",
    "Melodic",
    "Not",
    "Or",
    "Query",
    "QueryError",
    "Row",
    "SymbolTerm",
    "Term",
    "parse",
    "unparse",
    "why_not_in_melodies",
]
