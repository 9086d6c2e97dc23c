"""What counterpoint changes is marked and searched, but is never truth and never overrides the user."""

from dataclasses import replace
from fractions import Fraction

import pytest

from scoreseek.engine.pages.caret import Caret
from scoreseek.engine.project import Project
from scoreseek.manuscript import parts
from scoreseek.manuscript.parts import Change, Clash
from scoreseek.notation.tokens import GAP
from scoreseek.store.database import Database

LONG = "note.longa-L4"


@pytest.fixture
def meddler(monkeypatch):
    """In the place of counterpoint: it wants a long for the first note, and finds fault with the second."""
    score_up = parts.score_up

    def meddle(voices, earlier=None):
        score = score_up(voices)
        tokens, places = score.voices[0].tokens, score.voices[0].places
        free = not voices[0].slots[0][0].is_settled(sum(places[3][1:]) / 2)
        changes = [Change(0, 3, places[3], Fraction(0), tokens[3], LONG, "it fits")] * free
        return replace(
            score, changes=tuple(changes), clashes=(Clash(0, 4, places[4], Fraction(4), "a second", 1),)
        )

    monkeypatch.setattr(parts, "score_up", meddle)


def found(project):
    return [(hit.number, round(hit.probability, 2)) for hit in project.search(LONG).hits()]


def test_a_change_reaches_the_index_but_is_no_truth(choirbook, meddler):
    before = choirbook.pages.staves(1)
    assert found(choirbook) == []
    choirbook.works.score(choirbook.works.all()[0])
    assert found(choirbook) == [(1, 0.75)]
    assert choirbook.pages.staves(1) == before
    assert (choirbook.pages.known_staves(), choirbook.undo_label) == ([], None)
    with Project(choirbook.path) as reopened:
        assert found(reopened) == [(1, 0.75)]


def test_a_change_leaves_the_index_with_the_proposal_that_it_was_made_for(choirbook, meddler):
    choirbook.works.score(choirbook.works.all()[0])
    for staff in choirbook.pages.staves(1)[6:]:
        choirbook.pages.tables.staves.delete([staff.id])
    assert (len(choirbook.works.all()[0].voices), found(choirbook)) == (3, [])


def test_a_project_that_cannot_be_written_has_its_scores_all_the_same(choirbook, meddler, monkeypatch):
    monkeypatch.setattr(Database, "read_only", True)
    before = choirbook.path.read_bytes()
    assert len(choirbook.works.score(choirbook.works.all()[0]).changes) == 1
    assert choirbook.path.read_bytes() == before


def test_a_correction_voids_the_change_at_once(choirbook, meddler):
    (work,), staff = choirbook.works.all(), choirbook.pages.staves(1)[0]
    (change,) = choirbook.works.score(work).changes
    choirbook.staves.correct(staff.id, Caret(staff.reading).at_column(change.place.left + 4).moved(1).reading)
    assert found(choirbook) == []
    assert choirbook.works.score(work).changes == ()


def test_a_deleted_symbol_is_settled_too(choirbook, monkeypatch):
    (work,), staff = choirbook.works.all(), choirbook.pages.staves(1)[0]
    dot = next(slot for slot in staff.reading.slots if slot.best.startswith("dot"))
    choirbook.staves.correct(staff.id, Caret(staff.reading).at_column(dot.centre).settled(GAP).reading)
    cantus = choirbook.works.score(work).voices[0].symbols
    assert not [
        place for place in cantus.places if place.staff == staff.id and place[1:] == (dot.left, dot.right)
    ]


def test_a_change_is_accepted_or_refused(choirbook, meddler):
    works, (work,) = choirbook.works, choirbook.works.all()
    score = works.score(work)
    works.accept(score.changes[0])
    assert (choirbook.pages.staves(1)[0].reading.best[3], found(choirbook)) == (LONG, [(1, 1.0)])
    choirbook.undo()
    for issue in (*score.changes, *score.clashes):
        choirbook.markings.keep(issue.place)
    assert (works.score(work).changes, works.score(work).clashes, found(choirbook)) == ((), (), [])


def test_the_edition_is_reduced_transposed_inflected_and_texted(choirbook):
    works, (work,) = choirbook.works, choirbook.works.all()
    places = works.score(work).voices[0].note_places
    choirbook.markings.set_words(places[0], "Ho - san _ na in")
    choirbook.markings.set_words(places[4], "ex-")
    choirbook.markings.inflect(places[2], 1)
    edition = works.score(works.transpose(works.reduce(work, 2), -5)).edition
    cantus = edition.voices[0]
    assert [(str(it.spelling), it.duration, it.syllable, it.editorial) for it in cantus.notes[:6]] == [
        ("A4", 2, "Ho-", False),
        ("F4", 1, "san", False),
        ("G♯4", 1, "", True),
        ("A4", Fraction(3, 2), "na", False),
        ("G4", Fraction(1, 2), "ex-", False),
        ("F4", Fraction(1, 2), "", False),
    ]
    assert (cantus.signature, str(cantus.measures[0].metre), edition.tempo) == (0, "2/4", 80)
