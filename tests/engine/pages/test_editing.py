from dataclasses import replace

import pytest

from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.manuscript import correction
from tests.songbook import PAGES

PAGE = 2  # the one with no transcription
NEW = "segno-S5"


def places(project, query):
    return [(hit.page, hit.number, hit.probability) for hit in project.search(query).hits()]


@pytest.fixture
def corrected(indexed):
    """The second staff of the page, confirmed with a symbol that no model knows in place of its last note."""
    staff = indexed.pages.staves(PAGE)[1]
    last_note = [i for i, slot in enumerate(staff.reading.slots) if slot.best][-2]
    indexed.staves.correct(staff.id, correction.choose(staff.reading, last_note, NEW))
    assert indexed.pages.staff(staff.id).truth is None
    indexed.staves.confirm(staff.id)
    return indexed.pages.staff(staff.id)


def test_a_correction_is_certain_in_search_at_once_and_can_be_undone(indexed, corrected):
    assert places(indexed, NEW) == [(PAGE, 2, 1.0)]
    assert corrected.truth == (*PAGES["f1v"][1][:-2], NEW, "barline-L1")
    indexed.undo()
    indexed.undo()
    with pytest.raises(InputError, match="segno"):
        indexed.search(NEW)
    indexed.redo()
    assert places(indexed, NEW) == [(PAGE, 2, 1.0)]


def test_a_confirmed_reading_survives_a_new_model_new_staves_and_reopening(indexed, corrected):
    indexed.models.use("hmm")
    assert indexed.pages.pending() == [1, 2]
    indexed.pages.forget_staves()
    assert indexed.pages.index() == []
    indexed.staves.find_again(PAGE)
    with Project(indexed.path) as reopened:
        staves = reopened.pages.staves(PAGE)
        assert [staff.truth for staff in staves] == [None, corrected.truth, None]
        assert staves[1].recognised != corrected.recognised
        assert places(reopened, NEW) == [(PAGE, 2, 1.0)]


def test_splitting_shares_out_the_confirmed_symbols(indexed, corrected):
    slots = corrected.reading.slots
    indexed.staves.split(corrected.id, (slots[6].right + slots[7].left) / 2)
    assert [s.truth for s in indexed.pages.staves(PAGE)[1:3]] == [corrected.truth[:7], corrected.truth[7:]]
    assert places(indexed, NEW) == [(PAGE, 3, 1.0)]
    indexed.undo()
    assert indexed.pages.staves(PAGE)[1] == corrected


def test_a_moved_staff_keeps_its_symbols_over_their_ink(indexed, corrected):
    indexed.staves.change(corrected.id, corrected.geometry.shifted(-30, 0))
    moved = indexed.pages.staff(corrected.id)
    boxes = [staff.geometry.region(*[staff.reading.slots[5].left] * 2) for staff in (corrected, moved)]
    assert moved.truth == corrected.truth
    assert boxes[1] == pytest.approx(boxes[0], abs=2)


def test_a_deleted_staff_can_be_drawn_again_in_its_place(indexed):
    staff = indexed.pages.staves(PAGE)[1]
    indexed.staves.delete(staff.id)
    assert len(indexed.search("clef.C").hits()) == 3
    x0, y0, x1, y1 = staff.geometry.box
    drawn = indexed.pages.staff(indexed.staves.draw(PAGE, (x0 - 9, y0 - 11, x1 + 7, y1 + 14)))
    assert (drawn.number, drawn.reading.best) == (2, PAGES["f1v"][1])


def test_staves_are_reordered_and_a_blank_one_is_not_searched(indexed):
    first, second, blank = indexed.pages.staves(PAGE)
    indexed.staves.reorder(second.id, 1)
    indexed.staves.change(first.id, replace(first.geometry, written=False))
    assert [staff.id for staff in indexed.pages.staves(PAGE)] == [second.id, first.id, blank.id]
    assert [place[:2] for place in places(indexed, "NOT clef.F") if place[0] == PAGE] == [(PAGE, 1)]


def test_turning_a_page_takes_its_confirmed_staves_and_notes_along(indexed, corrected):
    indexed.notes.add(PAGE, (10, 20, 110, 70), "A stain")
    page, strip = indexed.pages.page(PAGE), indexed.pages.strip(corrected).astype(int)
    before = [staff.reading.best for staff in indexed.pages.staves(PAGE)]
    indexed.staves.rotate(PAGE, 1)
    turned = indexed.pages.staff(corrected.id)
    assert indexed.pages.image(PAGE).shape[:2] == (page.width, page.height)
    assert indexed.notes.all()[0].box == (page.height - 70, 10, page.height - 20, 110)
    assert turned.truth == corrected.truth
    assert abs(indexed.pages.strip(turned) - strip).mean() < 4
    indexed.staves.rotate(PAGE, -1)
    assert [staff.reading.best for staff in indexed.pages.staves(PAGE)] == before


def test_removing_a_book_can_be_undone_with_all_its_work(indexed, corrected):
    indexed.pages.relabel(PAGE, "12v")
    indexed.pages.remove([1, 2])
    assert (indexed.pages.books(), indexed.search("clef.C").hits()) == ([], [])
    indexed.undo()
    assert indexed.pages.caption(PAGE) == "Cancionero de Durón, 12v"
    assert places(indexed, NEW) == [(PAGE, 2, 1.0)]
