import random

import pytest

from scoreseek.engine.melodies import Choices
from scoreseek.engine.queries import QueryError, parse, unparse
from scoreseek.notation.work import Key
from tests.melody.scanning import scan

CANON = "X:1\nM:4/4\nL:1/4\nK:G\nV:1\nGABG|GABG|(3Bcd d>c|B4|\nV:2\nz4|z4|G,A,B,G,|G,A,B,G,|\n"
WORDS = {
    "intervals": ["+2", "-2", "1", "-3", "+5"],
    "contour": "UDR",
    "degrees": "12345",
    "pitches": ["c4", "d4", "e4", "g4"],
    "rhythm": ["semiminima", "minima", "fusa"],
}


def test_every_part_is_searched_with_the_scores_bar_numbers(project):
    project.melodies.add(CANON)
    found = project.explore.search("degrees(1 2 3 1)")
    assert [it[1:] for it in found.occurrences()] == [(1, 1, 1, 4), (1, 2, 5, 4), (2, 3, 1, 4), (2, 4, 5, 4)]
    assert [it.part for it in project.explore.search("intervals(^ +2 +2)").occurrences()] == [1, 2]
    assert project.explore.search("pitches(b4 g3)").occurrences() == []  # from one part into the next
    assert project.explore.search("rhythm(semiminima semiminima semiminima fusa)").occurrences()[0].note == 10


def test_the_index_equals_a_scan(songs):
    chance = random.Random(0)

    def term():
        form = chance.choice([*WORDS])
        words = chance.choices([*WORDS[form], "*"], k=chance.randint(1, 4))
        return f"{form}({'^ ' * (chance.random() < 0.2)}{' '.join(words)})"

    works, hits = {id: [songs.melodies.melody(id)] for id in range(1, 10)}, 0
    for shape in ["{}", "{} OR {}", "{} AND NOT {}", "NOT ({} AND NOT {})"] * 25:
        query = parse(shape.format(term(), term()), melodies=True)
        found = songs.explore.search(query)
        assert (found.ids.tolist(), found.occurrences()) == scan(query, works), unparse(query)
        assert found.occurrences(5) == [it for it in found.occurrences() if it.id == 5]
        hits += len(found.occurrences())
    assert hits > 1000


def test_searches_follow_edits(songs):
    assert songs.explore.search("degrees(^ 3 3 4)").ids.tolist() == [4, 6]
    songs.melodies.set_choices(4, Choices(key=Key(9, minor=True)))
    songs.melodies.delete([6])
    assert songs.explore.search("degrees(^ 3 3 4)").ids.tolist() == []
    assert songs.explore.search("degrees(^ 5 5 b6)").ids.tolist() == [4]


def test_an_empty_project_has_nothing_to_find(project):
    assert project.explore.search("contour(^ U) OR contour(D)").occurrences() == []
    assert project.explore.families().families == ()


@pytest.mark.parametrize(
    ("text", "melodies", "cause"),
    [
        ("contour(U) AND clef.F", True, "no symbols"),
        ("degrees(8)", True, "not a scale degree"),
        ("rhythm(minim)", True, "Did you mean minima"),
        ("intervals(+2 ^ +2)", True, "stands first"),
        ("degrees(1 2)", False, "no known tonic"),
        ("contour(^U)", False, "is for melodies"),
    ],
)
def test_a_term_that_cannot_be_sought_is_refused(text, melodies, cause):
    with pytest.raises(QueryError, match=cause):
        parse(text, melodies=melodies)
