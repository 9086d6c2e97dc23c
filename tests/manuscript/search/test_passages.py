import numpy as np
import pytest

from scoreseek.engine.staff_melodies import StaffPassage
from scoreseek.errors import InputError
from scoreseek.manuscript.search.concordances import concordances
from scoreseek.manuscript.search.expected_hits import ExpectedHits
from scoreseek.manuscript.search.passages import melody_query
from scoreseek.notation.tokens import token_of
from scoreseek.queries.parser import parse
from scoreseek.queries.query import unparse
from tests.manuscript.search.lattices import index_of, minims, reading_of


def test_a_dragged_passage_becomes_a_query():
    reading = reading_of(f"clef.C-L1 {minims('L1 L2')} dot-S2 clef.C-L2 {minims('L2 L4')}")
    assert unparse(StaffPassage(reading, "", 12, 58).query()) == "intervals(+3 -3)"
    assert unparse(StaffPassage(reading, "", 20, 40).query()) == '"note.minima-L2 dot-S2"'
    assert unparse(StaffPassage(reading, "", 0, 9).query()) == "clef.C-L1"
    with pytest.raises(InputError, match="no symbol"):
        StaffPassage(reading, "", 100, 200).query()


def test_the_longest_melody_still_makes_a_valid_query():
    query = melody_query(np.random.default_rng(0).integers(0, 12, 20_000).tolist())
    assert parse(unparse(query)) == query


def test_expected_right_and_missed_hits():
    expected_hits = ExpectedHits([0.9, 0, 0.25, 0.5, 0.1])
    assert vars(expected_hits.at(0.5)) == pytest.approx({"hits": 2, "right": 1.4, "missed": 0.35})
    assert vars(expected_hits.at(0)) == pytest.approx({"hits": 4, "right": 1.75, "missed": 0})
    assert ExpectedHits([]).at(0.5).hits == 0


def written(steps):
    return " ".join(token_of("note.minima", int(step)) for step in steps)


@pytest.fixture
def collection():
    """Staff 1 has a passage that staves 3 and 4 repeat a third higher, with one note changed."""
    staves = np.random.default_rng(1).integers(0, 9, (5, 30))
    copy = staves[0, 5:25] + 2
    copy[10] += 1
    staves[2, 22:], staves[3, :12] = copy[:8], copy[8:]
    staves[0, [4, 25]] = -4
    return index_of(*map(written, staves))


def test_a_concordance_spans_a_changed_note_and_a_staff_break(collection):
    [found] = concordances(collection, [0, 0, 1, 1, 1])
    assert [(mark.staff, mark.left) for mark in found.first] == [(1, 10 * slot) for slot in range(5, 25)]
    assert [mark.staff for mark in found.second] == [3] * 8 + [4] * 12
    assert (found.differences, found.transposition) == (1, 2)
    assert collection.scores(found.query, tolerance=1)[[0, 2]].min() > 0.5


@pytest.mark.parametrize("groups", [[0] * 5, [-1, 0, 1, 1, 1], [-1] * 5])
def test_concordances_lie_between_different_chosen_groups(collection, groups):
    assert concordances(collection, groups) == []


def test_recitation_on_one_note_is_no_concordance():
    assert concordances(index_of(*[written([4] * 30)] * 3), [0, 1, 2]) == []
