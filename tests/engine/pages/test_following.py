"""The user's work stays with its music, whatever happens to the files."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import PIL.Image
import pytest

from scoreseek.engine.pages import editing
from scoreseek.engine.project import Project
from scoreseek.progress import Cancelled
from tests.leaves import bind, confirm, mark, marks, music, named, picture, scan
from tests.manuscript.sources.iiif.library import canvas3, jpeg, manifest3, open_library

WORK = [mark(2, 1), mark(2, 3)]


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "study.scoreseek", create=True) as project:
        yield project


@pytest.fixture
def book(tmp_path, project):
    """Two leaves, with work on the second."""
    for leaf in (1, 2):
        scan(tmp_path / "Missal" / f"00{leaf}.jpg", leaf)
    project.pages.add([tmp_path / "Missal"])
    work_on(project, "002")
    return tmp_path / "Missal"


def work_on(project, name):
    page = named(project, name)
    for staff in project.pages.staves(page.id)[::2]:
        confirm(project, staff, 2)
    project.pages.relabel(page.id, "12v")
    project.notes.add(page.id, project.pages.staves(page.id)[0].geometry.box, "A stain")


def labels(project):
    return [page.label for page in project.pages.all()]


def boxes(project, name):
    return [staff.geometry.box for staff in project.pages.staves(named(project, name).id)]


def test_a_renamed_image_takes_its_work_along(project, book):
    (book / "002.jpg").rename(book / "003.jpg")
    scan(book / "002.jpg", 3)
    added = project.pages.add([book])
    assert marks(project) == {"003": WORK}
    assert labels(project) == ["001", "002", "12v"]
    assert added.new == (named(project, "002").id,)
    project.undo()
    assert (marks(project), labels(project)) == ({"002": WORK}, ["001", "12v"])


@pytest.mark.parametrize("name", ["book.pdf", "book.tif"])
def test_work_follows_when_a_page_is_inserted_before_it(project, tmp_path, name):
    project.pages.add([bind(tmp_path / name, 1, 2, None)])
    work_on(project, "book/2")
    project.pages.relabel(named(project, "book/3").id, "flyleaf")
    project.pages.add([bind(tmp_path / name, 1, 3, 2, None)])
    assert marks(project) == {"book/3": WORK}
    assert labels(project)[2:] == ["12v", "flyleaf"] and len(labels(project)) == 4
    assert [note.page for note in project.notes.all()] == [named(project, "book/3").id]


@pytest.mark.parametrize("name", ["002.jpg", "002.png", "../Rescanned/f12v.png"])
def test_a_rescan_at_twice_the_size_has_the_same_staves_and_work(project, book, name):
    before = boxes(project, "002")
    (book / "002.jpg").unlink()
    rescan = scan(book / name, 2, scale=2)
    project.pages.add([rescan])
    assert marks(project) == {rescan.stem: WORK} and labels(project) == ["001", "12v"]
    for old, new in zip(before, boxes(project, rescan.stem), strict=True):
        assert new == pytest.approx([2 * side for side in old], abs=12)
    assert project.notes.all()[0].box == pytest.approx([2 * side for side in before[0]], abs=4)


def test_work_lies_over_its_ink_on_a_tilted_photograph_with_a_border(project, book):
    photograph = picture(2).resize((1080, 574)).rotate(1.5, PIL.Image.BICUBIC, True, fillcolor=200)
    table = PIL.Image.new("L", (1300, 800), 200)
    table.paste(photograph, (150, 40))
    table.save(book / "002.jpg", quality=90)
    project.pages.add([book])
    assert marks(project) == {"002": WORK}
    staff = project.pages.staves(named(project, "002").id)[0]
    seen = [(slot.best, slot.left) for slot in staff.recognised.slots]
    on_ink = [
        any(it.best == token and abs(it.left - left) < 6 for token, left in seen)
        for it in staff.reading.slots
    ]
    assert sum(on_ink) >= len(on_ink) - 3


def test_work_that_fits_no_page_is_kept_shown_and_not_taken_for_truth(project, book):
    old = shutil.copy(book / "002.jpg", book.parent / "kept.jpg")
    scan(book / "002.jpg", 3)
    added = project.pages.add([book])
    assert (marks(project), labels(project), project.pages.known_staves()) == ({}, ["001", "002"], [])
    assert "set aside" in str(added.warnings[-1]) and project.notes.all() == []
    assert project.search("clef.C").count(0) == 6
    (kept,) = project.pages.work_set_aside()
    assert all(text in str(kept) for text in ("Missal, 12v", "A stain", *WORK))

    project.pages.add([shutil.move(old, book / "003.jpg")])
    assert (marks(project), project.pages.work_set_aside()) == ({"003": WORK}, [])


def test_a_staff_whose_music_differs_stays_behind_while_the_rest_follows(project, book):
    page = picture(2).copy()
    page.paste(picture(3).crop((0, 0, page.width, 125)))
    page.save(book / "002.jpg", quality=92)
    project.pages.add([book])
    assert marks(project) == {"002": WORK[1:]}
    assert [staff.truth[-1] for staff in project.pages.work_set_aside()[0].staves] == WORK[:1]


def test_a_page_that_is_cut_in_two_gives_each_half_its_work(project, book):
    (book / "002.jpg").unlink()
    width, height = picture(2).size
    picture(2).crop((0, 0, width, 235)).save(book / "002a.png")
    picture(2).crop((0, 235, width, height)).save(book / "002b.png")
    project.pages.add([book])
    assert marks(project) == {"002a": WORK[:1], "002b": WORK[1:]}


def test_an_import_that_is_interrupted_still_places_the_work(project, book):
    def cancel(done, total, activity):
        if activity == "Reading pages":
            raise Cancelled

    scan(book / "002.jpg", 2, scale=2)
    with pytest.raises(Cancelled):
        project.pages.add([book], cancel)
    project.pages.index()
    assert marks(project) == {"002": WORK} and len(boxes(project, "002")) == 3


@pytest.mark.parametrize("removed", [["001", "002"], ["002"]])
def test_undo_goes_back_through_adding_again_to_the_removed_work(project, book, removed):
    project.pages.remove([named(project, name).id for name in removed])
    project.pages.add([book])
    project.undo()
    assert len(project.pages) == 2 - len(removed)
    project.undo()
    assert (marks(project), labels(project)) == ({"002": WORK}, ["001", "12v"])


def test_adding_what_is_there_is_no_edit(project, book):
    project.pages.add([book])
    assert project.database.undo_label == "Add note"


def at_once(monkeypatch, *edits):
    """Every edit has looked at the page before any is stored."""
    barrier, scan_page, waiting = Barrier(len(edits)), editing.scan_page, [*edits]

    def overlapping(*arguments):
        if waiting:
            waiting.pop()
            barrier.wait(60)
        return scan_page(*arguments)

    monkeypatch.setattr(editing, "scan_page", overlapping)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda edit: edit(), edits))


def test_two_staves_deleted_at_once_both_stay_deleted(project, book, monkeypatch):
    first, second, third = project.pages.staves(1)
    at_once(monkeypatch, lambda: project.staves.delete(first.id), lambda: project.staves.delete(second.id))
    assert [staff.id for staff in project.pages.staves(1)] == [third.id]


def test_two_rotations_at_once_make_a_half_turn(project, book, monkeypatch):
    at_once(monkeypatch, lambda: project.staves.rotate(2, 1), lambda: project.staves.rotate(2, 1))
    assert (project.pages.page(2).turns, marks(project)["002"]) == (2, WORK[::-1])


def test_two_programs_that_add_a_folder_at_once_add_it_once(project, tmp_path):
    folder = scan(tmp_path / "Missal" / "001.jpg", 1).parent
    with Project(project.path) as other, ThreadPoolExecutor() as threads:
        list(threads.map(lambda it: it.pages.add([folder]), [project, other, project]))
    assert (labels(project), project.pages.written_staves()) == (["001"], 3)


def test_a_leaf_added_later_takes_its_place_in_the_book_and_in_search(project, book):
    project.search("clef.C")
    project.pages.add([scan(book / "001v.jpg", 3)])
    assert labels(project) == ["001", "001v", "12v"]
    in_order = [project.pages.staff(id).page for id in project.search.index().ids.tolist()]
    assert in_order[::3] == [page.id for page in project.pages.all()]


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_new_page_joins_its_book_after_the_project_has_moved(project, book, tmp_path, carry):
    project.close()
    (elsewhere := tmp_path / "archive").mkdir()
    carry(book, elsewhere / book.name)
    with Project(shutil.move(project.path, elsewhere)) as moved:
        moved.pages.add([scan(elsewhere / book.name / "003.jpg", 3)])
        assert (len(moved.pages.books()), labels(moved)) == (1, ["001", "12v", "003"])


def test_adding_a_copy_of_a_folder_leaves_the_pages_where_they_are(project, book, tmp_path):
    project.pages.add([shutil.copytree(book, tmp_path / "copy")])
    shutil.rmtree(tmp_path / "copy")
    assert (project.pages.missing(), marks(project)) == ([], {"002": WORK})


def test_two_books_that_share_a_page_stay_two(project, book, tmp_path):
    other = scan(tmp_path / "Gradual" / "002.jpg", 3).parent
    shutil.copy(book / "001.jpg", other)
    project.pages.add([other])
    assert [book.title for book in project.pages.books()] == ["Missal", "Gradual"]


@pytest.mark.parametrize("canvas", ["/canvas", "/new/canvas"])
def test_a_iiif_page_stays_one_page_when_its_addresses_change(project, canvas):
    def manifest(canvas, image):
        body = {"type": "Image", "id": library.serve(image, jpeg(picture(2)))}
        return library.serve("/book.json", manifest3([canvas3(library.url(canvas), body)]))

    with open_library() as library:
        project.pages.add([manifest("/canvas", "/old.jpg")])
        work_on(project, project.pages.all()[0].name)
        project.pages.add([manifest(canvas, "/new.jpg")])
    assert (labels(project), [*marks(project).values()]) == (["12v"], [WORK])
    assert project.pages.source(project.pages.all()[0].id).location.endswith("/new.jpg")


def find_all_again(project):
    project.pages.forget_staves()
    project.pages.index()


@pytest.mark.parametrize("find", [find_all_again, lambda project: project.staves.find_again(1)])
def test_finding_staves_again_respects_deletions_and_order(project, book, find):
    first, second, third = project.pages.staves(1)
    project.staves.delete(second.id)
    project.staves.reorder(third.id, 1)
    find(project)
    assert boxes(project, "001") == [third.geometry.box, first.geometry.box]


def test_deletions_and_order_follow_a_rescan(project, book):
    first, second, third = project.pages.staves(1)
    project.staves.delete(second.id)
    project.staves.reorder(third.id, 1)
    project.pages.add([scan(book / "001.jpg", 1, scale=2)])
    tops = [box[1] for box in boxes(project, "001")]
    assert tops == pytest.approx([2 * staff.geometry.box[1] for staff in (third, first)], abs=6)


def test_finding_staves_again_without_the_image_leaves_the_page_exportable(project, book, tmp_path):
    from scoreseek.engine.pages import exports

    (book / "002.jpg").unlink()
    find_all_again(project)
    exported = exports.readings_agnostic(project.pages, tmp_path / "readings")
    assert (exported.count, exported.failures) == (2, ())


def test_a_deleted_transcription_stops_being_truth_and_undo_brings_it_back(project, book):
    (book / "001.agnostic").write_text("\n".join(map(" ".join, music(1))))
    project.pages.add([book])
    assert len(marks(project)["001"]) == 3
    project.pages.relabel(1, "1r")
    (book / "001.agnostic").unlink()
    project.pages.add([book])
    assert "001" not in marks(project)
    project.undo()
    assert len(marks(project)["001"]) == 3


def test_readings_that_are_lost_are_made_again(project, book):
    found = project.search("clef.C").hits()
    with project.database.transaction() as sql:
        sql.execute("DELETE FROM readings")
    with Project(project.path) as reopened:
        assert reopened.search("clef.C").hits() == found != []


def test_each_book_is_read_by_its_own_model(project, book, tmp_path):
    project.pages.add([scan(tmp_path / "Gradual" / "f1.jpg", 3)])
    before = [project.pages.staves(page)[0].recognised for page in (1, 3)]
    project.models.use("hmm", project.pages.page(3).book)
    assert (project.pages.pending(), project.pages.index(), project.pages.pending()) == ([3], [], [])
    assert [project.pages.staves(page)[0].recognised in before for page in (1, 3)] == [True, False]


def test_a_project_saved_elsewhere_finds_its_images_and_replaces_no_file(project, book, tmp_path):
    from scoreseek.errors import InputError

    project.close()
    (moved := tmp_path / "moved").mkdir()
    shutil.move(book, moved)
    with Project(shutil.move(project.path, moved)) as project:
        project.save_as(tmp_path / "copy.scoreseek")
        with pytest.raises(InputError, match="already exists"):
            project.save_as(tmp_path / "copy.scoreseek")
    with Project(tmp_path / "copy.scoreseek") as copy:
        assert (copy.pages.missing(), marks(copy)) == ([], {"002": WORK})
