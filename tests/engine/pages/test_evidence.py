"""Occurrences, verdicts and crops."""

import csv

import numpy as np
import PIL.Image
import pytest

from scoreseek.engine.pages.exports import hits_crops, hits_csv, hits_html
from scoreseek.engine.queries import QueryError, parse, unparse
from tests.tunes import read_as, tokens

FOUR, THREE = [(4, 2)] * 4, [(4, 2)] * 3
TWICE = tokens([(1, 4), *FOUR, (6, 1), (2, 2), *[(7, 1)] * 4])
QUERY = "intervals(1 1 1)"


@pytest.fixture
def project(choirbook):
    read_as(
        choirbook,
        TWICE,
        tokens([(2, 4), *FOUR, (4, 2)]),
        tokens([*FOUR, (0, 4)]),
        tokens([(8, 1), (2, 1), *THREE, (5, 2)]),
    )
    return choirbook


def occurrences(project, query, tolerance=0):
    results = project.search(query, tolerance)
    found = {hit.number: results.explain(hit).occurrences() for hit in results.hits()}
    return {
        staff: [[(mark.left - 44) // 12 for mark in marks] for marks in own] for staff, own in found.items()
    }


def rows(project, path, results, **options):
    hits_csv(project.pages, path, results, **options)
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_every_occurrence_is_marked_and_overlapping_ones_too(project):
    expected = {1: [[1, 2, 3, 4], [7, 8, 9, 10]], 2: [[1, 2, 3, 4], [2, 3, 4, 5]], 3: [[0, 1, 2, 3]]}
    assert occurrences(project, QUERY) == expected
    assert occurrences(project, "note.semiminima") == {1: [[5], [7], [8], [9], [10]], 4: [[0], [1]]}
    near = occurrences(project, QUERY, 1)
    assert (len(near.pop(4)), near) == (1, expected)


def test_a_table_counts_occurrences_and_records_the_settings(project, tmp_path):
    found = rows(project, tmp_path / "hits.csv", project.search(QUERY, 1))
    assert {(it["staff"], it["occurrences"]) for it in found} == {
        ("1", "2"),
        ("2", "2"),
        ("3", "1"),
        ("4", "1"),
    }
    assert {(it["tolerance"], it["threshold"]) for it in found} == {("1", "0.5")}


def test_verdicts_choose_what_is_exported_and_belong_to_their_query(project, tmp_path):
    results, path = project.search(QUERY), tmp_path / "hits.csv"
    staves = {results.hit(rank).number: results.hit(rank).staff for rank in range(4)}
    for number, accepted in (1, False), (1, True), (2, False), (4, True):
        project.verdicts.judge(results.query, staves[number], accepted)
    assert sorted((it["staff"], it["accepted"]) for it in rows(project, path, results)) == [
        ("1", "yes"),
        ("3", ""),
        ("4", "yes"),
    ]
    assert sorted(it["staff"] for it in rows(project, path, results, only_accepted=True)) == ["1", "4"]
    assert hits_html(project.pages, tmp_path / "hits.html", results, only_accepted=True).count == 2
    assert (project.verdicts.of(project.search("dot").query), project.notes.all()) == ({}, [])
    project.undo()
    assert project.verdicts.of(results.query) == {staves[1]: True, staves[2]: False}


def test_a_verdict_turns_with_its_page(project):
    query, (page,) = project.search(QUERY).query, project.pages.all()
    staff = project.pages.staves(page.id)[2]
    project.verdicts.judge(query, staff.id, True)
    for _ in range(2):
        project.staves.rotate(page.id, 2)
    (judged,) = project.verdicts.of(query)
    assert project.pages.staff(judged).geometry.box == pytest.approx(staff.geometry.box, abs=5)


def test_a_crop_has_the_pages_own_pixels_and_a_caption(project, tmp_path):
    (page,), results = (
        project.pages.all(),
        project.search("rhythm(semibrevis minima minima minima minima semiminima)"),
    )
    (file,) = hits_crops(project.pages, tmp_path / "crops", results).files
    staff, (marks,) = project.pages.staves(page.id)[0], results.explain(results.hit(0)).occurrences()
    x0, y0, x1, y1 = staff.geometry.region(marks[0].left - 24, marks[-1].right + 24)
    crop, original = (
        np.asarray(PIL.Image.open(file)),
        np.atleast_3d(project.pages.image(page.id))[y0:y1, x0:x1],
    )
    assert (crop[: y1 - y0, : x1 - x0] == original).all()
    assert (crop[y1 - y0 :] < 100).any()


def test_one_term_ties_pitch_and_rhythm_to_the_same_notes(project):
    tied = "intervals(1 1 1 | semiminima * semiminima semiminima)"
    assert occurrences(project, tied) == {1: [[7, 8, 9, 10]]}
    assert occurrences(
        project, "pitches(g4 g4|minima minima) AND contour(D U | semiminima minima *)"
    ).keys() == {1}
    assert occurrences(project, "intervals(1 1 | semibrevis minima minima)") == {}
    assert 2 in occurrences(project, "intervals(1 1 | semibrevis minima minima)", 1)


@pytest.mark.parametrize("term", ["intervals(1 1", "pitches(g4 g4 g4", "rhythm(minima minima minima"])
def test_a_term_can_be_told_not_to_cross_rests(choirbook, term):
    read_as(
        choirbook, tokens([(4, 2), (None, 2), (4, 2), (4, 2), (0, 4)]), tokens([(1, 4), (None, 2), *THREE])
    )
    assert occurrences(choirbook, f"{term})").keys() == {1, 2}
    assert occurrences(choirbook, f"{term} | no rests)") == {2: [[2, 3, 4]]}


def test_those_terms_are_written_back_and_their_mistakes_named():
    text = "intervals(+2 -3 | minima * fusa | no rests)"
    assert unparse(parse(text)) == text
    for wrong, cause in (
        ("intervals(+2 | minima)", "each of the 2 notes"),
        ("rhythm(fusa | fusa)", "no rests"),
        ("dot | dot", "joined"),
    ):
        with pytest.raises(QueryError, match=cause):
            parse(wrong)
