"""Only what a person vouches for, and what fits its page, becomes truth."""

import shutil

import cv2
import PIL.Image
import pytest

from scoreseek.engine.pages import exports
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from tests.songbook import PAGES, pixels, write_songbook

FIRST, SECOND = PAGES["f1r"]
POSITIONS = ["L1", "S1", "L2", "S2", "L3", "S3", "L4", "S4", "L5"]


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "book.scoreseek", create=True) as project:
        yield project


@pytest.fixture
def scan(tmp_path):
    return write_songbook(tmp_path / "book") / "f1r.png"


def transcribe(project, scan, lines):
    """The warnings."""
    scan.with_suffix(".agnostic").write_text("".join(" ".join(line) + "\n" for line in lines))
    return " ".join(warning.cause for warning in project.pages.add([scan]).warnings)


def truths(project):
    return [staff.truth for staff in project.pages.known_staves()]


def other_voice(line):
    """The same rhythm at other pitches."""
    return tuple(
        f"{token[:-2]}{POSITIONS[(POSITIONS.index(token[-2:]) + 2 + index % 3) % 9]}"
        for index, token in enumerate(line)
    )


@pytest.mark.parametrize("lines", [PAGES["f1v"], map(other_voice, PAGES["f1r"])], ids=["page", "voice"])
def test_the_transcription_of_other_music_is_refused(project, scan, lines):
    warnings = transcribe(project, scan, lines)
    assert truths(project) == []
    assert "does not match this page" in warnings
    with pytest.raises(InputError, match=r"nothing to evaluate\. f1r: .*does not match"):
        project.learning.evaluate()


def test_one_wrong_line_is_refused_and_the_rest_is_used(project, scan):
    warnings = transcribe(project, scan, [FIRST, PAGES["f1v"][1]])
    assert truths(project) == [FIRST]
    assert "the line for written staff 2 was not used" in warnings


def test_a_notation_with_shapes_of_its_own_is_taken_at_its_word(project, scan):
    lines = [tuple(f"neume.{token}" for token in other_voice(line)) for line in PAGES["f1r"]]
    assert transcribe(project, scan, lines) == ""
    assert truths(project) == lines


def test_the_hmm_does_not_refuse_a_hand_that_it_cannot_read(project, scan):
    project.models.use("hmm")
    assert transcribe(project, scan, PAGES["f1r"]) == ""
    assert truths(project) == [FIRST, SECOND]


def test_a_real_page_that_cannot_be_read_takes_its_transcription(project, real_data, tmp_path):
    scan = tmp_path / "gothic.jpg"
    shutil.copy(real_data / "manuscripts/awkward/gothic.jpg", scan)
    lines = [("clef.F-L3", *(f"note.square-{place}" for place in POSITIONS[:7] * 2))] * 6
    assert transcribe(project, scan, lines) == ""
    assert truths(project) == lines


def test_another_real_voice_of_the_same_madrigal_is_refused(project, real_data, tmp_path):
    folder = real_data / "manuscripts/seils/train"
    shutil.copy(folder / "alberti_dalmio_A.jpg", tmp_path / "alto.jpg")
    for voice in "BCQTA":
        shutil.copy(folder / f"alberti_dalmio_{voice}.agnostic", tmp_path / "alto.agnostic")
        project.pages.add([tmp_path / "alto.jpg"])
        assert len(truths(project)) == (7 if voice == "A" else 0)
        assert project.pages.unplaced_lines() == {}


@pytest.fixture
def exported(tmp_path, scan):
    """The page's readings beside it, from a project in which its second staff is confirmed."""
    with Project(tmp_path / "first.scoreseek", create=True) as first:
        first.staves.confirm(first.pages.staves(*first.pages.add([scan]).new)[1].id)
        exports.readings_agnostic(first.pages, scan.parent)
        return scan.with_suffix(".agnostic"), [staff.reading.best for staff in first.pages.staves(1)[:2]]


def test_only_the_confirmed_staves_of_an_export_come_back(project, scan, exported):
    [warning] = project.pages.add([scan]).warnings
    assert truths(project) == exported[1][1:]
    assert "1 line marked as unchecked" in warning.cause
    result = project.learning.evaluate()
    assert (result.staves, result.pages_left_out) == (1, 1)


def test_an_exported_line_is_truth_once_it_is_corrected_or_its_remark_is_deleted(project, scan, exported):
    path, (first, second) = exported
    text = path.read_text()
    path.write_text(text.replace(" ", "\t "), "utf-16", newline="\r\n")
    project.pages.add([scan])
    assert truths(project) == [second]
    path.write_text(text.replace(first[3], "note.fusa-L4", 1))
    project.pages.add([scan])
    assert [len(truth) for truth in truths(project)] == [len(first), len(second)]
    path.write_text("\n".join(line.partition("#")[0] for line in text.splitlines()))
    project.pages.add([scan])
    assert truths(project) == [first, second]


def refuses_its_own_readings_without_marks(project, scan):
    [page] = project.pages.add([scan]).new
    warnings = transcribe(project, scan, filter(None, (it.reading.best for it in project.pages.staves(page))))
    return truths(project) == [] and "the recogniser's own reading" in warnings


def test_doubtful_readings_exported_without_marks_are_known_again(project, tmp_path):
    blurred = cv2.GaussianBlur(cv2.vconcat([pixels("f1r"), pixels("f1v")] * 2), (0, 0), 6.5, sigmaY=1.5)
    PIL.Image.fromarray(blurred).save(tmp_path / "page.png", compress_level=1)
    assert refuses_its_own_readings_without_marks(project, tmp_path / "page.png")


def test_real_readings_exported_without_marks_are_known_again(project, real_data, tmp_path):
    shutil.copy(real_data / "manuscripts/chant/nevers/train/nevers-20.jpg", tmp_path / "page.jpg")
    assert refuses_its_own_readings_without_marks(project, tmp_path / "page.jpg")
