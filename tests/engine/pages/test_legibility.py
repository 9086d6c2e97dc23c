"""Pages that lie the wrong way, and pages that cannot be read."""

import numpy as np
import PIL.Image
import pytest

from scoreseek.engine.project import Project
from scoreseek.manuscript.sources import images
from tests.other_notations import engraved, modern_tune, tablature
from tests.songbook import PAGES, is_nearly, pixels


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "book.scoreseek", create=True) as project:
        yield project


def add(project, image, turns=0, lines=()):
    path = project.path.with_name("page.png")
    PIL.Image.fromarray(np.rot90(image, turns)).save(path, compress_level=1)
    if lines:
        path.with_suffix(".agnostic").write_text("\n".join(map(" ".join, lines)))
    added = project.pages.add([path])
    return project.pages.page(*added.new), [warning.cause for warning in added.warnings]


def written(project, page):
    return [staff for staff in project.pages.staves(page.id) if staff.geometry.written]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_page_is_turned_upright(project, turns):
    page, warnings = add(project, pixels("f1r"), turns)
    assert (page.turns, (page.height, page.width), warnings) == (turns, pixels("f1r").shape[:2], [])
    for staff, tokens in zip(written(project, page), PAGES["f1r"], strict=True):
        assert is_nearly(staff.reading, tokens)


def test_a_page_upside_down_takes_its_transcription_whatever_the_recogniser(project):
    project.models.use("hmm")
    page, _ = add(project, pixels("f1r"), 2, PAGES["f1r"])
    assert (page.turns, tuple(staff.truth for staff in written(project, page))) == (2, PAGES["f1r"])


def test_a_page_that_the_user_has_turned_stays_so(project):
    page, _ = add(project, pixels("f1r"), 2)
    project.staves.rotate(page.id, 2)
    project.pages.forget_staves()
    project.pages.index()
    assert project.pages.page(page.id).turns == 0


@pytest.mark.parametrize("score", [modern_tune(0, bars=20), tablature(0)], ids=["modern", "tablature"])
def test_another_notation_gives_no_hits_until_the_user_says_so(project, score):
    page, warnings = add(project, engraved(score)[:700])
    assert project.search("barline").hits() == []
    assert warnings == ["this page's notation cannot be read, so it is kept out of the hits"]
    project.pages.search_anyway(page.id)
    assert project.search("barline").hits()


@pytest.mark.parametrize("name", ["gothic", "messine", "faint-lines"])
def test_real_neumes_give_no_hits(project, real_data, name):
    project.pages.add([real_data / f"manuscripts/awkward/{name}.jpg"])
    assert project.search("note.square OR clef.C").hits() == []
    assert [page.turns for page in project.pages.all()] == [0]


@pytest.mark.parametrize(
    ("name", "turns"),
    [("duron/p0190.jpg", 2), ("chant/nevers/train/nevers-20.jpg", 2), ("casulana/alto.jpg", 3)],
)
def test_real_pages_are_turned_and_searched(project, real_data, name, turns):
    page, warnings = add(project, images.load(real_data / "manuscripts" / name, 1), turns)
    assert (page.turns, warnings) == (turns, [])


def test_barred_and_badly_read_real_pages_are_left_as_they_are(project, real_data):
    names = ["duron/p0193.jpg", "duron/p0197.jpg", "hands/montpellier-page.jpg", "hands/Cererols-CAN-SI1.jpg"]
    project.pages.add([real_data / "manuscripts" / name for name in names])
    assert [(page.turns, page.held_back) for page in project.pages.all()] == [(0, False)] * 4
