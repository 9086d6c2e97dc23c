from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from scoreseek.errors import InputError
from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.manuscript.search.index import Index
from scoreseek.manuscript.search.packing import pack, unpack
from scoreseek.notation.tokens import GAP
from scoreseek.queries.parser import parse
from tests.manuscript.search.lattices import index_of, minims, reading_of

DOUBTFUL = [
    "clef.C-L1",
    {"note.minima-S3": 0.6, "note.fusa-S3": 0.2, "note.minima-L3": 0.2},
    {"dot-S3": 0.4, GAP: 0.6},
]


def test_a_reading_survives_packing():
    slot = Slot(7, 40_000, ((GAP, 0.8), ("señal.ñ~-L-1", 0.2)), "señal.ñ~-L-1")
    for reading in Reading((slot,), {"dot-S9": Spot(0.2, 3, 9)}), reading_of(DOUBTFUL), Reading((), {}):
        assert unpack(pack(reading)) == reading


def test_damaged_bytes_are_refused_or_harmless():
    packed, query = pack(reading_of(DOUBTFUL)), parse('note.* OR "* *" OR pitches(c4 * *) OR contour(U D)')
    for length in 0, 11, len(packed) - 1:
        with pytest.raises(InputError, match="damaged"):
            Index.of([(1, packed[:length], False)])
    for place, value in product(range(len(packed)), (0, 127, 255)):
        damaged = packed[:place] + bytes([value]) + packed[place + 1 :]
        with suppress(InputError):
            unpack(damaged)
        with suppress(InputError):
            assert 0 <= Index.of([(1, damaged, False)]).scores(query, 1).item() <= 1


def test_a_position_that_cannot_be_stored_is_refused():
    with pytest.raises(InputError, match="too far"):
        pack(reading_of("dot-S99"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("note.minima-S3", [0.6, 0, 0]),
        ("note.minima", [0.8, 0, 1]),
        ("note.*-S3", [0.8, 0, 0]),
        ("note.minima-S3 AND dot", [0.4, 0, 0]),
        ("note.fusa OR dot", [0.4, 0, 0]),
        ("NOT note.minima-S3 AND (dot OR intervals(+2))", [0.4, 0, 1]),
        ("fermata-S5", [0, 0, 0]),
    ],
)
def test_scores_and_their_explanations(text, expected):
    index = index_of(DOUBTFUL, "", minims("L1 S1"), continues=False)
    assert index.scores(parse(text)).tolist() == pytest.approx(expected)
    assert [index.explain(parse(text), staff).probability for staff in (1, 2, 3)] == pytest.approx(expected)


def test_a_single_symbol_is_scored_by_its_spot():
    reading = replace(reading_of(DOUBTFUL), spots={"dot-S3": Spot(0.2, 21, 24)})
    index = Index.of([(5, pack(reading), False)])
    assert index.scores(parse("dot-S3")).tolist() == [0.2]
    assert [(mark.left, mark.right) for mark in index.explain(parse("dot-S3"), 5).limiting.marks] == [
        (21, 24)
    ]


def test_the_explanation_names_the_limiting_term():
    explanation = index_of(DOUBTFUL).explain(parse("clef.C AND NOT note.minima AND (dot OR note.fusa)"), 1)
    assert [(term.probability, term.negated) for term in explanation.terms] == [
        (1, False),
        (0.8, True),
        (0.4, False),
        (0.2, False),
    ]
    assert explanation.limiting.term == parse("note.minima")


def test_marks_follow_a_melody_over_the_break():
    second = ["clef.C-L1", {"note.minima-L5": 0.8, "note.minima-L2": 0.2}, minims("S2")]
    index = index_of(f"clef.C-L1 {minims('L4 L1')} dot-S1 {minims('S1')} custos-L2", second)
    marks = index.explain(parse("intervals(+2 +2 +2)"), 1).limiting.marks
    assert [(mark.staff, mark.left, mark.token[-2:], mark.probability) for mark in marks] == [
        (1, 20, "L1", 1),
        (1, 40, "S1", 1),
        (2, 10, "L2", 0.2),
        (2, 20, "S2", 1),
    ]


def test_an_approximate_match_says_so_and_marks_the_changed_note_too():
    index = index_of(minims("L5 L1 S1 L4 S2 L3 L1"))
    evidence = index.explain(parse("intervals(+2 +2 +2 +2)"), 1, tolerance=1).limiting
    assert evidence.approximate
    assert [mark.left for mark in evidence.marks] == [10, 20, 30, 40, 50]


def test_a_rebuilt_index_equals_a_fresh_one_and_leaves_the_old_alone():
    texts = {1: DOUBTFUL, 2: "fermata-S5", 3: minims("L1 S1"), 4: minims("L2 L1"), 5: "dot-S1"}
    old = index_of(*texts.values())
    texts |= {5: "barline-L1 note.fusa-S1", 9: minims("S1")}
    staves = [(staff, pack(reading_of(texts[staff])), True) for staff in (3, 4, 9, 1, 5)]
    asked = []

    def readings(ids):
        asked.extend(ids)
        return [pack(reading_of(texts[id])) for id in ids]

    rebuilt = old.updated(np.array([3, 4, 9, 1, 5]), np.ones(5, bool), np.array([2, 5]), readings)
    assert asked == [9, 5]
    for text in "dot", "barline-L1", "intervals(+2 +2)", "note.minima-S1":
        assert rebuilt.scores(parse(text)).tolist() == Index.of(staves).scores(parse(text)).tolist()
    assert rebuilt.tokens == Index.of(staves).tokens
    assert old.tokens - rebuilt.tokens == {"fermata-S5", "dot-S1"}


def test_more_staves_than_one_batch():
    plain, odd = pack(reading_of(minims("L1 L1"))), pack(reading_of("clef.F-L4 note.fusa-L1 note.fusa-L3"))
    index = Index.of((staff, odd if staff == 8000 else plain, False) for staff in range(9000))
    assert index.ids[index.scores(parse("clef.F-L4 AND intervals(+5)")) > 0].tolist() == [8000]


def test_an_empty_index_has_no_hits():
    assert (
        Index.of([]).scores(parse('dot OR dot-S1 OR intervals(+2 +2) OR "dot" OR rhythm(fusa)'), 1).size == 0
    )
