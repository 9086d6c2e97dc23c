from xml.etree import ElementTree

import pytest

from scoreseek.gui.manuscripts.staff_pane import MODERN
from scoreseek.melody.engraving.mei import Document
from tests.manuscript.search.lattices import reading_of
from tests.notation.shorthand import tokens


def shown(reader, settle, text):
    """The melody that Modern plays for a staff of these symbols, and the MEI that it engraves."""
    panel = reader.manuscripts.browse
    project = panel.workspace.project
    page = project.pages.all()[0].id
    first, *others = (staff.id for staff in project.pages.staves(page))
    project.staves.correct(first, reading_of(" ".join(tokens(text))))
    for other in others:
        project.staves.delete(other)
    settle(reader)
    panel.workspace.open(page, first)
    panel.staff.modes.setCurrentIndex(MODERN)
    settle(reader)
    melody = panel.staff.score.sheet.melody
    return melody, ElementTree.fromstring(Document(melody, [range(len(melody.bars))], bass=False).text)


def attributes(document, tag, name):
    return [element.get(name) for element in document.iterfind(f".//{{*}}{tag}")]


@pytest.mark.parametrize(
    ("text", "signature"),
    [
        ("G2 M@2 M@4 M@6 M@4 M@3 M@2 M@4 M@6 S@2", "0"),
        ("G2 flat@4 M@5 M@7 M@9 M@7 M@6 M@5 M@7 M@2 S@5", "1f"),
    ],
    ids=["none, in what sounds like G major", "a flat, in what sounds like C major"],
)
def test_the_signature_is_the_written_one(reader, settle, text, signature):
    assert attributes(shown(reader, settle, text)[1], "scoreDef", "keysig") == [signature]


def test_chant_has_no_metre_and_no_bar_lines(reader, settle):
    _, document = shown(reader, settle, "C4 " + "note.square@2 note.square@3 note.square@4 " * 4)
    assert attributes(document, "scoreDef", "meter.count") == [None]
    assert set(attributes(document, "measure", "right")) == {"invis"}
    assert attributes(document, "note", "stem.visible") == ["false"] * 12


def test_written_bar_lines_hold_and_a_false_dot_stays_in_its_bar(reader, settle):
    melody, document = shown(reader, settle, "C1 C M | M M | M. M | S | M M | |")
    assert [bar.metre.length for bar in melody.bars] == [2, 4, 5, 4, 4]
    assert attributes(document, "measure", "right") == ["single"] * 4 + ["dbl"]
    assert attributes(document, "scoreDef", "meter.count") == ["2"]


def test_perfect_time_is_played_as_such(reader, settle):
    melody, _ = shown(reader, settle, "C3 O B B S S B")
    assert [note.duration for note in melody.notes] == [12, 12, 4, 8, 12]
