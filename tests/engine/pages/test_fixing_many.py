import shutil

import pytest

from scoreseek.engine.pages.caret import Caret
from scoreseek.engine.project import Project
from scoreseek.manuscript.correction import Fix, fixed, of_slots
from scoreseek.manuscript.reading import Slot
from scoreseek.notation.tokens import GAP, shape_of
from tests.fixtures import VERSIONS
from tests.songbook import PAGES, write_songbook

NEW = "note.lozenge"  # no model knows it


@pytest.fixture(scope="module")
def untranscribed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixing")
    with Project(folder / "book.scoreseek", create=True) as project:
        project.pages.add([write_songbook(folder / "book")])
    return project.path


@pytest.fixture
def project(untranscribed, tmp_path):
    with Project(shutil.copy(untranscribed, tmp_path)) as project:
        yield project


def readings(project):
    return [staff.reading for page in project.pages.all() for staff in project.pages.staves(page.id)]


def shapes(project):
    return [shape_of(token) for reading in readings(project) for token in reading.best]


def correct(project, staff, shape, step, *arguments):
    """The look-alikes after one step of the caret, on the staff's first symbol of that shape."""
    reading = project.pages.staff(staff).reading
    before = Caret(reading, [shape_of(slot.best) for slot in reading.slots].index(shape))
    after = step(before, *arguments)
    project.staves.correct(staff, after.reading)
    return project.symbols.look_alikes(staff, after.changed_from(before))


def test_a_shape_that_no_model_knows_is_fixed_through_the_book_in_one_edit(project):
    count = shapes(project).count("note.semibrevis")
    sheet = correct(project, 1, "note.semibrevis", Caret.reshaped, NEW)
    before = readings(project)
    assert len(sheet) == count - 1 and len({project.pages.staff(it.staff).page for it in sheet}) == 2
    assert [it.token for it in sheet] == [it.slot.best.replace("note.semibrevis", NEW) for it in sheet]
    assert project.symbols.fix(sheet) == len(sheet) == shapes(project).count(NEW) - 1
    assert {hit.probability for hit in project.search(NEW).hits()} == {1}
    assert project.symbols.fix(sheet) == 0
    project.undo()
    assert readings(project) == before


def test_a_move_and_a_deletion_are_offered_as_such(project):
    moved = correct(project, 1, "note.semibrevis", Caret.moved, 1)
    assert moved and all(it.token == Caret(of_slots([it.slot])).moved(1).token for it in moved)
    deleted = correct(project, 1, "note.minima", Caret.settled, GAP)
    assert deleted and {it.token for it in deleted} == {GAP}
    count = len(shapes(project))
    project.symbols.fix(deleted[:2])
    assert len(shapes(project)) == count - 2


def test_rejected_places_and_the_users_own_are_not_offered(project):
    own = Caret(project.pages.staff(4).reading).stepped(1).settled("note.semibrevis-L5")
    project.staves.correct(4, own.reading)
    project.staves.confirm(2)
    sheet = correct(project, 1, "note.semibrevis", Caret.reshaped, NEW)
    assert all(it.staff != 2 and it.slot != own.slot for it in sheet)
    assert project.symbols.fix([], sheet[:3]) == 0 and project.undo_label == "Correct symbol"
    slot = next(slot for slot in project.pages.staff(1).reading.slots if NEW in slot.best)
    assert project.symbols.look_alikes(1, slot) == sheet[3:]
    project.staves.confirm(sheet[-1].staff)
    assert project.symbols.fix(sheet[-1:]) == 0


def test_another_book_is_left_alone(project, tmp_path):
    from PIL.Image import fromarray

    from tests.songbook import pixels

    fromarray(pixels("f1r")[1:]).save(tmp_path / "other.png")
    (page,) = project.pages.add([tmp_path / "other.png"]).new
    sheet = correct(project, 1, "note.semibrevis", Caret.reshaped, NEW)
    assert sheet and page not in {project.pages.staff(it.staff).page for it in sheet}


def test_a_fixed_staff_follows_a_new_model_but_a_corrected_one_does_not(project):
    place = next(it for it in correct(project, 1, "note.semibrevis", Caret.reshaped, NEW) if it.staff != 1)
    project.symbols.fix([place])
    by_hand = project.pages.staff(1).reading
    project.models.use("hmm")
    project.pages.index()
    staff = project.pages.staff(place.staff)
    assert [slot.best for slot in staff.reading.slots if slot not in staff.recognised.slots] == [place.token]
    assert len(staff.reading.best) == len(staff.recognised.best)
    assert project.pages.staff(1).reading == by_hand


def test_a_fix_finds_its_place_in_another_reading():
    def sure(left, token):
        return Slot(left, left + 12, ((token, 1.0),), token)

    reading = of_slots([sure(11, "dot-S3"), sure(14, "note.minima-S3"), sure(60, "custos-S2")])
    stain, missed = Fix(12, 24, "dot-S3", GAP), Fix(30, 42, GAP, "dot-S1")
    assert fixed(reading, [stain, missed]).best == ("note.minima-S3", "dot-S1", "custos-S2")
    assert fixed(fixed(reading, [stain]), [stain]).best == ("note.minima-S3", "custos-S2")


def test_a_wrong_symbol_is_the_least_typical_of_its_shape(project):
    from scoreseek.manuscript.search.packing import pack

    misread = Caret(project.pages.staff(2).reading).on_a_symbol().reshaped("note.minima")
    project.pages.tables.readings.update(2, recognised=pack(misread.reading))
    minims = project.symbols.browse(1, "note.minima")
    assert len(minims) == project.symbols.shapes(1)["note.minima"] == shapes(project).count("note.minima")
    assert (minims[0].staff, minims[0].slot) == (2, misread.slot)
    project.symbols.reshape(minims[:1], "clef.C")
    assert project.pages.staff(2).reading.best[0] == PAGES["f1r"][1][0]
    assert project.symbols.browse(1, NEW) == []


def test_it_works_in_a_project_and_with_a_model_of_format_1(tmp_path):
    folder = shutil.copytree(VERSIONS[0], tmp_path / "old")
    with Project(folder / "project.scoreseek") as project:
        project.models.use(project.models.import_file(folder / "neural.model"))
        project.pages.index()
        staff = project.pages.unknown_staves()[0]
        project.staves.discard_corrections(staff)
        sheet = correct(project, staff, "note.minima", Caret.reshaped, NEW)
        assert project.symbols.fix(sheet) == len(sheet) > 2
