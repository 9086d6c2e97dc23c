from dataclasses import replace
from fractions import Fraction

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from scoreseek.gui.melodies.keyboard import NoteEntry
from tests.gui.melodies import user
from tests.melody.tunes import tune


@pytest.fixture
def view(filled):
    filled.melodies.identify.write.trigger()
    return filled.melodies.identify


@pytest.mark.parametrize("text", ["M:4/4\nL:1/4\nK:C\nCCGG|AAG2|FFEE|DDC2", "@4/4 '4CCGG/AA2G/4FFEE/DD2C"])
def test_typed_text_is_engraved_and_ranked(filled, view, settle, text):
    view.pane.composer.setCurrentIndex(1)
    view.pane.composer.text.setPlainText(text)
    settle(filled)
    notes = tuple(replace(note, spelling=None) for note in view.pane.score.sheet.melody.notes)
    assert notes == tune("C C G G A A G:2 F F E E D D C:2").notes
    assert view.candidates.verdict.text() == "Twinkle"


def test_a_slip_in_typing_is_named_and_the_notes_stay(filled, view, settle):
    composer = view.pane.composer
    composer.setCurrentIndex(1)
    QTest.keyClicks(composer.text, "CDEF")
    settle(filled)
    QTest.keyClicks(composer.text, "^")
    settle(filled)
    assert composer.problem.text()
    assert len(view.pane.score.sheet.melody.notes) == 4
    QTest.keyClicks(composer.text, "F")
    settle(filled)
    assert not composer.problem.text()
    assert view.pane.score.sheet.melody.notes[-1].pitch == 66


def test_notes_are_entered_by_mouse_and_by_letter(filled, view, settle):
    entry = view.pane.composer.keyboard
    keys = entry.piano.keys()
    for point in (keys[60].bottomLeft().toPoint() + QPoint(5, -5), keys[61].center().toPoint()):
        QTest.mouseClick(entry.piano, user.LEFT, user.PLAIN, point)
    QTest.keyClicks(entry.piano, "0.e2gb")
    QTest.keyClick(entry.piano, Qt.Key.Key_Backspace)
    QTest.keyClick(entry.piano, Qt.Key.Key_Up)
    settle(filled)
    notes = view.pane.score.sheet.melody.notes
    assert [(note.onset - notes[0].onset, note.pitch) for note in notes] == [
        (0, 60),
        (1, 61),
        (3, 64),
        (4.5, 68),
    ]
    assert notes[-1].duration == Fraction(3, 4)
    assert not filled.banner.isVisible()  # although the keys cannot sound


def test_a_written_melody_can_be_kept_as_a_new_song(filled, view, settle, monkeypatch):
    QTest.keyClicks(view.pane.composer.keyboard, "gabcdcbag")
    settle(filled)
    monkeypatch.setattr(QInputDialog, "exec", lambda dialog: dialog.setTextValue("Scale") or True)
    view.pane.keep.trigger()
    settle(filled)
    assert user.songs_listed(filled.melodies)["Scale"] == 1
    assert view.pane.origin.text() == "A variation of “Scale”"
    assert not view.pane.composer.isVisible()


def test_letters_stay_on_the_treble_staff_and_shift_moves_by_an_octave(qtbot):
    qtbot.addWidget(entry := NoteEntry())
    QTest.keyClicks(entry.piano, "ccggaagcbac")
    assert [note.pitch for note in entry.notes] == [60, 60, 67, 67, 69, 69, 67, 72, 71, 69, 72]
    QTest.keyClick(entry.piano, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(entry.piano, "bag")
    assert [note.pitch for note in entry.notes[-4:]] == [60, 59, 57, 55]


def test_a_tune_is_named_from_a_library_and_only_own_songs_are_explained(filled, view, settle, tmp_path):
    user.write_tune(tmp_path / "library" / "Row.abc", user.ROW)
    view.show_file(tmp_path / "library" / "Row.abc")
    settle(filled)
    assert view.candidates.verdict.text() == "None of these"
    filled.project.libraries.add(tmp_path / "library")
    settle(filled)
    assert (view.candidates.verdict.text(), view.candidates.why.isEnabled()) == ("Row", False)
