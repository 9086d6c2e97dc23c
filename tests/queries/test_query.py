import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoreseek.queries.parser import QueryError, parse
from scoreseek.queries.query import And, Melodic, Not, Or, Row, SymbolTerm, unparse

VOCABULARY = {"note.minima-S3", "note.minima-L3", "note.fusa-L1", "rest.minima-L3", "clef.C-L1", "dot-S2"}
A, B, C = SymbolTerm("a"), SymbolTerm("b"), SymbolTerm("c")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("note.minima-S3", SymbolTerm("note.minima", 5)),
        ("note.minima-L-1", SymbolTerm("note.minima", -4)),
        ("note.*-s3", SymbolTerm("note.*", 5)),
        ("note.minima-*", SymbolTerm("note.minima")),
        ("note.half_up:S3", SymbolTerm("note.minima", 5)),
        ("metersign.Ccut", SymbolTerm("metersign.C/")),
        ("a or b AND Not c", Or((A, And((B, Not(C)))))),
        ("a AND(b OR NOT(c))", And((A, Or((B, Not(C)))))),
        ("ornament AND notch", And((SymbolTerm("ornament"), SymbolTerm("notch")))),
        ("“clef.C-L1 * dot”", Row((SymbolTerm("clef.C", 0), SymbolTerm("*"), SymbolTerm("dot")))),
        ("Pitches (G4, f#4 bb3)", Melodic("pitches", ("g4", "f4", "b3"))),
        ("intervals(2 −3 +1 * +10)", Melodic("intervals", ("+2", "-3", "1", "*", "+10"))),
        ("contour(u D r)", Melodic("contour", ("U", "D", "R"))),
        ("rhythm(half note.fusa semibrevis~)", Melodic("rhythm", ("minima", "fusa", "semibrevis~"))),
    ],
)
def test_reading(text, query):
    assert parse(text) == query


@pytest.mark.parametrize(
    ("text", "message", "at_fault", "suggestion"),
    [
        (" ", "empty", " ", None),
        ("dot AND (dot OR (dot)", "never closed", "(", None),
        ("dot) OR dot", "closes nothing", ")", None),
        ('dot OR "dot *', "unbalanced quotation", '"', None),
        ("intervals(+2", "never closed", "intervals(", None),
        ("dot AND", "unfinished", "AND", None),
        ("dot AND OR dot", "missing", "OR", None),
        ("()", "missing", ")", None),
        ("dot clef.C", "joined", "clef.C", "AND clef.C"),
        ('"dot OR dot"', "inside a sequence", "OR", None),
        ("contour()", "empty", "contour()", None),
        ("interval(+2)", "none of", "interval(", "intervals("),
        ("intervals(+2 0)", "not an interval", "0", "1"),
        ("pitches(g4 a)", "not a pitch", "a", "a4"),
        ("contour(UUD)", "not a direction", "UUD", "U U D"),
        ("rhythm(minim)", "never learnt", "minim", "minima"),
        ("dot OR note.minma-S3", "never learnt", "note.minma-S3", "note.minima-S3"),
        ("note.minima-L7", "never learnt", "note.minima-L7", "note.minima-S3"),
        ('"dot minim"', "never learnt", "minim", "note.minima"),
        ("qqqq", "never learnt", "qqqq", None),
    ],
)
def test_a_mistake_is_named_and_located(text, message, at_fault, suggestion):
    with pytest.raises(QueryError, match=message) as caught:
        parse(text, VOCABULARY)
    assert (text[caught.value.start : caught.value.end], caught.value.suggestion) == (at_fault, suggestion)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(" * 5000 + "dot" + ")" * 5000, "nested too deeply"),
        ("(" * 100_000 + "dot" + ")" * 100_000, "nested too deeply"),
        ("NOT " * 4000 + "dot", "nested too deeply"),
        ("(dot OR " * 2000 + "dot" + ")" * 2000, "nested too deeply"),
        (" OR ".join(["dot"] * 201), "200 terms"),
        (" OR ".join(["dot"] * 100_000), "20,000 characters"),
        (f"contour({'U ' * 61})", "limit is 60"),
    ],
    ids=range(7),
)
def test_limits(text, message):
    with pytest.raises(QueryError, match=message):
        parse(text, VOCABULARY)


SYMBOLS = st.builds(
    SymbolTerm,
    st.sampled_from(["note.brevis~", "metersign.C/", "note.*", "*"]),
    st.none() | st.integers(-6, 14),
)
TERMS = (
    SYMBOLS | st.builds(Row, st.tuples(SYMBOLS, SYMBOLS)) | st.just(Melodic("intervals", ("-2", "1", "*")))
)
QUERIES = st.recursive(
    TERMS,
    lambda part: (
        st.builds(Not, part) | st.builds(And, st.tuples(part, part)) | st.builds(Or, st.tuples(part, part))
    ),
    max_leaves=8,
)
PIECES = [
    *'()" *-:,[\0\n𝄞',
    "AND",
    "or",
    "NOT",
    "dot",
    "-S3",
    "+2",
    "g4",
    "intervals(",
    "pitches(",
    "rhythm(",
]


@settings(derandomize=True, deadline=None)
@given(QUERIES)
def test_text_and_tree_agree(query):
    assert parse(unparse(query)) == query


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_any_text_gives_a_query_or_a_located_error(text):
    try:
        query = parse(text, VOCABULARY)
    except QueryError as error:
        assert 0 <= error.start <= error.end <= len(text)
    else:
        assert parse(unparse(query), VOCABULARY) == query


def test_the_manuals_examples_are_queries():
    manual = (Path(__file__).parents[2] / "docs" / "queries.md").read_text(encoding="utf-8")
    examples = re.findall("`([^`]+)`", manual.partition("## Terms")[2].partition("## Symbols")[0])
    parsed = [parse(example) for example in examples if example not in ("AND", "OR", "NOT", "^")]
    assert {type(query) for query in parsed} == {SymbolTerm, Row, Melodic, And}
