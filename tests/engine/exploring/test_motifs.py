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
    "symbols": ["note.semiminima", "note.*", "dot", "rest.*", "*.minima"],
}


def test_every_part_is_searched_with_the_scores_bar_numbers(project):
    project.melodies.add(CANON)
    found = project.explore.search("degrees(1 2 3 1)")
    assert [it[1:5] for it in found.occurrences()] == [(1, 1, 1, 4), (1, 2, 5, 4), (2, 3, 1, 4), (2, 4, 5, 4)]
    assert [it.part for it in project.explore.search("intervals(^ +2 +2)").occurrences()] == [1, 2]
    assert project.explore.search("pitches(b4 g3)").occurrences() == []  # from one part into the next
    assert project.explore.search("rhythm(semiminima semiminima semiminima fusa)").occurrences()[0].note == 10


def test_rhythms_rests_symbols_and_slips_are_found_as_in_manuscripts(project):
    project.melodies.add("X:1\nM:4/4\nL:1/4\nK:C\nC2DE|CDzE|C>DE2|CDFE|")

    def found(query, tolerance=0):
        return [
            (it.note, it.length, it.exact) for it in project.explore.search(query, tolerance).occurrences()
        ]

    assert found("intervals(+2 +2 | minima * semiminima)") == [(1, 3, True)]
    assert found("intervals(+2 +2 | no rests)") == [(1, 3, True), (7, 3, True)]
    assert found('"note.semiminima dot *"') == [(7, 2, True)]
    assert found("rest.semiminima") == [(5, 1, True)]
    assert found("pitches(c4 d4 e4)", 1)[2:] == [(7, 3, True), (10, 3, False)]


def test_the_index_equals_a_scan(songs):
    chance = random.Random(0)
    songs.melodies.add("X:1\nM:4/4\nL:1/4\nK:C\nC2zD|E>DCz|z2E>>F|GzG/F/E|(3DEDC2|")

    def term():
        form = chance.choice([*WORDS])
        words = chance.choices([*WORDS[form], "*"], k=chance.randint(1, 4))
        if form == "symbols":
            return f'"{" ".join(words)}"' if words[1:] else words[0]
        shapes = chance.choices(["semiminima", "*"], k=len(words) + (form in ("intervals", "contour")))
        timed = f" | {' '.join(shapes)}" * (form != "rhythm" and chance.random() < 0.3)
        unbroken = " | no rests" * (chance.random() < 0.3)
        return f"{form}({'^ ' * (chance.random() < 0.2)}{' '.join(words)}{timed}{unbroken})"

    works, hits = {id: [songs.melodies.melody(id)] for id in (1, 3, 5, 7, 10)}, []
    songs.melodies.delete([2, 4, 6, 8, 9])
    for shape in ["{}", "{} OR {}", "{} AND NOT {}", "NOT ({} AND NOT {})"] * 30:
        query, tolerance = parse(shape.format(term(), term()), melodies=True), chance.randint(0, 1)
        found = songs.explore.search(query, tolerance)
        assert (found.ids.tolist(), found.occurrences()) == scan(query, works, tolerance), unparse(query)
        assert found.occurrences(5) == [it for it in found.occurrences() if it.id == 5]
        hits += [it.exact for it in found.occurrences()]
    assert hits.count(True) > 500
    assert hits.count(False) > 100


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
    ("text", "cause"),
    [
        ("contour(U) AND clef.F", "have no clef.F"),
        ('"dot note.minima-S3"', "no lines and spaces"),
        ("degrees(8)", "not a scale degree"),
        ("rhythm(minim)", "Did you mean minima"),
        ("intervals(+2 ^ +2)", "stands first"),
    ],
)
def test_a_term_that_cannot_be_sought_is_refused(text, cause):
    with pytest.raises(QueryError, match=cause):
        parse(text, melodies=True)
