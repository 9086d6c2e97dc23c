import shutil
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from scoreseek.engine.folders import data_folder
from scoreseek.engine.pages import scanning
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.progress import Cancelled
from tests.songbook import PAGES, TUNE, is_nearly, pixels


@pytest.fixture
def empty(tmp_path):
    with Project(tmp_path / "empty.scoreseek", create=True) as project:
        yield project


def test_pages_are_read_and_take_their_transcriptions(indexed):
    first, second = indexed.pages.all()
    assert [book.title for book in indexed.pages.books()] == ["Cancionero de Durón"]
    assert [staff.truth for staff in indexed.pages.staves(first.id)] == [*PAGES["f1r"], None]
    staves = indexed.pages.staves(second.id)
    assert all(map(is_nearly, (staff.reading for staff in staves), [*PAGES["f1v"], ()]))
    assert [staff.truth for staff in staves] == [None] * 3
    assert indexed.pages.pending() == []


def test_a_staff_with_nothing_to_read_is_blank_unless_the_user_or_a_transcription_says_not(
    indexed, monkeypatch
):
    stained = [replace(staff.geometry, written=True) for staff in indexed.pages.staves(2)]
    monkeypatch.setattr(scanning, "find_staves", lambda page: stained)
    task = replace(indexed.pages.task(2), staves=(), find=True)

    def written(**changes):
        scan = scanning.scan_page(replace(task, **changes), indexed.models.load())
        assert list(scan.readings) == [staff for staff in scan.staves if staff.written]
        return [staff.written for staff in scan.staves]

    assert written() == [True, True, False]
    assert written(staves=(stained[2],)) == written(transcription="dot-S1\n" * 3) == [True] * 3


def test_adding_again_duplicates_nothing_and_takes_a_new_transcription(indexed, songbook, tmp_path):
    (songbook / "f1v.agnostic").write_text("\r\n".join(map("\t".join, PAGES["f1v"])), encoding="utf-8-sig")
    added = indexed.pages.add([shutil.copytree(songbook, tmp_path / "copy"), songbook / "f1r.png"])
    assert (added.new, set(added.already_there)) == ((), {1, 2})
    assert len(indexed.pages.books()) == 1
    assert [staff.truth for staff in indexed.pages.known_staves()] == [*PAGES["f1r"], *PAGES["f1v"]]


def test_an_image_that_was_replaced_is_read_again(indexed, songbook):
    PIL.Image.fromarray(pixels("f1r")).save(songbook / "f1v.png")
    assert indexed.pages.add([songbook]).new == ()
    assert indexed.pages.staves(2)[1].reading.best == PAGES["f1r"][1]


def test_an_image_that_has_changed_is_never_shown_under_the_old_staves(indexed, songbook):
    PIL.Image.fromarray(pixels("f1r")).save(songbook / "f1v.png")
    with pytest.raises(InputError, match="has changed since it was added"):
        indexed.pages.image(2)


def test_a_negative_is_read_like_the_page(empty, tmp_path):
    PIL.Image.fromarray(255 - pixels("f1v")).save(tmp_path / "microfilm.png")
    empty.pages.add([tmp_path / "microfilm.png"])
    assert empty.pages.staves(1)[1].reading.best == PAGES["f1v"][1]


def test_bad_files_are_named_and_the_rest_is_added(empty, songbook):
    (songbook / "letter.jpg").write_text("Dear colleague")
    (songbook / "cut.png").write_bytes((songbook / "f1r.png").read_bytes()[:5000])
    (songbook / "f1v.agnostic").write_text("clef.C-L1\nminim")
    added = empty.pages.add([songbook, songbook / "absent.png"])
    causes = {
        failure.source.replace("\\", "/").rpartition("/")[2]: failure.cause for failure in added.failures
    }
    assert causes.keys() == {"letter.jpg", "cut.png", "f1v.agnostic", "absent.png"}
    assert causes["f1v.agnostic"].startswith("line 2: “minim” is not a symbol")
    assert [page.name for page in empty.pages.all()] == ["f1r", "f1v"]


def test_a_page_without_staves_is_kept_with_a_warning(empty, tmp_path):
    PIL.Image.new("L", (600, 800), 230).save(tmp_path / "flyleaf.png")
    added = empty.pages.add([tmp_path / "flyleaf.png"])
    assert (added.new, added.failures) == ((1,), ())
    assert list(map(str, added.warnings)) == ["flyleaf: no written staff was found"]


def test_a_cancelled_import_can_be_searched_and_resumed(empty, songbook):
    def cancel_after_a_page(done, total, activity):
        if (done, activity) == (1, "Reading pages"):
            raise Cancelled

    with pytest.raises(Cancelled):
        empty.pages.add([songbook], cancel_after_a_page)
    assert [hit.page for hit in empty.search(TUNE).hits()] == [1]
    assert empty.pages.pending() == [2]
    assert empty.pages.index() == []
    assert [hit.page for hit in empty.search(TUNE).hits()] == [1, 2]


def test_a_project_moved_with_its_images_still_shows_them(indexed, songbook, tmp_path):
    indexed.close()
    (elsewhere := tmp_path / "archive").mkdir()
    for path in (indexed.path, songbook):
        shutil.move(path, elsewhere)
    with Project(elsewhere / indexed.path.name) as moved:
        assert moved.pages.missing() == []
        assert (moved.pages.image(1) == pixels("f1r")).all()


def test_missing_images_are_relinked_by_their_content(indexed, songbook, tmp_path):
    (elsewhere := tmp_path / "scans" / "renamed").mkdir(parents=True)
    (songbook / "f1r.png").rename(elsewhere / "f1v.png")
    (songbook / "f1v.png").unlink()
    with pytest.raises(InputError, match="is missing"):
        indexed.pages.image(1)
    assert indexed.pages.relink(tmp_path / "scans") == 1
    assert indexed.pages.missing() == [2]
    assert (indexed.pages.image(1) == pixels("f1r")).all()


def test_one_relinked_image_finds_those_that_moved_with_it(empty, tmp_path):
    for number, name in enumerate(("Cantus/1.png", "Cantus/2.png", "Tenor/1.png")):
        (path := tmp_path / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.new("L", (60, 80), 200 + number).save(path)
    empty.pages.enter([tmp_path / "old"])
    (new := tmp_path / "disk" / "new").parent.mkdir()
    (tmp_path / "old").rename(new)
    (new / "Cantus/2.png").rename(new / "Cantus/renamed.png")
    assert empty.pages.relink(empty.path) == 0
    assert empty.pages.relink(new / "Cantus/1.png") == 3
    assert empty.pages.missing() == []


def test_a_thumbnail_turns_with_its_page_and_leaves_no_copy_behind(indexed, songbook):
    before = {*data_folder().rglob("*")}
    size, (height, width) = np.shape(indexed.pages.thumbnail(1))[:2], pixels("f1r").shape[:2]
    assert {*data_folder().rglob("*")} == before
    assert (max(size), size[0] / size[1]) == (160, pytest.approx(height / width, rel=0.02))
    indexed.pages.tables.pages.update(1, turns=1)
    assert indexed.pages.thumbnail(1).shape[:2] == size[::-1]
    (songbook / "f1r.png").write_bytes((songbook / "f1v.png").read_bytes())
    with pytest.raises(InputError, match="has changed"):
        indexed.pages.thumbnail(1)
    (songbook / "f1r.png").unlink()
    with pytest.raises(InputError, match="is missing"):
        indexed.pages.thumbnail(1)
